"""The open record files: indexed first, then audited."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from ...core.model.errors import StudioError
from ...core.model.problem_list import ProblemList
from ...core.model.progress import Progress
from .. import jobs
from ..background import Background
from ..settings import RecordChoices
from ..tasks import Runner

if TYPE_CHECKING:
    from ...core.inspection.report import RecordReport
    from ...core.inspection.statistics import Chart
    from ...core.recordset.record_set import RecordSet


class Session(QObject):
    """`grown` comes while indexing goes on. `tensorflow` is the one process that has imported it."""

    opened = Signal()
    grown = Signal()
    indexed = Signal(object)
    audited = Signal()
    failed = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.records: RecordSet | None = None
        self.report: RecordReport | None = None
        self.charts: list[Chart] = []
        self.is_indexed = False
        self.runner, self.tensorflow = Runner(self), Runner(self, persistent=True)
        self._warming = Background(self)
        self._closed = Event()

    @property
    def problems(self) -> ProblemList:
        return (
            self.report.problems
            if self.report
            else self.records.problems
            if self.records is not None
            else ProblemList()
        )

    @property
    def paths(self) -> list[Path]:
        return [] if self.records is None else [file.path for file in self.records.files]

    def close(self) -> None:
        self.runner.cancel()
        self.tensorflow.cancel()
        self._closed.set()
        self._closed = Event()
        self.records, self.report, self.charts, self.is_indexed = None, None, [], False
        self.opened.emit()

    def open(self, paths: list[Path], choices: RecordChoices) -> None:
        self.close()
        self.runner.start(
            jobs.index,
            paths,
            choices.raw_shape,
            choices.keys,
            choices.label_map,
            done=self._index_ended,
            failed=self.failed.emit,
            partial=self._add,
        )

    def _add(self, findings: list[Any]) -> None:
        from ...core.recordset.record_set import RecordSet

        if self.records is None:
            self.records = RecordSet()
        for finding in findings:
            self.records.add(finding)
        self.grown.emit()

    def _index_ended(self, siblings: list[Path]) -> None:
        self.is_indexed = True
        self.runner.start(jobs.audit, self.records, done=self._audit_ended, failed=self.failed.emit)
        if self.records is not None:
            self._warming.replace(partial(self._prepare_jumps, self.records, self._closed))
        self.indexed.emit(siblings)

    def _audit_ended(self, result: tuple["RecordReport", list["Chart"]]) -> None:
        self.report, self.charts = result
        self.audited.emit()

    def _prepare_jumps(self, records: "RecordSet", stop: Event) -> None:
        with suppress(StudioError, OSError):  # Cancelled, or the file has changed, which browsing will say.
            records.prepare_jumps(Progress(cancel=stop))
