"""Guessing what the four numbers of a table's box mean: their format and their units."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from ..values import BadValue
from .header import role_of_title
from .numerals import NumberParser

RawBoxes = list[list[float]]  # The four numbers of each box, whatever they mean.

_CENTRE_X_TITLES = {"xcenter", "centerx", "cx", "xc", "xcentre", "中心x"}
_NUMBER_SEPARATOR = re.compile(r"[\s,;]+")
_MAX_FRACTION = 1.5  # A box may reach past the image's edge.
_MIN_SHARE_OF_FRACTIONS = 0.9
_EDGE_TOLERANCE = 0.01
_MIN_BOXES_TO_RULE_OUT_CORNERS = 4


class BoxFormatGuess(NamedTuple):
    """A value of the option `box_format`, and whether it needs no confirming."""

    box_format: str
    is_certain: bool


def split_box_cells(cells: Sequence[str]) -> Sequence[str]:
    """The texts of a box's numbers, from four cells or from one such as [1, 2, 3, 4]."""
    if len(cells) == 1:
        return _NUMBER_SEPARATOR.split(cells[0].strip("[]() "))
    return cells


def parse_readable_boxes(rows: Iterable[Sequence[str]], numbers: NumberParser) -> RawBoxes:
    """The boxes of those rows of box cells that hold four numbers."""
    boxes = []
    for cells in rows:
        with suppress(BadValue):  # Reading the row will report it.
            boxes.append([numbers.parse(text) for text in split_box_cells(cells)])
    return [box for box in boxes if len(box) == 4]


def share_valid_as_corners(boxes: RawBoxes) -> float:
    """The share of the boxes that make sense as xmin, ymin, xmax, ymax."""
    valid_count = sum(xmax > xmin and ymax > ymin for xmin, ymin, xmax, ymax in boxes)
    return valid_count / max(1, len(boxes))


def are_fractions(boxes: RawBoxes) -> bool:
    """Whether the numbers look like fractions of the image, and not like pixels."""
    values = [value for box in boxes for value in box]
    has_decimals = any(value % 1 for value in values)
    small_count = sum(value <= _MAX_FRACTION for value in values)
    return has_decimals and small_count >= _MIN_SHARE_OF_FRACTIONS * len(values)


def guess_box_format(titles: Sequence[str], boxes: RawBoxes) -> BoxFormatGuess:
    """The format, from the normalised titles of the box's one or four columns, or else from its numbers."""
    format_with_size = "center" if _fit_only_as_centres(boxes) else "xywh"
    if len(titles) == 1:
        box_format = "corners" if share_valid_as_corners(boxes) == 1 else format_with_size
        return BoxFormatGuess(box_format, is_certain=False)
    first_title, _, third_title, _ = titles
    third_role = role_of_title(third_title)
    if first_title in _CENTRE_X_TITLES:
        return BoxFormatGuess("center", is_certain=True)
    if third_role == "width" or third_title.endswith(("width", "w", "宽")):
        if first_title == "x" and are_fractions(boxes):  # YOLO's x is the centre.
            return BoxFormatGuess(format_with_size, is_certain=False)
        return BoxFormatGuess("xywh", is_certain=True)
    if not third_role and len(boxes) >= _MIN_BOXES_TO_RULE_OUT_CORNERS and share_valid_as_corners(boxes) <= 0.5:
        return BoxFormatGuess(format_with_size, is_certain=False)
    return BoxFormatGuess("corners", is_certain=True)


def _fit_only_as_centres(boxes: RawBoxes) -> bool:
    """Whether boxes of x, y, width and height stay inside the image only if x and y are their centre."""
    if not are_fractions(boxes):
        return False
    low = -_EDGE_TOLERANCE
    high = 1 + _EDGE_TOLERANCE
    fit_as_top_left = all(x + width <= high and y + height <= high for x, y, width, height in boxes)
    fit_as_centres = all(x - width / 2 > low and y - height / 2 > low for x, y, width, height in boxes)
    return fit_as_centres and not fit_as_top_left
