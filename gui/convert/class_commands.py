"""What the context menu of a class offers."""

from functools import partial

from PySide6.QtWidgets import QWidget

from ...core.model.language import tr
from ...core.workspace.convert.workspace import ConvertWorkspace
from ..widgets.class_picker import ask_class
from ..widgets.context_menu import Commands
from ..widgets.dialogs import ask_text


class ClassCommands:
    """What can be done to a whole class, which is known by the name that it is written under."""

    def __init__(self, workspace: ConvertWorkspace, parent: QWidget) -> None:
        self._workspace = workspace
        self._editing = workspace.editing
        self._parent = parent

    def of(self, name: str) -> Commands:
        if self._workspace.conversion.runner.busy:
            return {}
        commands = {tr("Rename…"): partial(self._rename, name)}
        if self._others(name):
            commands[tr("Merge into…")] = partial(self._merge, name)
        commands[tr("Leave this class out")] = partial(self._editing.set_class_kept, name, False)
        return commands

    def _others(self, name: str) -> dict[str, int]:
        view = self._workspace.preview.view
        classes = {} if view is None else view.classes
        return {other: class_id for other, class_id in classes.items() if other != name}

    def _rename(self, name: str) -> None:
        new_name = ask_text(self._parent, tr("The class's new name:"), name)
        if new_name:
            self._give_name(name, new_name)

    def _merge(self, name: str) -> None:
        other = ask_class(self._parent, self._others(name), title=tr("Merge “{name}” into", name=name))
        if other:
            self._give_name(name, other)

    def _give_name(self, name: str, new_name: str) -> None:
        """A filter by the class follows it, or its images would leave the grid."""
        self._editing.rename(name, new_name)
        browsing = self._workspace.browsing
        chosen = browsing.query.chosen("class")
        if name in chosen and name != new_name:
            browsing.toggle("class", name)
            if new_name not in chosen:
                browsing.toggle("class", new_name)
