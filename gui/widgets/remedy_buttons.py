"""Remedies as a row of buttons."""

from PySide6.QtWidgets import QPushButton, QWidget

from ...core.workspace.remedies import Actions
from .controls import button, row

_MAX_BUTTONS = 4


class RemedyButtons(QWidget):
    """A button for each of the first remedies. It is hidden while there are none."""

    def __init__(self) -> None:
        super().__init__()
        self.buttons: list[QPushButton] = []
        self._row = row(None)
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
