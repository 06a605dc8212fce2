"""Drawing boxes that can be edited. All places are in the widget's pixels."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from ...core.model.colours import text_colour_on
from ..widgets.overlays import draw_tag

_LINE_PX = 2
_HALO_LINE_PX = 4
_HALO_ALPHA = 150
_HANDLE_PX = 8
_MIN_SIDE_FOR_EDGE_HANDLES_PX = 32
_SELECTED_ALPHA = 60
_HOVERED_ALPHA = 35
_MAX_TAGS = 60  # Any more, and they would hide the image. Then only the boxes in hand have one.


class ShownBox(NamedTuple):
    area: QRectF
    title: str
    colour: str
    is_faulty: bool = False
    is_selected: bool = False
    is_hovered: bool = False


def draw_boxes(painter: QPainter, boxes: Sequence[ShownBox], bounds: QRectF) -> None:
    """Draw all outlines, then the tags, and then the handles, so that none is hidden by a lesser one."""
    reach = bounds.adjusted(-_HANDLE_PX, -_HANDLE_PX, _HANDLE_PX, _HANDLE_PX)
    visible = [box for box in boxes if box.area.adjusted(-1, -1, 1, 1).intersects(reach)]
    in_hand = [box for box in visible if box.is_selected or box.is_hovered]
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    for box in in_hand:
        fill = QColor(box.colour)
        fill.setAlpha(_SELECTED_ALPHA if box.is_selected else _HOVERED_ALPHA)
        painter.fillRect(box.area, fill)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for box in visible:
        _draw_outline(painter, box, reach)
    tag_height = painter.fontMetrics().height() + 1
    for box in visible if len(visible) <= _MAX_TAGS else in_hand[:_MAX_TAGS]:
        if box.title:
            draw_tag(painter, box.title, box.colour, box.area.left() - 1, box.area.top() - tag_height, bounds)
    for box in in_hand:
        if box.is_selected:
            _draw_handles(painter, box)


def draw_crosshair(painter: QPainter, point: QPointF, bounds: QRectF) -> None:
    """Two lines through the point, in black and white so that they are seen on any image."""
    lines = [
        QLineF(bounds.left(), point.y(), bounds.right(), point.y()),
        QLineF(point.x(), bounds.top(), point.x(), bounds.bottom()),
    ]
    painter.setPen(QPen(QColor("white"), 1))
    painter.drawLines(lines)
    painter.setPen(QPen(QColor("black"), 1, Qt.PenStyle.DashLine))
    painter.drawLines(lines)


def _draw_outline(painter: QPainter, box: ShownBox, reach: QRectF) -> None:
    # Dashes along a box that is zoomed to a million pixels would take seconds.
    top_left = QPointF(max(box.area.left(), reach.left()), max(box.area.top(), reach.top()))
    bottom_right = QPointF(min(box.area.right(), reach.right()), min(box.area.bottom(), reach.bottom()))
    area = QRectF(top_left, bottom_right)
    if area.width() < 1 and area.height() < 1:  # A box that is only a point must still be seen.
        area.adjust(-1, -1, 1, 1)
    style = Qt.PenStyle.DashLine if box.is_faulty else Qt.PenStyle.SolidLine
    halo = QColor(text_colour_on(box.colour))  # With it, an outline is seen on a background of its own colour.
    halo.setAlpha(_HALO_ALPHA)
    painter.setPen(QPen(halo, _HALO_LINE_PX, j=Qt.PenJoinStyle.MiterJoin))
    painter.drawRect(area)
    painter.setPen(QPen(QColor(box.colour), _LINE_PX, style, j=Qt.PenJoinStyle.MiterJoin))
    painter.drawRect(area)


def _draw_handles(painter: QPainter, box: ShownBox) -> None:
    area = box.area
    centre = area.center()
    points = [area.topLeft(), area.topRight(), area.bottomLeft(), area.bottomRight()]
    if area.width() >= _MIN_SIDE_FOR_EDGE_HANDLES_PX:
        points += [QPointF(centre.x(), area.top()), QPointF(centre.x(), area.bottom())]
    if area.height() >= _MIN_SIDE_FOR_EDGE_HANDLES_PX:
        points += [QPointF(area.left(), centre.y()), QPointF(area.right(), centre.y())]
    half = _HANDLE_PX / 2
    painter.setPen(QPen(QColor(box.colour), 1))
    painter.setBrush(QColor("white"))
    painter.drawRects([QRectF(point.x() - half, point.y() - half, _HANDLE_PX, _HANDLE_PX) for point in points])
