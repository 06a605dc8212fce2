"""ICDAR 2015: a gt_NAME.txt per image, with four corners and a transcription on each line."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from ...model.language import tr
from ..documents import malformed
from ..reading import LabelFormat, Reading, Row, Source

_ILLEGIBLE = "###"


def _sniff(path: Path, head: str) -> bool:
    return path.suffix.lower() == ".txt" and bool(re.match(r"\s*(-?[\d.]+\s*,\s*){7}-?[\d.]+\s*(,|\r|\n|$)", head))


def _read(reading: Reading, source: Source) -> Iterator[Row]:
    def read_file(path: Path) -> Iterator[Row]:
        for line, text in reading.lines(path):
            row, cells = Row("", line, text), text.split(",", 8)
            with malformed() as fault:
                row.add_outline(tr("quadrilateral"), [(cells[at], cells[at + 1]) for at in (0, 2, 4, 6)], "text")
                row.boxes = (replace(row.boxes[0], difficult=text.rstrip().endswith(_ILLEGIBLE)),)
            yield row.note("row-unreadable", fault.message)

    return reading.each_file(source, read_file)


FORMAT = LabelFormat("icdar", _sniff, _read, ".txt")
