"""Shorthands that make controls and layouts. Each control has plain text, a tooltip and an accessible name."""

import html
from collections.abc import Callable
from itertools import pairwise
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QKeySequence, QPainter, QPixmap, QShortcut
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ..theme import icon

Control = TypeVar("Control", bound=QWidget)
# A part of a layout, alone or with its stretch factor. None is empty space that stretches.
Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None

SPACING = 8
CAPTION_SPACING = 3  # Between a caption and the field below it.
_MIN_WRAPPED_WIDTH_PX = 60
_SWATCH_SIDE_PX = 48
_SWATCH_MARGIN_PX = 6
_SWATCH_RADIUS_PX = 10


def tooltip(text: str) -> str:
    """Plain text as a tooltip that wraps, and in which nothing is taken for markup."""
    if not text:
        return ""
    escaped = html.escape(text).replace("\n", "<br>")
    return f"<qt>{escaped}</qt>"


def named(control: Control, name: str, tip: str = "") -> Control:
    """Give a control its name for screen readers and its tooltip, and return it."""
    control.setAccessibleName(name)
    control.setAccessibleDescription(tip)
    control.setToolTip(tooltip(tip))
    return control


def label(text: str = "", look: str = "", wrap: bool = False) -> QLabel:
    """A label of plain text, which can be selected if it wraps. `look` is "quiet", "strong", "title" or empty."""
    control = QLabel()
    control.setTextFormat(Qt.TextFormat.PlainText)
    control.setText(text)
    control.setProperty("look", look)
    control.setWordWrap(wrap)
    if wrap:
        control.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        control.setMinimumWidth(_MIN_WRAPPED_WIDTH_PX)  # A long path must not widen the window.
    return control


def button(
    text: str, slot: Callable[[], object], tip: str = "", icon_name: str = "", primary: bool = False
) -> QPushButton:
    """A push button. A `primary` one has the accent colour."""
    escaped = text.replace("&", "&&")  # Qt takes a single one for the mark of a shortcut.
    control = named(QPushButton(escaped), text, tip)
    if icon_name:
        control.setIcon(icon(icon_name))
    control.setProperty("primary", primary)
    control.clicked.connect(lambda: slot())  # The lambda keeps Qt from passing `checked`.
    return control


def menu_button(text: str, fill: Callable[[QMenu], object]) -> QPushButton:
    """A button that opens a menu, which is emptied and filled each time."""
    control = named(QPushButton(text), text)
    control.setProperty("menu", True)
    menu = QMenu(control)
    menu.aboutToShow.connect(menu.clear)
    menu.aboutToShow.connect(lambda: fill(menu))
    control.setMenu(menu)
    return control


def tool(icon_name: str, name: str, slot: Callable[[], object]) -> QToolButton:
    """A button that shows only an icon."""
    control = named(QToolButton(), name, tip=name)
    control.setIcon(icon(icon_name))
    control.clicked.connect(lambda: slot())
    return control


def toggle(icon_name: str, name: str, slot: Callable[[bool], object], checked: bool = False) -> QToolButton:
    """An icon that stays pressed while something is on."""
    control = named(QToolButton(), name, tip=name)
    control.setIcon(icon(icon_name))
    control.setProperty("flat", True)
    control.setCheckable(True)
    control.setChecked(checked)
    control.toggled.connect(slot)
    return control


def switch(text: str, slot: Callable[[bool], object], tip: str = "", checked: bool = False) -> QCheckBox:
    """A check box that calls `slot` when the user clicks it, and never for a change made by code."""
    control = named(QCheckBox(text), text, tip)
    control.setChecked(checked)
    control.clicked.connect(lambda: slot(control.isChecked()))
    return control


def tab_through(*controls: QWidget) -> None:
    """Put each control after the one before it in the tab order. Qt puts one that is made late at the very end."""
    for before, after in pairwise(controls):
        QWidget.setTabOrder(before, after)


def swatch(colour: str) -> QIcon:
    """An icon that is a rounded square of one colour."""
    pixmap = QPixmap(_SWATCH_SIDE_PX, _SWATCH_SIDE_PX)
    pixmap.fill(Qt.GlobalColor.transparent)
    side = _SWATCH_SIDE_PX - 2 * _SWATCH_MARGIN_PX
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawRoundedRect(_SWATCH_MARGIN_PX, _SWATCH_MARGIN_PX, side, side, _SWATCH_RADIUS_PX, _SWATCH_RADIUS_PX)
    square = QIcon(pixmap)
    square.addPixmap(pixmap, QIcon.Mode.Selected)  # Or Qt would tint it.
    return square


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
    """A column with a gap at the top, to go under a tab bar."""
    layout = column(*items)
    layout.setContentsMargins(0, SPACING // 2, 0, 0)
    return layout


def holder(layout: QLayout) -> QWidget:
    """A plain widget around a layout, for where Qt takes only widgets."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def add_edit_keys(view: QWidget, leave_out: Callable[[], object], change_class: Callable[[], object]) -> None:
    for key, command in (("Delete", leave_out), ("Ctrl+E", change_class)):
        QShortcut(QKeySequence(key), view, command).setContext(Qt.ShortcutContext.WidgetShortcut)
