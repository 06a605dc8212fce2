"""A tile for each box, cut from its image."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import replace
from math import ceil, isfinite, log2
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

from msgspec import structs
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QImage

from ...core.model.sample import Box, Sample
from .composing import composed
from .thumbnails import Thumbnail, ThumbnailSource

if TYPE_CHECKING:  # NumPy is imported late, so that the window opens sooner.
    from ...core.model.sample_index import SampleIndex

OBJECT_PROPORTIONS = 1.0  # The shape of tile that suits boxes of every shape.
_CONTEXT_PER_SIDE = 0.15  # What is shown around a box, as a share of its longer side.
_MIN_CONTEXT_PER_IMAGE_SIDE = 0.006
_WHOLE_SIDE_PX = 1024  # An image up to this size is drawn whole at once.
_GLANCE_SIDE_PX = 128  # A larger one is first drawn this small, which is quick, to learn where its boxes are.
_MAX_SIDE_PX = 4096  # All of a 12-megapixel photo.
_MAX_KEPT_BYTES = 50_000_000
_MAX_KEPT_IMAGES = 16
_PHOTO_BYTES_PER_SQUARED_SIDE = 3

Draw = Callable[[int, int], Thumbnail]  # A sample's index, and the longest side in pixels.


def object_source(sample_index: SampleIndex, draw: Draw) -> ThumbnailSource:
    """A tile for each row of `sample_index.classes`: a box with some context, or a whole image for an image's class."""
    rows = sample_index.classes
    images = _DrawnImages(sample_index, draw)

    def thumbnail(row: int, max_side_px: int) -> Thumbnail:
        index = int(rows.samples[row])
        place = row - rows.rows_of(index).start
        return object_thumbnail(images.sharp(index, place, max_side_px), place, max_side_px)

    return ThumbnailSource(len(rows.samples), thumbnail)


class _Drawn(NamedTuple):
    """A sample, and the longest side that it was asked for at."""

    thumbnail: Thumbnail
    side_px: int


class _DrawnImages:
    """The images that were drawn last, since the next tile is often of the same one.

    One thread draws at a time. So two threads do not decode the same image, and only one large one is being decoded.
    """

    def __init__(self, sample_index: SampleIndex, draw: Draw) -> None:
        self._sample_index = sample_index
        self._draw = draw
        self._lock = Lock()
        self._kept: OrderedDict[int, _Drawn] = OrderedDict()

    def sharp(self, index: int, place: int, tile_px: int) -> Thumbnail:
        """The sample, large enough that the crop for one of its labels fills `tile_px`, if it has the pixels."""
        with self._lock:
            drawn = self._kept.get(index) or self._draw_and_keep(index, self._first_side(index))
            self._kept.move_to_end(index)
            image = drawn.thumbnail.image
            if not image or _longer_side(image) < drawn.side_px:
                return drawn.thumbnail
            sample = drawn.thumbnail.sample
            needed_px = _side_needed(image, sample, _box_at(sample, place), tile_px)
            if needed_px <= drawn.side_px:
                return drawn.thumbnail
            # Drawing it once for the smallest box is quicker than drawing it again for each smaller one.
            for box in sample.boxes:
                needed_px = max(needed_px, _side_needed(image, sample, box, tile_px))
            return self._draw_and_keep(index, needed_px).thumbnail

    def _first_side(self, index: int) -> int:
        side_px = max(self._sample_index.width[index], self._sample_index.height[index])
        return _GLANCE_SIDE_PX if side_px > _WHOLE_SIDE_PX else _WHOLE_SIDE_PX

    def _draw_and_keep(self, index: int, side_px: int) -> _Drawn:
        self._kept.pop(index, None)
        room = _MAX_KEPT_BYTES - _PHOTO_BYTES_PER_SQUARED_SIDE * side_px**2  # Made first, for a lower peak.
        kept_bytes = sum(kept.thumbnail.memory_bytes for kept in self._kept.values())
        while self._kept and (kept_bytes > room or len(self._kept) >= _MAX_KEPT_IMAGES):
            _, oldest = self._kept.popitem(last=False)
            kept_bytes -= oldest.thumbnail.memory_bytes
        drawn = _Drawn(replace(self._draw(index, side_px), payload=None), side_px)
        self._kept[index] = drawn
        return drawn


def _box_at(sample: Sample, place: int) -> Box | None:
    """The box at a place in `sample.labelled`. None for an image's class, or if the sample has lost that box."""
    labelled = sample.labelled
    label = labelled[place] if place < len(labelled) else None
    return label if isinstance(label, Box) else None


def _box_area(image: QImage, sample: Sample, box: Box) -> QRectF:
    """The box in the image's pixels."""
    left, top, right, bottom = sample.normalised(box)
    width, height = image.width(), image.height()
    return QRectF(left * width, top * height, (right - left) * width, (bottom - top) * height).normalized()


def _crop_area(image: QImage, sample: Sample, box: Box | None) -> QRectF:
    """The part of the image that a tile shows. That is all of it without a box, or if the box is not on the image."""
    whole = QRectF(image.rect())
    if box is None or not all(map(isfinite, box.corners)):
        return whole
    area = _box_area(image, sample, box)
    context = max(_CONTEXT_PER_SIDE * _longer_side(area), _MIN_CONTEXT_PER_IMAGE_SIDE * _longer_side(whole))
    crop = area.adjusted(-context, -context, context, context).intersected(whole)
    return whole if crop.isEmpty() else crop


def _side_needed(image: QImage, sample: Sample, box: Box | None, tile_px: int) -> int:
    """A longer side at which the image has enough pixels for the box's crop to fill a tile.

    It is a power of two, so that a photo is often drawn at its own size, which saves resizing it.
    """
    exact_px = tile_px * _longer_side(image) / _longer_side(_crop_area(image, sample, box))
    return 1 << ceil(log2(min(_MAX_SIDE_PX, exact_px)))


def _longer_side(shape: QImage | QRectF) -> float:
    return max(shape.width(), shape.height())


def object_thumbnail(whole: Thumbnail, place: int, max_side_px: int) -> Thumbnail:
    """The thumbnail with only the label at `place`. If that is a box, it is cropped to it."""
    sample = whole.sample
    box = _box_at(sample, place)
    classes = sample.classes[place : place + 1]
    sample = structs.replace(sample, classes=classes, boxes=(box,) if box else (), text=None, target=None)
    focus = 0 if box else None
    whole_image = whole.image
    if not whole_image:
        return replace(whole, sample=sample, focus=focus)
    crop = _crop_area(whole_image, sample, box).toAlignedRect().intersected(whole_image.rect())
    whole = composed(replace(whole, sample=sample), crop)
    sample = whole.sample
    if box:
        moved = _box_in_crop(whole_image, sample, sample.boxes[0], crop)
        sample = structs.replace(sample, boxes=(moved,), size=(crop.width(), crop.height()), fractions=False)
    mask = _shrunk(whole.mask, max_side_px) if whole.mask else None
    return replace(whole, sample=sample, image=_shrunk(whole_image.copy(crop), max_side_px), mask=mask, focus=focus)


def _box_in_crop(image: QImage, sample: Sample, box: Box, crop: QRect) -> Box:
    """The box and its keypoints in the pixels of a part of the image."""
    area = _box_area(image, sample, box).translated(-crop.left(), -crop.top())
    width, height = sample.extent
    keypoints = tuple(
        structs.replace(
            point, x=point.x / width * image.width() - crop.left(), y=point.y / height * image.height() - crop.top()
        )
        for point in box.keypoints
    )
    return structs.replace(
        box, xmin=area.left(), ymin=area.top(), xmax=area.right(), ymax=area.bottom(), keypoints=keypoints
    )


def _shrunk(image: QImage, max_side_px: int) -> QImage:
    if _longer_side(image) <= max_side_px:
        return image
    smooth = Qt.TransformationMode.SmoothTransformation
    return image.scaled(max_side_px, max_side_px, Qt.AspectRatioMode.KeepAspectRatio, smooth)
