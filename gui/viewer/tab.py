"""The Viewer tab, which reads top to bottom: the path, what the records are, messages, the pages."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMenu, QPushButton, QTabWidget, QWidget

from ...core.model.errors import StudioError
from ...core.model.language import tr
from ...core.workspace.viewer.workspace import ViewerWorkspace
from ..desktop import show_in_folder
from ..settings import Recent, Settings
from ..widgets.controls import button, column, holder, label, row
from ..widgets.notices import Banner, OrHint, ProgressLine
from ..widgets.path_field import PathField
from ..widgets.problems_page import ProblemsPage
from ..widgets.statistics_page import StatisticsPage
from .advice import Advice
from .compare_page import ComparePage
from .dialogs import KeysDialog
from .records_page import RecordsPage
from .remedies import ViewerRemedies
from .saving import Saving
from .schema_page import SchemaPage
from .shape_picker import ShapePicker
from .training_page import TrainingPage

_TENSORFLOW_TONES = {"reading": "info", "stopped": "info", "passed": "good", "failed": "error"}


class ViewerTab(QWidget):
    """Shows a ViewerWorkspace, in whatever state that is."""

    def __init__(self, settings: Settings, workspace: ViewerWorkspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.records = workspace.records
        self._settings = settings
        self._shows_only_problems = False
        path_hint = tr("Record files, a folder, or a pattern such as train-*")
        self.path = PathField(tr("Records"), path_hint, "recordsPath", files=True, folder=True)
        self.banner = Advice(workspace)
        self.tensorflow_banner = Banner()
        self.shapes = ShapePicker()
        self._build_pages()
        self.saving = Saving(workspace, self.browser.grid, self.banner)
        self._build_summary()
        path_row = row(label(tr("Records"), "strong"), (self.path, 1))
        notices = (self.banner, self.tensorflow_banner, self.shapes)
        self.setLayout(column(path_row, self._summary, *notices, (self._pane, 1), margin=10))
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

    def _build_pages(self) -> None:
        self.browser = RecordsPage(self._settings, self.records)
        self.problems = ProblemsPage(for_labels=False, remedies=ViewerRemedies(self.workspace))
        self.schema = SchemaPage(self.records)
        self.statistics = StatisticsPage(self.browser)
        self.compare = ComparePage(self.workspace, self.browser)
        self.training = TrainingPage(self.workspace)
        self.pages = QTabWidget()
        self.pages.addTab(self.browser, tr("Records"))
        self.pages.addTab(self.problems, tr("Problems"))
        self.pages.addTab(self.schema, tr("Schema"))
        self.pages.addTab(self.statistics, tr("Statistics"))
        self.pages.addTab(self.compare, tr("Compare"))
        self.pages.addTab(self.training, tr("Training"))
        self._welcome = tr(
            "Drop record files or a folder here, whoever wrote them.\n"
            "Compression, keys and damage are recognised by themselves."
        )
        open_button = button(tr("Open record files…"), self.path.pick_files, primary=True)
        self._pane = OrHint(self.pages, self._welcome, tr("Look inside any TFRecord file"), open_button)

    def _build_summary(self) -> None:
        self.sentence = label(wrap=True)
        self.verify_button = button(
            tr("Verify with TensorFlow"),
            self.workspace.tensorflow_check.start,
            tr("Read every record and decode every image with the real TensorFlow."),
        )
        export_button = button(tr("Export…"), self.saving.export, tr("Turns records back into image files and labels."))
        self._actions = holder(row(self.verify_button, export_button, self._more_button()))
        self._cancel_button = button(tr("Cancel"), self.workspace.cancel)
        progress = ProgressLine(*self.workspace.runners)
        self._summary = holder(row((self.sentence, 1), (progress, 1), self._cancel_button, self._actions))

    def _more_button(self) -> QPushButton:
        more = button(tr("More"), lambda: None)
        more.setProperty("menu", True)
        menu = QMenu(more)
        menu.addAction(tr("Choose keys…"), self.choose_keys)
        menu.addAction(tr("Load a label map…"), self._load_label_map)
        menu.addAction(tr("Save a repaired copy…"), self.saving.repair)
        menu.addAction(tr("Save a report…"), self.saving.save_report)
        menu.addAction(tr("Show in folder"), lambda: show_in_folder(self.records.files[0]))
        more.setMenu(menu)
        return more

    def _connect(self) -> None:
        self.records.restarted.connect(self._show_restart)
        self.records.grown.connect(self._show_count)
        self.records.indexed.connect(self._show_indexed)
        self.records.audited.connect(self._show_audit)
        self.records.failed.connect(self._show_failure)
        self.workspace.tensorflow_check.changed.connect(self._show_tensorflow)
        for runner in self.workspace.runners:
            runner.busy_changed.connect(self._offer_cancel)
        self.path.chosen.connect(self.workspace.open)
        self.banner.problems_asked.connect(lambda: self.pages.setCurrentWidget(self.problems))
        self.banner.repair_asked.connect(self.saving.repair)
        self.shapes.chosen.connect(self._set_raw_shape)
        self.browser.thumbnail_shown.connect(self._offer_shapes)
        self.problems.image_asked.connect(self.browser.reveal)
        self.problems.cause_asked.connect(self.browser.show_cause)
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
        self.banner.hide()
        self._summary.hide()
        self._actions.setEnabled(False)
        self.shapes.offer_for(None)
        self._pane.show_hint(tr("Opening…") if self.records.paths else self._welcome)
        self.statistics.clear()
        self._show_problems()

    def _show_count(self) -> None:
        if self.records.count:
            self.sentence.setText(tr("{count:,} records so far…", count=self.records.count))
            self._summary.show()
            self._pane.show_content()

    def _show_indexed(self) -> None:
        view = self.records.view
        if view is None:
            return
        self._settings.add_recent(Recent("records", tuple(map(str, self.records.paths))))
        self.sentence.setText(view.describe())
        self._summary.show()
        self._actions.setEnabled(self.records.count > 0)
        self._pane.show_content()
        self._shows_only_problems = self.records.count == 0
        if self._shows_only_problems:
            self.pages.setCurrentWidget(self.problems)
        self._show_problems()
        self.banner.show_indexing()

    def _show_audit(self) -> None:
        sample_index = self.records.sample_index
        if sample_index is None:
            return
        self._show_problems()
        self.browser.set_sample_index(sample_index, self.records.problems)
        self.statistics.show_statistics(sample_index, self.records.charts, self.records.problems)
        self.banner.show_audit()

    def _show_problems(self) -> None:
        problems = self.records.problems
        self.problems.show_problems(problems, finished=self.records.report is not None)
        title = f"{tr('Problems')} ({len(problems):,})" if len(problems) else tr("Problems")
        self.pages.setTabText(self.pages.indexOf(self.problems), title)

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
