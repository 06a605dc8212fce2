"""What a check or a conversion tells its caller."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from ..checking.checked import CheckedDataset
from ..checking.search_report import SearchReport
from ..model.errors import StudioError
from ..model.problem_list import ProblemList
from ..model.unused import UnusedField, unused_json
from .corrected.result import SavedLabels
from .plan import Plan

if TYPE_CHECKING:  # A conversion without a base reads no records, and starts sooner without their code.
    from ..inspection.diff import Diff


class BoxCounts(NamedTuple):
    total: int = 0
    written: int = 0
    dropped: int = 0


class WrittenFile(NamedTuple):
    path: Path
    split: str
    records: int


@dataclass
class Report(SearchReport):
    """The counts and problems of a check or a conversion.

    `total` is `written` plus `skipped`. After a check, `written` is what would be written, and `files` is empty.
    `unused` has the labels' columns and fields that are not written. `saved_labels` is there if a check saved them.
    `changes` says how the output differs from the job's base, if it has one.
    """

    task: str | None = None
    format: str | None = None
    total: int = 0
    written: int = 0
    skipped: int = 0
    verified: bool = False
    classes: dict[str, int] = field(default_factory=dict)
    boxes: BoxCounts = field(default_factory=BoxCounts)
    files: list[WrittenFile] = field(default_factory=list)
    problems: ProblemList = field(default_factory=ProblemList)
    resumed_shards: int = 0
    backup: Path | None = None
    _checked: CheckedDataset | None = field(default=None, repr=False)
    _plan: Plan | None = field(default=None, repr=False)
    unused: list[UnusedField] = field(default_factory=list, kw_only=True)
    saved_labels: SavedLabels | None = field(default=None, kw_only=True)
    changes: "Diff | None" = field(default=None, kw_only=True)

    @classmethod
    def of(cls, checked: CheckedDataset, plan: Plan) -> Self:
        labels = checked.dataset.labels
        written_boxes = checked.sample_index.written_boxes()
        box_count = checked.dataset.box_count
        problems = checked.problems.copy()
        problems.extend(plan.problems)
        return cls(
            task=labels.task,
            format=labels.detected.labels.format,
            total=len(checked),
            written=checked.written,
            skipped=len(checked) - checked.written,
            classes=checked.dataset.classes,
            boxes=BoxCounts(total=box_count, written=written_boxes, dropped=box_count - written_boxes),
            problems=problems,
            unused=list(labels.unused),
            _checked=checked,
            _plan=plan,
            _findings=checked.findings,
            _near_copies=checked.near_copies,
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "task": self.task,
            "format": self.format,
            "total": self.total,
            "written": self.written,
            "skipped": self.skipped,
            "verified": self.verified,
            "classes": self.classes,
            "boxes": self.boxes._asdict(),
            "files": [{"path": str(file.path), "split": file.split, "records": file.records} for file in self.files],
            "resumed_shards": self.resumed_shards,
            "unused": unused_json(self.unused),
            "saved_labels": self.saved_labels.to_json() if self.saved_labels else None,
            **({"changes": self.changes.to_json()} if self.changes else {}),
            **self._search_json(),
            "problems": [problem.to_json() for problem in self.problems],
        }


class Refused(StudioError):
    """There is nothing to write, or strict mode forbids it. `report` has the check's counts and problems."""

    report: Report
