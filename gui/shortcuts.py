"""The list of keyboard shortcuts."""

from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QWidget

from ..core.model.language import tr
from .widgets.controls import CAPTION_SPACING, SPACING, column, label, row

Keys = Sequence[tuple[str, str]]  # Each key, with what it does.


def grid_keys() -> Keys:
    return [
        ("← → ↑ ↓", tr("Go to another tile")),
        ("Shift+← →", tr("Select more")),
        ("Ctrl+A", tr("Select all")),
        ("Enter", tr("Open the image large")),
        ("Ctrl+E", tr("Change the class")),
        ("Delete", tr("Leave out images, or delete boxes")),
    ]


def _section(title: str, keys: Keys) -> QFormLayout:
    form = QFormLayout()
    form.setVerticalSpacing(CAPTION_SPACING)
    form.setHorizontalSpacing(2 * SPACING)
    form.addRow(label(title, "title"))
    for key, meaning in keys:
        form.addRow(label(key, "strong"), label(meaning))
    return form


def show_shortcuts(parent: QWidget, sections: Mapping[str, Keys]) -> None:
    """Show the first section on the left and the others on the right, until the dialog is closed."""
    dialog = QDialog(parent)
    dialog.setWindowTitle(tr("Keyboard shortcuts"))
    first, *others = (_section(title, keys) for title, keys in sections.items())
    columns = row(first, column(*others))
    columns.setSpacing(4 * SPACING)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    dialog.setLayout(column(columns, buttons, margin=2 * SPACING))
    dialog.exec()
    dialog.deleteLater()
