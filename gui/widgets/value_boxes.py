"""Spin boxes and combo boxes. They tell only of the user's changes, and the mouse wheel does not change them in passing."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPaintEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QSpinBox, QStyle, QStyleOptionComboBox, QStylePainter, QWidget

from .controls import named

_ARROW_AND_PADDING_PX = 30
_POPUP_PADDING_PX = 30
_MAX_POPUP_WIDTH_PX = 500
_MAX_POPUP_ROWS = 20


class _WheelNeedsFocus(QObject):
    """Makes a control ignore the mouse wheel unless it has the focus, so that scrolling past it does not change it."""

    def __init__(self, control: QWidget) -> None:
        super().__init__(control)
        control.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        control.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Wheel and isinstance(watched, QWidget) and not watched.hasFocus():
            event.ignore()
            return True
        return False


def spinner(name: str, low: int, high: int, slot: Callable[[int], object], tip: str = "") -> QSpinBox:
    """A spin box from `low` to `high` inclusive. A typed number reaches `slot` only when it is complete."""
    control = named(QSpinBox(), name, tip)
    control.setRange(low, high)
    control.setKeyboardTracking(False)
    control.valueChanged.connect(slot)
    _WheelNeedsFocus(control)
    return control


def set_quietly(spin_box: QSpinBox, value: int) -> None:
    """Set a spin box's value without calling its slot."""
    spin_box.blockSignals(True)
    spin_box.setValue(value)
    spin_box.blockSignals(False)


class Choice(QComboBox):
    """A combo box whose entries stand for values.

    It calls `slot` with the value that the user picks, and never for a change made by code. It is wide enough for so
    many `characters`, or by default for its longest entry.
    """

    def __init__(self, name: str, slot: Callable[[Any], object], tip: str = "", characters: int = 0) -> None:
        super().__init__()
        named(self, name, tip)
        self._values: list[Any] = []
        self._texts: list[str] = []
        self.setMaxVisibleItems(_MAX_POPUP_ROWS)
        if characters:
            self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            self.setMinimumContentsLength(characters)
        else:
            self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToContents)
        self.activated.connect(lambda index: slot(self._values[index]))
        _WheelNeedsFocus(self)

    @property
    def value(self) -> Any:
        """The value of the current entry, or None if there are no entries."""
        return self._values[self.currentIndex()] if self._values else None

    @property
    def room(self) -> int:
        """The width in pixels that is left for the text."""
        return self.width() - _ARROW_AND_PADDING_PX

    def offer(self, choices: Mapping[Any, str], current: Any = None) -> "Choice":
        """Replace the entries with `choices`, a text for each value. Shows `current`, or else the first."""
        self._values = list(choices)
        texts = list(choices.values())
        if texts != self._texts:  # The same entries are offered again at each change.
            self._texts = texts
            self.clear()
            self.addItems(texts)
        self.setCurrentIndex(self._values.index(current) if current in self._values else 0)
        return self

    def sizeHint(self) -> QSize:
        """Qt measures the ink of a text, which is less than the room that it needs, above all with Chinese brackets."""
        hint = super().sizeHint()
        if self.sizeAdjustPolicy() == self.SizeAdjustPolicy.AdjustToContents:
            widest = max(map(self.fontMetrics().horizontalAdvance, self._texts), default=0)
            hint.setWidth(max(hint.width(), widest + _ARROW_AND_PADDING_PX + 1))
        return hint

    def showPopup(self) -> None:
        """Open a list that is wide enough for its longest entry."""
        popup = self.view()
        popup.setMinimumWidth(min(_MAX_POPUP_WIDTH_PX, popup.sizeHintForColumn(0) + _POPUP_PADDING_PX))
        super().showPopup()

    def pick(self, value: Any) -> None:
        """Pick a value as the user would, which calls the slot."""
        self.setCurrentIndex(self._values.index(value))
        self.activated.emit(self.currentIndex())

    def paintEvent(self, event: QPaintEvent) -> None:
        """Elide a long text, which Qt would cut in the middle of a letter."""
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        painter = QStylePainter(self)
        painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
        option.currentText = self.fontMetrics().elidedText(self.currentText(), Qt.TextElideMode.ElideRight, self.room)
        painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
        painter.end()


class ListOpeningEdit(QLineEdit):
    """The text field of a combo box. A click on “Automatic” or the like opens the list, as in a box without typing."""

    def __init__(self, box: Choice) -> None:
        super().__init__()
        self._box = box
        box.view().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Typing closes the list and goes into the field. The list would take it for a search, and pick a preset."""
        if not (isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.text().isalnum()):
            return False
        if self._box.view().isVisible():  # Quick typing still reaches the list after it has closed.
            self._box.hidePopup()
            self.selectAll()
        self.insert(event.text())
        return True

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and self.text() == self._box.itemText(0):
            self.selectAll()
            self._box.showPopup()
