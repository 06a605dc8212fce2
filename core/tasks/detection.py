"""Detection: each image has any number of boxes, and each box a class."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from ..layouts.box_field import BoxField
from ..layouts.class_field import ClassField
from ..layouts.field import Field, find_field
from ..layouts.image_fields import FILE_NAME, IMAGE_FILE, IMAGE_SIZE, Sha256Field, SourceIdField
from ..layouts.layout import Layout
from ..model.label_row import LabelRow
from ..model.language import N_, Text, tr_lazy
from ..model.sample import Box, Label, Sample
from ..model.sample_edit import BoxEdit
from ..model.sample_index import Measurement
from .box_edits import deleted_boxes, edited_boxes, keeps_unnamed_box
from .boxes import fit_boxes, round_pixels, show_box
from .contexts import CheckContext, MergeContext
from .spec import TaskSpec

_ALMOST_100 = 99.9  # The last bar ends before 100.

# For the Object Detection API and the Model Garden alike.
_LAYOUT = Layout(
    name="detection",
    fields=(
        FILE_NAME,
        IMAGE_FILE,
        IMAGE_SIZE,
        SourceIdField(key="image/source_id"),
        Sha256Field(key="image/key/sha256"),
        BoxField(
            xmin_key="image/object/bbox/xmin",
            ymin_key="image/object/bbox/ymin",
            xmax_key="image/object/bbox/xmax",
            ymax_key="image/object/bbox/ymax",
            box_label_key="image/object/class/label",
            box_text_key="image/object/class/text",
            difficult_key="image/object/difficult",
            is_crowd_key="image/object/is_crowd",
            area_key="image/object/area",
        ),
    ),
)


def _box_count(sample: Sample) -> list[float]:
    return [len(sample.boxes)]


def _box_sizes(sample: Sample) -> list[float]:
    """The side of a square of each box's area, in percent of the image."""
    sizes = []
    for box in sample.boxes:
        left, top, right, bottom = sample.normalised(box)
        area = abs((right - left) * (bottom - top))
        if area:
            sizes.append(min(_ALMOST_100, 100 * area**0.5))
    return sizes


def _label_of(spelling: str, context: MergeContext) -> Label | None:
    return None if context.dropped_class else context.new_class or context.class_table.labels.get(spelling)


def _with_classes(row_boxes: Iterable[tuple[Box, LabelRow, str | None]], context: MergeContext) -> list[Box]:
    """The boxes with their final classes. One of a refused class stays, so that the preview can show it."""
    table = context.class_table
    boxes = []
    seen = set()
    for box, row, edited_name in row_boxes:
        name = edited_name or box.name or ""
        label = table.edited_labels[name] if edited_name else _label_of(name, context)
        if label:
            boxes.append(replace(box, name=label.name, id=label.id))
            identity = (box.corners, box.edited_corners, label.id)
            if identity in seen:
                context.report("row-repeated", tr_lazy("The box {box} is given twice.", box=show_box(box)), row)
            seen.add(identity)
        elif context.dropped_class and not edited_name:
            context.report("box-left-out", context.why_dropped(), row)
        elif name in table.refusals and not edited_name:
            context.report(*table.refusals[name], row)
            boxes.append(box)
        elif name:
            context.report("box-left-out", tr_lazy("The class “{name}” is left out.", name=name), row)
        else:
            context.report("box-unnamed", tr_lazy("The box {box} has no class.", box=show_box(box)), row)
    return boxes


def _require_one_unit(units: set[bool], row: LabelRow, context: MergeContext) -> None:
    """`units` says of the rows that have boxes whether those are in fractions."""
    if len(units) > 1:
        context.report(
            "label-conflict", tr_lazy("Its boxes are in pixels in one place and in fractions in another."), row
        )


def _merge_edited(sample: Sample, rows: list[LabelRow], edits: Sequence[BoxEdit], context: MergeContext) -> Sample:
    """An edit without boxes makes a background image, which is written."""
    for box, row, _ in deleted_boxes(rows, edits):
        context.report("box-deleted", tr_lazy("You deleted the box {box}.", box=show_box(box)), row)
    row_boxes = edited_boxes(rows, edits)
    boxes = _with_classes(row_boxes, context)
    units = {row.fractions for box, row, _ in row_boxes if not box.is_redrawn}
    _require_one_unit(units, rows[0], context)
    if edits and not boxes:
        dropped_on_purpose = context.dropped_class or not keeps_unnamed_box(rows, edits)
        context.report(
            "left-out" if dropped_on_purpose else "boxes-lost", tr_lazy("None of its boxes is left."), rows[0]
        )
    # The area of a box that is drawn anew is still scaled from that of its source, in the source's units.
    fractions = any(units) if units else any(row.fractions for row in rows)
    return replace(sample, boxes=tuple(boxes), fractions=bool(boxes) and fractions)


def _had_objects(row: LabelRow) -> bool:
    return bool(row.boxes) or any(code == "shape-ignored" for code, _ in row.notes)


class Detection(TaskSpec):
    name = "detection"
    layouts = (_LAYOUT,)
    label_field = BoxField
    edited_field = "boxes"
    measurements = (
        Measurement("boxes", N_("Boxes per image"), _box_count),
        Measurement(
            "box_sizes",
            N_("Box size (side, share of the image)"),
            _box_sizes,
            edges=(0, 2, 5, 10, 20, 30, 40, 60, 80, 100),
            unit="%",
        ),
    )
    has_classes = True
    has_boxes = True
    first_class_id = 1  # Id 0 is the background to the Object Detection API.

    def why_unfit(self, parsed_as: TaskSpec) -> Text | None:
        return None if parsed_as.has_boxes else tr_lazy("These labels have no boxes.")

    def merge(self, sample: Sample, rows: list[LabelRow], context: MergeContext) -> Sample:
        if context.edit and context.edit.boxes is not None:
            return _merge_edited(sample, rows, context.edit.boxes, context)
        boxes = _with_classes([(box, row, None) for row in rows for box in row.boxes], context)
        if len(rows) > 1:
            _require_one_unit({row.fractions for row in rows if row.boxes}, rows[0], context)
        if not boxes and any(map(_had_objects, rows)):
            dropped_on_purpose = all(row.boxes and all(box.name for box in row.boxes) for row in rows)
            code = "left-out" if dropped_on_purpose else "boxes-lost"
            context.report(code, tr_lazy("None of its boxes is left."), rows[0])
        fractions = bool(boxes) and any(row.fractions for row in rows)
        return replace(sample, boxes=tuple(boxes), fractions=fractions)

    def check(self, sample: Sample, context: CheckContext) -> Sample:
        if not sample.boxes:
            return sample
        boxes = fit_boxes(sample, context.transform, context.stored_frame, context.report)
        if not boxes:
            context.report("boxes-lost", tr_lazy("None of its boxes is left."))
        return replace(sample, boxes=boxes, fractions=False)

    def nearest_layout(self, fields: Sequence[Field]) -> Layout | None:
        boxes = find_field(fields, BoxField)
        if boxes is None:
            return None
        classes = find_field(fields, ClassField)
        image_has_id = classes and classes.label_key
        # ImageNet's records have boxes, but the image's class is what counts.
        boxes_have_own_classes = (boxes.box_label_key or boxes.box_text_key) and not boxes.image_class
        return _LAYOUT if boxes_have_own_classes or not image_has_id else None

    def csv_columns(self, samples: Iterable[Sample]) -> list[str]:
        return ["width", "height", "class", "xmin", "ymin", "xmax", "ymax"]

    def csv_rows(self, sample: Sample) -> list[list[object]]:
        size: list[object] = [sample.width, sample.height]
        return [[*size, box.title, *map(round_pixels, box.corners)] for box in sample.boxes] or [size]
