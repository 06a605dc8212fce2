"""The Convert button, its questions, its progress and its result."""

from functools import partial
from typing import Literal

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from ...core.model.errors import StudioError
from ...core.model.files import show_bytes
from ...core.model.language import join_sentences, tr
from ...core.model.status import Status
from ...core.workspace.convert.conversion import EarlierOutput
from ...core.workspace.convert.workspace import ConvertWorkspace
from ...core.workspace.remedies import Remedies
from ...core.workspace.viewer.tensorflow_check import TensorFlowResult
from ..desktop import show_in_folder
from ..widgets.clamped_label import ClampedLabel
from ..widgets.controls import button, holder, row
from ..widgets.dialogs import ask
from ..widgets.notices import Banner
from ..widgets.progress_line import ProgressLine
from .summary import other_split_title, unused_sentence

_BUTTON_WIDTH_PX = 220
_Answer = EarlierOutput | Literal["other split"]


class RunControls(QObject):
    """The `convert_button`, the `status` of the work, and the banner with its `result`, for the tab to lay out.

    `viewer_asked` has the written files.
    """

    clicked = Signal()  # It comes first of all, so that half-typed paths can be applied.
    viewer_asked = Signal(object)

    def __init__(self, workspace: ConvertWorkspace, remedies: Remedies, parent: QWidget) -> None:
        super().__init__(parent)
        self._remedies = remedies
        self._choices = workspace.choices
        self._preview = workspace.preview
        self._conversion = workspace.conversion
        self._search = workspace.search
        self._growth = workspace.growth
        self._activities = (
            self._conversion.runner,
            self._preview.runner,
            self._preview.edit_follower,
            workspace.label_saving.runner,
            *self._search.runners,
        )
        self._report_text = ""
        self.result = Banner()
        self.summary = ClampedLabel(2, "quiet")
        self.summary.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.convert_button = button(
            tr("Convert"),
            partial(self._click, resume=False),
            tr("Write the records, and read them back to be sure."),
            primary=True,
        )
        self.convert_button.setObjectName("convertButton")
        self.convert_button.setMinimumWidth(_BUTTON_WIDTH_PX)  # So that its count seldom moves its neighbours.
        self.resume_button = button(
            tr("Resume"), partial(self._click, resume=True), tr("Keep the finished shards of an interrupted run.")
        )
        self.cancel_button = button(tr("Cancel"), self._cancel)
        self.cancel_button.setObjectName("cancelButton")
        progress = ProgressLine(*self._activities)
        self.status = holder(row((progress, 1), (self.summary, 1), self.resume_button, self.cancel_button))

        for activity in self._activities:
            activity.busy_changed.connect(self._refresh)
        for event in (self._conversion.changed, self._preview.view_changed, self._choices.options_changed):
            event.connect(self._refresh)
        self._preview.restarted.connect(self.result.hide)
        self._conversion.ready.connect(self._confirm_and_start)
        self._conversion.finished.connect(lambda: self._show_report(tr("TensorFlow is reading them…"), "good"))
        self._conversion.failed.connect(self._show_failure)
        self._refresh()
        self._show_report("", "good")

    def show_tensorflow(self, result: TensorFlowResult | None) -> None:
        """Add what TensorFlow said, if it was about the files that were written. Only a failure brings the banner back."""
        if result is None or set(result.files) != set(self._conversion.files):
            return
        is_shown = self.result.text.startswith(self._report_text)  # It may have been dismissed or replaced.
        if result.status == "failed":
            self._show_report(result.describe(), "error")
        elif is_shown and result.progress:
            self.result.reword(join_sentences([self._report_text, result.describe()]))
        elif is_shown:
            self._show_report(result.describe(), "good")

    def _refresh(self) -> None:
        conversion = self._conversion
        self.convert_button.setText(self._button_text())
        self.convert_button.setEnabled(conversion.possible and not conversion.busy)
        self.cancel_button.setVisible(conversion.busy or self._search.busy)
        self.cancel_button.setEnabled(not conversion.publishing if conversion.busy else self._search.busy)
        self.resume_button.setVisible(conversion.can_resume())
        self.summary.setVisible(not any(activity.busy for activity in self._activities))
        self.summary.setText(self._plan_text())
        if self._report_text and not conversion.report:
            self._report_text = ""
            self.result.hide()

    def _button_text(self) -> str:
        view = self._preview.view
        if self._conversion.waiting:
            return tr("Starts after the check…")
        if view is None or view.checked is None or self._preview.checking or view.labels.detected.is_ambiguous:
            return tr("Convert")
        return tr("Convert {written:,} of {total:,}", written=view.count(Status.WRITTEN), total=len(view))

    def _plan_text(self) -> str:
        splits = self._preview.plan.splits if self._preview.plan else []
        if not splits:
            return ""
        size = show_bytes(sum(split.estimated_bytes for split in splits))
        counts = "  ·  ".join(f"{split.name} {split.samples:,}" for split in splits)
        files = tr("about {size} in {files:file|files}", size=size, files=sum(split.shards for split in splits))
        return f"{counts}\n{files}"

    def _click(self, resume: bool) -> None:
        self.clicked.emit()
        self._conversion.request(resume)

    def _confirm_and_start(self) -> None:
        warnings = self._conversion.warnings()
        if warnings and not ask(self.status, "\n\n".join(warnings), {"go": tr("Convert anyway")}, tr("Go back")):
            return
        earlier_output = None
        if self._conversion.replaces_output():
            earlier_output = self._ask_about_earlier_output()
            if earlier_output is None:
                return
        if earlier_output == "other split":
            self._growth.set_kept(not self._growth.keeps)
            self._conversion.request(self._conversion.resume)  # The question comes again, with the new counts.
            return
        self.result.hide()
        self._conversion.start(earlier_output)

    def _ask_about_earlier_output(self) -> _Answer | None:
        answers: dict[_Answer, str] = {
            "overwrite": tr("Replace it"),
            "backup": tr("Keep it as a backup"),
            "rename": tr("Use a new name"),
        }
        if self._growth.earlier and self._growth.earlier.counts:
            answers["other split"] = other_split_title(self._growth)
        exists = tr("There is output at {path} already.", path=self._choices.values.output)
        question = f"{exists}\n\n{self._growth.describe()}".strip()
        return ask(self.status, question, answers, tr("Cancel"))

    def _cancel(self) -> None:
        if not self._conversion.busy:
            self._search.cancel()
            return
        was_writing = self._conversion.runner.busy
        self._conversion.cancel()
        if was_writing:
            self.result.say(tr("Cancelled. Nothing was replaced."))

    def _show_failure(self, error: StudioError) -> None:
        text = join_sentences([str(error), error.problem.remedy])
        self.result.say(text, "error", self._remedies(error.problem.code, error.problem))

    def _show_report(self, tensorflow: str, tone: str) -> None:
        report = self._conversion.report
        if not report:
            return
        left_out = self._conversion.left_out
        parts = [
            tr(
                "✓ {written:record|records} written and verified, {skipped:,} skipped.",
                written=report.written,
                skipped=report.skipped - left_out,
            )
        ]
        if left_out:
            parts.append(tr("{count:,} left out by you.", count=left_out))
        if self._preview.labels_are_outdated:  # This message covers the one that says so.
            parts.append(tr("The records lack the latest changes to the label files."))
            tone = "warning" if tone == "good" else tone
        if report.boxes.total:
            parts.append(
                tr("{written:,} of {total:box|boxes}.", written=report.boxes.written, total=report.boxes.total)
            )
        if report.unused:
            parts.append(tr("{sentence}.", sentence=unused_sentence(report.unused)))
        if report.backup:
            parts.append(tr("The earlier output is in {folder}.", folder=report.backup.name))
        files = self._conversion.files
        actions = {
            tr("Open in viewer"): partial(self.viewer_asked.emit, files),
            tr("Show in folder"): partial(show_in_folder, files[0]),
        }
        self._report_text = join_sentences(parts)
        self.result.say(join_sentences([self._report_text, tensorflow]), tone, actions)
