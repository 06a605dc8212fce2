"""A row of small buttons, one for each filter that is on."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QMenu, QSizePolicy, QWidget

from ...core.model.language import tr
from ..theme import icon
from .controls import named
from .facet_painter import tint

_MAX_CHIPS = 8
_GAP_PX = 4
_PADDING_PX = 9
_VERTICAL_PADDING_PX = 4
_CROSS_PX = 14
_MIN_CHIP_WIDTH_PX = 84
_MAX_CHIP_WIDTH_PX = 220
_MAX_MENU_WIDTH_PX = 420
_PRESSING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_REMOVING_KEYS = (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)


class ActiveFilter(NamedTuple):
    title: str
    description: str
    remove: Callable[[], object]


class Chip(QAbstractButton):
    """A rounded label that elides its title. A click removes the filter, if it `has_cross`."""

    def __init__(self, parent: QWidget, has_cross: bool) -> None:
        super().__init__(parent)
        self.setAccessibleName(tr("Filters"))  # Until it stands for one.
        self.title = ""  # Not the button's text, in which "&" would make a shortcut.
        self._has_cross = has_cross
        self._right_margin_px = _CROSS_PX + _PADDING_PX // 2 + 1 if has_cross else _PADDING_PX
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.hide()

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        width = _PADDING_PX + metrics.horizontalAdvance(self.title) + 1 + self._right_margin_px
        return QSize(min(width, _MAX_CHIP_WIDTH_PX), metrics.height() + 2 * _VERTICAL_PADDING_PX)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _PRESSING_KEYS or (self._has_cross and event.key() in _REMOVING_KEYS):
            self.click()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            if self.hasFocus() or self.underMouse():
                painter.setPen(self.palette().highlight().color())
            painter.setBrush(tint(self.palette()))
            radius = self.height() / 2
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), radius, radius)
            room = self.rect().adjusted(_PADDING_PX, 0, -self._right_margin_px, 0)
            title = self.fontMetrics().elidedText(self.title, Qt.TextElideMode.ElideRight, room.width())
            painter.setPen(self.palette().text().color())
            painter.drawText(room, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, title)
            if self._has_cross:
                icon("close").paint(painter, QRect(room.right() + 2, 0, _CROSS_PX, self.height()))


class Chips(QWidget):
    """Shows as many chips as fit, and the rest in the menu of a last one such as "+3". It never asks for more room."""

    def __init__(self) -> None:
        super().__init__()
        self._filters: Sequence[ActiveFilter] = ()
        self._shown_count = 0
        self.chips = [Chip(self, has_cross=True) for _ in range(_MAX_CHIPS)]
        for number, chip in enumerate(self.chips):
            chip.clicked.connect(lambda _checked=False, number=number: self._filters[number].remove())
        self.more = Chip(self, has_cross=False)
        self.more.clicked.connect(self._show_rest)
        self.menu = QMenu(self)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.more.title = "+99"
        self.setMinimumWidth(self.more.sizeHint().width())

    def show_filters(self, filters: Sequence[ActiveFilter]) -> None:
        self._filters = filters
        for chip, one in zip(self.chips, filters, strict=False):
            chip.title = one.title
            name = tr("Remove the filter “{title}”", title=one.description)
            named(chip, name, tip=name)
        self._arrange()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        widths = self._fitting_widths()
        self._shown_count = len(widths)
        rest = self._filters[len(widths) :]
        placed = list(zip(self.chips, widths, strict=False))
        if rest:
            placed.append((self.more, self.more.sizeHint().width()))
            named(self.more, tr("More filters"), tip="\n".join(one.description for one in rest))
        height = self.more.sizeHint().height()
        left = 0
        for chip, width in placed:
            chip.setGeometry(left, (self.height() - height) // 2, width, height)
            left += width + _GAP_PX
        for number, chip in enumerate(self.chips):
            chip.setVisible(number < len(widths))
        self.more.setVisible(bool(rest))

    def _fitting_widths(self) -> list[int]:
        """The widths of the first chips, as many as fit if the long ones are shortened. This also words `more`."""
        for count in range(min(len(self._filters), _MAX_CHIPS), -1, -1):
            left_over = len(self._filters) - count
            self.more.title = f"+{left_over}"
            room = self.width() - (self.more.sizeHint().width() if left_over else -_GAP_PX) - _GAP_PX * count
            wanted = [chip.sizeHint().width() for chip in self.chips[:count]]
            for limit in range(_MAX_CHIP_WIDTH_PX, _MIN_CHIP_WIDTH_PX - 1, -_GAP_PX):
                widths = [min(width, limit) for width in wanted]
                if sum(widths) <= room:
                    return widths
        return []

    def _show_rest(self) -> None:
        self.menu.clear()
        for one in self._filters[self._shown_count :]:
            title = self.fontMetrics().elidedText(one.description, Qt.TextElideMode.ElideRight, _MAX_MENU_WIDTH_PX)
            self.menu.addAction(icon("close"), title.replace("&", "&&"), one.remove)
        self.menu.popup(self.more.mapToGlobal(self.more.rect().bottomLeft()))
