"""The Viewer tab, in the same frame as the Convert tab: the path and counts on the left, and the records in the middle."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from ...core.model.errors import StudioError
from ...core.model.language import tr
from ...core.workspace.viewer.workspace import ViewerWorkspace
from ..desktop import show_in_folder
from ..editor.large_view import LargeView
from ..frame import Frame
from ..settings import Recent, Settings
from ..widgets.clamped_label import ClampedLabel
from ..widgets.context_menu import add_commands
from ..widgets.controls import CAPTION_SPACING, button, column, holder, label, menu_button, row
from ..widgets.counts_panel import CountsPanel
from ..widgets.message_line import MessageLine
from ..widgets.notices import Banner, OrHint
from ..widgets.path_field import PathField
from ..widgets.problems_page import ProblemsPage
from ..widgets.progress_line import ProgressLine
from ..widgets.statistics_page import StatisticsPage
from .advice import Advice
from .changes_page import ChangesPage
from .compare_page import ComparePage
from .dialogs import KeysDialog
from .records_page import RecordsPage
from .remedies import ViewerRemedies
from .saving import Saving
from .schema_page import SchemaPage
from .shape_picker import ShapePicker
from .sql_box import QueryBanner, SqlBox
from .table_page import TablePage
from .training_page import TrainingPage

_TENSORFLOW_TONES = {"reading": "info", "stopped": "info", "passed": "good", "failed": "error"}


class ViewerTab(Frame):
    """Shows a ViewerWorkspace, in whatever state that is."""

    def __init__(self, settings: Settings, workspace: ViewerWorkspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.records = workspace.records
        self.remedies: ViewerRemedies = ViewerRemedies(workspace)
        self._settings = settings
        self._shows_only_problems = False
        path_hint = tr("Files, a folder, or train-*")
        self.path = PathField(tr("Records"), path_hint, "recordsPath", files=True, folder=True)
        self.banner = Advice(workspace)
        self.tensorflow_banner = Banner()
        self.query_banner = QueryBanner(workspace)
        self.sql = SqlBox(workspace)
        self.shapes = ShapePicker()
        self.counts = CountsPanel(workspace.browsing)
        self.large_view = LargeView()
        self._add_pages()
        self.saving = Saving(workspace, self.browser)
        self._cancel_button = button(tr("Cancel"), workspace.cancel)
        status = holder(row((ProgressLine(*workspace.runners), 1), self._cancel_button))
        self.messages = MessageLine(
            (self.saving.banner, self.tensorflow_banner, self.finding.banner, self.query_banner), (self.banner,), status
        )
        sources = column(label(tr("Records"), "strong"), self.path, self.shapes)
        sources.setSpacing(CAPTION_SPACING)
        self.lay_out(holder(sources), self._pane, self._make_foot())
        self._connect()
        self._show_present_state()

    def reload(self) -> None:
        self.workspace.open(self.path.paths)

    def choose_keys(self) -> None:
        record = self.browser.record
        if record is None:
            return
        report = self.records.report
        feature_keys = list(report.features) if report else record.keys_in_file()
        dialog = KeysDialog(self, record.key_roles(), feature_keys, self.records.overrides.keys)
        if dialog.exec():
            self.workspace.set_keys(dialog.keys)

    def view_current(self) -> None:
        """Show the current record across the whole tab."""
        tiles = self.browser.tiles
        grid = self.browser.grid
        if grid.current >= 0:
            self.cover(self.large_view, partial(self.browser.return_to, tiles))
            self.large_view.open(grid.cells.count, self.browser.whole_images(), grid.position)

    def _add_pages(self) -> None:
        self.browser = RecordsPage(self._settings, self.workspace, self.remedies)
        self.table = TablePage(self.workspace, self.browser)
        self.changes = ChangesPage(self.workspace)
        self.problems = ProblemsPage(False, self.remedies)
        self.schema = SchemaPage(self.workspace)
        self.statistics = StatisticsPage(self.browser)
        self.compare = ComparePage(self.workspace, self.browser)
        self.training = TrainingPage(self.workspace)
        self.add_browser(self.browser, tr("Records"))
        self.pages.add(self.table, tr("Table"))
        self.pages.add(self.problems, tr("Problems"))
        self.pages.add(self.schema, tr("Schema"))
        self.pages.add(self.statistics, tr("Statistics"))
        self.pages.add(self.compare, tr("Compare"))
        self.pages.add(self.changes, tr("Changes"))
        self.pages.add(self.training, tr("Training"))
        self.add_finding(self.workspace.search, self.workspace.review)
        self._welcome = tr(
            "Drop record files or a folder here, whoever wrote them.\n"
            "Compression, keys and damage are recognised automatically."
        )
        open_button = button(tr("Open record files…"), self.path.pick_files, primary=True)
        pages = column(self.sql, (self.pages, 1))
        pages.setSpacing(CAPTION_SPACING)
        self._pane = OrHint(holder(pages), self._welcome, tr("Look inside any TFRecord file"), open_button)

    def _make_foot(self) -> QWidget:
        self.sentence = ClampedLabel()
        self.verify_button = button(
            tr("Verify with TensorFlow"),
            self.workspace.tensorflow_check.start,
            tr("Read every record and decode every image with the real TensorFlow."),
        )
        export_tip = tr("Turns records back into image files and labels.")
        export_button = button(tr("Export…"), self.saving.export, export_tip)
        save_tip = tr(
            "Write what is on show as new records, with your edits. It can also split, shuffle and compress them."
        )
        self.save_button = button(tr("Save these records as…"), self.saving.save_as, save_tip, primary=True)
        more = {
            tr("Choose keys…"): self.choose_keys,
            tr("Load a label map…"): self._load_label_map,
            tr("Save a repaired copy…"): self.saving.repair,
            tr("Save a report…"): self.saving.save_report,
            tr("Show in folder"): lambda: show_in_folder(self.records.files[0]),
        }
        more_button = menu_button(tr("More"), lambda menu: add_commands(menu, more))
        self._actions = holder(row(more_button, self.verify_button, export_button, self.save_button))
        return holder(row((self.sentence, 1), self._actions))

    def _connect(self) -> None:
        self.records.restarted.connect(self._show_restart)
        self.records.grown.connect(self._show_count)
        self.records.indexed.connect(self._show_indexed)
        self.records.audited.connect(self._show_audit)
        self.records.searched.connect(self._show_problems)
        self.records.failed.connect(self._show_failure)
        self.workspace.tensorflow_check.changed.connect(self._show_tensorflow)
        for runner in self.workspace.runners:
            runner.busy_changed.connect(self._offer_cancel)
        self.pages.currentChanged.connect(self._offer_sql)
        self.schema.filtered.connect(self._show_records)
        self.path.chosen.connect(self.workspace.open)
        self.banner.problems_asked.connect(lambda: self.pages.setCurrentWidget(self.problems))
        self.banner.repair_asked.connect(self.saving.repair)
        self.shapes.chosen.connect(self._set_raw_shape)
        self.browser.thumbnail_shown.connect(self._offer_shapes)
        self.browser.large_view_asked.connect(self.view_current)
        self.remedies.repair_asked.connect(self.saving.repair)
        self.remedies.keys_asked.connect(self.choose_keys)
        self.remedies.export_asked.connect(self.saving.export)
        self.remedies.rewrite_asked.connect(self.saving.save_as)
        self.statistics.cause_asked.connect(self.browser.show_cause)

    def _show_present_state(self) -> None:
        """Catch up with a workspace that other widgets may have shown until now."""
        self._show_restart()
        self._show_count()
        if self.records.is_indexed:
            self._show_indexed()
        self._show_audit()
        self._show_failure()
        self._show_tensorflow()
        self._offer_cancel()

    def _show_restart(self) -> None:
        self.path.show_paths(self.records.paths)
        if self._shows_only_problems:
            self._shows_only_problems = False
            self.pages.setCurrentWidget(self.browser)
        self.uncover()
        self.banner.hide()
        self.saving.banner.hide()
        self.sentence.clear()
        self.messages.hint.clear()
        self.counts.hide()
        self.offer_objects(False)
        self.pages.bar.hide()
        self._actions.setEnabled(False)
        self.shapes.offer_for(None)
        self._pane.show_hint(tr("Opening…") if self.records.paths else self._welcome)
        self.statistics.clear()
        self._show_problems()

    def _show_count(self) -> None:
        if self.records.count:
            self.sentence.setText(tr("{count:,} records so far…", count=self.records.count))
            self._show_pages()

    def _show_pages(self) -> None:
        self._pane.show_content()
        self.pages.bar.show()
        self.counts.show()

    def _show_indexed(self) -> None:
        view = self.records.view
        if view is None:
            return
        self._settings.add_recent(Recent("records", tuple(map(str, self.records.paths))))
        self.sentence.setText(view.describe())
        self._actions.setEnabled(self.records.count > 0)
        self._show_pages()
        self._shows_only_problems = self.records.count == 0
        if self._shows_only_problems:
            self.pages.setCurrentWidget(self.problems)
        elif self.pages.currentWidget() is self.browser:
            self._show_records()
        self._show_problems()
        self.banner.show_indexing()

    def _show_audit(self) -> None:
        sample_index = self.records.sample_index
        if sample_index is None:
            return
        self._show_problems()
        self.offer_objects(bool(sample_index.box_count.any()))
        self.counts.offer_classes(bool(sample_index.class_names))
        self.messages.hint.setText(tr("Double-click a record to see it large. Click a count on the left to filter."))
        self.statistics.show_statistics(sample_index, self.records.charts, self.records.problems)
        self.banner.show_audit()

    def _show_problems(self) -> None:
        problems = self.records.problems
        self.problems.show_problems(problems, finished=self.records.report is not None)
        title = f"{tr('Problems')} ({len(problems):,})" if len(problems) else tr("Problems")
        self.pages.set_title(self.problems, title)

    def _show_failure(self) -> None:
        if self.records.error is None:
            return
        if self.records.view is None:
            self._pane.show_hint(self._welcome)
        self.banner.fail(self.records.error)

    def _show_tensorflow(self) -> None:
        result = self.workspace.tensorflow_check.result
        if result is None:
            self.tensorflow_banner.hide()
        else:
            self.tensorflow_banner.say(result.describe(), _TENSORFLOW_TONES[result.status])

    def _show_picked(self) -> None:
        if self.pages.currentWidget() is not self.table:
            super()._show_picked()

    def _offer_sql(self) -> None:
        self.sql.setVisible(self.pages.currentWidget() in (self.browser, self.table))

    def _show_records(self) -> None:
        self.pages.setCurrentWidget(self.browser if self._has_pictures else self.table)

    @property
    def _has_pictures(self) -> bool:
        return self.records.view is not None and self.records.view.record_set.layout is not None

    def _offer_cancel(self) -> None:
        self._cancel_button.setVisible(self.workspace.busy)

    def _offer_shapes(self) -> None:
        if self.shapes.isHidden():
            self.shapes.offer_for(self.browser.record)

    def _set_raw_shape(self, text: str) -> None:
        try:
            self.workspace.set_raw_shape(text)
        except StudioError as error:
            self.banner.fail(error)

    def _load_label_map(self) -> None:
        path, _ = QFileDialog.getOpenFileName(self, tr("Load a label map…"), str(self.records.files[0].parent))
        if not path:
            return
        try:
            self.workspace.set_label_map(Path(path))
        except StudioError as error:
            self.banner.fail(error)
