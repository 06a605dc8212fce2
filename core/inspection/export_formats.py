"""The formats in which exported labels are written."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..labels.label_map import MAX_CLASS_ID
from ..layouts.class_field import ClassField
from ..layouts.mask_fields import ClassMaskField
from ..layouts.pair_field import TargetImageField
from ..model.label_details import NO_DETAILS, LabelDetails
from ..model.sample import Sample
from ..recordset.record_set import RecordSet
from ..tasks.spec import TaskSpec
from .export_coco import coco_files, held_by_coco
from .export_labels import ExportedLabels, LabelFile
from .export_rows import csv_files, held_by_csv
from .export_voc import voc_files
from .export_yolo import MAX_YOLO_CLASS_ID, YOLO_IMAGE_EXTENSIONS, held_by_yolo, yolo_files


class ExportFormat(NamedTuple):
    """Which tasks a format can hold, how it writes their labels, and what its readers demand.

    The labels are in `label_files`, or in the name of the folder that `class_folder` gives an image. Both must be pure
    functions, because they are also tried on changed labels to find what the format leaves out. `holds` gives
    those of the records' details that it has a place for. A label that is an image is written with the record's image.
    """

    fits: Callable[[TaskSpec], bool]
    label_files: Callable[[ExportedLabels], Iterable[LabelFile]] = lambda labels: ()
    class_folder: Callable[[Sample], str] | None = None
    holds: Callable[[LabelDetails], LabelDetails] = lambda details: NO_DETAILS
    masks_replace_boxes: bool = False
    mends_boxes: bool = False  # Boxes must have an area, and lie inside the image.
    max_class_id: int = MAX_CLASS_ID
    image_extensions: tuple[str, ...] | None = None  # None allows any.
    reserved_folder: str | None = None  # A name that no subfolder of images/ may have.


def _first_class(sample: Sample) -> str:
    return sample.classes[0].title if sample.classes else "unlabelled"


def has_boxes(task: TaskSpec) -> bool:
    return task.has_boxes


EXPORT_FORMATS = {
    "csv": ExportFormat(fits=lambda task: True, label_files=csv_files, holds=held_by_csv),
    "coco": ExportFormat(fits=has_boxes, label_files=coco_files, holds=held_by_coco, mends_boxes=True),
    "voc": ExportFormat(fits=has_boxes, label_files=voc_files, mends_boxes=True),
    "yolo": ExportFormat(
        fits=has_boxes,
        label_files=yolo_files,
        holds=held_by_yolo,
        masks_replace_boxes=True,
        mends_boxes=True,
        max_class_id=MAX_YOLO_CLASS_ID,
        image_extensions=YOLO_IMAGE_EXTENSIONS,
        reserved_folder="images",  # Ultralytics finds a label file by replacing the last such folder of a path.
    ),
    "folders": ExportFormat(fits=lambda task: task.label_field is ClassField, class_folder=_first_class),
    "masks": ExportFormat(fits=lambda task: task.label_field is ClassMaskField),
    "pairs": ExportFormat(fits=lambda task: task.label_field is TargetImageField),
    "none": ExportFormat(fits=lambda task: task.label_field is None),
}


def details_of(records: RecordSet) -> LabelDetails:
    """What any of the files has. An export has room for only one skeleton and one list of values: the first."""
    of_files = [file.schema.details for file in records.files if file.records]
    return LabelDetails(
        masks=any(details.masks for details in of_files),
        skeleton=next((details.skeleton for details in of_files if details.skeleton), None),
        target_names=records.schema.details.target_names,
        meta={name: dtype for details in of_files for name, dtype in details.meta.items()},
    )


def formats_for(records: RecordSet) -> list[str]:
    """The names of the formats that can hold the records' labels. The first holds the most."""
    task = records.schema.task
    details = details_of(records)
    names = [name for name, export_format in EXPORT_FORMATS.items() if export_format.fits(task)]
    if task.label_field in (ClassMaskField, TargetImageField, None) and not details.meta:
        names.remove("csv")  # It would have nothing but the images' names.
    if details.masks or details.skeleton:
        names.sort(key=lambda name: name != "coco")
    return names
