"""Writing something new from the open records: an export, a repaired copy or a report."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ...model.errors import StudioError
from ...model.files import unused_path
from ...model.problem_list import ProblemGroup
from ..events import Event, MainLoop
from ..runner import Runner
from . import calls
from .records import OpenRecords

if TYPE_CHECKING:
    from ...inspection.report import RecordReport

# The codes of what can go wrong while writing start like this. The user has seen the other problems already.
_WRITING_CODE_PREFIXES = ("export", "raw", "picture")


class WrittenRecords(NamedTuple):
    """The folder of an export or the file of a repaired copy, its number of records, and its problems by cause."""

    path: Path
    record_count: int
    problems: list[ProblemGroup]


class Writing:
    """Writes one thing at a time, and goes on with it if other records are opened meanwhile."""

    def __init__(self, loop: MainLoop, records: OpenRecords) -> None:
        self.records_written: Event[WrittenRecords] = Event()
        self.report_saved: Event[Path] = Event()
        self.failed: Event[StudioError] = Event()
        self.refused: Event[()] = Event()  # Something else is still being written.
        self.runner = Runner(loop)
        self._records = records

    def suggested_export_folder(self) -> Path:
        return unused_path(self._records.files[0].parent / "exported")

    def suggested_repair_path(self) -> Path:
        first_file = self._records.files[0]
        stem = first_file.name.partition(".")[0]
        return unused_path(first_file.with_name(f"{stem}-repaired.tfrecord"))

    def export(self, folder: Path, format_name: str, indices: Iterable[int] | None = None) -> None:
        """Write the images and labels of the records with these indices, or else of all."""
        self._start(calls.export, folder, format_name, indices, done=self._finish_records)

    def repair(self, path: Path) -> None:
        """Write the sound records into one file, which replaces any at `path`."""
        self._start(calls.repair, path, done=self._finish_records)

    def save_report(self, path: Path) -> None:
        """Write the audit as a web page, if it has ended."""
        if self._records.report:
            self._start(calls.save_report, self._records.report, path, done=self.report_saved.emit)

    def _start(self, function: Callable[..., Any], *arguments: object, done: Callable[[Any], object]) -> None:
        """Call a function with the record set and these arguments."""
        view = self._records.view
        if self.runner.busy:
            self.refused.emit()
        elif view is not None:
            self.runner.start(function, view.record_set, *arguments, done=done, failed=self.failed.emit)

    def _finish_records(self, report: RecordReport) -> None:
        groups = report.problems.groups()
        problems = [group for code, group in groups.items() if code.startswith(_WRITING_CODE_PREFIXES)]
        self.records_written.emit(WrittenRecords(report.files[0].path, report.records, problems))
