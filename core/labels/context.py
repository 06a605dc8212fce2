"""What a label format is given, and what it gives back."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVarTuple

from ..model.errors import StudioError
from ..model.label_row import LabelRow
from ..model.language import Text, join_texts, tr_lazy
from ..model.problem import Problem
from ..model.sample import Box, Task
from ..model.stage_options import ReadOptions
from .documents import MALFORMED, explain, number
from .listing import Listing
from .matching import Matcher
from .text import detect_encoding, is_utf8, read_lines, shared_legacy_encoding

_Parts = TypeVarTuple("_Parts")


class Row(LabelRow, array_like=True, gc=False):
    """A row with the means to fill it."""

    def note(self, code: str, message: Text) -> "Row":  # type: ignore[override]
        self.notes += ((code, message),)
        return self

    def filled(self, fill: Callable[["Row", *_Parts], object], *parts: *_Parts, where: str = "") -> "Row":
        """Call `fill`. If a part has an unexpected shape, the row is unreadable; `where` stands in for its line."""
        try:
            fill(self, *parts)
        except MALFORMED as error:
            self.note("row-unreadable", join_texts(where, explain(error), separator=": "))
        return self

    def add_outline(self, shape: Text, points: Iterable[Sequence[Any]], name: str) -> None:
        """Add the bounding box of a polygon or another shape, and say so."""
        across, down = zip(*((number(x), number(y)) for x, y in points), strict=True)
        self.boxes += (Box(min(across), min(down), max(across), max(down), name, line=self.line),)
        self.note("shape-boxed", tr_lazy("A {shape} became its bounding box.", shape=shape))

    def ignore_shape(self, shape: str) -> None:
        self.note("shape-ignored", tr_lazy("A shape of the kind “{shape}” has no box.", shape=shape))


def turned(corners: Sequence[float], degrees: float, x: float, y: float) -> list[tuple[float, float]]:
    """A rectangle's four points, turned clockwise about (x, y)."""
    sine, cosine = math.sin(math.radians(degrees)), math.cos(math.radians(degrees))
    offsets = [(across - x, down - y) for across in corners[::2] for down in corners[1::2]]
    return [(x + dx * cosine - dy * sine, y + dx * sine + dy * cosine) for dx, dy in offsets]


class Source(NamedTuple):
    """A label file; or a folder and the `files` in it, for a format with a file per image."""

    format: str
    path: Path
    files: Sequence[str] = ()


def stamp(path: str | Path) -> tuple[int, int]:
    """Changes when the file does."""
    try:
        status = os.stat(path)
    except OSError:
        return 0, 0
    return status.st_size, status.st_mtime_ns


@dataclass
class ParseContext:
    """Readers ask it for text, and leave in it what they learn about the labels as a whole."""

    options: ReadOptions
    listing: Listing
    matcher: Matcher
    task: Task = "detection"
    multi_label: bool = False
    own_ids: dict[str, int] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    column_titles: list[str] = field(default_factory=list)
    notes: list[Problem] = field(default_factory=list)
    stamps: dict[str, tuple[int, int]] = field(default_factory=dict)
    _legacy_encoding: str | None = None

    def encoding(self, path: Path) -> str:
        self.stamps[str(path)] = stamp(path)
        encoding = self.options.encoding or detect_encoding(path, self._legacy_encoding)
        if self.settings.get("encoding", "utf-8") == "utf-8":
            if encoding == "gb18030" and not (self.options.encoding or self._legacy_encoding) and is_utf8(path):
                self.note("guess-uncertain", tr_lazy("The file is read as GBK, but could be UTF-8 too."), path)
            self.settings["encoding"] = encoding
        return encoding

    def lines(self, path: Path) -> Iterator[tuple[int, str]]:
        """The lines that are not blank, with their numbers."""
        for place, line in enumerate(read_lines(path, self.encoding(path)), 1):
            if line and not line.isspace():
                yield place, line.rstrip("\n")

    def note(self, code: str, message: Text, path: Path | None = None, line: int | None = None) -> None:
        self.notes.append(Problem(code, message, str(path) if path else None, line))

    def declare_classes(self, ids: Mapping[str, int]) -> None:
        """The format's own ids. Where two files disagree the first wins, and the names decide."""
        taken = set(self.own_ids.values())
        for name, class_id in ids.items():
            if name not in self.own_ids:
                self.own_ids[name] = max(*taken, *ids.values()) + 1 if class_id in taken else class_id
                taken.add(self.own_ids[name])

    def each_file(self, source: Source, read: Callable[[Path], Iterable[Row]]) -> Iterator[Row]:
        """Read a file per image. One that is broken costs its own image only; one with no rows has no boxes."""
        paths = [Path(file) for file in source.files[:: len(source.files) // 200 + 1]]
        self._legacy_encoding = None if self.options.encoding else shared_legacy_encoding(paths)
        for file in source.files:
            try:
                rows = list(read(Path(file))) or [Row(name="")]
            except StudioError as error:
                rows = [Row(name="", line=error.problem.line).note("row-unreadable", error.problem.unworded)]
            except OSError as error:
                rows = [Row(name="").note("row-unreadable", error.strerror or str(error))]
            for row in rows:
                row.file = file
                yield row
        self._legacy_encoding = None


class LabelFormat(NamedTuple):
    """`sniff` gets a file's path and first 64 kB, and must be cheap. `read` reports a bad row as a note on it."""

    name: str
    sniff: Callable[[Path, str], bool]
    read: Callable[[ParseContext, Source], Iterable[Row]]
    file_suffix: str | None = None  # Set for a format with one file per image.
