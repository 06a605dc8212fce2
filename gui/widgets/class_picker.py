"""Choosing a class, or typing a new one."""

from collections.abc import Mapping

from PySide6.QtCore import QPoint, QStringListModel, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QListView, QWidget

from ...core.model.colours import ClassColours
from ...core.model.language import tr
from .controls import SPACING, column, named, swatch
from .table import Index

_SIZE_PX = (320, 360)
_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class _OfferedClasses(QStringListModel):
    """Class names with their colours. A name that is no class yet is shown as a new one."""

    def __init__(self, parent: QWidget, classes: Mapping[str, int | None]) -> None:
        super().__init__(parent)
        self._classes = classes
        self._colours = ClassColours(classes)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        name = super().data(index, Qt.ItemDataRole.EditRole)
        if role == Qt.ItemDataRole.DecorationRole and name in self._classes:
            return swatch(self._colours.of(name))
        if role == Qt.ItemDataRole.DisplayRole and name not in self._classes:
            return tr("New class “{name}”", name=name)
        return super().data(index, role)


class ClassPicker(QDialog):
    """A field over the list of classes. Typing narrows the list, and Enter takes its highlighted row."""

    def __init__(self, parent: QWidget, classes: Mapping[str, int | None], current: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Choose a class"))
        self._classes = classes
        self._offered = _OfferedClasses(self, classes)
        self.field = named(QLineEdit(current), tr("Class"))
        self.field.setPlaceholderText(tr("Type to find a class, or to make a new one"))
        self.field.selectAll()
        self.field.textEdited.connect(self._narrow)
        self.list = named(QListView(), tr("Classes"))
        self.list.setModel(self._offered)
        self.list.setUniformItemSizes(True)
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.doubleClicked.connect(self.accept)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self._ok = buttons.button(QDialogButtonBox.StandardButton.Ok)
        self.list.selectionModel().currentChanged.connect(self._enable_ok)
        self.setLayout(column(self.field, self.list, buttons, margin=SPACING))
        self.resize(*_SIZE_PX)
        self.field.setFocus()
        new = [current] if current and current not in classes else []
        self._offer([*new, *classes], current)

    @property
    def name(self) -> str | None:
        """The highlighted class."""
        name: str | None = self.list.currentIndex().data(Qt.ItemDataRole.EditRole)
        return name

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _LIST_KEYS:  # A new event, since the list would pass on one that it has no use for.
            self.list.keyPressEvent(QKeyEvent(event.type(), event.key(), Qt.KeyboardModifier.NoModifier))
        else:
            super().keyPressEvent(event)

    def _narrow(self, text: str) -> None:
        """Highlight the class that is typed, or else the shortest that starts so, or else the new class."""
        typed = text.strip()
        if not typed:
            self._offer(list(self._classes), "")
            return
        folded = typed.casefold()
        matching = [name for name in self._classes if folded in name.casefold()]
        if typed in self._classes:
            self._offer(matching, typed)
        else:
            starting = [name for name in matching if name.casefold().startswith(folded)]
            self._offer([typed, *matching], min(starting, key=len, default=typed))

    def _offer(self, names: list[str], highlighted: str) -> None:
        self._offered.setStringList(names)
        if highlighted in names:
            self.list.setCurrentIndex(self._offered.index(names.index(highlighted)))
        self._enable_ok()

    def _enable_ok(self) -> None:
        self._ok.setEnabled(self.name is not None)


def ask_class(
    parent: QWidget, classes: Mapping[str, int | None], current: str = "", at: QPoint | None = None, title: str = ""
) -> str | None:
    """Ask for one of `classes`, which has each name's id, or for a new name. None if cancelled.

    `at` is a place on the screen for the dialog, which otherwise covers the middle of the window.
    """
    picker = ClassPicker(parent, classes, current)
    if title:
        picker.setWindowTitle(title)
    if at is not None:
        picker.move(at)
    is_accepted = picker.exec()
    picker.deleteLater()
    return picker.name if is_accepted else None
