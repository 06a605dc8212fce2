"""The formats in which exported labels are written."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..labels.label_map import MAX_CLASS_ID
from ..layouts.class_field import ClassField
from ..model.sample import Sample
from ..tasks.spec import TaskSpec
from .export_coco import coco_files
from .export_labels import ExportedLabels, LabelFile
from .export_rows import csv_files
from .export_voc import voc_files
from .export_yolo import MAX_YOLO_CLASS_ID, YOLO_IMAGE_EXTENSIONS, yolo_files


class ExportFormat(NamedTuple):
    """Which tasks a format can hold, how it writes their labels, and what its readers demand.

    The labels are in `label_files`, or in the name of the folder that `class_folder` gives an image. Both must be pure
    functions, because they are also tried on changed labels to find what the format leaves out.
    """

    fits: Callable[[TaskSpec], bool]
    label_files: Callable[[ExportedLabels], Iterable[LabelFile]] = lambda labels: ()
    class_folder: Callable[[Sample], str] | None = None
    mends_boxes: bool = False  # Boxes must have an area, and lie inside the image.
    max_class_id: int = MAX_CLASS_ID
    image_extensions: tuple[str, ...] | None = None  # None allows any.
    reserved_folder: str | None = None  # A name that no subfolder of images/ may have.


def _first_class(sample: Sample) -> str:
    return sample.classes[0].title if sample.classes else "unlabelled"


def _has_boxes(task: TaskSpec) -> bool:
    return task.has_boxes


EXPORT_FORMATS = {
    "csv": ExportFormat(fits=lambda task: True, label_files=csv_files),
    "coco": ExportFormat(fits=_has_boxes, label_files=coco_files, mends_boxes=True),
    "voc": ExportFormat(fits=_has_boxes, label_files=voc_files, mends_boxes=True),
    "yolo": ExportFormat(
        fits=_has_boxes,
        label_files=yolo_files,
        mends_boxes=True,
        max_class_id=MAX_YOLO_CLASS_ID,
        image_extensions=YOLO_IMAGE_EXTENSIONS,
        reserved_folder="images",  # Ultralytics finds a label file by replacing the last such folder of a path.
    ),
    "folders": ExportFormat(fits=lambda task: task.label_field is ClassField, class_folder=_first_class),
}


def formats_for(task: TaskSpec) -> list[str]:
    """The names of the formats that can hold a task's labels."""
    return [name for name, export_format in EXPORT_FORMATS.items() if export_format.fits(task)]
