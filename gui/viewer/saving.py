"""Asking where to write other records, an export, a repaired copy or a report, and saying how it went."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ...core.model.errors import StudioError
from ...core.model.language import tr
from ...core.workspace.viewer.workspace import ViewerWorkspace
from ...core.workspace.viewer.writing import WrittenRecords
from ..desktop import show_in_folder
from ..widgets.browser import Browser
from ..widgets.dialogs import ask, ask_save_path
from ..widgets.notices import Banner
from .dialogs import ExportDialog
from .rewrite_dialog import RewriteDialog, Scope


class Saving:
    """The Viewer tab's commands that write files. An export can be limited to what the filter shows in `browser`."""

    def __init__(self, workspace: ViewerWorkspace, browser: Browser) -> None:
        self._workspace = workspace
        self._records = workspace.records
        self._writing = workspace.writing
        self._browser = browser
        self.banner = Banner()
        self._dialog: RewriteDialog | None = None
        self._records.restarted.connect(self._forget_dialog)
        self._writing.records_written.connect(self._show_written)
        self._writing.report_saved.connect(self.banner.saved)
        self._writing.failed.connect(self.banner.fail)
        self._writing.refused.connect(lambda: self.banner.say(tr("Another file is still being written.")))

    def save_as(self) -> None:
        edited = self._workspace.editing.edited
        if edited is None or not self._records.count:
            self.banner.say(tr("Records can be saved when every one has been looked at."))
            return
        if self._dialog is None:
            output = self._writing.suggested_rewrite_folder()
            self._dialog = RewriteDialog(self.banner, output, sorted(edited.audited.class_names), self._records.keys)
        dialog = self._dialog
        shown = self._browser.tiles.samples_in_order() if self._is_arranged else None
        on_show = None if shown is None else Scope(len(shown), edited.count_edited(shown))
        dialog.offer(Scope(self._records.count, edited.count_edited()), on_show)
        if not dialog.exec() or dialog.options is None:
            return
        options = dialog.options
        try:
            would_replace = self._writing.would_replace(options)
        except StudioError as error:
            self.banner.fail(error)
            return
        question = tr("There is output at {path} already.", path=options.output)
        if not would_replace or ask(self.banner, question, {True: tr("Replace it")}, tr("Cancel")):
            self._writing.rewrite(replace(options, overwrite=would_replace), shown if dialog.only_shown.value else None)

    @property
    def _is_arranged(self) -> bool:
        """Whether the records on show are not simply all in their order. Objects are always sorted, which does not count."""
        tiles = self._browser.tiles
        return self._workspace.browsing.is_filtered or (tiles.are_samples and tiles.shown is not None)

    def _forget_dialog(self) -> None:
        if self._dialog:
            self._dialog.deleteLater()
        self._dialog = None

    @property
    def can_discard_edits(self) -> bool:
        return bool(self._workspace.editing.edits)

    def discard_edits(self) -> None:
        question = tr("Discard all your edits of this dataset? Undo brings them back until the window is closed.")
        if ask(self.banner, question, {"discard": tr("Discard edits")}, tr("Cancel")):
            self._workspace.editing.discard()

    def export(self) -> None:
        view = self._records.view
        if view is None:
            return
        warning = tr("An export has none of your edits. To keep them, save the records first, and export those.")
        if self._workspace.editing.edits and not ask(self.banner, warning, {"go": tr("Export anyway")}, tr("Cancel")):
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
        if written.record_files:
            actions[tr("Open it")] = partial(self._workspace.open_files, written.record_files)
        actions[tr("Show in folder")] = partial(show_in_folder, path)
        tone = "warning" if written.remarks else "good"
        self.banner.say("\n".join([headline, *written.remarks]), tone, actions)
