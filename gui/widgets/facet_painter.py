"""Draws the rows of a FacetList."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPalette
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from ..theme import icon
from .facet_model import FacetModel, Row
from .table import Index

_PADDING_PX = 6
_ICON_SIDE_PX = 14
_SWATCH_SIDE_PX = 12
_DOT_SIDE_PX = 8
_RADIUS_PX = 5
_SWATCH_RADIUS_PX = 3
_TINT_ALPHA = 50
_CENTRED = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine


def tint(palette: QPalette) -> QColor:
    """What lies behind a filter that is on. Links have the accent colour, which a view's own highlight has not."""
    colour = QColor(palette.link().color())
    colour.setAlpha(_TINT_ALPHA)
    return colour


class FacetPainter(QStyledItemDelegate):
    """From left to right: a tick or a heading's arrow, a colour, the title, and the count."""

    def __init__(self, model: FacetModel) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row = self._model.row(index.row())
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        _paint_background(painter, option, row)
        room = option.rect.adjusted(_PADDING_PX // 2, 0, -_PADDING_PX, 0)
        mark = _mark_of(row)
        if mark:
            icon(mark).paint(painter, QRect(room.left(), room.top(), _ICON_SIDE_PX, room.height()))
        room.setLeft(room.left() + _ICON_SIDE_PX + _PADDING_PX // 2)
        if row.colour:
            _paint_colour(painter, room, row)
            room.setLeft(room.left() + _SWATCH_SIDE_PX + _PADDING_PX)
        _paint_texts(painter, option, room, row)
        painter.restore()


def _mark_of(row: Row) -> str:
    if row.kind == "heading":
        return "next" if row.is_folded else "down"
    if row.kind == "other":
        return "go-to"
    return "chosen" if row.is_chosen else ""


def _paint_background(painter: QPainter, option: QStyleOptionViewItem, row: Row) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if row.is_chosen and (row.kind == "filter" or row.is_folded):
        painter.setBrush(tint(option.palette))
    elif option.state & QStyle.StateFlag.State_MouseOver and row.kind != "hint":
        painter.setBrush(option.palette.alternateBase())
    if option.state & QStyle.StateFlag.State_HasFocus:
        painter.setPen(option.palette.link().color())
    painter.drawRoundedRect(QRectF(option.rect).adjusted(0.5, 1.5, -0.5, -0.5), _RADIUS_PX, _RADIUS_PX)


def _paint_colour(painter: QPainter, room: QRect, row: Row) -> None:
    """A class has a square, and a problem has a dot."""
    is_class = row.facet == "class"
    side = _SWATCH_SIDE_PX if is_class else _DOT_SIDE_PX
    radius = _SWATCH_RADIUS_PX if is_class else side / 2
    shape = QRectF(room.left() + (_SWATCH_SIDE_PX - side) / 2, room.top() + (room.height() - side) / 2, side, side)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(row.colour))
    painter.drawRoundedRect(shape, radius, radius)


def _paint_texts(painter: QPainter, option: QStyleOptionViewItem, room: QRect, row: Row) -> None:
    plain = option.palette.text().color()
    quiet = option.palette.placeholderText().color()
    font = QFont(option.font)
    if row.kind == "heading" or row.is_chosen:
        font.setWeight(QFont.Weight.DemiBold)
    painter.setFont(font)
    metrics = painter.fontMetrics()
    if row.amount is not None:
        amount = f"{row.amount:,}"
        painter.setPen(plain if row.is_chosen else quiet)
        painter.drawText(room, _CENTRED | Qt.AlignmentFlag.AlignRight, amount)
        room.setRight(room.right() - metrics.horizontalAdvance(amount) - _PADDING_PX)
    is_quiet = row.kind == "hint" or (row.amount == 0 and not row.is_chosen)
    painter.setPen(quiet if is_quiet else plain)
    painter.drawText(room, _CENTRED, metrics.elidedText(row.title, Qt.TextElideMode.ElideRight, room.width()))
