"""The formats in which corrected labels are saved. Their writers are named in `save`."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from ...inspection.export_coco import held_by_coco
from ...inspection.export_formats import has_boxes
from ...inspection.export_rows import held_by_csv
from ...inspection.export_yolo import MAX_YOLO_CLASS_ID, YOLO_IMAGE_EXTENSIONS, held_by_yolo
from ...layouts.mask_fields import ClassMaskField
from ...layouts.pair_field import TargetImageField
from ...model.label_details import NO_DETAILS, LabelDetails
from ...model.labels import Labels
from ...model.language import N_, Text, tr_lazy
from ...tasks.spec import TaskSpec


class SaveFormat(NamedTuple):
    """What a format can hold, and the label format that it is `read_as`.

    A path that ends in `suffix` is one file, and any other is a folder. A format without one has a file for each image.
    `splits` says where a sample's split stands: with the sample, in the name of its file, or in a list of images.
    `holds` gives those of a dataset's details that it has a place for.
    """

    name: str
    title: str
    read_as: str
    fits: Callable[[TaskSpec], bool]
    splits: Literal["in-sample", "by-file", "listed"]
    suffix: str | None = None
    holds: Callable[[LabelDetails], LabelDetails] = lambda details: NO_DETAILS
    in_fractions: bool = False
    is_plain_text: bool = False  # Nothing is quoted, so that a line break would end a label.
    needs_label_map: bool = False  # It has no class ids.
    max_class_id: int | None = None
    image_extensions: tuple[str, ...] | None = None  # Those that its readers take. None allows any.

    @property
    def has_file_per_image(self) -> bool:
        return self.suffix is None


_FORMATS = (
    SaveFormat(
        name="coco",
        title="COCO",
        read_as="coco",
        fits=has_boxes,
        splits="in-sample",
        suffix=".json",
        holds=held_by_coco,
    ),
    SaveFormat(
        name="voc",
        title="Pascal VOC",
        read_as="voc",
        fits=has_boxes,
        splits="listed",
        needs_label_map=True,
    ),
    SaveFormat(
        name="yolo",
        title="YOLO",
        read_as="yolo",
        fits=has_boxes,
        splits="listed",
        holds=held_by_yolo,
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
        holds=held_by_csv,
    ),
)
SAVE_FORMATS = {save_format.name: save_format for save_format in _FORMATS}


def why_not_savable(task: TaskSpec) -> Text | None:
    """Why no format can hold a task's labels; None if one can."""
    if task.label_field is None:
        return tr_lazy("There are no labels to save. To keep your edits, save the job[[ (--save-job)]].")
    if task.label_field in (ClassMaskField, TargetImageField):
        return tr_lazy(
            "Class masks and target images cannot be saved as a label file. To keep your edits, save the job"
            "[[ (--save-job)]]. To get the corrected images as files, convert, and then export the records."
        )
    return None


def formats_for(task: TaskSpec, source_format: str = "", details: LabelDetails = NO_DETAILS) -> list[SaveFormat]:
    """The formats that can hold a task's labels. Those that hold most of the `details` come first, then the labels' own."""

    def rank(save_format: SaveFormat) -> tuple[int, bool, bool]:
        held = save_format.holds(details)
        return -sum(map(bool, (held.masks, held.skeleton))), not held.meta, save_format.read_as != source_format

    return sorted((save_format for save_format in _FORMATS if save_format.fits(task)), key=rank)


def lost_shapes(labels: Labels, save_format: SaveFormat) -> list[Text]:
    """A sentence each for the labels' masks and keypoints, if they would not be saved, with the way to keep them."""
    details = labels.details
    held = save_format.holds(details)
    title = tr_lazy(save_format.title)
    sentences: list[Text] = []
    if details.masks and not held.masks:
        sentences.append(tr_lazy("The masks are lost in {format}. COCO keeps them.", format=title))
    elif "masks" in labels.detected.offers and not details.masks:
        sentences.append(
            tr_lazy(
                "The masks are lost, and only their boxes are saved. To keep them, choose “Write object masks”[[ (--masks)]]."
            )
        )
    if details.skeleton and not held.skeleton:
        sentences.append(tr_lazy("The keypoints are lost in {format}. COCO and YOLO keep them.", format=title))
    elif "keypoints" in labels.detected.offers and not details.skeleton:
        sentences.append(tr_lazy("The keypoints are lost. To keep them, choose “Write keypoints”[[ (--keypoints)]]."))
    return sentences
