"""The banner over the preview: one message at a time, with its remedy as a button."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal

from ...core.model.encodings import GUESSED_ENCODING
from ...core.model.errors import StudioError
from ...core.model.labels import LabelSet, UnreadTable
from ...core.model.language import N_, tr
from ...core.model.rivals import Tie
from ...core.model.status import Status
from ...core.workspace.convert.workspace import ConvertWorkspace
from ..desktop import open_file
from ..widgets.notices import Banner
from .encoding_menu import EncodingMenu

if TYPE_CHECKING:
    from ...core.workspace.convert.dataset_view import DatasetView

Actions = dict[str, Callable[[], object]]
_GUESSES_LOOKED_AT = 10


class Advice(Banner):
    """Says the one thing most worth saying: an error, the likely cause of mass failure, or a guess to confirm."""

    import_settings_asked = Signal()
    label_files_asked = Signal()
    rivals_asked = Signal()

    def __init__(self, workspace: ConvertWorkspace, encodings: EncodingMenu) -> None:
        super().__init__()
        self._workspace = workspace
        self._encodings = encodings
        self._accepted_question = ""
        self._choices = workspace.choices
        self._preview = workspace.preview
        self._choices.refused.connect(self.fail)
        self._preview.restarted.connect(self.hide)
        self._preview.summarised.connect(self.refresh)

    def refresh(self) -> None:
        view = self._preview.view
        error = self._preview.error
        if error and view is None:
            self._explain_failure(error)
        elif view is not None and view.labels.detected.tie and view.labels.detected.is_ambiguous:
            self.ask_for_reading(view.labels.detected.tie)
        elif error:
            self.say(str(error), "error", self._undo_action())
        elif view is not None and self._preview.plan:
            self._advise(view, [problem.message for problem in self._preview.plan.problems])

    def ask_for_reading(self, tie: Tie) -> None:
        message = tr(
            "{file} can be read in {count} ways. Choose the one that shows your labels rightly.",
            file=Path(tie.file).name,
            count=len(tie.rivals),
        )
        self.say(message, "warning", {tr("None of these"): self.import_settings_asked.emit})

    def _advise(self, view: DatasetView, plan_notes: list[str]) -> None:
        groups = view.problems.groups()
        folder = view.labels.detected.better_folder
        import_settings: Actions = {tr("Import settings"): self.import_settings_asked.emit}
        most_are_skipped = 2 * view.count(Status.SKIPPED) >= len(view)
        cause = view.likely_cause() if most_are_skipped or folder else None
        passed_over = self._label_file_passed_over(view)
        tie = view.labels.detected.tie
        guess = self._guess_to_confirm(view)
        if cause and folder:
            self.say(cause, "warning", {tr("Use that folder"): partial(self._workspace.move_to, folder)})
        elif self._encodings.question not in (
            "",
            self._accepted_question,
        ):  # Garbled names are not found, so this comes before that cause.
            self.say(self._encodings.question, "info", {tr("Yes"): self._accept_encoding} | self._encodings_action())
        elif tie:
            leader, rival, *_ = tie.rivals
            question = tr("Read as: {reading}. Or is it: {rival}?", reading=leader.title, rival=rival.title)
            self.say(question, "info", {tr("It is right"): self.hide, tr("Compare"): self.rivals_asked.emit})
        elif cause:
            self.say(cause, "warning", import_settings)
        elif not len(view):
            self.say(tr("The labels, or the slice taken of them, name no image."), "warning", import_settings)
        elif "depth-lost" in groups and view.covering_levels:
            use_levels = partial(self._choices.edit, N_("Set the levels"), levels=view.covering_levels)
            self.say(groups["depth-lost"][0].describe(), "warning", {tr("Use the images' own range"): use_levels})
        elif passed_over:
            name = passed_over.paths[0].name
            message = tr("The folders' names are taken as the classes, but {name} fits these images too.", name=name)
            self.say(message, "info", {tr("Use that file"): partial(self._workspace.switch_labels, passed_over)})
        elif guess:
            question = f"{guess} {tr('Does the preview look right?')}"
            self.say(question, "info", {tr("Yes"): self.hide} | import_settings)
        elif "label-map-differs" in groups:
            other = groups["label-map-differs"][0]
            self.say(other.describe(), "warning", {tr("Use its ids"): partial(self._choices.set, label_map=other.file)})
        elif plan_notes:
            self.say(" ".join(plan_notes))
        else:
            self.hide()

    def _guess_to_confirm(self, view: DatasetView) -> str | None:
        """The first guess but that of the encoding, which has a question of its own."""
        guesses = view.problems.groups().get("guess-uncertain")
        messages = [problem.unworded for problem in guesses.first(_GUESSES_LOOKED_AT)] if guesses else []
        return next((str(text) for text in messages if getattr(text, "template", "") != GUESSED_ENCODING), None)

    def _label_file_passed_over(self, view: DatasetView) -> LabelSet | None:
        """A label file that lost to class folders, unless the user has shown that they want the folders."""
        detected = view.labels.detected
        if detected.labels.format != "folders" or self._choices.values.format or self._choices.sample_edits:
            return None
        return next((other for other in detected.alternatives if other.paths), None)

    def _explain_failure(self, error: StudioError) -> None:
        problem = error.problem
        actions: Actions = {tr("Choose label files…"): self.label_files_asked.emit}
        if problem.code == "labels-unreadable" and problem.file and Path(problem.file).is_file():
            actions = {tr("Open label file"): partial(open_file, problem.file), tr("Reload"): self._preview.reload}
        if isinstance(error, UnreadTable):
            actions = {tr("Import settings"): self.import_settings_asked.emit, **actions}
        elif not self._encodings.isEmpty():
            actions = self._encodings_action() | actions
        if problem.code == "labels-ambiguous":  # Only folders that may hold masks have no rivals to draw.
            actions[tr("Take the folders as classes")] = partial(self._choices.set, format="folders")
        tone = "warning" if problem.code in ("nothing-to-write", "labels-ambiguous") else "error"
        self.say(str(error), tone, actions | self._undo_action())

    def _encodings_action(self) -> Actions:
        return {tr("Other encodings…"): partial(self._encodings.open_under, self)}

    def _accept_encoding(self) -> None:
        """Go on to the next thing worth saying."""
        self._accepted_question = self._encodings.question
        self.refresh()

    def _undo_action(self) -> Actions:
        history = self._choices.history
        return {tr("Undo"): history.undo} if history.next_undo else {}
