"""The Convert tab, which reads top to bottom: sources, what was recognised, the preview, the output, the button."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QUndoGroup
from PySide6.QtWidgets import QPushButton, QTabWidget, QWidget

from ...core.model.errors import StudioError
from ...core.model.language import tr
from ...core.model.problem import Problem
from ..settings import Recent, Settings
from ..widgets.controls import Choice, button, column, holder, label, row
from ..widgets.notices import Banner, OrHint
from ..widgets.problems_page import ProblemsPage
from ..widgets.statistics_page import StatisticsPage
from .advice import Advice
from .choices import Choices
from .classes_page import ClassesPage
from .images_page import ImagesPage
from .label_origin import LabelOrigin
from .option_editors import OptionEditor
from .option_panels import ReadingPanel, WritingPanel
from .output_bar import OutputBar
from .preview import Preview
from .rows_page import RowsPage
from .run_bar import RunBar
from .saving import Saving
from .sources import Sources
from .summary import labels_title, problems_title, summary_of


class ConvertTab(QWidget):
    demo_asked = Signal()

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings = settings
        self.choices = choices = Choices(self, settings.options)
        self.undoing = QUndoGroup(self)  # What the Edit menu acts on: nothing while records are being written.
        self.undoing.addStack(choices.undo)
        self.undoing.setActiveStack(choices.undo)
        self.preview = preview = Preview(self, choices)
        self.sources, self.changed_on_disk = Sources(choices), Banner()
        self.banner = Advice(choices, preview, self.sources)
        self.sentence, self.task, self.origin = (
            label(wrap=True),
            OptionEditor("task", choices, 18),
            LabelOrigin(choices),
        )
        self.other_labels = Choice(
            tr("Other labels"), self.sources.switch_labels, tr("These labels fit the images too."), 11
        )
        self.other_labels.hide()
        self.reading, self.writing = ReadingPanel(choices), WritingPanel(choices)
        self.adjust = self._panel_switch(tr("Import settings"), tr("Correct the format, encoding, columns and more."))
        self.more = self._panel_switch(tr("More options"), tr("Size, shuffling, shards, compression and more."))

        self.browser = ImagesPage(settings, choices, preview)
        self.rows, self.classes, self.problems = (
            RowsPage(self.browser),
            ClassesPage(choices, preview),
            ProblemsPage(True),
        )
        self.keep_one = button(
            tr("Keep one of each duplicate"),
            lambda: choices.decide(tr("Keep one of each duplicate"), drop_duplicates=True),
        )
        self.statistics, self.pages = StatisticsPage(self.browser, self.keep_one), QTabWidget()
        self.pages.addTab(self.browser, tr("Images"))
        self.pages.addTab(self.rows, tr("Rows"))
        self.pages.addTab(self.classes, tr("Classes"))
        self.pages.addTab(self.problems, tr("Problems"))
        self.pages.addTab(self.statistics, tr("Statistics"))
        self._welcome = tr(
            "Choose or drop a folder of images, and its label file if it has one.\n"
            "You will see the labels on the images before anything is written."
        )
        self._first_steps = holder(
            row(
                button(tr("Choose the image folder…"), self.sources.images.pick_folder, primary=True),
                button(tr("Try the demo"), self.demo_asked.emit),
            )
        )
        self._pane = OrHint(self.pages, self._welcome, tr("From labelled images to TFRecord files"), self._first_steps)

        self.output = OutputBar(choices, self.more)
        self._report_button = button(
            tr("Save a report…"),
            lambda: self.saving.save_report(),
            tr("One web page with counts, charts, images and problems."),
        )
        self._report_button.hide()
        self.run = RunBar(choices, preview, self._report_button)
        self.saving = Saving(settings, choices, preview, self.run, self.banner)
        self._recognised = holder(
            row((self.sentence, 1), self.other_labels, label(tr("Task")), self.task.widget, self.origin, self.adjust)
        )
        self._recognised.hide()
        middle = row((self._pane, 1), self.reading, self.writing)
        self.setLayout(
            column(
                self.sources,
                self._recognised,
                self.changed_on_disk,
                self.banner,
                (middle, 1),
                self.output,
                self.run,
                margin=10,
            )
        )
        self._connect()

    def _panel_switch(self, title: str, tip: str) -> QPushButton:
        def show_panel() -> None:
            for switch, panel in ((self.adjust, self.reading), (self.more, self.writing)):
                switch.setChecked(switch is made and made.isChecked())
                panel.setVisible(switch.isChecked())

        made = button(title, show_panel, tip, "adjust")
        made.setCheckable(True)
        return made

    def _connect(self) -> None:
        self.banner.adjusting_asked.connect(self._open_reading)
        self.preview.restarted.connect(self._show_restart)
        self.preview.labels_read.connect(self._show_labels)
        self.preview.images_checked.connect(self._show_check)
        self.preview.planned.connect(self.classes.refresh)
        self.preview.failed.connect(self._show_failure)
        self.preview.labels_changed.connect(self._offer_reload)
        self.problems.image_asked.connect(self.browser.reveal)
        self.problems.line_asked.connect(self._show_line)
        self.problems.cause_asked.connect(self.browser.show_cause)
        self.statistics.cause_asked.connect(self.browser.show_cause)
        self.run.runner.busy_changed.connect(self._lock)
        for field in (self.sources.images, self.sources.labels, self.output.output):
            self.run.clicked.connect(field.commit)

    def _lock(self, running: bool) -> None:
        options = self.sources, self._recognised, self.output, self.reading, self.writing
        for part in (*options, self.browser.decisions, self.classes, self.keep_one):
            part.setEnabled(not running)
        self.choices.undo.setActive(not running)

    def _show_restart(self) -> None:
        self.changed_on_disk.hide()
        self._recognised.setVisible(self.choices.job is not None)
        self._first_steps.setVisible(self.choices.job is None)
        if not self.preview.dataset:
            self._pane.show_hint(tr("Reading the labels…"))

    def _show_labels(self) -> None:
        job, dataset = self.preview.job, self.preview.dataset
        if not (job and dataset):
            return
        found = dataset.detected
        if not found.whole and self.browser.shows_all_of(job, dataset):
            return  # Showing the first rows again after each decision would lose the user's filter and place.
        if found.better_folder and self.sources.folder_is_guessed:
            self.sources.move_to(found.better_folder)
            return
        self._settings.add_recent(Recent("dataset", tuple(map(str, (job.images, *job.label_paths)))))
        self.sentence.setText(summary_of(dataset))
        self.other_labels.offer(
            {None: tr("Other labels")} | {other: labels_title(other) for other in found.alternatives}
        )
        self.other_labels.setVisible(bool(found.alternatives))
        self.task.show_guess(dataset.task)
        self.origin.recognise(found)
        self.reading.recognise(dataset)
        self.statistics.clear()
        self._pane.show_content()
        self._show_pages()
        self.output.show_task(dataset.task)

    def _show_pages(self) -> None:
        job, dataset, checked = self.preview.job, self.preview.dataset, self.preview.checked
        if not (job and dataset):
            return
        kept = checked.sample_index["kept"] if checked else None
        self.browser.show_dataset(job, dataset, kept)
        self.rows.show_dataset(dataset, kept)
        self.classes.refresh()
        self.problems.show_problems(dataset.problems, checked is not None, job.image_folder)
        self.pages.setTabText(self.pages.indexOf(self.problems), problems_title(dataset.problems))
        self._report_button.setVisible(checked is not None)

    def _show_check(self) -> None:
        if checked := self.preview.checked:
            self._show_pages()
            self.browser.set_sample_index(checked.sample_index, checked.dataset.problems)
            self.statistics.show_statistics(checked.sample_index, self.preview.charts, checked.dataset.problems)
            self.keep_one.setVisible(
                bool({"image-duplicate", "duplicate-conflict"} & set(checked.dataset.problems.groups()))
                and not self.choices.values.drop_duplicates
            )

    def _show_failure(self, error: StudioError | None) -> None:
        self.sentence.setText("")
        self.browser.forget()
        self.other_labels.hide()
        self._report_button.hide()
        self.origin.recognise(None)
        self.reading.recognise(None)
        self._pane.show_hint(
            tr("Choose other labels, say where the label comes from, or adjust the reading.")
            if error
            else self._welcome
        )

    def _offer_reload(self) -> None:
        message = tr("The labels have changed on disk. Until you reload, the ones shown here are converted.")
        self.changed_on_disk.say(message, "warning", {tr("Reload"): self.reload})

    def _open_reading(self) -> None:
        if not self.adjust.isChecked():
            self.adjust.click()

    def _show_line(self, problem: Problem) -> None:
        self.pages.setCurrentWidget(self.rows)
        self.rows.reveal(problem)

    def reload(self) -> None:
        self.preview.reload()

    def open_paths(self, paths: list[Path]) -> None:
        if paths[0].suffix.lower() == ".toml":
            self.saving.open_job(paths[0])
        else:
            self.sources.take(paths)
