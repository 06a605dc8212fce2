"""Remedies as a row of buttons, and as a context menu."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from ...core.workspace.remedies import Actions
from .controls import button, row

_MAX_BUTTONS = 4


class RemedyButtons(QWidget):
    """A button for each of the first remedies. It is hidden while there are none."""

    def __init__(self) -> None:
        super().__init__()
        self.buttons: list[QPushButton] = []
        self._row = row(None)
        self._row.setContentsMargins(0, 0, 0, 0)
        self.setLayout(self._row)
        self.hide()

    @property
    def titles(self) -> list[str]:
        return [each.accessibleName() for each in self.buttons]

    def offer(self, actions: Actions) -> None:
        for old in self.buttons:
            self._row.removeWidget(old)
            old.hide()
            old.deleteLater()  # It may be the one that is being clicked.
        self.buttons = [button(title, slot) for title, slot in list(actions.items())[:_MAX_BUTTONS]]
        for place, new in enumerate(self.buttons):
            self._row.insertWidget(place, new)
        self.setVisible(bool(self.buttons))


def open_menu(parent: QWidget, global_point: QPoint, *groups: Actions) -> None:
    """Open a context menu with a line between its groups, unless all are empty."""
    if not any(groups):
        return
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for actions in filter(None, groups):
        if not menu.isEmpty():
            menu.addSeparator()
        for title, slot in actions.items():
            entry = menu.addAction(title.replace("&", "&&"))  # Qt takes a single one for the mark of a shortcut.
            entry.triggered.connect(lambda _=False, slot=slot: slot())
    menu.popup(global_point)
