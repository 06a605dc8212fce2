"""Drawing a sample's mask, boxes, classes and text on its image.

Throughout, `frame` is where the image is drawn, and `bounds` is the area that tags must stay within.
"""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from ...core.model.colours import class_colour
from ...core.model.sample import Corners, Sample
from .thumbnails import Thumbnail

_MAX_BOXES = 500
_MAX_CLASS_TAGS = 10
_MAX_TAG_CHARACTERS = 200
_FRAME_WIDTH_PER_BOX_TAG_PX = 15  # Any more crowded, and the tags would hide the image.
_TAG_PADDING_PX = 8  # Left and right together.
_TEXT_TAG_COLOUR = "#1c2330"
_BOX_LINE_PX = 2
_HALO_LINE_PX = 3.5
_HALO_COLOUR = QColor(255, 255, 255, 170)
# A corner that is far outside the image is drawn no further out than these fractions of it.
_MIN_FRACTION = -1.0
_MAX_FRACTION = 2.0


def draw_overlays(painter: QPainter, thumbnail: Thumbnail, frame: QRectF, bounds: QRectF) -> None:
    """Draw the mask, the boxes, the classes at the top left, and a plain label such as a text below the image."""
    sample = thumbnail.sample
    if thumbnail.mask:
        painter.drawImage(frame, thumbnail.mask)
    if sample.boxes and (thumbnail.image or sample.fractions or sample.size):
        _draw_boxes(painter, sample, frame, bounds)
    top = frame.top()
    for label in sample.classes[:_MAX_CLASS_TAGS]:
        tag = draw_tag(painter, label.title, class_colour(label.title, label.id), frame.left(), top, bounds)
        top = tag.bottom() + 1
    if sample.plain_label is not None:
        width = painter.fontMetrics().horizontalAdvance(sample.caption[:_MAX_TAG_CHARACTERS]) + _TAG_PADDING_PX
        left = frame.center().x() - width / 2
        draw_tag(painter, sample.caption, _TEXT_TAG_COLOUR, left, frame.bottom() + 2, bounds)


def draw_tag(painter: QPainter, text: str, colour: str, left: float, top: float, bounds: QRectF) -> QRectF:
    """Draw one line of white text on `colour`, as near to (`left`, `top`) as `bounds` allows. Returns its area."""
    metrics = painter.fontMetrics()
    line = text[:_MAX_TAG_CHARACTERS].replace("\n", " ")
    elided = metrics.elidedText(line, Qt.TextElideMode.ElideRight, int(bounds.width()) - _TAG_PADDING_PX)
    width = metrics.horizontalAdvance(elided) + _TAG_PADDING_PX
    height = metrics.height() + 1
    left = max(bounds.left(), min(left, bounds.right() - width))
    top = max(bounds.top(), min(top, bounds.bottom() - height))
    tag = QRectF(left, top, width, height)
    painter.fillRect(tag, QColor(colour))
    painter.setPen(QColor("white"))
    painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, elided)
    return tag


def _draw_boxes(painter: QPainter, sample: Sample, frame: QRectF, bounds: QRectF) -> None:
    """Draw all outlines and then all tags, so that no outline crosses a tag."""
    boxes = sample.boxes[:_MAX_BOXES]
    areas = [_area_in_frame(sample.normalised(box), frame) for box in boxes]
    colours = [class_colour(box.title, box.id) for box in boxes]
    halo = QPen(_HALO_COLOUR, _HALO_LINE_PX)  # With it, an outline is seen on any background.
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for area, colour in zip(areas, colours, strict=True):
        painter.setPen(halo)
        painter.drawRect(area)
        painter.setPen(QPen(QColor(colour), _BOX_LINE_PX))
        painter.drawRect(area)
    if len(boxes) >= frame.width() / _FRAME_WIDTH_PER_BOX_TAG_PX:
        return
    tag_height = painter.fontMetrics().height() + 1
    for box, area, colour in zip(boxes, areas, colours, strict=True):
        if area.intersects(bounds):
            draw_tag(painter, box.title, colour, area.left() - 1, area.top() - tag_height, bounds)


def _area_in_frame(fractions: Corners, frame: QRectF) -> QRectF:
    left, top, right, bottom = (max(_MIN_FRACTION, min(_MAX_FRACTION, value)) for value in fractions)
    area = QRectF(
        frame.left() + left * frame.width(),
        frame.top() + top * frame.height(),
        (right - left) * frame.width(),
        (bottom - top) * frame.height(),
    )
    return area.normalized()
