"""The samples of a job, from reading their labels to checking their images."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from msgspec import Struct

from .packed import PackedList
from .problem import Problems
from .sample import Box, Sample, Task


class ImageInfo(Struct, frozen=True, array_like=True, gc=False):
    """What an image file holds. The size is the upright one; `digest` is the file's 128-bit XXH3.

    `fault` is the code of the problem that rules the image out. `flaw` says why it cannot be stored as it is.
    """

    format: str = ""
    width: int = 0
    height: int = 0
    orientation: int = 1
    flaw: str = ""
    fault: str = ""
    size: int = 0
    digest: bytes = b""


class Entry(Struct, frozen=True, array_like=True, gc=False):
    """A sample as labelled and, once checked, its boxes and size as they will be written."""

    sample: Sample
    ruled_out: bool = False  # By its labels, before the image is looked at.
    skipped: bool = False
    info: ImageInfo | None = None
    boxes: tuple[Box, ...] = ()
    width: int = 0
    height: int = 0

    @property
    def result(self) -> Sample:
        given = self.sample
        if not self.width:
            return given
        return Sample(
            given.name, given.classes, self.boxes, given.text, given.split, self.width, self.height, False,
            given.file, given.line,
        )  # fmt: skip


class SourceLine(Struct, frozen=True, array_like=True, gc=False):
    """A piece of a label file as it stands there, and the entry that it went into."""

    entry: int
    file: str | None
    line: int | None
    text: str


@dataclass(frozen=True)
class LabelSet:
    """Label files or folders of one format that belong together."""

    format: str
    paths: tuple[Path, ...] = ()


@dataclass
class DetectedFormat:
    """What was made of the labels. `settings` holds the guessed value of each reading option."""

    labels: LabelSet
    alternatives: list[LabelSet] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    column_titles: list[str] = field(default_factory=list)
    stamps: dict[str, tuple[int, int]] = field(default_factory=dict)
    better_folder: str | None = None
    whole: bool = True  # False for the first rows of a large set, shown while the rest is read.


@dataclass
class Dataset:
    """`classes` has the final names; `label_counts` the names as the labels spell them."""

    task: Task
    detected: DetectedFormat
    entries: PackedList[Entry]
    classes: dict[str, int]
    label_counts: dict[str, int]
    problems: Problems
    label_problem_count: int
    lines: PackedList[SourceLine]
    unlabelled: PackedList[str]
    box_count: int
    multi_label: bool
