"""Steps 5 and 6: the button, its questions, progress, and the result."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from ...core.conversion.destination import Destination
from ...core.model.errors import StudioError
from ...core.model.files import show_bytes
from ...core.model.job import Job
from ...core.model.language import tr
from ...core.model.progress import ProgressEvent
from .. import jobs
from ..desktop import show_in_folder
from ..tasks import Runner
from ..widgets.controls import button, column, label, row
from ..widgets.dialogs import ask
from ..widgets.notices import Banner, ProgressLine
from .choices import Choices
from .preview import Preview

if TYPE_CHECKING:
    from ...core.checking.check import Checked
    from ...core.conversion.report import Report

_ASK_ABOVE_SHARE = 0.05


def _worry(checked: "Checked") -> str | None:
    """What the user should hear before converting. Their own decisions are no news."""
    problems, total = checked.dataset.problems, len(checked.sample_index)
    skipped, worries = total - checked.written - len(problems.samples("left-out")), []
    if skipped > _ASK_ABOVE_SHARE * total:
        worries += [
            tr("{skipped:,} of {total:,} images would be skipped.", skipped=skipped, total=total),
            checked.likely_cause() or "",
        ]
    if vanished := problems.groups().get("class-vanished"):
        worries += [problem.message for problem in vanished.first(5)]
    return "\n\n".join(worries) or None


class RunBar(QWidget):
    clicked = Signal()  # First of all, so that half-typed paths can be applied.
    starting = Signal(object)
    written = Signal(object)
    viewer_asked = Signal(object)

    def __init__(self, choices: Choices, preview: Preview, *actions: QWidget) -> None:
        super().__init__()
        self._choices, self._preview = choices, preview
        self._waiting: bool | None = None  # Whether to resume, while a click waits for the check to end.
        self._publishing = False
        self.report: Report | None = None
        self.runner, self.result = Runner(self), Banner()
        self._progress, self.summary = ProgressLine(self.runner, preview.runner), label(look="quiet")
        self.summary.setMinimumWidth(60)
        self.convert_button = button(
            tr("Convert"),
            partial(self._click, False),
            tr("Write the records, and read them back to be sure."),
            primary=True,
        )
        self.resume_button = button(
            tr("Resume"), partial(self._click, True), tr("Keep the finished shards of an interrupted run.")
        )
        self.cancel_button = button(tr("Cancel"), self._cancel)
        self.convert_button.setObjectName("convertButton")
        self.cancel_button.setObjectName("cancelButton")
        buttons = *actions, self.resume_button, self.cancel_button, self.convert_button
        self.setLayout(column(self.result, row((self._progress, 1), (self.summary, 1), *buttons)))
        self.runner.progressed.connect(self._note_stage)
        for signal in (
            self.runner.busy_changed,
            preview.runner.busy_changed,
            preview.labels_read,
            preview.images_checked,
            preview.restarted,
            choices.changed,
        ):
            signal.connect(self._refresh)
        preview.restarted.connect(self._forget_result)
        preview.planned.connect(self._go_on)
        preview.failed.connect(self._go_on)
        self._refresh()

    @property
    def busy(self) -> bool:
        return self.runner.busy or self._waiting is not None

    def _forget_result(self) -> None:
        self.report = None
        self.result.hide()

    def _refresh(self) -> None:
        preview, job = self._preview, self._choices.job
        checked = None if preview.runner.busy else preview.checked
        text = (
            tr("Convert {written:,} of {total:,}", written=checked.written, total=len(checked.sample_index))
            if checked
            else tr("Convert")
        )
        self.convert_button.setText(tr("Starts after the check…") if self._waiting is not None else text)
        possible = bool(job and preview.dataset and not preview.error and not (checked and not checked.written))
        self.convert_button.setEnabled(possible and not self.busy)
        self.cancel_button.setVisible(self.busy)
        self.cancel_button.setEnabled(self.busy and not self._publishing)
        self.resume_button.setVisible(
            bool(possible and not self.busy and job and Destination(job).has_finished_shards())
        )
        self.summary.setVisible(not (self.runner.busy or preview.runner.busy))
        self.summary.setText("")
        if (plan := preview.plan) and plan.splits:
            parts = [f"{split.name} {split.samples:,}" for split in plan.splits]
            size, files = (
                sum(split.estimated_bytes for split in plan.splits),
                sum(split.shards for split in plan.splits),
            )
            self.summary.setText(
                "  ·  ".join([*parts, tr("about {size} in {files:file|files}", size=show_bytes(size), files=files)])
            )

    def _click(self, resume: bool) -> None:
        self.clicked.emit()
        self._waiting = resume
        self._go_on()

    def _go_on(self) -> None:
        preview, job, resume = self._preview, self._choices.job, self._waiting
        if resume is not None and not preview.working:
            if not self.runner.idle:  # A cancelled run still holds the output's lock.
                QTimer.singleShot(50, self, self._go_on)
                return
            self._waiting = None
            if job and preview.current and (checked := preview.checked) and checked.written:
                self._start(replace(job, resume=resume), checked)
        self._refresh()

    def _start(self, job: Job, checked: "Checked") -> None:
        if (
            (worry := _worry(checked))
            and not job.resume
            and not ask(self, worry, {"go": tr("Convert anyway")}, tr("Go back"))
        ):
            return
        if Destination(job).earlier_files():
            answers = {
                "overwrite": tr("Replace it"),
                "backup": tr("Keep it as a backup"),
                "rename": tr("Use a new name"),
            }
            if not (
                answer := ask(self, tr("There is output at {path} already.", path=job.output), answers, tr("Cancel"))
            ):
                return
            if answer == "rename":
                self._choices.set_output(Destination(job).unused_output())
            job = replace(
                job, output=self._choices.values.output, overwrite=answer == "overwrite", backup=answer == "backup"
            )
        self._forget_result()
        self._publishing = False
        self.starting.emit(Destination(job).folder)
        self.runner.start(jobs.convert, job, checked.dataset, done=self._finish, failed=self._fail)

    def _note_stage(self, progress: ProgressEvent) -> None:
        if progress.stage == "publish":  # Too late to cancel: the files are getting their names.
            self._publishing = True
            self._refresh()

    def _cancel(self) -> None:
        self._waiting = None
        if self.runner.busy:
            self.runner.cancel()
            self.result.say(tr("Cancelled. Nothing was replaced."))
        self._refresh()

    def _fail(self, error: StudioError) -> None:
        self._publishing = False
        self.result.say(f"{error} {error.problem.remedy}", "error")

    def _finish(self, report: "Report") -> None:
        self.report, self._publishing = report, False
        self._show_result(tr("TensorFlow is reading them…"), "good")
        self.written.emit(self._files())

    def _files(self) -> list[Path]:
        return [file.path for file in self.report.files] if self.report else []

    def show_tensorflow(self, files: list[Path], text: str, tone: str) -> None:
        if self.report and set(files) == set(self._files()):
            self._show_result(text, tone)

    def _show_result(self, tensorflow: str, tone: str) -> None:
        if not (report := self.report):
            return
        parts = [
            tr(
                "✓ {written:record|records} written and verified, {skipped:,} skipped.",
                written=report.written,
                skipped=report.skipped,
            )
        ]
        if report.task == "detection":
            parts.append(
                tr(
                    "{written:box|boxes}, {dropped:,} dropped.",
                    written=report.boxes.written,
                    dropped=report.boxes.dropped,
                )
            )
        if report.backup:
            parts.append(tr("The earlier output is in {folder}.", folder=report.backup.name))
        files = self._files()
        actions = {
            tr("Open in viewer"): partial(self.viewer_asked.emit, files),
            tr("Show in folder"): partial(show_in_folder, files[0]),
        }
        self.result.say(" ".join([*parts, tensorflow]), tone, actions)
