"""Writing something new from the open records: an export, a repaired copy or a report."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from ...core.model.files import unused_path
from ...core.model.language import tr
from .. import jobs
from ..desktop import show_in_folder
from ..tasks import Runner
from ..widgets.dialogs import ask_save_path
from ..widgets.grid import Grid
from ..widgets.notices import Banner
from .dialogs import ExportDialog
from .session import Session

if TYPE_CHECKING:
    from ...core.inspection.report import RecordReport


class Saving(QObject):
    open_asked = Signal(object)

    def __init__(self, session: Session, grid: Grid, banner: Banner) -> None:
        super().__init__(banner)
        self._session, self._grid, self._banner, self.runner = session, grid, banner, Runner(self)

    def export(self) -> None:
        if (records := self._session.records) is None:
            return
        shown = self._grid.shown
        dialog = ExportDialog(self._banner, records, None if shown is None else len(shown))
        if dialog.exec() and dialog.folder.paths:
            self._write(
                jobs.export,
                records,
                dialog.folder.paths[0],
                dialog.format.value,
                shown if dialog.scope.value else None,
                done=self._show_written,
            )

    def repair(self) -> None:
        first = self._session.paths[0]
        suggestion = unused_path(first.with_name(f"{first.name.partition('.')[0]}-repaired.tfrecord"))
        if path := ask_save_path(self._banner, tr("Save a repaired copy…"), suggestion):
            self._write(jobs.repair, self._session.records, path, done=self._show_written)

    def save_report(self) -> None:
        if not self._session.report:
            self._banner.say(tr("A report can be saved once the check has ended."))
        elif path := ask_save_path(self._banner, tr("Save a report…"), self._session.paths[0].parent / "report.html"):
            self._write(
                jobs.save_records_report, path, self._session.records, self._session.report, done=self._banner.saved
            )

    def _write(self, job: Callable[..., Any], *args: Any, done: Callable[[Any], object]) -> None:
        if self.runner.busy:
            self._banner.say(tr("Another file is still being written."))
        else:
            self.runner.start(job, *args, done=done, failed=self._banner.fail)

    def _show_written(self, report: "RecordReport") -> None:
        path = report.files[0].path
        text = tr("{count:record was|records were} written to {path}.", count=report.records, path=path)
        for code, places in report.problems.groups().items():
            if code.startswith(("export", "raw", "picture")):
                text += f" {places[0].cause}: {len(places):,} ({places[0].describe()})"
        actions: dict[str, Callable[[], object]] = (
            {tr("Open it"): partial(self.open_asked.emit, [path])} if path.is_file() else {}
        )
        self._banner.say(text, "good", actions | {tr("Show in folder"): partial(show_in_folder, path)})
