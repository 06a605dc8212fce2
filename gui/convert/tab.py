"""The Convert tab, which reads top to bottom: sources, what was recognised, the preview, the output, the button."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QUndoGroup
from PySide6.QtWidgets import QApplication, QFileDialog, QPushButton, QTabWidget, QWidget

from ...core.model.dataset import Dataset, LabelSet
from ...core.model.errors import StudioError
from ...core.model.job_file import command_line, load_job, save_job
from ...core.model.language import tr
from ...core.model.options import FORMATS
from ...core.model.problem import Problem, Problems
from .. import jobs
from ..desktop import open_file
from ..settings import Recent, Settings
from ..tasks import Runner
from ..widgets.controls import Choice, button, column, holder, label, row
from ..widgets.dialogs import ask_save_path
from ..widgets.health_page import HealthPage
from ..widgets.notices import Banner, OrHint
from ..widgets.problems_page import ProblemsPage
from .choices import Choices
from .classes_page import ClassesPage
from .label_origin import LabelOrigin
from .option_editors import OptionEditor
from .option_panels import ReadingPanel, WritingPanel
from .output_bar import OutputBar
from .pictures_page import PicturesPage
from .preview import Preview
from .rows_page import RowsPage
from .run_bar import RunBar
from .sources import Sources


def _set_title(labels: LabelSet) -> str:
    names = ", ".join(path.name for path in labels.paths[:3])
    return f"{tr(FORMATS[labels.format])}: {names}" if names else tr(FORMATS[labels.format])


def _sentence(dataset: Dataset) -> str:
    parts = [tr("{count:image|images}", count=len(dataset.entries))] if dataset.recognition.whole else []
    if dataset.task == "detection" and parts:
        parts.append(tr("{count:box|boxes}", count=dataset.box_count))
    if dataset.task != "ocr" and parts:
        parts.append(tr("{count:class|classes}", count=len(dataset.classes)))
    encoding = dataset.recognition.settings.get("encoding", "utf-8")
    source = _set_title(dataset.recognition.labels) + ("" if encoding == "utf-8" else f" ({encoding})")
    return f"{source}  ·  {', '.join(parts) or tr('the first rows; reading on…')}"


def _problems_title(problems: Problems) -> str:
    """Notes change nothing that is written, so they are counted apart."""
    notes = problems.count("noted")
    counts = [f"{len(problems) - notes:,}"] if len(problems) > notes else []
    if notes:
        counts.append(tr("{count:note|notes}", count=notes))
    return f"{tr('Problems')} ({' + '.join(counts)})" if counts else tr("Problems")


class ConvertTab(QWidget):
    demo_asked = Signal()

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings, self._reporter = settings, Runner(self)
        self.choices = choices = Choices(self, settings.options)
        self.undoing = QUndoGroup(self)  # What the Edit menu acts on: nothing while records are being written.
        self.undoing.addStack(choices.undo)
        self.undoing.setActiveStack(choices.undo)
        self.preview = preview = Preview(self, choices)
        self.sources, self.banner, self.changed_on_disk = Sources(choices), Banner(), Banner()
        self.sentence, self.task, self.origin = (
            label(wrap=True),
            OptionEditor("task", choices, 18),
            LabelOrigin(choices),
        )
        self.other_labels = Choice(tr("Other labels"), self._take_labels, tr("These labels fit the images too."), 11)
        self.other_labels.hide()
        self.reading, self.writing = ReadingPanel(choices), WritingPanel(choices)
        self.adjust = self._panel_switch(tr("Adjust reading"), tr("Correct the format, encoding, columns and more."))
        self.more = self._panel_switch(tr("More options"), tr("Size, shuffling, shards, compression and more."))

        self.browser = PicturesPage(settings, choices, preview)
        self.rows, self.classes, self.problems = (
            RowsPage(self.browser),
            ClassesPage(choices, preview),
            ProblemsPage(True),
        )
        self.keep_one = button(
            tr("Keep one of each duplicate"),
            lambda: choices.decide(tr("Keep one of each duplicate"), drop_duplicates=True),
        )
        self.health, self.pages = HealthPage(self.browser, self.keep_one), QTabWidget()
        titles = tr("Pictures"), tr("Rows"), tr("Classes"), tr("Problems"), tr("Health")
        for page, title in zip(
            (self.browser, self.rows, self.classes, self.problems, self.health), titles, strict=True
        ):
            self.pages.addTab(page, title)
        self._welcome = tr(
            "Choose or drop a folder of images, and its label file if it has one.\n"
            "You will see the labels on the pictures before anything is written."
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
            tr("Save a report…"), self.save_report, tr("One web page with counts, charts, pictures and problems.")
        )
        self._report_button.hide()
        self.run = RunBar(choices, preview, self._report_button)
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
        self.choices.refused.connect(self.banner.fail)
        self.preview.restarted.connect(self._show_restart)
        self.preview.labels_read.connect(self._show_labels)
        self.preview.images_checked.connect(self._show_check)
        self.preview.planned.connect(self._show_plan)
        self.preview.failed.connect(self._show_failure)
        self.preview.labels_changed.connect(self._offer_reload)
        self.problems.picture_asked.connect(self.browser.reveal)
        self.problems.line_asked.connect(self._show_line)
        self.problems.cause_asked.connect(self.browser.show_cause)
        self.health.cause_asked.connect(self.browser.show_cause)
        self.run.runner.busy_changed.connect(self._lock)
        for field in (self.sources.images, self.sources.labels, self.output.output):
            self.run.clicked.connect(field.commit)

    def _lock(self, running: bool) -> None:
        options = self.sources, self._recognised, self.output, self.reading, self.writing
        for part in (*options, self.browser.decisions, self.classes, self.keep_one):
            part.setEnabled(not running)
        self.choices.undo.setActive(not running)

    def _show_restart(self) -> None:
        self.banner.hide()
        self.changed_on_disk.hide()
        self._recognised.setVisible(self.choices.job is not None)
        self._first_steps.setVisible(self.choices.job is None)
        if not self.preview.dataset:
            self._pane.show_hint(tr("Reading the labels…"))

    def _show_labels(self) -> None:
        job, dataset = self.preview.job, self.preview.dataset
        if not (job and dataset):
            return
        found = dataset.recognition
        if not found.whole and self.browser.shows_all_of(job, dataset):
            return  # Showing the first rows again after each decision would lose the user's filter and place.
        if found.better_folder and self.sources.folder_is_guessed:
            self.sources.move_to(found.better_folder)
            return
        self._settings.add_recent(Recent("dataset", tuple(map(str, (job.images, *job.label_paths)))))
        self.sentence.setText(_sentence(dataset))
        self.other_labels.offer({None: tr("Other labels")} | {other: _set_title(other) for other in found.alternatives})
        self.other_labels.setVisible(bool(found.alternatives))
        self.task.show_guess(dataset.task)
        self.origin.recognise(found)
        self.reading.recognise(dataset)
        self.health.clear()
        self._pane.show_content()
        self._show_pages()
        self.output.show_task(dataset.task)

    def _show_pages(self) -> None:
        job, dataset, checked = self.preview.job, self.preview.dataset, self.preview.checked
        if not (job and dataset):
            return
        kept = checked.facts["kept"] if checked else None
        self.browser.show_dataset(job, dataset, kept)
        self.rows.show_dataset(dataset, kept)
        self.classes.refresh()
        self.problems.show_problems(dataset.problems, checked is not None, job.image_folder)
        self.pages.setTabText(self.pages.indexOf(self.problems), _problems_title(dataset.problems))
        self._report_button.setVisible(checked is not None)

    def _show_check(self) -> None:
        if checked := self.preview.checked:
            self._show_pages()
            self.browser.set_facts(checked.facts, checked.dataset.problems)
            self.health.show_health(checked.facts, self.preview.charts, checked.dataset.problems)
            self.keep_one.setVisible(
                bool({"image-duplicate", "duplicate-conflict"} & set(checked.dataset.problems.groups()))
                and not self.choices.values.drop_duplicates
            )

    def _show_plan(self) -> None:
        """The one thing most worth saying: an error, the likely cause of mass failure, or a guess to confirm."""
        self.classes.refresh()
        checked, plan = self.preview.checked, self.preview.plan
        if not (checked and plan):
            if self.preview.error:
                self.banner.fail(self.preview.error)
            return
        problems, folder = checked.dataset.problems, checked.dataset.recognition.better_folder
        groups, adjust = problems.groups(), {tr("Adjust reading"): self._open_reading}
        failing = len(checked.facts) - checked.written - len(groups.get("left-out", ()))
        if (2 * failing >= len(checked.facts) or folder) and (cause := checked.likely_cause()):
            self.banner.say(
                cause, "warning", {tr("Use that folder"): partial(self.sources.move_to, folder)} if folder else adjust
            )
        elif not len(checked.facts):
            self.banner.say(tr("The labels, or the slice taken of them, name no image."), "warning", adjust)
        elif "guess-uncertain" in groups:
            self.banner.say(
                f"{problems[groups['guess-uncertain'][0]].message} {tr('Does the preview look right?')}",
                "info",
                {tr("Yes"): self.banner.hide} | adjust,
            )
        elif "label-map-differs" in groups:
            other = problems[groups["label-map-differs"][0]]
            self.banner.say(
                other.describe(), "warning", {tr("Use its ids"): partial(self.choices.set, label_map=other.file)}
            )
        elif labels := self._label_file_passed_over(checked.dataset):
            self.banner.say(
                tr(
                    "The folders' names are taken as the classes, but {name} fits these images too.",
                    name=labels.paths[0].name,
                ),
                "info",
                {tr("Use that file"): partial(self._take_labels, labels)},
            )
        elif plan.problems:
            self.banner.say(" ".join(problem.message for problem in plan.problems))
        else:
            self.banner.hide()

    def _label_file_passed_over(self, dataset: Dataset) -> LabelSet | None:
        job, found = self.choices.values, dataset.recognition
        if found.labels.format != "folders" or job.format or job.leave_out or job.relabel:
            return None
        return next((other for other in found.alternatives if other.paths), None)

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
        if error:
            actions: dict[str, Callable[[], object]] = {tr("Choose label files…"): self.sources.labels.pick_files}
            if error.problem.code == "labels-unreadable" and error.problem.file and Path(error.problem.file).is_file():
                actions = {tr("Open label file"): partial(open_file, error.problem.file), tr("Reload"): self.reload}
            if self.choices.undo.canUndo():
                actions[tr("Undo")] = self.choices.undo.undo
            self.banner.say(str(error), "warning" if error.problem.code == "nothing-to-write" else "error", actions)

    def _offer_reload(self) -> None:
        message = tr("The labels have changed on disk. Until you reload, the ones shown here are converted.")
        self.changed_on_disk.say(message, "warning", {tr("Reload"): self.reload})

    def _open_reading(self) -> None:
        if not self.adjust.isChecked():
            self.adjust.click()

    def _take_labels(self, labels: LabelSet | None) -> None:
        if labels:
            self.choices.set_sources(self.choices.values.image_folder, list(labels.paths))
            self.choices.set(format=labels.format)

    def _show_line(self, problem: Problem) -> None:
        self.pages.setCurrentWidget(self.rows)
        self.rows.reveal(problem)

    def reload(self) -> None:
        self.preview.reload()

    def open_paths(self, paths: list[Path]) -> None:
        if paths[0].suffix.lower() != ".toml":
            self.sources.take(paths)
            return
        try:
            self.choices.load(load_job(paths[0]))
        except StudioError as error:
            self.banner.fail(error)
        else:
            self._settings.add_recent(Recent("job", (str(paths[0]),)))

    def pick_job(self) -> None:
        if not self.run.busy and (path := QFileDialog.getOpenFileName(self, tr("Open a job…"), "", "*.toml")[0]):
            self.open_paths([Path(path)])

    def _has_job(self) -> bool:
        if not self.choices.job:
            self.banner.say(tr("Choose an image folder first."))
        return self.choices.job is not None

    def save_job(self) -> None:
        job = self.choices.values
        if self._has_job() and (path := ask_save_path(self, tr("Save the job…"), job.image_folder.parent / "job.toml")):
            save_job(job, path)
            self._settings.add_recent(Recent("job", (str(path),)))
            self.banner.say(tr("Saved: {path}", path=path), "good")

    def copy_command(self) -> None:
        if self._has_job():
            QApplication.clipboard().setText(command_line(self.choices.values))
            self.banner.say(tr("The command line is on the clipboard."), "good")

    def save_report(self) -> None:
        job, checked = self.preview.job, self.preview.checked
        if not (job and checked):
            self.banner.say(tr("A report can be saved once the check has ended."))
        elif path := ask_save_path(self, tr("Save a report…"), job.image_folder.parent / "report.html"):
            self._reporter.start(
                jobs.save_dataset_report,
                path,
                job,
                checked,
                self.preview.plan,
                self.run.report is not None,
                done=self.banner.saved,
                failed=self.banner.fail,
            )
