"""What the four numbers of a table's box mean."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from ..documents import BadValue
from .header import role_named
from .numerals import Numerals

Boxes = list[list[float]]
_CENTRES = {"xcenter", "centerx", "cx", "xc", "xcentre", "中心x"}


def box_texts(cells: Sequence[str]) -> Sequence[str]:
    """The four numbers, from four cells or from one such as [1, 2, 3, 4]."""
    return re.split(r"[\s,;]+", cells[0].strip("[]() ")) if len(cells) == 1 else cells


def readable_boxes(rows: Iterable[Sequence[str]], numerals: Numerals) -> Boxes:
    boxes = []
    for cells in rows:
        with suppress(BadValue):  # Reading the row will report it.
            boxes.append([numerals.read(text) for text in box_texts(cells)])
    return [box for box in boxes if len(box) == 4]


def ordered_share(boxes: Boxes) -> float:
    """How many of them make sense as corners."""
    return sum(right > left and bottom > top for left, top, right, bottom in boxes) / max(1, len(boxes))


def are_fractions(boxes: Boxes) -> bool:
    values = [value for box in boxes for value in box]
    return any(value % 1 for value in values) and sum(value <= 1.5 for value in values) >= 0.9 * len(values)


def _fit_only_as_centres(boxes: Boxes) -> bool:
    return (
        are_fractions(boxes)
        and any(x + width > 1.01 or y + height > 1.01 for x, y, width, height in boxes)
        and all(x - width / 2 > -0.01 and y - height / 2 > -0.01 for x, y, width, height in boxes)
    )


def guess_box_format(names: Sequence[str], boxes: Boxes) -> tuple[str, bool]:
    """From the plain names of the box's columns, else from its numbers. Also says whether that is sure."""
    sized = "center" if _fit_only_as_centres(boxes) else "xywh"
    if len(names) == 1:
        return ("corners" if ordered_share(boxes) == 1 else sized), False
    first, _, third, _ = names
    if first in _CENTRES:
        return "center", True
    if role_named(third) == "width" or third.endswith(("width", "w", "宽")):
        return (sized, False) if first == "x" and are_fractions(boxes) else ("xywh", True)
    if not role_named(third) and len(boxes) >= 4 and ordered_share(boxes) <= 0.5:
        return sized, False
    return "corners", True
