"""The formats in which corrected labels are saved. The window imports this, so their writers are named in `save`."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from ...inspection.export_yolo import MAX_YOLO_CLASS_ID, YOLO_IMAGE_EXTENSIONS
from ...model.language import N_
from ...tasks.spec import TaskSpec


class SaveFormat(NamedTuple):
    """What a format can hold, and the label format that it is `read_as`.

    A path that ends in `suffix` is one file, and any other is a folder. A format without one has a file for each image.
    `splits` says where a sample's split stands: with the sample, in the name of its file, or in a list of images.
    """

    name: str
    title: str
    read_as: str
    fits: Callable[[TaskSpec], bool]
    splits: Literal["in-sample", "by-file", "listed"]
    suffix: str | None = None
    in_fractions: bool = False
    is_plain_text: bool = False  # Nothing is quoted, so that a line break would end a label.
    needs_label_map: bool = False  # It has no class ids.
    max_class_id: int | None = None
    image_extensions: tuple[str, ...] | None = None  # Those that its readers take. None allows any.

    @property
    def has_file_per_image(self) -> bool:
        return self.suffix is None


def _has_boxes(task: TaskSpec) -> bool:
    return task.has_boxes


_FORMATS = (
    SaveFormat(
        name="coco",
        title="COCO",
        read_as="coco",
        fits=_has_boxes,
        splits="in-sample",
        suffix=".json",
    ),
    SaveFormat(
        name="voc",
        title="Pascal VOC",
        read_as="voc",
        fits=_has_boxes,
        splits="listed",
        needs_label_map=True,
    ),
    SaveFormat(
        name="yolo",
        title="YOLO",
        read_as="yolo",
        fits=_has_boxes,
        splits="listed",
        in_fractions=True,
        max_class_id=MAX_YOLO_CLASS_ID,
        image_extensions=YOLO_IMAGE_EXTENSIONS,
    ),
    SaveFormat(
        name="ocr",
        title=N_("OCR list"),
        read_as="list",
        fits=lambda task: task.has_text,
        splits="by-file",
        suffix=".txt",
        is_plain_text=True,
    ),
    SaveFormat(
        name="csv",
        title="CSV",
        read_as="table",
        fits=lambda task: True,
        splits="in-sample",
        suffix=".csv",
    ),
)
SAVE_FORMATS = {save_format.name: save_format for save_format in _FORMATS}


def formats_for(task: TaskSpec, source_format: str) -> list[SaveFormat]:
    """The formats that can hold a task's labels. That of the labels' own files comes first."""
    fitting = [save_format for save_format in _FORMATS if save_format.fits(task)]
    return sorted(fitting, key=lambda save_format: save_format.read_as != source_format)
