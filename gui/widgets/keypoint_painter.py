"""Drawing objects' keypoints, joined by their skeleton."""

from math import isfinite

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from ...core.model.keypoints import UNLABELLED, VISIBLE, Skeleton
from ...core.model.sample import Box, Sample
from .thumbnails import Thumbnail

_MAX_OBJECTS = 100
_MIN_RADIUS_PX = 1.5
_MAX_RADIUS_PX = 4.5
_RADII_PER_BOX_SIDE = 45
_MAX_FRACTION = 2.0  # A point that is further outside the image is not drawn.
_HALO = QColor(0, 0, 0, 170)
# The two sides differ, so that labels which have them the wrong way round are seen.
_MIDDLE_COLOUR = "#ffffff"
_FIRST_SIDE_COLOUR = "#3dff6e"
_SECOND_SIDE_COLOUR = "#ff9d2e"


def draw_keypoints(painter: QPainter, thumbnail: Thumbnail, frame: QRectF) -> None:
    """A visible point is a dot. A hidden one is a ring, and the lines to it are dotted."""
    boxes = [box for box in thumbnail.sample.boxes if box.keypoints][:_MAX_OBJECTS]
    if not boxes:
        return
    skeleton = thumbnail.skeleton or Skeleton(names=())
    painter.save()
    for box in boxes:
        points = _points_in_frame(thumbnail.sample, box, frame)
        left, top, right, bottom = thumbnail.sample.normalised(box)
        side_px = max((right - left) * frame.width(), (bottom - top) * frame.height())
        radius = min(_MAX_RADIUS_PX, max(_MIN_RADIUS_PX, side_px / _RADII_PER_BOX_SIDE))
        visible = {place for place in points if box.keypoints[place].visibility == VISIBLE}
        line_colour = QColor(thumbnail.colours.of(box.title, box.id)).lighter(130)
        for start, end in skeleton.edges:
            if start in points and end in points:
                style = Qt.PenStyle.SolidLine if start in visible and end in visible else Qt.PenStyle.DotLine
                _draw_line(painter, QLineF(points[start], points[end]), QPen(line_colour, radius * 0.6, style))
        for place, point in points.items():
            _draw_point(painter, point, radius, QColor(_side_colour(skeleton, place)), place in visible)
    painter.restore()


def _points_in_frame(sample: Sample, box: Box, frame: QRectF) -> dict[int, QPointF]:
    """The labelled points by their places, in the painter's pixels."""
    width, height = sample.extent
    points = {}
    for place, point in enumerate(box.keypoints):
        x = point.x / width
        y = point.y / height
        if point.visibility != UNLABELLED and isfinite(x + y) and max(abs(x), abs(y)) <= _MAX_FRACTION:
            points[place] = frame.topLeft() + QPointF(x * frame.width(), y * frame.height())
    return points


def _side_colour(skeleton: Skeleton, place: int) -> str:
    flip = skeleton.flip or ()
    counterpart = flip[place] if place < len(flip) else place
    if counterpart == place:
        return _MIDDLE_COLOUR
    return _FIRST_SIDE_COLOUR if place < counterpart else _SECOND_SIDE_COLOUR


def _draw_line(painter: QPainter, line: QLineF, pen: QPen) -> None:
    painter.setPen(QPen(_HALO, pen.widthF() + 1))
    painter.drawLine(line)
    painter.setPen(pen)
    painter.drawLine(line)


def _draw_point(painter: QPainter, point: QPointF, radius: float, colour: QColor, is_visible: bool) -> None:
    painter.setPen(QPen(_HALO, 1) if is_visible else QPen(colour, max(1, radius / 3)))
    painter.setBrush(colour if is_visible else _HALO)
    painter.drawEllipse(point, radius, radius)
