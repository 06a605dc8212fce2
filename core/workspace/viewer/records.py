"""The open record files, which are indexed first and then audited."""

from __future__ import annotations

import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from ...model.errors import StudioError
from ...model.findings import Findings
from ...model.problem_list import ProblemList
from ...model.progress import Progress
from ..events import Event, MainLoop
from ..runner import Runner
from . import calls
from .overrides import Overrides

if TYPE_CHECKING:
    from ...inspection.report import RecordReport
    from ...inspection.statistics import Chart
    from ...model.sample_index import SampleIndex
    from ...recordset.record_set import Finding, RecordSet
    from .record_set_view import RecordSetView


class _JumpPreparer:
    """A thread that reads through compressed files once, so that a jump to any of their records is quick."""

    def __init__(self, record_set: RecordSet) -> None:
        self.stopped = threading.Event()
        self.thread = threading.Thread(target=self._run, args=(record_set,), daemon=True)
        self.thread.start()

    def _run(self, record_set: RecordSet) -> None:
        with suppress(StudioError, OSError):  # Cancelled, or the file has changed, which browsing will say.
            record_set.prepare_jumps(Progress(cancel=self.stopped))


class OpenRecords:
    """The records at `paths`, which are files, folders or patterns.

    `view` comes with the first file and grows until `is_indexed`. `report` and `charts` come last, from the audit.
    """

    def __init__(self, loop: MainLoop) -> None:
        self.restarted: Event[()] = Event()  # There are new paths, or none, and nothing is known of them yet.
        self.grown: Event[()] = Event()
        self.indexed: Event[()] = Event()
        self.audited: Event[()] = Event()
        self.searched: Event[()] = Event()  # The report has the findings of a search for bad data.
        self.failed: Event[()] = Event()  # `error` says why.
        self.runner = Runner(loop)
        self.paths: list[Path] = []
        self.overrides = Overrides()
        self._jump_preparer: _JumpPreparer | None = None
        self.report: RecordReport | None = None
        self._forget_findings()

    @property
    def count(self) -> int:
        """The number of sound records that have been found."""
        return 0 if self.view is None else len(self.view.record_set)

    @property
    def files(self) -> list[Path]:
        """The record files that have been found."""
        return [] if self.view is None else [file.path for file in self.view.record_set.files]

    @property
    def keys(self) -> list[str]:
        """The features' keys. Until the audit has ended, they are those of the first records."""
        files = [] if self.view is None else self.view.record_set.files
        return sorted(
            {*(self.report.features if self.report else ()), *(key for file in files for key in file.schema.seen_keys)}
        )

    @property
    def indexing_problems(self) -> ProblemList:
        return ProblemList() if self.view is None else self.view.record_set.problems

    @property
    def problems(self) -> ProblemList:
        """All the problems that are known. The audit's include those of indexing."""
        return self.report.problems if self.report else self.indexing_problems

    @property
    def sample_index(self) -> SampleIndex | None:
        return self.report._sample_index if self.report else None

    @property
    def is_repairable(self) -> bool:
        """Whether there is damage, and there are sound records to save from it."""
        causes = self.indexing_problems.groups()
        return self.count > 0 and ("record-damaged" in causes or "file-cut" in causes)

    def open(self, paths: list[Path], overrides: Overrides) -> None:
        """Let go of the open records, and start on those at `paths`, if there are any."""
        self.runner.cancel()
        if self._jump_preparer:
            self._jump_preparer.stopped.set()
        self.paths = paths
        self.overrides = overrides
        self._forget_findings()
        self.restarted.emit()
        if paths:
            self.runner.start(
                calls.index, paths, overrides, offered=self._take_findings, done=self._finish_index, failed=self._fail
            )
            # What showing the records needs is imported while the process starts, and not on the main loop.
            threading.Thread(target=import_module, args=(f"{__package__}.record_set_view",), daemon=True).start()

    def set_findings(self, findings: Findings) -> None:
        """Put these into the report, in place of earlier ones."""
        from ...inspection.bad_data import with_findings

        if self._audit_report and self.view:
            self.report = with_findings(self._audit_report, self.view.record_set, findings)
            self.searched.emit()

    def close(self) -> None:
        self.runner.close()
        if self._jump_preparer:
            self._jump_preparer.stopped.set()
            self._jump_preparer.thread.join()

    def _forget_findings(self) -> None:
        self.view: RecordSetView | None = None
        self.is_indexed = False
        self.siblings: list[Path] = []  # The other shards of the same sets, which were not asked for.
        self.report = None
        self._audit_report: RecordReport | None = None
        self.charts: list[Chart] = []
        self.error: StudioError | None = None

    def _take_findings(self, findings: list[Finding]) -> None:
        from .record_set_view import RecordSetView

        if self.view is None:
            self.view = RecordSetView()
        for finding in findings:
            self.view.record_set.add(finding)
        self.grown.emit()

    def _finish_index(self, siblings: list[Path]) -> None:
        assert self.view is not None  # Indexing always ends with an offer.
        self.is_indexed = True
        self.siblings = siblings
        self.runner.start(calls.audit, self.view.record_set, done=self._finish_audit, failed=self._fail)
        self._jump_preparer = _JumpPreparer(self.view.record_set)
        self.indexed.emit()

    def _finish_audit(self, audit: calls.Audit) -> None:
        self.report = self._audit_report = audit.report
        self.charts = audit.charts
        self.audited.emit()

    def _fail(self, error: StudioError) -> None:
        self.error = error
        self.failed.emit()
