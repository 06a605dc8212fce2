"""What the Convert tab can do about each cause. A remedy that changes something is one step that can be undone.

The remedies are listed at each selection, so listing them looks at one problem at most. Work waits for the click.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from ...model.language import N_, tr
from ...model.problem import Problem
from ..remedies import Actions
from .cause_remedies import CauseRemedies
from .editable import ImageRef
from .option_remedies import named_options, option_change, settings
from .workspace import ConvertWorkspace

if TYPE_CHECKING:
    from .dataset_view import DatasetView

_NAME_THEIR_OPTIONS = ("wrong-usage", "labels-unreadable", "failed")


class DatasetRemedies:
    """`ask_setting` is called with the field of the job whose control is wanted, and `ask_editor` with the images to fix."""

    def __init__(
        self,
        workspace: ConvertWorkspace,
        ask_setting: Callable[[str], object],
        ask_editor: Callable[[Sequence[ImageRef]], object],
    ) -> None:
        self._workspace = workspace
        self._ask_setting = ask_setting
        self._ask_editor = ask_editor

    def offer(self, code: str, problem: Problem | None) -> Actions:
        """The remedies for one problem or error, or with None for all problems of the code."""
        view = self._workspace.preview.view
        actions: Actions = {}
        if self._workspace.conversion.runner.busy:
            return actions
        if view is not None and code in view.problems.groups():
            actions |= CauseRemedies(
                self._workspace, view, code, problem, self._ask_setting, self._ask_editor
            ).remedies()
        actions |= self._job_remedies(code)
        if problem and code in _NAME_THEIR_OPTIONS:
            actions |= named_options(self._workspace, self._ask_setting, problem)
        return {title: partial(self._apply, view, slot) for title, slot in actions.items()}

    def _apply(self, view: DatasetView | None, slot: Callable[[], object]) -> None:
        """A button can outlast the labels whose samples it names, and nothing changes while records are written."""
        current = self._workspace.preview.view
        has_same_labels = view is None or (current is not None and current.labels is view.labels)
        if has_same_labels and not self._workspace.conversion.runner.busy:
            slot()

    def _job_remedies(self, code: str) -> Actions:
        """The remedies for an error that ends a whole job."""
        choices = self._workspace.choices
        conversion = self._workspace.conversion
        actions: Actions = {}
        if code in ("source-changed", "disk-full", "worker-died", "cancelled") and conversion.can_resume():
            actions[tr("Resume")] = partial(conversion.request, resume=True)
        match code:
            case "strict-tripped" if choices.values.strict:
                actions |= option_change(self._workspace, N_("Turn strict mode off"), strict=False)
            case "cluster-unusable" if choices.values.scheduler:
                actions |= option_change(self._workspace, N_("Work without the cluster"), scheduler=None)
            case "worker-died":
                actions |= settings(self._ask_setting, "workers")
            case "output-exists" | "output-busy" | "disk-full":
                actions[tr("Choose another output…")] = partial(self._ask_setting, "output")
        return actions
