"""Drawing boxes that can be edited."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTransform

from ...core.model.colours import text_colour_on
from ...core.model.geometry import Corners
from ..widgets.overlays import draw_tag

_LINE_PX = 2
_HALO_LINE_PX = 4
_HALO_ALPHA = 130
_HANDLE_PX = 8
_MIN_SIDE_FOR_EDGE_HANDLES_PX = 32
_MAX_ADORNED = 60  # With more boxes in view, tags, halos or handles would hide the image.


class ShownBox(NamedTuple):
    """`area` is in the image's pixels."""

    area: QRectF
    title: str
    colour: str
    is_faulty: bool = False


def area_of(corners: Corners) -> QRectF:
    left, top, right, bottom = corners
    return QRectF(left, top, right - left, bottom - top)


class BoxLayer:
    """Boxes that are drawn together. They are grouped by their look once, so that hundreds take only a few calls.

    `to_view` maps the image's pixels to the widget's, and `bounds` is the widget's area.
    """

    def __init__(self, boxes: Iterable[ShownBox] = ()) -> None:
        self._boxes = list(boxes)
        self._areas: dict[tuple[str, bool], list[QRectF]] = defaultdict(list)
        for box in self._boxes:
            self._areas[box.colour, box.is_faulty].append(box.area)

    def draw(self, painter: QPainter, to_view: QTransform, bounds: QRectF, fill_alpha: int = 0) -> None:
        """Draw all outlines and then the tags, so that no outline crosses a tag."""
        adorned = self._adorned(to_view, bounds)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setTransform(to_view, combine=True)
        for (colour, is_faulty), areas in self._areas.items():
            if adorned:  # With a halo, an outline is seen on a background of its own colour.
                painter.setBrush(_faded(colour, fill_alpha) if fill_alpha else Qt.BrushStyle.NoBrush)
                _outline(painter, areas, _faded(text_colour_on(colour), _HALO_ALPHA), _HALO_LINE_PX)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            _outline(painter, areas, QColor(colour), _LINE_PX, is_dashed=is_faulty)
        painter.restore()
        tag_height = painter.fontMetrics().height() + 1
        for box in adorned:
            if box.title:
                draw_tag(painter, box.title, box.colour, box.area.left() - 1, box.area.top() - tag_height, bounds)

    def draw_handles(self, painter: QPainter, to_view: QTransform, bounds: QRectF) -> None:
        half = _HANDLE_PX / 2
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setBrush(QColor("white"))
        for box in self._adorned(to_view, bounds):
            points = _handle_points(box.area)
            painter.setPen(QPen(QColor(box.colour), 1))
            painter.drawRects([QRectF(point.x() - half, point.y() - half, _HANDLE_PX, _HANDLE_PX) for point in points])

    def _adorned(self, to_view: QTransform, bounds: QRectF) -> list[ShownBox]:
        """The boxes in view, in the widget's pixels. Empty if there are too many."""
        seen = to_view.inverted()[0].mapRect(bounds)
        in_view = []
        for box in self._boxes:
            if box.area.adjusted(0, 0, 1, 1).intersects(seen):  # A box without an area would intersect nothing.
                in_view.append(box)
                if len(in_view) > _MAX_ADORNED:
                    return []
        return [box._replace(area=to_view.mapRect(box.area)) for box in in_view]


def draw_crosshair(painter: QPainter, point: QPointF, bounds: QRectF) -> None:
    """Two lines through the point, in black and white so that they are seen on any image."""
    lines = [
        QLineF(bounds.left(), point.y(), bounds.right(), point.y()),
        QLineF(point.x(), bounds.top(), point.x(), bounds.bottom()),
    ]
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(QPen(QColor("white"), 1))
    painter.drawLines(lines)
    painter.setPen(QPen(QColor("black"), 1, Qt.PenStyle.DashLine))
    painter.drawLines(lines)


def _faded(colour: str, alpha: int) -> QColor:
    faded = QColor(colour)
    faded.setAlpha(alpha)
    return faded


def _outline(painter: QPainter, areas: list[QRectF], colour: QColor, line_px: int, is_dashed: bool = False) -> None:
    style = Qt.PenStyle.DashLine if is_dashed else Qt.PenStyle.SolidLine
    # A cosmetic pen keeps its width at any zoom, but counts the screen's own pixels.
    pen = QPen(colour, line_px * painter.device().devicePixelRatioF(), style, j=Qt.PenJoinStyle.MiterJoin)
    pen.setCosmetic(True)
    painter.setPen(pen)
    painter.drawRects(areas)


def _handle_points(area: QRectF) -> list[QPointF]:
    centre = area.center()
    points = [area.topLeft(), area.topRight(), area.bottomLeft(), area.bottomRight()]
    if area.width() >= _MIN_SIDE_FOR_EDGE_HANDLES_PX:
        points += [QPointF(centre.x(), area.top()), QPointF(centre.x(), area.bottom())]
    if area.height() >= _MIN_SIDE_FOR_EDGE_HANDLES_PX:
        points += [QPointF(area.left(), centre.y()), QPointF(area.right(), centre.y())]
    return points
