"""The Convert tab, which reads top to bottom: sources, what was recognised, the preview, the output, the button."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QStackedWidget, QTabWidget, QWidget

from ...core.model.labels import LabelSet
from ...core.model.language import tr
from ...core.model.problem import Problem
from ...core.model.unused import UnusedField
from ...core.workspace.convert.workspace import ConvertWorkspace
from ..settings import Recent, Settings
from ..widgets.controls import Choice, button, column, holder, label, row, tooltip
from ..widgets.notices import Banner, OrHint
from ..widgets.problems_page import ProblemsPage
from ..widgets.statistics_page import StatisticsPage
from .advice import Advice
from .classes_page import ClassesPage
from .images_page import ImagesPage
from .label_origin import LabelOrigin
from .option_editors import OptionEditor
from .option_panels import ReadingPanel, WritingPanel
from .output_bar import OutputBar
from .remedies import ConvertRemedies
from .rivals_page import RivalsPage
from .rows_page import RowsPage
from .run_bar import RunBar
from .saving import Saving
from .sources import Sources
from .summary import labels_title, problems_title, summary_of, unused_sentence, unused_tip

_COPY_CODES = {"image-duplicate", "duplicate-conflict"}


class ConvertTab(QWidget):
    """Shows a ConvertWorkspace, in whatever state that is."""

    demo_asked = Signal()

    def __init__(self, settings: Settings, workspace: ConvertWorkspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.choices = workspace.choices
        self.preview = workspace.preview
        self._settings = settings
        self.sources = Sources(workspace)
        self.changed_on_disk = Banner()
        self._build_options()
        self._remedies = ConvertRemedies(workspace)
        self.banner = Advice(workspace, self.reading.encodings, self._remedies)
        self.saving = Saving(settings, workspace, self.banner)
        self._build_pages()
        self.output = OutputBar(self.workspace, self.more)
        self._report_button = button(
            tr("Save a report…"), self.saving.save_report, tr("One web page with counts, charts, images and problems.")
        )
        self._report_button.hide()
        self.run = RunBar(workspace, self._report_button)
        middle = row((self._pane, 1), self.reading, self.writing)
        top = (self.sources, self._recognised, self.unused, self.changed_on_disk, self.banner)
        self.setLayout(column(*top, (middle, 1), self.output, self.run, margin=10))
        self._connect()
        if self.choices.job:
            self._show_present_state()

    def reload(self) -> None:
        if not self.workspace.conversion.runner.busy:
            self.preview.reload()

    def open_paths(self, paths: list[Path]) -> None:
        if paths[0].suffix.lower() == ".toml":
            self.saving.open_job(paths[0])
        else:
            self.workspace.take_dropped(paths)

    def _build_options(self) -> None:
        self.sentence = label(wrap=True)
        self.unused = label(look="quiet", wrap=True)
        self.unused.hide()
        self.task = OptionEditor("task", self.choices, 18)
        self.origin = LabelOrigin(self.choices)
        self.other_labels = Choice(tr("Other labels"), self._switch_labels, tr("These labels fit the images too."), 11)
        self.other_labels.hide()
        self.reading = ReadingPanel(self.choices)
        self.writing = WritingPanel(self.choices)
        self.adjust = self._panel_switch(tr("Import settings"), tr("Correct the format, encoding, columns and more."))
        self.more = self._panel_switch(tr("More options"), tr("Size, shuffling, shards, compression and more."))
        self._recognised = holder(
            row((self.sentence, 1), self.other_labels, label(tr("Task")), self.task.widget, self.origin, self.adjust)
        )
        self._recognised.hide()

    def _build_pages(self) -> None:
        self.browser = ImagesPage(self._settings, self.workspace)
        self.rows = RowsPage(self.browser)
        self.classes = ClassesPage(self.workspace)
        self.problems = ProblemsPage(for_labels=True, remedies=self._remedies)
        self.keep_one = button(tr("Keep one of each duplicate"), self.workspace.editing.drop_duplicates)
        self.statistics = StatisticsPage(self.browser, self.keep_one)
        self.pages = QTabWidget()
        self.pages.addTab(self.browser, tr("Images"))
        self.pages.addTab(self.rows, tr("Rows"))
        self.pages.addTab(self.classes, tr("Classes"))
        self.pages.addTab(self.problems, tr("Problems"))
        self.pages.addTab(self.statistics, tr("Statistics"))
        self.rivals = RivalsPage(self.workspace)
        self._pages_or_rivals = QStackedWidget()
        self._pages_or_rivals.addWidget(self.pages)
        self._pages_or_rivals.addWidget(self.rivals)
        self._welcome = tr(
            "Choose or drop a folder of images, and its label file if it has one.\n"
            "You will see the labels on the images before anything is written."
        )
        choose_folder = button(tr("Choose the image folder…"), self.sources.images.pick_folder, primary=True)
        self._first_steps = holder(row(choose_folder, button(tr("Try the demo"), self.demo_asked.emit)))
        title = tr("From labelled images to TFRecord files")
        self._pane = OrHint(self._pages_or_rivals, self._welcome, title, self._first_steps)

    def _panel_switch(self, title: str, tip: str) -> QPushButton:
        """A button that opens its side panel, and closes the other."""

        def show_panel() -> None:
            for switch, panel in ((self.adjust, self.reading), (self.more, self.writing)):
                switch.setChecked(switch is pressed and pressed.isChecked())
                panel.setVisible(switch.isChecked())

        pressed = button(title, show_panel, tip, "adjust")
        pressed.setCheckable(True)
        return pressed

    def _connect(self) -> None:
        self.banner.import_settings_asked.connect(self._open_import_settings)
        self.banner.label_files_asked.connect(self.sources.labels.pick_files)
        self.banner.rivals_asked.connect(self._show_rivals)
        self.preview.restarted.connect(self._show_restart)
        self.preview.labels_parsed.connect(self._show_labels)
        self.preview.view_changed.connect(self._show_view)
        self.preview.summarised.connect(self._show_summary)
        self.preview.failed.connect(self._show_failure)
        self.preview.changed_on_disk.connect(self._offer_reload)
        self.problems.image_asked.connect(self.browser.reveal)
        self.problems.line_asked.connect(self._show_line)
        self.problems.cause_asked.connect(self.browser.show_cause)
        self.statistics.cause_asked.connect(self.browser.show_cause)
        self.workspace.conversion.runner.busy_changed.connect(self._lock_while_writing)
        for field in (self.sources.images, self.sources.labels, self.output.output):
            self.run.clicked.connect(field.commit)

    def _show_present_state(self) -> None:
        """Catch up with a workspace that other widgets have shown until now."""
        self._show_restart()
        self._show_labels()
        self._show_view()
        self._show_summary()
        if self.preview.view is None and self.preview.error:
            self._show_failure()
        self.banner.refresh()

    def _lock_while_writing(self) -> None:
        is_writing = self.workspace.conversion.runner.busy
        options = (self.sources, self._recognised, self.output, self.reading, self.writing)
        for part in (*options, self.browser.edit_buttons, self.classes, self.keep_one, self.rivals):
            part.setEnabled(not is_writing)

    def _show_restart(self) -> None:
        self._offer_reload()
        self.rivals.setEnabled(False)  # They may be those of other labels.
        self._recognised.setVisible(self.choices.job is not None)
        self._first_steps.setVisible(self.choices.job is None)
        if self.preview.view is None:
            self._pane.show_hint(tr("Reading the labels…"))

    def _show_labels(self) -> None:
        view = self.preview.view
        if view is None:
            return
        job = self.choices.values
        detected = view.labels.detected
        self._settings.add_recent(Recent("dataset", tuple(map(str, (job.images, *job.label_paths)))))
        alternatives = {labels: labels_title(labels) for labels in detected.alternatives}
        self.other_labels.offer({None: tr("Other labels")} | alternatives)
        self.other_labels.setVisible(bool(alternatives))
        self.task.show_guess(view.task.name)
        self.origin.recognise(detected)
        self.reading.recognise(detected)
        self.statistics.clear()
        self._show_unused(view.labels.unused if view.labels.is_complete and not detected.is_ambiguous else ())
        self._pages_or_rivals.setCurrentWidget(self.pages)
        if detected.is_ambiguous:
            self._show_rivals()
        self._pane.show_content()

    def _show_unused(self, unused: Sequence[UnusedField]) -> None:
        self.unused.setText(unused_sentence(unused))
        self.unused.setToolTip(tooltip(unused_tip(unused)))
        self.unused.setVisible(bool(unused))

    def _show_rivals(self) -> None:
        view = self.preview.view
        if view is not None and view.labels.detected.tie:
            self.rivals.show_tie(view.labels.detected.tie, view.labels.image_folder)
            self._pages_or_rivals.setCurrentWidget(self.rivals)
            self.banner.ask_for_reading(view.labels.detected.tie)

    def _show_view(self) -> None:
        view = self.preview.view
        if view is None:
            return
        is_checked = view.checked is not None
        self.rivals.setEnabled(True)
        self.sentence.setText(summary_of(view))
        self.browser.show_view(view)
        self.rows.show_view(view)
        self.classes.refresh()
        self.problems.show_problems(view.problems, is_checked, view.labels.image_folder)
        self.pages.setTabText(self.pages.indexOf(self.problems), problems_title(view.problems))
        self._report_button.setVisible(is_checked and not view.labels.detected.is_ambiguous)
        has_copies = not _COPY_CODES.isdisjoint(view.problems.groups())
        self.keep_one.setVisible(has_copies and not self.choices.values.drop_duplicates)

    def _show_summary(self) -> None:
        view = self.preview.view
        self.classes.refresh()
        if view is not None and view.sample_index is not None:
            self.statistics.show_statistics(view.sample_index, self.preview.charts, view.problems)

    def _show_failure(self) -> None:
        self.sentence.setText("")
        self._show_unused(())
        self.browser.show_view(None)
        self.other_labels.hide()
        self._report_button.hide()
        self.origin.recognise(None)
        self.reading.recognise(None, self.preview.error)
        self.task.show_guess(None)
        advice = tr("Choose other labels, say where the label comes from, or change the import settings.")
        self._pane.show_hint(advice if self.preview.error else self._welcome)
        self.banner.refresh()  # Only now does it know the encodings to offer.

    def _offer_reload(self) -> None:
        if self.preview.labels_are_outdated:
            message = tr("The labels have changed on disk. Until you reload, the ones shown here are converted.")
            self.changed_on_disk.say(message, "warning", {tr("Reload"): self.reload})
        else:
            self.changed_on_disk.hide()

    def _switch_labels(self, labels: LabelSet | None) -> None:
        if labels:
            self.workspace.switch_labels(labels)

    def _open_import_settings(self) -> None:
        if not self.adjust.isChecked():
            self.adjust.click()

    def _show_line(self, problem: Problem) -> None:
        self.pages.setCurrentWidget(self.rows)
        self.rows.reveal(problem)
