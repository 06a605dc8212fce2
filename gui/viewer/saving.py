"""Asking where to write an export, a repaired copy or a report, and saying how it went."""

from collections.abc import Callable
from functools import partial

from ...core.model.language import tr
from ...core.workspace.viewer.workspace import ViewerWorkspace
from ...core.workspace.viewer.writing import WrittenRecords
from ..desktop import show_in_folder
from ..widgets.browser import Browser
from ..widgets.dialogs import ask_save_path
from ..widgets.notices import Banner
from .dialogs import ExportDialog


class Saving:
    """The Viewer tab's commands that write files. An export can be limited to what the filter shows in `browser`."""

    def __init__(self, workspace: ViewerWorkspace, browser: Browser) -> None:
        self._workspace = workspace
        self._records = workspace.records
        self._writing = workspace.writing
        self._browser = browser
        self.banner = Banner()
        self._writing.records_written.connect(self._show_written)
        self._writing.report_saved.connect(self.banner.saved)
        self._writing.failed.connect(self.banner.fail)
        self._writing.refused.connect(lambda: self.banner.say(tr("Another file is still being written.")))

    def export(self) -> None:
        view = self._records.view
        if view is None:
            return
        filtered = self._browser.tiles.filtered_samples() if self._workspace.browsing.is_filtered else None
        dialog = ExportDialog(
            self.banner,
            formats=view.export_formats(),
            folder=self._writing.suggested_export_folder(),
            total_count=self._records.count,
            filtered_count=None if filtered is None else len(filtered),
        )
        if dialog.exec() and dialog.folder.paths:
            indices = filtered if dialog.only_filtered.value else None
            self._writing.export(dialog.folder.paths[0], dialog.format.value, indices)

    def repair(self) -> None:
        path = ask_save_path(self.banner, tr("Save a repaired copy…"), self._writing.suggested_repair_path())
        if path:
            self._writing.repair(path)

    def save_report(self) -> None:
        if not self._records.report:
            self.banner.say(tr("A report can be saved once the check has ended."))
            return
        path = ask_save_path(self.banner, tr("Save a report…"), self._records.files[0].parent / "report.html")
        if path:
            self._writing.save_report(path)

    def _show_written(self, written: WrittenRecords) -> None:
        path = written.path
        headline = tr("{count:record was|records were} written to {path}.", count=written.record_count, path=path)
        actions: dict[str, Callable[[], object]] = {}
        if path.is_file():
            actions[tr("Open it")] = partial(self._workspace.open, [path])
        actions[tr("Show in folder")] = partial(show_in_folder, path)
        tone = "warning" if written.remarks else "good"
        self.banner.say("\n".join([headline, *written.remarks]), tone, actions)
