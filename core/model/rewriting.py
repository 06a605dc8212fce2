"""What a rewrite of records is asked to do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from .errors import UsageError
from .job import Job, PathLike
from .language import tr_lazy

# By a record's index and a label's place among its classes and then its boxes: a new class, or None to delete the label.
LabelEdits = Mapping[int, Mapping[int, str | None]]


@dataclass(frozen=True, kw_only=True)
class Choice:
    """Which records are meant, and in what order. The parts apply from the first to the last."""

    where: str | None = None
    order_by: str | None = None
    start: int = 0
    count: int | None = None

    def __post_init__(self) -> None:
        if min(self.start, self.count or 0) < 0:
            raise UsageError(tr_lazy("[[--start and --count||The first record and the count]] cannot be negative."))


@dataclass(frozen=True, kw_only=True)
class Rewriting:
    """The options that a conversion has too mean the same here, but the records keep their order unless `shuffle` is set."""

    output: PathLike
    sample: int | None = None
    split: Mapping[str, float] = field(default_factory=dict)
    group_pattern: str | None = None
    shards: int | None = None
    shuffle: bool = False
    seed: int = 0
    compression: str = "none"
    drop_classes: Sequence[str] = ()
    rename_classes: Mapping[str, str] = field(default_factory=dict)
    rename_keys: Mapping[str, str] = field(default_factory=dict)
    drop_keys: Sequence[str] = ()
    overwrite: bool = False
    label_edits: LabelEdits = field(default_factory=dict)

    def __post_init__(self) -> None:
        job = self.as_job()
        drop_keys = (self.drop_keys,) if isinstance(self.drop_keys, str) else tuple(self.drop_keys)
        for name, value in (("output", job.output), ("drop_classes", job.drop_classes), ("drop_keys", drop_keys)):
            object.__setattr__(self, name, value)  # The class is frozen.
        if self.sample is not None and self.sample < 1:
            raise UsageError(tr_lazy("A sample[[ (--sample)]] has at least one record."))

    @property
    def changes_classes(self) -> bool:
        return bool(self.drop_classes or self.rename_classes or self.label_edits)

    def as_job(self) -> Job:
        """A job checks the values, and says what they mean for the output. Raises UsageError."""
        return Job(".", **{name: getattr(self, name) for name in ("output", *JOB_FIELDS)})


JOB_FIELDS = (
    "split",
    "group_pattern",
    "shards",
    "shuffle",
    "seed",
    "compression",
    "drop_classes",
    "rename_classes",
    "rename_keys",
    "overwrite",
)
