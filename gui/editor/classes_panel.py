"""The side panel for classification: every class, with a tick at those of the image."""

from PySide6.QtCore import QAbstractListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QListView, QWidget

from ...core.model.language import tr
from ...core.workspace.convert.open_image import OpenImage
from ..widgets.controls import button, column, label, named, swatch
from ..widgets.table import ROOT, Index
from . import keys
from .stepping_page import keep_focus_on_click

NUMBERED_CLASSES = 9
_Role = Qt.ItemDataRole
_MOVING_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Home, Qt.Key.Key_End)


class _Classes(QAbstractListModel):
    """The dataset's classes, and then any that only this image has, such as one that is left out."""

    def __init__(self, parent: QWidget, image: OpenImage) -> None:
        super().__init__(parent)
        self.names: list[str] = []
        self._image = image

    def refresh(self) -> None:
        names = list(dict.fromkeys([*self._image.classes, *filter(None, self._image.sample.classes)]))
        if names != self.names:
            self.beginResetModel()
            self.names = names
            self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.names)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> object:
        name = self.names[index.row()]
        if role == _Role.DisplayRole:
            return f"{index.row() + 1}   {name}" if index.row() < NUMBERED_CLASSES else name
        if role == _Role.DecorationRole:
            return swatch(self._image.colours.of(name, self._image.classes.get(name)))
        if role == _Role.CheckStateRole:
            return Qt.CheckState.Checked if name in self._image.sample.classes else Qt.CheckState.Unchecked
        return None


class _ClassList(QListView):
    """Space chooses the current row. Keys that do not move through the rows are left to the editor."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _MOVING_KEYS:
            super().keyPressEvent(event)
        elif event.key() == Qt.Key.Key_Space and self.currentIndex().isValid():
            self.clicked.emit(self.currentIndex())
        else:
            event.ignore()


class ClassesPanel(QWidget):
    """A click gives the image a class. If it may have several, a click adds or removes one."""

    class_asked = Signal()

    def __init__(self, image: OpenImage) -> None:
        super().__init__()
        self._image = image
        self._classes = _Classes(self, image)
        self._title = label(look="strong")
        self.list = named(_ClassList(), tr("Classes"))
        self.list.setModel(self._classes)
        self.list.setUniformItemSizes(True)
        self.list.setSpacing(2)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.clicked.connect(lambda index: self.choose_number(index.row()))
        self.class_button = button(
            tr("Find or make a class…"), self.class_asked.emit, keys.with_keys(keys.CHANGE_CLASS)
        )
        keep_focus_on_click(self.class_button)
        self.setLayout(column(self._title, (self.list, 1), self.class_button))
        image.changed.connect(self._follow)

    def choose_number(self, number: int) -> None:
        """Choose the class in this row."""
        if number < len(self._classes.names):
            self._image.choose_class(self._classes.names[number], toggles=True)

    def _follow(self) -> None:
        image = self._image
        self._classes.refresh()
        self._title.setText(tr("Classes") if image.is_multi_label else tr("Class"))
        self.class_button.setEnabled(image.can_edit)
        self.list.viewport().update()
        own = [name for name in image.sample.classes if name]
        is_browsing = image.is_multi_label and self.list.hasFocus()
        if not own:
            self.list.clearSelection()
        elif not is_browsing:
            self.list.setCurrentIndex(self._classes.index(self._classes.names.index(own[0])))
