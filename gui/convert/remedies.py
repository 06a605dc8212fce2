"""The Convert tab's remedies, with the signals by which they ask for a control or the editor."""

from PySide6.QtCore import QObject, Signal

from ...core.model.problem import Problem
from ...core.workspace.convert.remedies import DatasetRemedies
from ...core.workspace.convert.workspace import ConvertWorkspace
from ...core.workspace.remedies import Actions


class ConvertRemedies(QObject):
    """Called with a code and one problem, or None for all of them, it gives each button's title and slot.

    `setting_asked` has the field of the job whose control is wanted, and `editor_asked` a list of `ImageRef`.
    """

    setting_asked = Signal(str)
    editor_asked = Signal(object)

    def __init__(self, workspace: ConvertWorkspace) -> None:
        super().__init__()
        self._remedies = DatasetRemedies(workspace, self.setting_asked.emit, self.editor_asked.emit)

    def __call__(self, code: str, problem: Problem | None) -> Actions:
        return self._remedies.offer(code, problem)
