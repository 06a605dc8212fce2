"""Which of a record's boxes any format can hold."""

import math
from collections.abc import Callable

from msgspec.structs import replace

from ..model.geometry import show_corners
from ..model.language import Text, tr_lazy
from ..model.sample import DEFAULT_CLASS, Box
from ..recordset.record import Record
from .record_checks import unequal_lists


def has_corners(record: Record) -> bool:
    """Whether a record of a task with boxes stores any corner, even of a box that is not whole."""
    field = record.schema.boxes
    if field is None or not record.schema.task.has_boxes:
        return False
    features = record.packed_features
    return any(features[key].values for key in field.corner_keys if key in features)


def boxes_have_no_class_key(record: Record) -> bool:
    """Whether its file only says where objects are, as a set of faces does."""
    field = record.schema.boxes
    return field is not None and not (field.box_label_key or field.box_text_key)


def usable_boxes(record: Record, note: Callable[[str, Text], None]) -> tuple[Box, ...]:
    """The boxes with finite corners and a class. `note` gets the code and message of each problem."""
    field = record.schema.boxes
    if field is None:
        return ()
    features = record.packed_features
    if lengths := unequal_lists(field, None, features, None):
        note("lists-unequal", lengths)
    boxes = []
    for box, stored in zip(record.sample.boxes, field.stored_corners(features), strict=True):
        if not math.isfinite(sum(stored)):  # The sample has 0 there, so that it can be drawn.
            message = tr_lazy("The box {box} is left out, as a corner is not finite.", box=show_corners(stored))
            note("value-not-finite", message)
        elif box.name or box.id is not None:
            boxes.append(box)
        elif boxes_have_no_class_key(record):
            boxes.append(replace(box, name=DEFAULT_CLASS))
        else:
            note("box-unnamed", tr_lazy("The box {box} has no class.", box=show_corners(box.corners)))
    return tuple(boxes)
