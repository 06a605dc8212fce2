"""What inspecting, verifying, exporting or repairing tells its caller."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ..model.problem_list import ProblemList
from ..model.sample_index import SampleIndex
from ..records.example import Feature
from ..recordset.record_set import RecordSet

DAMAGE = ("not-tfrecord", "record-damaged", "file-cut", "file-too-large", "manifest-mismatch")


@dataclass
class KeySummary:
    """How many records have a key, with the least and most values in it, and bytes in a value."""

    type: str | None
    records: int = 0
    least: int = 2**63
    most: int = 0
    least_bytes: int = 2**63
    most_bytes: int = 0

    def add(self, feature: Feature) -> None:
        self.records += 1
        if feature.kind != self.type:
            self._add_type(feature.kind)
        if not self.least <= (count := len(feature.values)) <= self.most:
            self.least, self.most = min(self.least, count), max(self.most, count)
        if feature.kind == "bytes":
            for value in feature.values:
                if not self.least_bytes <= (size := len(value)) <= self.most_bytes:
                    self.least_bytes, self.most_bytes = min(self.least_bytes, size), max(self.most_bytes, size)

    def merge(self, other: "KeySummary") -> None:
        self._add_type(other.type)
        self.records += other.records
        self.least, self.most = min(self.least, other.least), max(self.most, other.most)
        self.least_bytes, self.most_bytes = (
            min(self.least_bytes, other.least_bytes),
            max(self.most_bytes, other.most_bytes),
        )

    def _add_type(self, kind: str | None) -> None:
        self.type = "|".join(sorted({*(self.type or "").split("|"), *(kind or "").split("|")} - {""})) or None

    @property
    def lengths(self) -> str:
        return _span(self.least, self.most)

    @property
    def byte_lengths(self) -> str:
        return _span(self.least_bytes, self.most_bytes)


def _span(low: int, high: int) -> str:
    return "" if low > high else f"{low:,}" if low == high else f"{low:,}–{high:,}"


class CountedFile(NamedTuple):
    path: Path
    records: int


@dataclass
class RecordReport:
    """`records` counts sound records. `verified` says that no fault of the kind looked for was found."""

    records: int = 0
    layout: str | None = None
    compression: str | None = None
    verified: bool = False
    files: list[CountedFile] = field(default_factory=list)
    features: dict[str, KeySummary] = field(default_factory=dict)
    problems: ProblemList = field(default_factory=ProblemList)
    tensorflow: str | None = None
    _sample_index: SampleIndex | None = field(default=None, repr=False)

    @classmethod
    def of(cls, opened: RecordSet) -> "RecordReport":
        compressions = {file.compression for file in opened.files if file.records} or {opened.files[0].compression}
        return cls(
            len(opened),
            opened.layout,
            compressions.pop() if len(compressions) == 1 else "mixed",
            bool(len(opened)) and not set(DAMAGE) & set(opened.problems.groups()),
            [CountedFile(file.path, file.records) for file in opened.files],
            problems=ProblemList(opened.problems),
        )

    def to_json(self) -> dict[str, Any]:
        plain = {key: getattr(self, key) for key in ("records", "layout", "compression", "verified", "tensorflow")}
        return plain | {
            "files": [{"path": str(file.path), "records": file.records} for file in self.files],
            "features": {
                key: {"type": one.type, "records": one.records, "min_count": one.least, "max_count": one.most}
                for key, one in self.features.items()
            },
            "problems": [problem.to_json() for problem in self.problems],
        }
