"""An image with its labels, and how those are drawn on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from ...core.model.colours import class_colour
from ...core.model.sample import Box, Sample

if TYPE_CHECKING:
    from PIL import Image

_MAX_BOXES_DRAWN = 500
_TEXT_TAG = "#1c2330"


@dataclass
class Thumbnail:
    """`hint` says why there is no image. `payload` is whatever else a detail pane needs."""

    sample: Sample
    image: QImage | None = None
    mask: QImage | None = None
    hint: str = ""
    skipped: bool = False
    payload: Any = None

    @property
    def size(self) -> tuple[int, int]:
        """Boxes without an image are drawn on an empty frame of its size."""
        if self.image:
            return self.image.width(), self.image.height()
        return (
            (self.sample.width, self.sample.height)
            if self.sample.boxes and self.sample.width > 0 < self.sample.height
            else (4, 3)
        )

    @property
    def bytes(self) -> int:
        return (
            2000 + sum(image.sizeInBytes() for image in (self.image, self.mask) if image) + 200 * len(self.sample.boxes)
        )


class ThumbnailSource(NamedTuple):
    """What a grid shows. `card(index, longest side)` is called on a background thread."""

    size: int = 0
    thumbnail: Callable[[int, int], Thumbnail] = lambda index, side: Thumbnail(Sample(name=""))


def to_qimage(image: "Image.Image") -> QImage:
    data = image.convert("RGB").tobytes()
    view = QImage(data, image.width, image.height, 3 * image.width, QImage.Format.Format_RGB888)
    return view.convertToFormat(QImage.Format.Format_RGB32)  # A copy that owns its bytes, and is the fastest to draw.


def mask_image(numbers: Any, objects: Sequence[Box] = ()) -> QImage:
    """From an array of bytes: 0 is clear; any other is a class id or, given `objects`, a place among them from 1."""
    colours = [class_colour(box.title, box.id) for box in objects[:255]]
    colours += [class_colour("", number) for number in range(len(colours) + 1, 256)]
    height, width = numbers.shape
    data = numbers.tobytes()
    image = QImage(data, width, height, width, QImage.Format.Format_Indexed8)
    image.setColorTable([0] + [QColor(colour).rgb() & 0x88FFFFFF for colour in colours])
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def draw_tag(painter: QPainter, text: str, colour: str, left: float, top: float, room: QRectF) -> QRectF:
    metrics = painter.fontMetrics()
    text = metrics.elidedText(text[:200].replace("\n", " "), Qt.TextElideMode.ElideRight, int(room.width()) - 8)
    width, height = metrics.horizontalAdvance(text) + 8, metrics.height() + 1
    tag = QRectF(
        max(room.left(), min(left, room.right() - width)),
        max(room.top(), min(top, room.bottom() - height)),
        width,
        height,
    )
    painter.fillRect(tag, QColor(colour))
    painter.setPen(QColor("white"))
    painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)
    return tag


def draw_overlays(painter: QPainter, thumbnail: Thumbnail, frame: QRectF, room: QRectF) -> None:
    """`frame` is where the image is; tags stay within `room`."""
    sample, line = thumbnail.sample, painter.fontMetrics().height() + 1
    if thumbnail.mask:
        painter.drawImage(frame, thumbnail.mask)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    placed = []
    for box in (
        sample.boxes[:_MAX_BOXES_DRAWN]
        if thumbnail.image or sample.fractions or sample.width > 0 < sample.height
        else ()
    ):
        left, top, right, bottom = (max(-1.0, min(2.0, value)) for value in sample.normalised(box))
        area = QRectF(
            frame.left() + left * frame.width(),
            frame.top() + top * frame.height(),
            (right - left) * frame.width(),
            (bottom - top) * frame.height(),
        ).normalized()
        placed.append((area, box.title, class_colour(box.title, box.id)))
        for colour, thickness in ((QColor(255, 255, 255, 170), 3.5), (QColor(placed[-1][2]), 2)):  # Seen on any ground.
            painter.setPen(QPen(colour, thickness))
            painter.drawRect(area)
    for area, title, tint in placed if len(placed) < frame.width() / 15 else ():
        if area.intersects(room):
            draw_tag(painter, title, tint, area.left() - 1, area.top() - line, room)
    left, top = frame.left(), frame.top()
    for label in sample.classes[:10]:
        top = draw_tag(painter, label.title, class_colour(label.title, label.id), left, top, room).bottom() + 1
    if sample.text is not None:
        width = painter.fontMetrics().horizontalAdvance(sample.text[:200]) + 8
        draw_tag(painter, sample.text, _TEXT_TAG, frame.center().x() - width / 2, frame.bottom() + 2, room)
