"""Everything that decides what a conversion writes."""

import math
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .errors import UsageError
from .language import Text, tr_lazy
from .options import OPTIONS, Option
from .sample import Task

PathLike = str | os.PathLike[str]
RECORD_SUFFIXES = (".tfrecord", ".tfrecords", ".record")
MAX_PIXELS = 175_000_000  # TensorFlow refuses an image of 2**29 bytes, which is 179 million RGB pixels.


def absolute(path: PathLike) -> Path:
    return Path(os.path.abspath(os.path.expanduser(path)))


@dataclass(frozen=True)
class Job:
    """The options of `check` and `convert`, named as on the command line. None means "recognise it".

    Paths are made absolute. `resize` is (width, height). A wrong value raises UsageError.
    """

    images: PathLike
    labels: PathLike | Sequence[PathLike] | None = ()
    output: PathLike | None = None

    task: Task | None = None
    format: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header_line: int | None = None
    sheet: str | None = None
    columns: Sequence[str] = ()
    box_format: str | None = None
    box_units: str | None = None
    stored_frame: bool = False
    multi_label: bool = False
    label_pattern: str | None = None
    label_map: PathLike | None = None
    drop_classes: Sequence[str] = ()
    rename_classes: Mapping[str, str] = field(default_factory=dict)
    class_ids: Mapping[str, int] = field(default_factory=dict)
    leave_out: Sequence[str] = ()
    relabel: Mapping[str, str] = field(default_factory=dict)
    drop_duplicates: bool = False
    start: int = 0
    count: int | None = None
    check: str = "full"
    strict: bool = False

    layout: str | None = None
    resize: tuple[int, int] | None = None
    fit: str = "stretch"
    max_side: int | None = None
    quality: int = 95
    shuffle: bool = True
    seed: int = 0
    split: Mapping[str, float] = field(default_factory=dict)
    group_pattern: str | None = None
    shards: int | None = None
    compression: str = "none"
    index: bool = False
    charset: PathLike | None = None
    pad_text: int | None = None
    rename_keys: Mapping[str, str] = field(default_factory=dict)

    workers: int | None = None
    scheduler: str | None = None
    resume: bool = False
    overwrite: bool = False
    backup: bool = False

    def __post_init__(self) -> None:
        settled: dict[str, Any] = {"images": absolute(self.images), "labels": self.label_paths}
        settled["output"] = None if self.output is None else absolute(self.output)
        for name, option in OPTIONS.items():
            if (value := getattr(self, name)) is not None:
                settled[name] = _settle(option, value)
        for name, value in settled.items():
            object.__setattr__(self, name, value)
        if complaint := self._contradiction():
            raise UsageError(complaint)

    @property
    def image_folder(self) -> Path:
        return Path(self.images)

    @property
    def label_paths(self) -> tuple[Path, ...]:
        paths = [self.labels] if isinstance(self.labels, str | os.PathLike) else self.labels or ()
        return tuple(dict.fromkeys(map(absolute, paths)))

    @property
    def single_file(self) -> bool:
        return self.output is not None and Path(self.output).suffix.lower() in RECORD_SUFFIXES

    def _contradiction(self) -> Text | None:
        for pattern in filter(None, (self.label_pattern, self.group_pattern)):
            try:
                if not re.compile(pattern).groups:
                    return tr_lazy("The pattern “{pattern}” needs a group in round brackets.", pattern=pattern)
            except re.error as error:
                return tr_lazy("“{pattern}” is no regular expression: {error}.", pattern=pattern, error=error)
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            return tr_lazy("There is no encoding called “{name}”.", name=self.encoding)
        if self.resize and self.max_side:
            return tr_lazy("Choose either a size (--resize) or a longest side (--max-side).")
        if self.resize and not (
            0 < min(self.resize) <= max(self.resize) <= 65500 and math.prod(self.resize) <= MAX_PIXELS
        ):
            return tr_lazy("A size has sides from 1 to 65,500 and at most {limit:,} pixels.", limit=MAX_PIXELS)
        if self.single_file and (self.shards or 1) > 1:
            return tr_lazy("Shards need a folder as the output, not one file.")
        if self.index and self.compression != "none":
            return tr_lazy("Index files work only with uncompressed records.")
        for name, share in self.split.items():
            if not re.fullmatch(r"\w{1,60}", name) or name != name.lower() or not 0 < share < math.inf:
                return tr_lazy("A split needs a lower-case name and a share above 0, such as train=80,val=20.")
        if not all(
            name.strip() for names in (self.rename_classes, self.relabel, self.rename_keys) for name in names.values()
        ):
            return tr_lazy("A new name cannot be blank.")
        return None


def _settle(option: Option, value: Any) -> Any:
    """The value in the one form that jobs hold."""
    if option.kind == "file":
        return absolute(value)
    if option.kind in ("size", "list", "names"):
        value = (value,) if isinstance(value, str) else tuple(value)
    elif option.kind in ("shares", "pairs", "ids"):
        value = dict(value)
    for item in value if option.kind == "list" else [value]:
        if option.choices and item not in option.choices:
            choices = ", ".join(option.choices)
            raise UsageError(
                tr_lazy("{option} takes {form}, not “{typed}”.", option=option.flag, form=choices, typed=item)
            )
    low, high = option.limits
    numbers = [value] if option.kind == "number" else value.values() if option.kind == "ids" else []
    for number in numbers:
        if not low <= number <= high:
            form = f"{low}…{high}"
            raise UsageError(
                tr_lazy("{option} takes {form}, not “{typed}”.", option=option.flag, form=form, typed=number)
            )
    return value
