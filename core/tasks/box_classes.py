"""One image's boxes from its rows, with their final classes and under its edit."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from ..model.label_row import LabelRow
from ..model.language import tr_lazy
from ..model.sample import Box, Label, Sample
from ..model.sample_edit import BoxEdit
from .box_edits import deleted_boxes, edited_boxes, keeps_unnamed_box
from .boxes import show_box
from .contexts import MergeContext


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


def merge_boxes(sample: Sample, rows: list[LabelRow], context: MergeContext) -> Sample:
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
