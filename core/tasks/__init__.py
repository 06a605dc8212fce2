"""The tasks. Each is one module with a TaskSpec, and one line here."""

from . import classification, detection, ocr, pairs, regression, segmentation, unlabelled
from .spec import TaskSpec

TASKS: dict[str, TaskSpec] = {
    task.name: task
    for task in (
        classification.Classification(),
        detection.Detection(),
        ocr.Ocr(),
        segmentation.Segmentation(),
        regression.Regression(),
        pairs.Pairs(),
        unlabelled.Unlabelled(),
    )
}
DEFAULT_TASK = TASKS[classification.Classification.name]  # Of records that no other task recognises.
LAYOUTS = {layout.name: layout for task in TASKS.values() for layout in task.layouts}
MEASUREMENTS = tuple(measurement for task in TASKS.values() for measurement in task.measurements)
