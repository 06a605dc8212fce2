"""The control for renaming the records' keys."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QLineEdit, QWidget

from ...core.model.language import tr
from ..widgets.controls import column, holder, label, named, row, tab_through


class KeyRenames(QWidget):
    """A row of two fields for each key, and a blank row for one more. `slot` gets the rows that are filled in."""

    def __init__(self, title: str, tip: str, slot: Callable[[dict[str, str]], object]) -> None:
        super().__init__()
        named(self, title, tip)
        self.rows: list[tuple[QLineEdit, QLineEdit]] = []
        self._slot = slot
        self._column = column()
        self.setLayout(self._column)
        self._add_row()
        self.setFocusProxy(self.rows[0][0])

    def show_renames(self, renames: Mapping[str, str]) -> None:
        """Rows that say this already stay as they are, with any that is half typed."""
        if renames != self._typed():
            while len(self.rows) < len(renames):
                self._add_row()
            pairs = [*renames.items(), *[("", "")] * (len(self.rows) - len(renames))]
            for (old_field, new_field), (old, new) in zip(self.rows, pairs, strict=True):
                old_field.setText(old)
                new_field.setText(new)
        if all(old_field.text() for old_field, _ in self.rows):
            self._add_row()

    def _typed(self) -> dict[str, str]:
        pairs = [(old_field.text().strip(), new_field.text().strip()) for old_field, new_field in self.rows]
        return {old: new for old, new in pairs if old and new}

    def _add_row(self) -> None:
        old_field = self._field(tr("Old key"))
        new_field = self._field(tr("New key"))
        self._column.addWidget(holder(row((old_field, 1), label("→"), (new_field, 1))))
        if self.rows:
            tab_through(self.rows[-1][1], old_field, new_field)
        self.rows.append((old_field, new_field))

    def _field(self, name: str) -> QLineEdit:
        field = named(QLineEdit(), name, self.accessibleDescription())
        field.setPlaceholderText(name)
        field.editingFinished.connect(lambda: self._slot(self._typed()))
        return field
