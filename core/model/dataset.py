"""The samples of a job, from reading their labels to checking their images."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from .image_info import ImageInfo, ProbedImage
from .packed import PackedList
from .problem_list import ProblemList
from .sample import Box, Sample, Task


class Entry(Struct, frozen=True, array_like=True, gc=False):
    """A sample as labelled and, once checked, its boxes and size as they will be written."""

    sample: Sample
    ruled_out: bool = False  # By its labels, before the image is looked at.
    skipped: bool = False
    info: ProbedImage | None = None
    boxes: tuple[Box, ...] = ()
    width: int = 0
    height: int = 0
    declared_size: tuple[int, int] | None = None

    @property
    def image(self) -> ImageInfo:
        assert isinstance(self.info, ImageInfo)
        return self.info

    @property
    def result(self) -> Sample:
        given = self.sample
        if not self.width:
            return given
        return replace(given, boxes=self.boxes, size=(self.width, self.height), fractions=False)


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
    folder: str
    problems: ProblemList
    label_problem_count: int
    lines: PackedList[SourceLine]
    unlabelled: PackedList[str]
    box_count: int
    multi_label: bool
