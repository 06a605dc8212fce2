"""The Viewer tab's remedies, with the signals by which they ask for a dialog."""

from PySide6.QtCore import QObject, Signal

from ...core.model.problem import Problem
from ...core.workspace.remedies import Actions
from ...core.workspace.viewer.remedies import remedies_for
from ...core.workspace.viewer.workspace import ViewerWorkspace


class ViewerRemedies(QObject):
    """Called with a code and one problem, or None for all of them, it gives each button's title and slot."""

    repair_asked = Signal()
    keys_asked = Signal()
    export_asked = Signal()
    rewrite_asked = Signal()

    def __init__(self, workspace: ViewerWorkspace) -> None:
        super().__init__()
        self._records = workspace.records

    def __call__(self, code: str, problem: Problem | None) -> Actions:
        return remedies_for(
            code,
            self._records,
            repair=self.repair_asked.emit,
            choose_keys=self.keys_asked.emit,
            export=self.export_asked.emit,
            rewrite=self.rewrite_asked.emit,
        )
