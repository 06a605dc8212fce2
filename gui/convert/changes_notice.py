"""The message that says what converting will change in the earlier result."""

from functools import partial

from ...core.model.language import N_, join_sentences, tr
from ...core.workspace.convert.workspace import ConvertWorkspace
from ...core.workspace.remedies import Actions
from ..widgets.notices import Banner
from .summary import other_split_title


class ChangesNotice(Banner):
    """It has a banner of its own, so that no other advice keeps it from being said."""

    def __init__(self, workspace: ConvertWorkspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._growth = workspace.growth
        self._is_dismissed = False
        workspace.preview.summarised.connect(self._refresh)
        for event in (workspace.preview.restarted, workspace.preview.failed, workspace.conversion.finished):
            event.connect(self.hide)
        for event in (workspace.choices.sources_chosen, self._growth.changed):
            event.connect(self._speak_again)
        self._refresh()

    def dismiss(self) -> None:
        self._is_dismissed = True
        self.hide()

    def _speak_again(self) -> None:
        self._is_dismissed = False

    def _refresh(self) -> None:
        growth = self._growth
        conversion = self._workspace.conversion
        if (
            not growth.is_news
            or growth.earlier is None
            or self._is_dismissed
            or conversion.report
            or conversion.runner.busy
        ):
            self.hide()
            return
        text = growth.describe()
        counts = growth.earlier.counts
        if counts is None:
            self.say(text, "warning")
        elif sources := growth.missing_sources:
            add = partial(self._workspace.added_sources.add, *sources)
            text = join_sentences([text, tr("Those records had further sources.")])
            self.say(text, "warning", {tr("Add them again"): add})
        elif grouping := growth.missing_grouping:
            group = partial(self._workspace.choices.edit, N_("Group as before"), **grouping)
            text = join_sentences([text, tr("Those records kept groups together.")])
            self.say(text, "warning", {tr("Group as before"): group})
        else:
            actions: Actions = {other_split_title(growth): partial(growth.set_kept, not growth.keeps)}
            self.say(text, "warning" if counts.moved or counts.new_ids else "info", actions)
