"""What inspecting, verifying, exporting or repairing tells its caller."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

from ..checking.search_report import SearchReport
from ..model.causes import DAMAGE_CODES
from ..model.problem_list import ProblemList
from ..model.sample_index import SampleIndex
from ..model.unused import UnusedField, unused_json
from ..records.example import Feature
from ..recordset.record_set import RecordSet

_ABOVE_ANY_COUNT = 2**63


@dataclass
class KeySummary:
    """What the records hold under one feature key.

    `type` is the feature's kind, or its kinds joined by "|" if they vary. `records` counts the records that have the key.
    `least` and `most` bound the number of values in a record, and `least_bytes` and `most_bytes` the size of a bytes value.
    A lower bound is above its upper bound until something has been counted. `inspect` adds the last four, where they apply.
    """

    type: str | None
    records: int = 0
    least: int = _ABOVE_ANY_COUNT
    most: int = 0
    least_bytes: int = _ABOVE_ANY_COUNT
    most_bytes: int = 0
    min: float | None = None
    max: float | None = None
    mean: float | None = None
    distinct: int | None = None

    def add(self, feature: Feature) -> None:
        """Count one record's feature. This runs for every key of every record, and so avoids calls."""
        self.records += 1
        if feature.kind != self.type:
            self._add_type(feature.kind)
        count = len(feature.values)
        if count < self.least:
            self.least = count
        if count > self.most:
            self.most = count
        if feature.kind == "bytes":
            for value in feature.values:
                size = len(value)
                if size < self.least_bytes:
                    self.least_bytes = size
                if size > self.most_bytes:
                    self.most_bytes = size

    def merge(self, other: "KeySummary") -> None:
        """Count the records of another summary too."""
        self._add_type(other.type)
        self.records += other.records
        self.least = min(self.least, other.least)
        self.most = max(self.most, other.most)
        self.least_bytes = min(self.least_bytes, other.least_bytes)
        self.most_bytes = max(self.most_bytes, other.most_bytes)

    def _add_type(self, other_type: str | None) -> None:
        kinds = set(self.type.split("|")) if self.type else set()
        if other_type:
            kinds.update(other_type.split("|"))
        self.type = "|".join(sorted(kinds)) or None

    @property
    def lengths(self) -> str:
        """How many values a record has, such as "1" or "0–12"."""
        return _range_text(self.least, self.most)

    @property
    def byte_lengths(self) -> str:
        """How many bytes a value has, or an empty text if there are no bytes values."""
        return _range_text(self.least_bytes, self.most_bytes)

    def to_json(self) -> dict[str, Any]:
        counts = {"type": self.type, "records": self.records, "min_count": self.least, "max_count": self.most}
        statistics = {"min": self.min, "max": self.max, "mean": self.mean, "distinct": self.distinct}
        return counts | {name: value for name, value in statistics.items() if value is not None}


def _range_text(low: int, high: int) -> str:
    if low > high:
        return ""
    if low == high:
        return f"{low:,}"
    return f"{low:,}–{high:,}"


class CountedFile(NamedTuple):
    """A file, and how many records it holds."""

    path: Path
    records: int


def _common_compression(record_set: RecordSet) -> str:
    """The files' compression, or "mixed". A file without records has a say only if no file has any."""
    compressions = {file.compression for file in record_set.files if file.records}
    if not compressions:
        return record_set.files[0].compression
    return compressions.pop() if len(compressions) == 1 else "mixed"


@dataclass
class RecordReport(SearchReport):
    """The counts and problems of a set of records.

    `records` counts the sound records. `verified` says that no failure of the kind looked for was found. `tensorflow` is
    the version of TensorFlow that read the records, if it was asked to. `unused` has the features that an export left behind.
    """

    records: int = 0
    layout: str | None = None
    compression: str | None = None
    verified: bool = False
    files: list[CountedFile] = field(default_factory=list)
    features: dict[str, KeySummary] = field(default_factory=dict)
    problems: ProblemList = field(default_factory=ProblemList)
    tensorflow: str | None = None
    _sample_index: SampleIndex | None = field(default=None, repr=False)
    unused: list[UnusedField] = field(default_factory=list, kw_only=True)
    _compared_with_edits: bool = field(default=False, init=False, repr=False)

    @classmethod
    def of(cls, record_set: RecordSet) -> Self:
        """What is known from opening the records, before any of them is audited."""
        is_undamaged = DAMAGE_CODES.isdisjoint(record_set.problems.groups())
        return cls(
            records=len(record_set),
            layout=record_set.layout,
            compression=_common_compression(record_set),
            verified=len(record_set) > 0 and is_undamaged,
            files=[CountedFile(file.path, file.records) for file in record_set.files],
            problems=ProblemList(record_set.problems),
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "records": self.records,
            "layout": self.layout,
            "compression": self.compression,
            "verified": self.verified,
            "tensorflow": self.tensorflow,
            "files": [{"path": str(file.path), "records": file.records} for file in self.files],
            "features": {key: summary.to_json() for key, summary in self.features.items()},
            "unused": unused_json(self.unused),
            **self._search_json(),
            "problems": [problem.to_json() for problem in self.problems],
        }
