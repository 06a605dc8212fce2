"""Everything that decides what a conversion writes."""

import math
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any, cast

from .added_sources import INHERITED_OPTIONS, OWN_OPTIONS, SHARED_OPTIONS, AddedSource
from .errors import UsageError, wrong_option_value
from .language import tr_lazy
from .levels import Levels
from .option import PATH_KINDS, Option
from .options import MAX_JPEG_SIDE, OPTIONS
from .sample_edit import is_split_name, plain_edits

PathLike = str | os.PathLike[str]
RECORD_SUFFIXES = (".tfrecord", ".tfrecords", ".record")
MAX_PIXELS = 175_000_000  # TensorFlow refuses an image of 2**29 bytes, which is 179 million RGB pixels.


def absolute(path: PathLike) -> Path:
    """An absolute path, with "~" expanded. Links are not followed."""
    return Path(os.path.abspath(os.path.expanduser(path)))


@dataclass(frozen=True)
class Job:
    """The options of `check` and `convert`, named as on the command line. None means "recognise it".

    Paths are made absolute. `resize` is (width, height), and `levels` is (low, high). `edits` has the new boxes, classes,
    text or split of single samples, by their keys. Each item of `add` is an image folder, a pair of that and its labels, or a
    dict of `images`, `labels` and reading options. A wrong value raises UsageError.
    """

    images: PathLike
    labels: PathLike | Sequence[PathLike] | None = ()
    output: PathLike | None = None

    # Reading
    task: str | None = None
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

    # Writing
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

    # Running
    workers: int | None = None
    scheduler: str | None = None
    resume: bool = False
    overwrite: bool = False
    backup: bool = False

    # Further options are keywords, so that no argument above moves.
    _: KW_ONLY
    levels: Levels | None = None
    edits: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    masks: bool = False
    keypoints: bool = False
    target_columns: Sequence[str] = ()
    keep_columns: Sequence[str] = ()
    group_column: str | None = None
    find: Sequence[str] = ()
    drop_near_duplicates: bool = False
    model: PathLike | None = None
    add: Sequence[AddedSource | Sequence[Any] | PathLike] = ()
    base: PathLike | None = None

    def __post_init__(self) -> None:
        normalised: dict[str, Any] = {
            "images": absolute(self.images),
            "labels": self.label_paths,
            "output": None if self.output is None else absolute(self.output),
            "edits": plain_edits({} if self.edits is None else self.edits),
        }
        for name, option in OPTIONS.items():
            value = getattr(self, name)
            if value is not None:
                normalised[name] = _normalise(option, value)
                _validate_value(option, normalised[name])
        for name, value in normalised.items():
            object.__setattr__(self, name, value)  # The class is frozen.
        _validate_job(self)

    @property
    def image_folder(self) -> Path:
        return Path(self.images)

    @property
    def label_paths(self) -> tuple[Path, ...]:
        """The label files and folders in their given order, each once."""
        if isinstance(self.labels, str | os.PathLike):
            return (absolute(self.labels),)
        paths = [absolute(path) for path in self.labels or ()]
        return tuple(dict.fromkeys(paths))

    @property
    def added_sources(self) -> tuple[AddedSource, ...]:
        """`add`, as the job holds it."""
        return cast(tuple[AddedSource, ...], self.add or ())

    def job_of(self, source: AddedSource) -> "Job":
        """The job that reads a further source alone."""
        inherited = {name: getattr(self, name) for name in (*SHARED_OPTIONS, *INHERITED_OPTIONS)}
        return Job(**(inherited | dict(source)))

    @property
    def single_file(self) -> bool:
        """Whether the output names one record file, rather than a folder."""
        return self.output is not None and Path(self.output).suffix.lower() in RECORD_SUFFIXES


def _normalise(option: Option, value: Any) -> Any:
    """The value in the one form that jobs hold: an absolute path, a tuple or a dict."""
    if option.kind in PATH_KINDS:
        return absolute(value)
    if option.kind == "sources":
        return tuple(map(_as_source, [value] if isinstance(value, str | os.PathLike | Mapping) else value))
    if option.kind in ("size", "list", "names"):
        return (value,) if isinstance(value, str) else tuple(value)
    if option.kind in ("shares", "pairs", "ids"):
        return dict(value)
    if option.kind == "range":
        return _as_range(option, value)
    return value


def _as_source(given: Any) -> AddedSource:
    """Raises UsageError."""
    if isinstance(given, str | os.PathLike):
        given = {"images": given}
    elif isinstance(given, list | tuple) and len(given) <= 2:
        given = dict(zip(("images", "labels"), given, strict=False))
    if not isinstance(given, Mapping) or not given.get("images"):
        raise UsageError(tr_lazy("A further source needs its image folder (images)."))
    options = (*OWN_OPTIONS, *INHERITED_OPTIONS)
    for name in given.keys() - {"images", "labels", *options}:
        raise UsageError(tr_lazy("A further source has no option called “{name}”.", name=name))
    job = Job(**given)
    default = Job(job.images)
    chosen = {name: getattr(job, name) for name in options if getattr(job, name) != getattr(default, name)}
    return {"images": job.images, "labels": job.labels, **chosen}


def _as_range(option: Option, value: Any) -> tuple[float, float]:
    """Two floats, so that 0 and 0.0 give one manifest. Raises UsageError."""
    try:
        low, high = map(float, [value] if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError) as error:
        raise option.wrong_form(value, "(LOW, HIGH)") from error
    if not 0 < high - low < math.inf:
        raise UsageError(
            tr_lazy("{option} takes two finite numbers, the lower one first, such as 0:4095.", option=option.mention)
        )
    return low, high


def _validate_value(option: Option, value: Any) -> None:
    """Raise UsageError for a value outside the option's choices or limits."""
    if option.kind == "choice":
        _validate_choice(option, value)
    elif option.kind == "list":
        for item in value:
            _validate_choice(option, item)
    elif option.kind == "number":
        _validate_number(option, value)
    elif option.kind == "ids":
        for class_id in value.values():
            _validate_number(option, class_id)


def _validate_choice(option: Option, choice: object) -> None:
    if choice not in option.choices:
        raise wrong_option_value(option.mention, ", ".join(option.choices), choice)


def _validate_number(option: Option, number: int) -> None:
    low, high = option.limits
    if not low <= number <= high:
        raise wrong_option_value(option.mention, f"{low}…{high}", number)


def _validate_job(job: Job) -> None:
    """Raise UsageError for what the option table cannot express: values with rules of their own, and contradictions."""
    for pattern in (job.label_pattern, job.group_pattern):
        if pattern:
            _validate_pattern(pattern)
    if job.encoding:
        _validate_encoding(job.encoding)
    if job.resize and job.max_side:
        raise UsageError(tr_lazy("Choose either a size[[ (--resize)]] or a longest side[[ (--max-side)]]."))
    if job.target_columns and job.task not in (None, "regression"):
        raise UsageError(tr_lazy("Columns to predict[[ (--target-column)]] are only for regression."))
    if job.group_pattern and job.group_column:
        raise UsageError(
            tr_lazy("Groups come either from a pattern[[ (--group-pattern)]] or from a column[[ (--group-column)]].")
        )
    if job.resize:
        _validate_size(job.resize)
    if job.single_file and (job.shards or 1) > 1:
        raise UsageError(tr_lazy("Shards need a folder as the output, not one file."))
    if job.index and job.compression != "none":
        raise UsageError(tr_lazy("Index files work only with uncompressed records."))
    for name, share in job.split.items():
        _validate_split(name, share)
    new_names = [*job.rename_classes.values(), *job.relabel.values(), *job.rename_keys.values()]
    if not all(name.strip() for name in new_names):
        raise UsageError(tr_lazy("A new name cannot be blank."))


def _validate_pattern(pattern: str) -> None:
    try:
        compiled = re.compile(pattern)
    except re.error as error:
        message = tr_lazy("“{pattern}” is no regular expression: {error}.", pattern=pattern, error=error)
        raise UsageError(message) from None
    if not compiled.groups:
        raise UsageError(tr_lazy("The pattern “{pattern}” needs a group in round brackets.", pattern=pattern))


def _validate_encoding(name: str) -> None:
    try:
        "".encode(name)
    except LookupError:
        raise UsageError(tr_lazy("There is no encoding called “{name}”.", name=name)) from None


def _validate_size(size: tuple[int, int]) -> None:
    sides_fit = all(0 < side <= MAX_JPEG_SIDE for side in size)
    if not sides_fit or math.prod(size) > MAX_PIXELS:
        raise UsageError(tr_lazy("A size has sides from 1 to 65,500 and at most {limit:,} pixels.", limit=MAX_PIXELS))


def _validate_split(name: str, share: float) -> None:
    if not is_split_name(name) or not 0 < share < math.inf:
        raise UsageError(
            tr_lazy(
                "A split needs a lower-case name and a share above 0, such as [[train=80,val=20||train 80%, val 20%]]."
            )
        )
