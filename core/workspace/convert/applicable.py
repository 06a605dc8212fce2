"""Which options can make a difference to a job, so that the window shows no others."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...model.job import Job
from .draft import DEFAULTS, PARTS_OF_LABELS
from .offers import column_names

if TYPE_CHECKING:
    from ...tasks.spec import TaskSpec
    from .dataset_view import DatasetView


def has_plain_labels(task: TaskSpec) -> bool:
    """Whether a label is a word or a number, which a column, a folder or a file's name could give."""
    return bool(task.row_labels) and task.row_labels.isdisjoint({"boxes", "mask", "target_image"})


def _idle_for_labels(view: DatasetView) -> set[str]:
    task = view.task
    has_columns = bool(column_names(view.labels))
    has_shapes = "boxes" in task.row_labels and view.labels.detected.labels.format != "masks"
    applies = {
        "sheet": "sheet" in view.labels.detected.settings,
        "box_format": has_shapes,
        "box_units": has_shapes,
        "stored_frame": "boxes" in task.row_labels,
        "masks": "masks" in view.labels.detected.offers,
        "keypoints": "keypoints" in view.labels.detected.offers,
        "label_map": task.has_classes,
        "multi_label": task.edited_field == "classes",
        "charset": task.has_text,
        "pad_text": task.has_text,
        "target_columns": bool(view.labels.detected.column_titles) and has_columns and not has_shapes,
        "keep_columns": has_columns,
        "group_column": has_columns,
    }
    return {field for field, is_useful in applies.items() if not is_useful}


def idle_options(job: Job, view: DatasetView | None) -> set[str]:
    """The fields that do not apply to the labels or to the other choices. One that is set stays, so that it can be unset.

    `view` is None while there are no labels.
    """
    idle = set(PARTS_OF_LABELS) if view is None else _idle_for_labels(view)
    if job.layout == "raw":
        idle |= {"max_side", "quality"}
    if job.single_file:
        idle |= {"shards"}
    if not job.resize:
        idle |= {"fit"}
    if not job.split:
        idle |= {"group_pattern"}
    return {field for field in idle if getattr(job, field) == getattr(DEFAULTS, field)}
