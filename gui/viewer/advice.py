"""The banner that says what is amiss with the open records, and offers what to do about it."""

from collections.abc import Callable

from PySide6.QtCore import Signal

from ...core.model.language import join_sentences, tr
from ...core.model.problem import Problem
from ...core.model.problem_list import ProblemList
from ...core.workspace.viewer.workspace import ViewerWorkspace
from ..widgets.notices import Banner


def _first_of_first_cause(problems: ProblemList) -> Problem:
    """The problem with which the Problems page starts."""
    first_group = next(iter(problems.groups().values()))
    return first_group[0]


class Advice(Banner):
    """The Viewer tab's banner. It stays as it is where there is nothing to say."""

    problems_asked = Signal()
    repair_asked = Signal()

    def __init__(self, workspace: ViewerWorkspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._records = workspace.records

    def show_indexing(self) -> None:
        """Tell of the damage that indexing has found, and of shards that were not opened."""
        records = self._records
        problems = records.indexing_problems
        sentences = []
        actions: dict[str, Callable[[], object]] = {}
        tone = "info"
        if len(problems):
            tone = "warning" if records.count else "error"
            sentences.append(_first_of_first_cause(problems).describe())
            actions[tr("Show problems")] = self.problems_asked.emit
        if len(problems) > 1:
            sentences.append(tr("… and {count:,} more", count=len(problems) - 1))
        if records.is_repairable:
            actions[tr("Save a repaired copy…")] = self.repair_asked.emit
        if records.siblings:
            count = len(records.siblings)
            sentences.append(tr("This set has {count:more shard|more shards} in the folder.", count=count))
            actions[tr("Open them together")] = self._workspace.open_with_siblings
        if sentences:
            self.say(join_sentences(sentences), tone, actions)

    def show_audit(self) -> None:
        """Tell of the audit's problems, unless another message is on show."""
        problems = self._records.problems
        if not len(problems) or self.text:
            return
        first = _first_of_first_cause(problems)
        text = tr("The audit found {count:problem|problems}. First: {cause}.", count=len(problems), cause=first.cause)
        self.say(join_sentences([text, first.remedy]), "warning", {tr("Show problems"): self.problems_asked.emit})
