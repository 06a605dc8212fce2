"""Having the real TensorFlow read the open records."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from ...model.errors import StudioError
from ...model.language import tr
from ...model.progress import ProgressEvent
from ..events import Event
from ..runner import Runner
from . import calls
from .records import OpenRecords

if TYPE_CHECKING:
    from ...training.tensorflow_check import TensorFlowReport


class TensorFlowResult(NamedTuple):
    """How far TensorFlow has come with some `files`. If it has passed or failed, there is a `report` or an `error`."""

    files: list[Path]
    status: Literal["reading", "stopped", "passed", "failed"]
    report: TensorFlowReport | None = None
    error: StudioError | None = None
    progress: ProgressEvent | None = None

    def describe(self) -> str:
        report = self.report
        if self.progress:
            return tr("TensorFlow has read {done:,} of {total:,}…", done=self.progress.done, total=self.progress.total)
        if self.status == "reading":
            return tr("TensorFlow is reading them…")
        if self.status == "stopped":
            return tr("TensorFlow was stopped.")
        if report is None:
            return str(self.error)
        if report.problems:
            return tr(
                "TensorFlow {version} failed {count:time|times}. First: {first}",
                version=report.version,
                count=len(report.problems),
                first=report.problems[0].describe(),
            )
        return tr(
            "✓ TensorFlow {version} read {records:record|records} and decoded {images:image|images}.",
            version=report.version,
            records=report.records,
            images=report.images,
        )


class TensorFlowCheck:
    """Reads every record and decodes every image in the `tensorflow` process. `result` is None until it is started.

    `changed` comes with a new status, and `advanced` with each new count while TensorFlow is reading.
    """

    def __init__(self, records: OpenRecords, tensorflow: Runner) -> None:
        self.changed: Event[()] = Event()
        self.advanced: Event[TensorFlowResult] = Event()
        self.result: TensorFlowResult | None = None
        self.starts_when_indexed = False
        self._records = records
        self._tensorflow = tensorflow

    def start(self) -> None:
        view = self._records.view
        if view is not None:
            self._set_result(TensorFlowResult(self._records.files, "reading"))
            files = view.record_set.files
            self._tensorflow.start(calls.check_with_tensorflow, files, done=self._finish, failed=self._fail)

    def start_if_asked(self) -> None:
        if self.starts_when_indexed:
            self.start()

    def note_progress(self, event: ProgressEvent) -> None:
        if self.result and event.stage == "tensorflow" and event.done:
            self.advanced.emit(self.result._replace(progress=event))

    def note_stopped(self) -> None:
        self._set_result(TensorFlowResult(self._records.files, "stopped"))

    def reset(self) -> None:
        self.starts_when_indexed = False
        self._set_result(None)

    def _finish(self, report: TensorFlowReport) -> None:
        self._set_result(TensorFlowResult(self._records.files, "failed" if report.problems else "passed", report))

    def _fail(self, error: StudioError) -> None:
        self._set_result(TensorFlowResult(self._records.files, "failed", error=error))

    def _set_result(self, result: TensorFlowResult | None) -> None:
        self.result = result
        self.changed.emit()
