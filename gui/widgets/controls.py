"""Small makers of controls, each with plain text, a tooltip and an accessible name."""

import html
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QSpinBox,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ..theme import icon

Control = TypeVar("Control", bound=QWidget)
Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None  # With a stretch; None is stretching space.
SPACING = 8
_ARROW_AND_PADDING = 30


def tooltip(text: str) -> str:
    return f"<qt>{html.escape(text)}</qt>".replace("\n", "<br>") if text else ""


def named(control: Control, name: str, tip: str = "") -> Control:
    control.setAccessibleName(name)
    control.setAccessibleDescription(tip)
    control.setToolTip(tooltip(tip))
    return control


def label(text: str = "", look: str = "", wrap: bool = False) -> QLabel:
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setProperty("look", look)
    made.setWordWrap(wrap)
    if wrap:
        made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        made.setMinimumWidth(60)  # A long path must not widen the window.
    return made


def button(
    text: str, slot: Callable[[], object], tip: str = "", icon_name: str = "", primary: bool = False
) -> QPushButton:
    made = named(QPushButton(text.replace("&", "&&")), text, tip)
    if icon_name:
        made.setIcon(icon(icon_name))
    made.setProperty("primary", primary)
    made.clicked.connect(lambda: slot())
    return made


def tool(icon_name: str, name: str, slot: Callable[[], object]) -> QToolButton:
    made = named(QToolButton(), name, name)
    made.setIcon(icon(icon_name))
    made.clicked.connect(lambda: slot())
    return made


def switch(text: str, slot: Callable[[bool], object], tip: str = "", checked: bool = False) -> QCheckBox:
    made = named(QCheckBox(text), text, tip)
    made.setChecked(checked)
    made.clicked.connect(lambda: slot(made.isChecked()))
    return made


class _WheelNeedsFocus(QObject):
    """Scrolling past a control must not change it."""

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
    made = named(QSpinBox(), name, tip)
    made.setRange(low, high)
    made.setKeyboardTracking(False)
    made.valueChanged.connect(slot)
    _WheelNeedsFocus(made)
    return made


def set_quietly(spin: QSpinBox, value: int) -> None:
    spin.blockSignals(True)
    spin.setValue(value)
    spin.blockSignals(False)


class Choice(QComboBox):
    """Calls `slot` with the value that the user picks; never for a change made by code."""

    def __init__(self, name: str, slot: Callable[[Any], object], tip: str = "", characters: int = 0) -> None:
        super().__init__()
        named(self, name, tip)
        self._values: list[Any] = []
        self.setMaxVisibleItems(20)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToContents)
        if characters:
            self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            self.setMinimumContentsLength(characters)
        self.activated.connect(lambda row: slot(self._values[row]))
        _WheelNeedsFocus(self)

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()] if self._values else None

    def offer(self, choices: Mapping[Any, str], current: Any = None) -> "Choice":
        self._values = list(choices)
        self.clear()
        self.addItems(list(choices.values()))
        self.setCurrentIndex(self._values.index(current) if current in self._values else 0)
        self.view().setMinimumWidth(min(500, self.view().sizeHintForColumn(0) + 30))
        return self

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt would cut a long text in the middle of a letter."""
        option, painter = QStyleOptionComboBox(), QStylePainter(self)
        self.initStyleOption(option)
        painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
        option.currentText = self.fontMetrics().elidedText(self.currentText(), Qt.TextElideMode.ElideRight, self.room)
        painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
        painter.end()

    @property
    def room(self) -> int:
        """The width that is left for the text."""
        return self.width() - _ARROW_AND_PADDING

    def pick(self, value: Any) -> None:
        """As if the user had."""
        self.setCurrentIndex(self._values.index(value))
        self.activated.emit(self.currentIndex())


def tab_through(*controls: QWidget) -> None:
    """Qt puts a control that is made late at the very end of the tab order; this puts each after the one before."""
    for before, after in pairwise(controls):
        QWidget.setTabOrder(before, after)


def swatch(colour: str) -> QIcon:
    pixmap = QPixmap(48, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawRoundedRect(6, 6, 36, 36, 10, 10)
    made = QIcon(pixmap)
    made.addPixmap(pixmap, QIcon.Mode.Selected)  # Or Qt would tint it.
    return made


def _fill(layout: QBoxLayout, items: tuple[Item, ...], margin: int) -> QBoxLayout:
    layout.setSpacing(SPACING)
    layout.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        part, stretch = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QWidget):
            layout.addWidget(part, stretch)
        else:
            layout.addLayout(part, stretch)
    return layout


def row(*items: Item, margin: int = 0) -> QBoxLayout:
    return _fill(QHBoxLayout(), items, margin)


def column(*items: Item, margin: int = 0) -> QBoxLayout:
    return _fill(QVBoxLayout(), items, margin)


def page(*items: Item) -> QBoxLayout:
    """A column under a tab bar."""
    layout = column(*items)
    layout.setContentsMargins(0, SPACING, 0, 0)
    return layout


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget
