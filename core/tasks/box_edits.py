"""A sample's boxes under an edit, before its image is known."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ..model.label_row import LabelRow
from ..model.sample import Box
from ..model.sample_edit import BoxEdit


class RowBox(NamedTuple):
    """A box with the row that it is reported at. `edited_name` is the class that an edit gives it."""

    box: Box
    row: LabelRow
    edited_name: str | None = None


def source_boxes(rows: Sequence[LabelRow]) -> list[RowBox]:
    """The boxes of the labels, in the order in which `source` counts them."""
    return [RowBox(box, row) for row in rows for box in row.boxes]


def edited_boxes(rows: Sequence[LabelRow], edits: Sequence[BoxEdit]) -> list[RowBox]:
    sources = source_boxes(rows)
    boxes = []
    for edit in edits:
        if edit.source is None:
            xmin, ymin, xmax, ymax = (corner or 0.0 for corner in edit.corners)
            box = Box(xmin=xmin, ymin=ymin, xmax=xmax, ymax=ymax)
            row = rows[0]
        else:
            box, row, _ = sources[edit.source]
        if any(corner is not None for corner in edit.corners):
            box = replace(box, edited_corners=edit.corners)
        boxes.append(RowBox(box, row, edit.name))
    return boxes


def deleted_boxes(rows: Sequence[LabelRow], edits: Sequence[BoxEdit]) -> list[RowBox]:
    kept = {edit.source for edit in edits}
    return [box for source, box in enumerate(source_boxes(rows)) if source not in kept]


def keeps_unnamed_box(rows: Sequence[LabelRow], edits: Sequence[BoxEdit]) -> bool:
    return not all(name or box.name for box, _, name in edited_boxes(rows, edits))
