"""Semantic segmentation: each pixel of an image has a class."""

from collections.abc import Sequence

from msgspec.structs import replace

from ..layouts.field import Field, find_field
from ..layouts.image_fields import FILE_NAME, IMAGE_FILE, IMAGE_SIZE
from ..layouts.layout import Layout
from ..layouts.mask_fields import ClassMaskField
from ..model.label_row import LabelRow
from ..model.language import Text, tr_lazy
from ..model.masks import BACKGROUND, IGNORE, MaskFile, PaintedMask, Polygons, Rle
from ..model.sample import Label, Sample
from .box_classes import merge_boxes
from .boxes import show_box
from .contexts import CheckContext, MergeContext
from .object_parts import fit_shape, report_mask_size
from .spec import TaskSpec

# For DeepLab and the Model Garden alike.
_LAYOUT = Layout(
    name="segmentation",
    fields=(
        FILE_NAME,
        IMAGE_FILE,
        IMAGE_SIZE,
        ClassMaskField(
            class_mask_key="image/segmentation/class/encoded", mask_format_key="image/segmentation/class/format"
        ),
    ),
)


def _pixel_value(label: Label, row: LabelRow, context: MergeContext) -> int:
    """The class's id, if a byte can hold it."""
    if label.id is not None and label.id < IGNORE:
        return label.id
    message = tr_lazy("“{name}” has the id {id}, and a mask holds ids up to 254.", name=label.title, id=label.id)
    context.report("class-id-large", message, row)
    return IGNORE


def _label_of_value(value: int, spelling: str, row: LabelRow, context: MergeContext) -> Label | None:
    """None for a class that is refused or left out."""
    table = context.class_table
    if context.new_class and value != BACKGROUND:
        return context.new_class
    if spelling in table.refusals and table.refusals[spelling][0] != "left-out":
        context.report(*table.refusals[spelling], row)
    elif spelling not in table.labels:
        context.report("pixels-left-out", tr_lazy("The class “{name}” is left out.", name=spelling), row)
    return table.labels.get(spelling)


def _merge_mask_file(sample: Sample, mask: MaskFile, row: LabelRow, context: MergeContext) -> Sample:
    labels = [_label_of_value(*pair, row, context) for pair in zip(mask.values, row.classes, strict=True)]
    ids = tuple(_pixel_value(label, row, context) if label else IGNORE for label in labels)
    return replace(sample, mask=replace(mask, ids=ids), classes=tuple(dict.fromkeys(filter(None, labels))))


def _merge_shapes(sample: Sample, rows: list[LabelRow], context: MergeContext) -> Sample:
    sample = merge_boxes(sample, rows, context)
    shapes = []
    labels = []
    for box in sample.boxes:
        label = Label(box.name, box.id)
        if not isinstance(box.mask, Polygons | Rle):
            context.report("mask-missing", tr_lazy("The box {box} has no mask.", box=show_box(box)), rows[0])
        elif box.is_crowd:
            shapes.append((box.mask, IGNORE))
        elif box.id is not None:  # A refused class has none, and has been reported.
            shapes.append((box.mask, _pixel_value(label, rows[0], context)))
            labels.append(label)
    return replace(sample, boxes=(), mask=PaintedMask(tuple(shapes)), classes=tuple(dict.fromkeys(labels)))


def _fit_mask_file(sample: Sample, mask: MaskFile, context: CheckContext) -> Sample:
    """Where a turn swaps the image's sides, the mask's size tells which way it was drawn."""
    upright = replace(context.transform, orientation=1)
    for transform in (context.label_transform, upright, context.transform):
        if mask.size == transform.stored_size:
            return replace(sample, transform=transform)
    report_mask_size(mask.size, upright.source_size, context)
    return sample


def _fit_shapes(sample: Sample, mask: PaintedMask, context: CheckContext) -> Sample:
    fitted = [(fit_shape(shape, sample, context), value) for shape, value in mask.shapes]
    shapes = tuple((shape, value) for shape, value in fitted if shape)
    return replace(sample, mask=PaintedMask(shapes), fractions=False, transform=context.label_transform)


class Segmentation(TaskSpec):
    name = "segmentation"
    layouts = (_LAYOUT,)
    label_field = ClassMaskField
    row_labels = frozenset({"mask", "classes", "boxes"})
    has_classes = True

    def why_unfit(self, parsed_as: TaskSpec) -> Text | None:
        return None if "boxes" in parsed_as.row_labels else tr_lazy("These labels have no masks.")

    def drawn_as(self, parsed_as: TaskSpec) -> TaskSpec:
        """Shapes keep their detection ids, which leave 0 to the background, and the edits of their boxes."""
        return parsed_as

    def adopt(self, row: LabelRow) -> None:
        if row.classes and not row.mask:  # They are the whole image's.
            row.unused += ("classes",)
            row.classes = ()

    def merge(self, sample: Sample, rows: list[LabelRow], context: MergeContext) -> Sample:
        masks = [(row, row.mask) for row in rows if row.mask]
        if not masks:
            return _merge_shapes(sample, rows, context)
        context.require_agreement([row for row, _ in masks], [mask.file.name for _, mask in masks])
        row, mask = masks[0]
        return _merge_mask_file(sample, mask, row, context)

    def check(self, sample: Sample, context: CheckContext) -> Sample:
        if isinstance(sample.mask, MaskFile):
            return _fit_mask_file(sample, sample.mask, context)
        return _fit_shapes(sample, sample.mask, context) if isinstance(sample.mask, PaintedMask) else sample

    def nearest_layout(self, fields: Sequence[Field]) -> Layout | None:
        return _LAYOUT if find_field(fields, ClassMaskField) else None
