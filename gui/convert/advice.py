"""What the Convert tab says about the preview: one message at a time, with its remedies as buttons."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import Signal

from ...core.model.added_sources import SourceError
from ...core.model.encodings import GUESSED_ENCODING
from ...core.model.errors import StudioError
from ...core.model.labels import LabelSet, UnreadTable
from ...core.model.language import N_, join_sentences, tr
from ...core.model.problem import Problem
from ...core.model.rivals import Tie
from ...core.model.status import Status
from ...core.workspace.convert.workspace import ConvertWorkspace
from ...core.workspace.remedies import Actions, Remedies, mentions
from ..desktop import open_file
from ..widgets.notices import Banner
from .encoding_menu import EncodingMenu
from .summary import merge_offer

if TYPE_CHECKING:
    from ...core.workspace.convert.dataset_view import DatasetView

_GUESSES_LOOKED_AT = 10
_MAX_BUTTONS = 3


class _Hint(NamedTuple):
    """A piece of advice. Its `topic` stays the same where edits change the counts or the example in its text."""

    topic: str
    text: str
    tone: str
    actions: Actions


def _fitted(actions: Actions, last: Actions) -> Actions:
    """The last actions, after as many of the others as fit into the message line."""
    return dict(list(actions.items())[: _MAX_BUTTONS - len(last)]) | last


class Advice(Banner):
    """Says the one thing most worth saying: an error, the likely cause of mass failure, or a guess to confirm."""

    import_settings_asked = Signal()
    rivals_asked = Signal()
    source_asked = Signal(int)

    def __init__(self, workspace: ConvertWorkspace, encodings: EncodingMenu, remedies: Remedies) -> None:
        super().__init__()
        self._remedies = remedies
        self._workspace = workspace
        self._encodings = encodings
        self._hint: _Hint | None = None
        self._dismissed: set[str] = set()
        self._choices = workspace.choices
        self._preview = workspace.preview
        self._choices.refused.connect(self.fail)
        self._choices.sources_chosen.connect(self._dismissed.clear)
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
            self._say_error(error, "error", {})
        elif view is not None and self._preview.plan:
            self._advise(view, [problem.message for problem in self._preview.plan.problems])

    def dismiss(self) -> None:
        """Advice that was dismissed or confirmed does not come back while its dataset is open. An error does."""
        if self._hint and self._hint.text == self.accessibleName():
            self._dismissed.add(self._hint.topic)
        self.hide()

    def ask_for_reading(self, tie: Tie) -> None:
        message = tr(
            "{file} can be read in {count} ways. Choose the one that shows your labels rightly.",
            file=Path(tie.file).name,
            count=len(tie.rivals),
        )
        self.say(message, "warning", {tr("None of these"): self.import_settings_asked.emit})

    def _advise(self, view: DatasetView, plan_notes: list[str]) -> None:
        hint = next((hint for hint in self._hints(view, plan_notes) if hint.topic not in self._dismissed), None)
        if hint is None:
            self.hide()
        else:
            self.say(hint.text, hint.tone, hint.actions)
            self._hint = hint

    def _hints(self, view: DatasetView, plan_notes: list[str]) -> Iterator[_Hint]:
        """All that is worth saying, the most important first."""
        groups = view.problems.groups()
        folder = view.labels.detected.better_folder
        import_settings: Actions = {tr("Import settings"): self.import_settings_asked.emit}
        most_are_skipped = 2 * view.count(Status.SKIPPED) >= len(view)
        cause = view.likely_cause() if most_are_skipped or folder else None
        guess = self._guess_to_confirm(view)
        if cause and folder:
            yield _Hint("skipped", cause, "warning", {tr("Use that folder"): partial(self._workspace.move_to, folder)})
        if question := self._encodings.question:  # Garbled names are not found, so this comes before that cause.
            yield _Hint(question, question, "info", {tr("Yes"): self._accept_encoding} | self._encodings_action())
        if tie := view.labels.detected.tie:
            leader, rival, *_ = tie.rivals
            question = tr("Read as: {reading}. Or is it: {rival}?", reading=leader.title, rival=rival.title)
            answers: Actions = {tr("It is right"): self.dismiss, tr("Compare"): self.rivals_asked.emit}
            yield _Hint(question, question, "info", answers)
        if cause:
            yield _Hint("skipped", cause, "warning", _fitted(self._remedies_for_skipping(view), import_settings))
        if not len(view):
            yield _Hint(
                "empty", tr("The labels, or the slice taken of them, name no image."), "warning", import_settings
            )
        if "depth-lost" in groups and view.covering_levels:
            use_levels = partial(self._choices.edit, N_("Set the levels"), levels=view.covering_levels)
            yield self._about(groups["depth-lost"][0], {tr("Use the images' own range"): use_levels})
        if passed_over := self._label_file_passed_over(view):
            name = passed_over.paths[0].name
            text = tr("The folders' names are taken as the classes, but {name} fits these images too.", name=name)
            yield _Hint(text, text, "info", {tr("Use that file"): partial(self._workspace.switch_labels, passed_over)})
        if guess and not tie:  # A tie is among the guesses, and has been asked about.
            text = join_sentences([tr("Does the preview look right?"), guess.message])
            answers = {tr("Yes"): self.dismiss} | self._remedies(guess.code, guess)
            yield _Hint(text, text, "info", _fitted(answers, import_settings))
        if merged := self._workspace.editing.spelled_alike():
            text = merge_offer(merged)
            yield _Hint(text, text, "info", {tr("Merge them"): self._workspace.editing.merge_spelled_alike})
        if "label-map-differs" in groups:
            yield self._about(groups["label-map-differs"][0], {})
        if plan_notes:
            yield _Hint(join_sentences(plan_notes), join_sentences(plan_notes), "info", {})

    def _about(self, problem: Problem, actions: Actions) -> _Hint:
        text = tr("{cause}: {example}", cause=problem.cause, example=problem.describe())
        return _Hint(problem.code, text, "warning", _fitted(self._remedies(problem.code, problem) | actions, {}))

    def _say_error(self, error: StudioError, tone: str, actions: Actions) -> None:
        """The last step may have led to the error, so there is always room for undoing it."""
        remedies = self._remedies(error.problem.code, error.problem)
        history = self._choices.history
        undo: Actions = {tr("Undo"): history.undo} if history.next_undo else {}
        self.say(str(error), tone, _fitted(actions | remedies, undo))

    def _remedies_for_skipping(self, view: DatasetView) -> Actions:
        group = view.problems.main_reason_for_skipping()
        if not group:
            return {}
        code = group[0].code
        actions: Actions = {}
        if folders := view.class_folders_to_offer(code):
            actions[tr("Take the folders as classes")] = partial(self._workspace.switch_labels, folders)
        return actions | self._remedies(code, None)

    def _guess_to_confirm(self, view: DatasetView) -> Problem | None:
        """The first guess but that of the encoding, which has a question of its own."""
        guesses = view.problems.groups().get("guess-uncertain")
        first = guesses.first(_GUESSES_LOOKED_AT) if guesses else []
        return next((guess for guess in first if not guess.says(GUESSED_ENCODING)), None)

    def _label_file_passed_over(self, view: DatasetView) -> LabelSet | None:
        """A label file that lost to class folders, unless the user has shown that they want the folders."""
        detected = view.labels.detected
        if detected.labels.format != "folders" or self._choices.values.format or self._choices.sample_edits:
            return None
        return next((other for other in detected.alternatives if other.paths), None)

    def _explain_failure(self, error: StudioError) -> None:
        if isinstance(error, SourceError):
            self._explain_source_failure(error)
            return
        problem = error.problem
        actions: Actions = {}  # The buttons for choosing other images or labels are in the middle of the tab.
        if problem.code == "labels-unreadable" and problem.file and Path(problem.file).is_file():
            actions = {tr("Open label file"): partial(open_file, problem.file), tr("Reload"): self._preview.reload}
        if isinstance(error, UnreadTable):
            actions = {tr("Import settings"): self.import_settings_asked.emit, **actions}
        elif not self._encodings.isEmpty():
            actions = self._encodings_action() | actions
        if problem.code == "labels-ambiguous":  # Only folders that may hold masks have no rivals to draw.
            actions = self._kinds_of_folder(problem) | actions
        tone = "warning" if problem.code in ("nothing-to-write", "labels-ambiguous") else "error"
        self._say_error(error, tone, actions)

    def _explain_source_failure(self, error: SourceError) -> None:
        """The remedies of the error's cause would change the first source's settings."""
        actions: Actions = {
            tr("Change this source"): partial(self.source_asked.emit, error.number),
            tr("Remove this source"): partial(self._workspace.added_sources.remove, error.number),
        }
        if mentions(error.problem, "--task"):
            actions = {f"{tr('Task')}…": self.import_settings_asked.emit} | actions
        self.say(str(error), "error", actions)

    def _kinds_of_folder(self, question: Problem) -> Actions:
        """The answers to the question what the images are that go with the others."""
        titles = {"masks": N_("They are masks"), "pairs": N_("They are pairs")}
        if mentions(question, "--format folders"):
            titles["folders"] = N_("Take the folders as classes")
        return {tr(title): partial(self._choices.edit, title, format=name) for name, title in titles.items()}

    def _encodings_action(self) -> Actions:
        return {tr("Other encodings…"): partial(self._encodings.open_under, self)}

    def _accept_encoding(self) -> None:
        """Go on to the next thing worth saying."""
        self.dismiss()
        self.refresh()
