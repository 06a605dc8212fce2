"""What a check or a conversion tells its caller."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ..checking.check import Checked
from ..model.errors import StudioError
from ..model.problem_list import ProblemList
from .plan import Plan


class BoxCounts(NamedTuple):
    total: int = 0
    written: int = 0
    dropped: int = 0


class WrittenFile(NamedTuple):
    path: Path
    split: str
    records: int


@dataclass
class Report:
    """`total = written + skipped`. After a check, `written` is what would be written and `files` is empty."""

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
    _checked: Checked | None = field(default=None, repr=False)
    _plan: Plan | None = field(default=None, repr=False)

    def to_json(self) -> dict[str, Any]:
        plain = {
            key: getattr(self, key) for key in ("task", "format", "total", "written", "skipped", "verified", "classes")
        }
        return plain | {
            "boxes": self.boxes._asdict(),
            "files": [file._asdict() | {"path": str(file.path)} for file in self.files],
            "resumed_shards": self.resumed_shards,
            "problems": [problem.to_json() for problem in self.problems],
        }


class Refused(StudioError):
    """There is nothing to write, or strict mode forbids it. `report` has the check's counts and problems."""

    report: Report


def report_of(checked: Checked, plan: Plan | None) -> Report:
    dataset, sample_index, written = checked.dataset, checked.sample_index, checked.written
    boxes = int(sample_index["boxes"][sample_index["kept"] > 0].sum())
    return Report(
        dataset.task,
        dataset.detected.labels.format,
        len(sample_index),
        written,
        len(sample_index) - written,
        classes=dataset.classes,
        boxes=BoxCounts(dataset.box_count, boxes, dataset.box_count - boxes),
        problems=dataset.problems,
        _checked=checked,
        _plan=plan,
    )
