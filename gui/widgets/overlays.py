"""Drawing a sample's masks, boxes, keypoints, classes and text on its image.

Throughout, `frame` is where the image is drawn, and `bounds` is the area that tags must stay within.
"""

from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from ...core.model.colours import text_colour_on
from ...core.model.geometry import Corners
from ...core.model.language import tr
from ...core.model.sample import Box
from .keypoint_painter import draw_keypoints
from .thumbnails import Thumbnail

_MAX_BOXES = 500
_MAX_CLASS_TAGS = 10
_MIN_LEGEND_BOUNDS_PX = 600  # In a smaller view, the classes of a mask would bury it.
_MAX_TAG_CHARACTERS = 200
_MAX_TAGGED_SHARE = 0.13  # Of the image. Any more, and the tags of boxes would bury it.
_TAG_PADDING_PX = 8  # Left and right together.
_TEXT_TAG_COLOUR = "#1c2330"
_LINE_PX = 2.0
_THIN_LINE_PX = 1.7
_STRESSED_LINE_PX = 3.0
_MAX_THIN_FRAME_PX = 300
_HALO_PX = 1.2  # Both sides together.
_HALO_ALPHA = 120
_UNSTRESSED_OPACITY = 0.55
# A corner that is far outside the image is drawn no further out than these fractions of it.
_MIN_FRACTION = -1.0
_MAX_FRACTION = 2.0


class _DrawnBox(NamedTuple):
    """A box in the painter's pixels."""

    area: QRectF
    title: str
    colour: str


def draw_overlays(painter: QPainter, thumbnail: Thumbnail, frame: QRectF, bounds: QRectF) -> None:
    """Draw the labels that lie on the image, and a plain label such as a text below it."""
    sample = thumbnail.sample
    draw_labels_on_image(painter, thumbnail, frame, bounds)
    if sample.plain_label is not None:
        width = painter.fontMetrics().horizontalAdvance(sample.caption[:_MAX_TAG_CHARACTERS]) + _TAG_PADDING_PX
        left = frame.center().x() - width / 2
        draw_tag(painter, sample.caption, _TEXT_TAG_COLOUR, left, frame.bottom() + 2, bounds)


def draw_labels_on_image(painter: QPainter, thumbnail: Thumbnail, frame: QRectF, bounds: QRectF) -> None:
    """Draw the masks, the keypoints, the boxes, and the classes at the top left."""
    sample = thumbnail.sample
    draw_mask(painter, thumbnail, frame)
    if sample.boxes and (thumbnail.image or sample.fractions or sample.size):
        draw_keypoints(painter, thumbnail, frame)
        _draw_boxes(painter, thumbnail, frame, bounds)
    is_large = bounds.width() >= _MIN_LEGEND_BOUNDS_PX
    if thumbnail.is_pair and is_large:
        draw_tag(painter, tr("Image"), _TEXT_TAG_COLOUR, frame.left(), frame.top(), bounds)
        draw_tag(painter, tr("Target image"), _TEXT_TAG_COLOUR, frame.center().x(), frame.top(), bounds)
    in_mask = {entry.title for entry in thumbnail.legend}
    labels = [label for label in sample.classes if label.title not in in_mask][:_MAX_CLASS_TAGS]
    tags = [(label.title, thumbnail.colours.of(label.title, label.id)) for label in labels]
    if is_large:
        tags += [(entry.title, entry.colour) for entry in thumbnail.legend if entry.colour]
    _draw_class_tags(painter, tags, frame, bounds)
    if thumbnail.image and thumbnail.hint:  # It is about a mask or a target image.
        draw_tag(painter, thumbnail.hint, _TEXT_TAG_COLOUR, frame.left(), frame.center().y(), bounds)


def draw_mask(painter: QPainter, thumbnail: Thumbnail, frame: QRectF) -> None:
    """An enlarged mask keeps its square pixels, since smoothing would move its edges."""
    if thumbnail.mask:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, frame.width() < 2 * thumbnail.mask.width())
        painter.drawImage(frame, thumbnail.mask)
        painter.restore()


def _draw_class_tags(painter: QPainter, tags: list[tuple[str, str]], frame: QRectF, bounds: QRectF) -> None:
    """Draw each title on its colour, one below the other."""
    top = frame.top()
    for title, colour in tags:
        tag = draw_tag(painter, title, colour, frame.left(), top, bounds)
        top = tag.bottom() + 1
        if top + tag.height() > bounds.bottom():
            break


def draw_tag(painter: QPainter, text: str, colour: str, left: float, top: float, bounds: QRectF) -> QRectF:
    """Draw one line of text on `colour`, as near to (`left`, `top`) as `bounds` allows. Returns its area."""
    elided, tag = _place_tag(painter, text, left, top, bounds)
    painter.fillRect(tag, QColor(colour))
    painter.setPen(QColor(text_colour_on(colour)))
    painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, elided)
    return tag


def _place_tag(painter: QPainter, text: str, left: float, top: float, bounds: QRectF) -> tuple[str, QRectF]:
    """As much of the text as fits in a tag, and the tag's area."""
    metrics = painter.fontMetrics()
    line = text[:_MAX_TAG_CHARACTERS].replace("\n", " ")
    elided = metrics.elidedText(line, Qt.TextElideMode.ElideRight, int(bounds.width()) - _TAG_PADDING_PX)
    width = metrics.horizontalAdvance(elided) + _TAG_PADDING_PX
    height = metrics.height() + 1
    left = max(bounds.left(), min(left, bounds.right() - width))
    top = max(bounds.top(), min(top, bounds.bottom() - height))
    return elided, QRectF(round(left), round(top), width, height)


def _draw_boxes(painter: QPainter, thumbnail: Thumbnail, frame: QRectF, bounds: QRectF) -> None:
    """Draw all outlines and then all tags, so that no outline crosses a tag. A box in focus is on top."""
    sample = thumbnail.sample

    def drawn(box: Box) -> _DrawnBox:
        area = _area_in_frame(sample.normalised(box), frame)
        return _DrawnBox(area=area, title=box.title, colour=thumbnail.colours.of(box.title, box.id))

    focus = thumbnail.focus
    has_focus = focus is not None and 0 <= focus < len(sample.boxes)
    others = [drawn(box) for place, box in enumerate(sample.boxes[:_MAX_BOXES]) if place != focus]
    is_small = max(frame.width(), frame.height()) <= _MAX_THIN_FRAME_PX
    painter.setOpacity(_UNSTRESSED_OPACITY if has_focus else 1)
    for box in others:
        _draw_outline(painter, box, _THIN_LINE_PX if is_small else _LINE_PX)
    _draw_box_tags(painter, others, frame, bounds)
    painter.setOpacity(1)
    if focus is not None and has_focus:
        box = drawn(sample.boxes[focus])
        _draw_outline(painter, box, _LINE_PX if is_small else _STRESSED_LINE_PX)
        draw_tag(painter, box.title, box.colour, *_tag_corner(painter, box), bounds)


def _draw_outline(painter: QPainter, box: _DrawnBox, line_px: float) -> None:
    halo = QColor(text_colour_on(box.colour))  # With it, an outline is seen on a background of its own colour.
    halo.setAlpha(_HALO_ALPHA)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(halo, line_px + _HALO_PX))
    painter.drawRect(box.area)
    painter.setPen(QPen(QColor(box.colour), line_px))
    painter.drawRect(box.area)


def _draw_box_tags(painter: QPainter, boxes: list[_DrawnBox], frame: QRectF, bounds: QRectF) -> None:
    """Draw as many tags as leave the image to be seen, none upon another."""
    room = frame.width() * frame.height() * _MAX_TAGGED_SHARE
    tags: list[QRectF] = []
    for box in _most_telling_first([box for box in boxes if box.area.intersects(bounds)]):
        left, top = _tag_corner(painter, box)
        _, tag = _place_tag(painter, box.title, left, top, bounds)
        if any(map(tag.intersects, tags)):
            continue
        room -= tag.width() * tag.height()
        if room < 0:
            return
        tags.append(draw_tag(painter, box.title, box.colour, left, top, bounds))


def _most_telling_first(boxes: list[_DrawnBox]) -> list[_DrawnBox]:
    """The largest box of each class, and then the others, whose colour says what they are."""
    firsts: dict[str, _DrawnBox] = {}
    others = []
    for box in sorted(boxes, key=lambda box: box.area.width() * box.area.height(), reverse=True):
        if box.title in firsts:
            others.append(box)
        else:
            firsts[box.title] = box
    return [*firsts.values(), *others]


def _tag_corner(painter: QPainter, box: _DrawnBox) -> tuple[float, float]:
    """The top left corner of a tag that stands on the box."""
    return box.area.left() - 1, box.area.top() - painter.fontMetrics().height() - 1


def _area_in_frame(fractions: Corners, frame: QRectF) -> QRectF:
    left, top, right, bottom = (max(_MIN_FRACTION, min(_MAX_FRACTION, value)) for value in fractions)
    area = QRectF(
        frame.left() + left * frame.width(),
        frame.top() + top * frame.height(),
        (right - left) * frame.width(),
        (bottom - top) * frame.height(),
    )
    return area.normalized()
