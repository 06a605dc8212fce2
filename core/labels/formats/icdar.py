"""ICDAR 2015: a gt_NAME.txt per image, with x1,y1,x2,y2,x3,y3,x4,y4,transcription on each line."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from ...model.label_row import LabelRow
from ...model.language import tr_lazy
from ..context import LabelFormat, ParseContext, Source
from ..rows import add_bounding_box, fill_row

_EIGHT_NUMBERS = re.compile(r"\s*(-?[\d.]+\s*,\s*){7}-?[\d.]+\s*(,|\r|\n|$)")
_COORDINATE_COUNT = 8
_ILLEGIBLE = "###"  # The transcription of a text that nobody can read.


def _sniff(path: Path, head: str) -> bool:
    return path.suffix.lower() == ".txt" and bool(_EIGHT_NUMBERS.match(head))


def _read(context: ParseContext, source: Source) -> Iterator[LabelRow]:
    return context.read_each_file(source, _read_file)


def _read_file(context: ParseContext, path: Path) -> Iterator[LabelRow]:
    for line, text in context.lines(path):
        yield fill_row(LabelRow(line=line, source_text=text), _add_quadrilateral, text)


def _add_quadrilateral(row: LabelRow, text: str) -> None:
    cells = text.split(",", _COORDINATE_COUNT)
    points = [(cells[index], cells[index + 1]) for index in range(0, _COORDINATE_COUNT, 2)]
    add_bounding_box(row, tr_lazy("quadrilateral"), points, class_name="text")
    is_illegible = text.rstrip().endswith(_ILLEGIBLE)
    row.boxes = (replace(row.boxes[0], difficult=is_illegible),)


FORMAT = LabelFormat(name="icdar", sniff=_sniff, read=_read, file_suffix=".txt")
