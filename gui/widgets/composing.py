"""Making a thumbnail ready to draw. This decodes masks, so it is never done on the window's thread."""

from dataclasses import replace

from msgspec import structs
from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from .thumbnails import Thumbnail

_GAPS_PER_WIDTH = 50


def composed(thumbnail: Thumbnail, crop: QRect | None = None) -> Thumbnail:
    """The thumbnail with its masks painted, or with a pair's two images in one. Doing it twice changes nothing.

    With a `crop`, the masks are painted for only that part of the image.
    """
    image = thumbnail.image
    sample = thumbnail.sample
    if image and thumbnail.target:
        return replace(thumbnail, image=_side_by_side(image, thumbnail.target), target=None, is_pair=True)
    if sample.mask is None and not any(box.mask for box in sample.boxes):
        return thumbnail
    if image:
        thumbnail = _with_mask_layer(thumbnail, image, crop or image.rect())
    # A grid keeps many thumbnails, and the masks of a record can be larger than its image.
    boxes = tuple(structs.replace(box, mask=None) for box in sample.boxes)
    return replace(thumbnail, sample=structs.replace(sample, mask=None, boxes=boxes))


def _with_mask_layer(thumbnail: Thumbnail, image: QImage, crop: QRect) -> Thumbnail:
    from ...core.workspace.mask_layer import COLOUR_TABLE, paint_masks

    part = (slice(crop.top(), crop.bottom() + 1), slice(crop.left(), crop.right() + 1))
    layer = paint_masks(thumbnail.sample, (image.width(), image.height()), thumbnail.colours, part)
    if layer.pixels is None:
        return replace(thumbnail, hint=layer.hint)
    data = layer.pixels.tobytes()
    indexed = QImage(data, crop.width(), crop.height(), crop.width(), QImage.Format.Format_Indexed8)
    indexed.setColorTable([QColor(colour).rgba() for colour in COLOUR_TABLE])
    mask = indexed.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
    return replace(thumbnail, mask=mask, legend=layer.legend)


def _side_by_side(left: QImage, right: QImage) -> QImage:
    """Two panes of one size. The smaller image is enlarged without smoothing, so that it looks as coarse as it is."""
    pane = left.size().expandedTo(right.size())
    gap_px = 1 + pane.width() // _GAPS_PER_WIDTH
    both = QImage(QSize(2 * pane.width() + gap_px, pane.height()), QImage.Format.Format_ARGB32_Premultiplied)
    both.fill(Qt.GlobalColor.transparent)
    with QPainter(both) as painter:
        for image, pane_left in ((left, 0), (right, pane.width() + gap_px)):
            size = image.size().scaled(pane, Qt.AspectRatioMode.KeepAspectRatio)
            margin = (pane - size) / 2
            painter.drawImage(QRect(pane_left + margin.width(), margin.height(), size.width(), size.height()), image)
    return both
