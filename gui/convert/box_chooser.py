"""Asking which of the selected images' boxes are to change class."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QListWidget, QListWidgetItem, QWidget

from ...core.model.colours import ClassColours
from ...core.model.language import tr
from ..widgets.controls import SPACING, button, column, label, named, row, swatch

if TYPE_CHECKING:
    from ...core.workspace.convert.box_choices import BoxChoice


class BoxChooser(QDialog):
    """A list in which a click or Space chooses a row. Those of the classes in `preferred` are chosen at first."""

    def __init__(
        self, parent: QWidget, choices: Sequence[BoxChoice], colours: ClassColours, preferred: Collection[object]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Change class"))
        self._choices = choices
        question = tr("Which boxes get another class?")
        self.list = named(QListWidget(), question)
        self.list.setSelectionMode(QListWidget.SelectionMode.MultiSelection)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for choice in choices:
            item = QListWidgetItem(swatch(colours.of(choice.name)), f"{choice.name}  {choice.detail}", self.list)
            item.setSelected(choice.name in preferred)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self._ok = buttons.button(QDialogButtonBox.StandardButton.Ok)
        select_all = button(tr("Select all"), self.list.selectAll)
        select_all.setAutoDefault(False)
        self.list.itemSelectionChanged.connect(self._allow_ok)
        self._allow_ok()
        self.setLayout(column(label(question, "strong"), self.list, row(select_all, buttons), margin=SPACING))

    @property
    def chosen(self) -> list[BoxChoice]:
        return [choice for number, choice in enumerate(self._choices) if self.list.item(number).isSelected()]

    def _allow_ok(self) -> None:
        self._ok.setEnabled(bool(self.list.selectedItems()))
