"""A table's numbers, whose decimal mark may be the point or the comma."""

import re
from collections.abc import Iterable

from ...model.language import tr_lazy
from ..documents import BadValue, is_number, number

# No image is 100,000 pixels wide, so 123.456 is a fraction.
_THOUSANDS = re.compile(r"(-?[1-9]\d?)([.,\s'’])(\d{3}([.,]\d+)?)")
_FRACTION = re.compile(r"-?[\d.,]*\d([.,])\d+")


class Numerals:
    """Reads 1,200 and 1.200 by what the table's other numbers show, and refuses them where those show nothing."""

    def __init__(self, cells: Iterable[str], separator: str | None) -> None:
        self._decimal_marks: set[str] = set()
        has_whole_numbers = False
        for cell in cells:
            if cell.isdecimal():
                has_whole_numbers = True
            elif (fraction := _FRACTION.fullmatch(cell)) and cell.count(fraction[1]) == 1:
                grouped = _THOUSANDS.fullmatch(cell)
                if not grouped or grouped[4]:
                    self._decimal_marks.add(fraction[1])
        # Where a point marks thousands, spreadsheets part the columns by semicolons or tabs.
        suspects = {",", "."} if separator in ("semicolon", "tab") else {","}
        self._doubtful_marks = suspects - self._decimal_marks if has_whole_numbers else set()

    def read(self, cell: str) -> float:
        if len(cell) > 4 and (grouped := _THOUSANDS.fullmatch(cell)):
            thousands, mark, rest, fraction = grouped.groups()
            if fraction or mark not in ".," or (self._decimal_marks and mark not in self._decimal_marks):
                return number(thousands + rest)
            if mark in self._doubtful_marks:
                raise BadValue(
                    tr_lazy("“{value}” could be a fraction or a thousand. Remove the thousands marks.", value=cell)
                )
        return number(cell)


def is_numeral(cell: str) -> bool:
    return bool(_THOUSANDS.fullmatch(cell)) or is_number(cell)
