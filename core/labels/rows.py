"""Filling a LabelRow: the steps that the readers of several formats share."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVarTuple

from ..model.label_row import LabelRow
from ..model.language import Text, join_texts, tr_lazy
from ..model.masks import Polygons, Rle
from ..model.sample import Box
from .values import MALFORMED_ERRORS, explain_malformed, parse_number

MAX_SOURCE_CHARACTERS = 200  # How much of a JSON or XML item a row keeps as its `source_text`.

Point = tuple[float, float]  # x, y.
_Arguments = TypeVarTuple("_Arguments")


def fill_row(
    row: LabelRow, fill: Callable[[LabelRow, *_Arguments], None], *arguments: *_Arguments, location: str = ""
) -> LabelRow:
    """Call `fill(row, *arguments)` and return the row. If the data is malformed, the row gets a note that says how.

    So `fill` needs no checks of its own. In a file without useful lines, `location` names the item, as in "shapes[3]".
    """
    try:
        fill(row, *arguments)
    except MALFORMED_ERRORS as error:
        note_malformed(row, error, location)
    return row


def note_malformed(row: LabelRow, error: Exception, location: str = "") -> None:
    """Mark the row as unreadable because of one of the MALFORMED_ERRORS."""
    row.note("row-unreadable", join_texts(location, explain_malformed(error), separator=": "))


def note_ignored_shape(row: LabelRow, shape: str) -> None:
    row.note("shape-ignored", tr_lazy("A shape of the kind “{shape}” has no box.", shape=shape))
    row.unused += (shape,)


def note_unknown_class(row: LabelRow, class_id: object) -> None:
    row.note("class-unknown", tr_lazy("Class {number} has no name in the list of classes.", number=class_id))


def add_bounding_box(
    row: LabelRow, shape: Text, points: Iterable[Sequence[Any]], class_name: str, mask: Polygons | Rle | None = None
) -> None:
    """Add the box around the (x, y) points of a polygon or another shape, with a note that names the `shape`.

    The points are its outline, unless it has another `mask`. `ObjectParts` then keeps either the mask or the note.
    """
    outline: list[float] = []
    for x, y in points:
        outline += (parse_number(x), parse_number(y))
    if not outline:
        raise KeyError("points")
    xs = outline[::2]
    ys = outline[1::2]
    mask = mask or Polygons((tuple(outline),))
    row.boxes += (
        Box(xmin=min(xs), ymin=min(ys), xmax=max(xs), ymax=max(ys), name=class_name, line=row.line, mask=mask),
    )
    row.note("shape-boxed", tr_lazy("The {shape} became its bounding box.", shape=shape))


def rotate_rectangle(corners: Sequence[float], degrees: float, pivot: Point) -> list[Point]:
    """The outline of the rectangle (xmin, ymin, xmax, ymax), rotated clockwise about `pivot`."""
    xmin, ymin, xmax, ymax = corners
    pivot_x, pivot_y = pivot
    sine = math.sin(math.radians(degrees))
    cosine = math.cos(math.radians(degrees))
    points = []
    for x, y in ((xmin, ymin), (xmax, ymin), (xmax, ymax), (xmin, ymax)):
        dx = x - pivot_x
        dy = y - pivot_y
        points.append((pivot_x + dx * cosine - dy * sine, pivot_y + dx * sine + dy * cosine))
    return points


def rotate_about_centre(corners: Sequence[float], degrees: float) -> list[Point]:
    """The outline of the rectangle (xmin, ymin, xmax, ymax), rotated clockwise about its centre."""
    xmin, ymin, xmax, ymax = corners
    centre = ((xmin + xmax) / 2, (ymin + ymax) / 2)
    return rotate_rectangle(corners, degrees, pivot=centre)
