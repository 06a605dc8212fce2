"""Writing something new from the open records: other records, an export, a repaired copy or a report."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ...model.errors import StudioError
from ...model.files import unused_path
from ...model.language import tr
from ...model.rewriting import Rewriting
from ...model.stage_options import WriteOptions
from ...model.unused import describe_unused
from ..events import Event, MainLoop
from ..runner import Runner
from . import calls
from .editing import RecordEditing
from .records import OpenRecords

if TYPE_CHECKING:
    from ...inspection.report import RecordReport
    from ...model.sample_index import Indices

_MAX_UNUSED_NAMED = 6  # The notice must have room for the problems too.


class WrittenRecords(NamedTuple):
    """The folder or the file that was written, and its number of records. An export has no `record_files`.

    `remarks` has a line for the features that were left behind, and one for each cause of problems.
    """

    path: Path
    record_count: int
    remarks: list[str]
    record_files: list[Path]


class Writing:
    """Writes one thing at a time, and goes on with it if other records are opened meanwhile."""

    def __init__(self, loop: MainLoop, records: OpenRecords, editing: RecordEditing) -> None:
        self.records_written: Event[WrittenRecords] = Event()
        self.report_saved: Event[Path] = Event()
        self.failed: Event[StudioError] = Event()
        self.refused: Event[()] = Event()  # Something else is still being written.
        self.runner = Runner(loop)
        self._records = records
        self._editing = editing

    def suggested_export_folder(self) -> Path:
        return unused_path(self._records.files[0].parent / "exported")

    def suggested_repair_path(self) -> Path:
        from ...inspection.copy_place import suggest_copy_path

        return suggest_copy_path(self._records.files, opened=self._records.paths[0])

    def suggested_rewrite_folder(self) -> Path:
        """It has no dot, or its name might be taken for a file's."""
        repaired = self.suggested_repair_path()
        return unused_path(repaired.with_name(repaired.stem.rpartition("-repaired")[0].replace(".", "_") + "-new"))

    def would_replace(self, options: Rewriting) -> bool:
        """Raises StudioError for a manifest there that cannot be read."""
        from ...output.destination import Destination

        return bool(Destination.of(WriteOptions.of(options.as_job())).earlier_files())

    def rewrite(self, options: Rewriting, indices: Indices | None = None) -> None:
        """Write the records with these indices in this order, or else all, with the user's edits."""
        from .edited_records import EditedRecords

        edited = self._editing.edited
        if edited is None:
            return
        edits = self._editing.edits
        saves_every_edit = not options.sample and edited.count_edited(indices) == edited.count_edited()
        seen_codes = set(self._records.indexing_problems.groups())

        def finish(report: RecordReport) -> None:
            if saves_every_edit:
                self._editing.note_saved(edits)
            self._finish_records(seen_codes, report, rewritten=True)

        # A new one has no cached values to be sent.
        self._start(calls.rewrite, indices, EditedRecords(edited.audited, edits), options, done=finish)

    def export(self, folder: Path, format_name: str, indices: Iterable[int] | None = None) -> None:
        """Write the images and labels of the records with these indices, or else of all."""
        self._start_records(calls.export, folder, format_name, indices)

    def repair(self, path: Path) -> None:
        """Write the sound records into one file, which replaces any at `path`."""
        self._start_records(calls.repair, path)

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

    def _start_records(self, function: Callable[..., RecordReport], *arguments: object) -> None:
        seen_codes = set(self._records.indexing_problems.groups())  # The report repeats them.
        self._start(function, *arguments, done=partial(self._finish_records, seen_codes))

    def _finish_records(self, seen_codes: set[str], report: RecordReport, rewritten: bool = False) -> None:
        remarks = []
        if report.unused:
            remarks.append(tr("Not written: {features}", features=describe_unused(report.unused, _MAX_UNUSED_NAMED)))
        for code, group in report.problems.groups().items():
            if code not in seen_codes:
                remarks.append(f"{group[0].cause}: {len(group):,} ({group[0].describe()})")
        files = [file.path for file in report.files]
        path = files[0].parent if len(files) > 1 else files[0]
        self.records_written.emit(
            WrittenRecords(path, report.records, remarks, files if rewritten or path.is_file() else [])
        )
