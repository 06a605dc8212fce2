"""The open record files: indexed first, then audited."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from ...core.model.errors import StudioError
from ...core.model.problem import Problems
from .. import jobs
from ..background import Background
from ..settings import RecordChoices
from ..tasks import Runner

if TYPE_CHECKING:
    from ...core.inspection.health import Chart
    from ...core.inspection.report import RecordReport
    from ...core.recordset.record_set import RecordSet

_WARMING_STEP_BYTES = 8_000_000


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
        self._warming.ready.connect(lambda _, more: self._warm(*more) if more else None)

    @property
    def problems(self) -> Problems:
        return (
            self.report.problems if self.report else self.records.problems if self.records is not None else Problems()
        )

    @property
    def paths(self) -> list[Path]:
        return [] if self.records is None else [file.path for file in self.records.files]

    def close(self) -> None:
        self.runner.cancel()
        self.tensorflow.cancel()
        self._warming.forget()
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
            failed=self._fail,
            partial=self._add,
        )

    def _fail(self, error: StudioError) -> None:
        self.failed.emit(error)

    def _add(self, findings: list[Any]) -> None:
        from ...core.recordset.record_set import RecordSet

        if self.records is None:
            self.records = RecordSet()
        for finding in findings:
            self.records.add(finding)
        self.grown.emit()

    def _index_ended(self, siblings: list[Path]) -> None:
        self.is_indexed = True
        self.runner.start(jobs.audit, self.records, done=self._audit_ended, failed=self._fail)
        self._warm(0, 0)
        self.indexed.emit(siblings)

    def _audit_ended(self, result: tuple["RecordReport", list["Chart"]]) -> None:
        self.report, self.charts = result
        self.audited.emit()

    def _warm(self, number: int, offset: int) -> None:
        """Pass once through each compressed file, in steps, to leave the checkpoints that make jumps fast."""
        records = self.records
        compressed = [] if records is None else [file for file in records.files if file.compression != "none"]
        if records is not None and number < len(compressed) <= 20:  # Many shards are each small enough without.
            read: Callable[[], bytes] = partial(records.stream(compressed[number]).read, offset, 1)

            def step() -> tuple[int, int] | None:
                try:
                    return (number, offset + _WARMING_STEP_BYTES) if read() else (number + 1, 0)
                except (StudioError, OSError):  # Indexing has reported it.
                    return None

            self._warming.request((number, offset), step)
