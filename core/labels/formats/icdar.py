"""ICDAR 2015: a gt_NAME.txt per image, with four corners and a transcription on each line."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from ...model.language import tr_lazy
from ..context import LabelFormat, ParseContext, Row, Source

_ILLEGIBLE = "###"


def _sniff(path: Path, head: str) -> bool:
    return path.suffix.lower() == ".txt" and bool(re.match(r"\s*(-?[\d.]+\s*,\s*){7}-?[\d.]+\s*(,|\r|\n|$)", head))


def _fill(row: Row) -> None:
    cells = row.source_text.split(",", 8)
    row.add_outline(tr_lazy("quadrilateral"), [(cells[at], cells[at + 1]) for at in (0, 2, 4, 6)], "text")
    row.boxes = (replace(row.boxes[0], difficult=row.source_text.rstrip().endswith(_ILLEGIBLE)),)


def _read(context: ParseContext, source: Source) -> Iterator[Row]:
    def read_file(path: Path) -> Iterator[Row]:
        return (Row(name="", line=line, source_text=text).filled(_fill) for line, text in context.lines(path))

    return context.each_file(source, read_file)


FORMAT = LabelFormat("icdar", _sniff, _read, ".txt")
