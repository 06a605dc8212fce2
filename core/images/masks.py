"""A sample's masks as pixels, exactly as its record has them. Writing, reading back and drawing all come here.

A sample from a dataset must have been fitted to its image. Every function raises ImageError for a mask in a record that
cannot be decoded, and StudioError for a mask file that has changed since it was read.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..model.geometry import Size
from ..model.masks import BACKGROUND, IGNORE, MaskFile, ObjectMask, PaintedMask, StoredMask
from ..model.sample import Sample
from ..model.transform import Transform
from . import png
from .limits import ImageError, memory_for
from .mask_files import encode_mask, open_mask, pixel_values
from .pixels import decode_with_pillow, to_upright
from .shapes import Mask, paint, rasterise
from .unchanged import read_unchanged

_BYTE_VALUES = 256


def _resized(mask: Mask, size: Size) -> Mask:
    """Smoothing would invent classes along every edge, so each pixel is its nearest neighbour."""
    if mask.shape[::-1] == size:
        return mask
    return np.asarray(Image.fromarray(mask).resize(size, Image.Resampling.NEAREST))


def _transformed(mask: Mask, transform: Transform, padding: int) -> Mask:
    if transform.changes_nothing:
        return mask
    image = to_upright(Image.fromarray(mask), transform.orientation)
    image = image.resize(transform.scaled_size, Image.Resampling.NEAREST)
    canvas = Image.new("L", transform.size, padding)
    canvas.paste(image, (transform.left, transform.top))
    return np.asarray(canvas)


def _stored_pixels(mask: StoredMask) -> Mask:
    if mask.raw_size:
        width, height = mask.raw_size
        return np.frombuffer(mask.data, np.uint8).reshape(height, width)
    image = decode_with_pillow(mask.data)
    return np.asarray(image if image.mode in ("L", "P") else image.convert("L"))


def _as_ids(values: NDArray[Any], mask: MaskFile) -> Mask:
    if values.dtype == np.uint8:
        table = np.full(_BYTE_VALUES, IGNORE, np.uint8)
        table[list(mask.values)] = mask.ids
        return table.take(values)
    ids = np.full(values.shape, IGNORE, np.uint8)
    for value, class_id in zip(mask.values, mask.ids, strict=True):
        ids[values == value] = class_id
    return ids


def _file_pixels(mask: MaskFile) -> Mask:
    image = open_mask(read_unchanged(mask.file, mask.digest))
    return _as_ids(pixel_values(image, is_coloured=mask.is_coloured, threshold=mask.threshold), mask)


def _painted_pixels(mask: PaintedMask, size: Size) -> Mask:
    width, height = size
    pixels = np.full((height, width), BACKGROUND, np.uint8, order="F")  # As pycocotools lays out its masks.
    for shape, value in mask.shapes:
        paint(pixels, shape, value)
    return pixels


def _transform_of(sample: Sample) -> Transform:
    if sample.transform is None:
        raise ValueError(f"{sample.name} has not been fitted to its image.")
    return sample.transform


def class_mask(sample: Sample, size: Size | None = None) -> Mask | None:
    """Each pixel's class id, or IGNORE; None if the sample has no class mask. `size` is for a thumbnail."""
    mask = sample.mask
    if mask is None:
        return None
    if isinstance(mask, StoredMask):
        pixels = _stored_pixels(mask)
    else:
        transform = _transform_of(sample)
        with memory_for(*transform.source_size):
            source = _file_pixels(mask) if isinstance(mask, MaskFile) else _painted_pixels(mask, transform.stored_size)
            pixels = _transformed(source, transform, padding=IGNORE)
    return _resized(pixels, size) if size else pixels


def object_mask(mask: ObjectMask, sample: Sample, size: Size | None = None) -> Mask:
    """1 inside one of the sample's objects, and 0 outside. `size` is for a thumbnail."""
    if isinstance(mask, StoredMask):
        pixels = (_stored_pixels(mask) != 0).view(np.uint8)
    else:
        transform = _transform_of(sample)
        pixels = _transformed(rasterise(mask, transform.stored_size), transform, padding=0)
    return _resized(pixels, size) if size else pixels


def copied_class_mask(sample: Sample) -> bytes | None:
    """The sample's mask file as a plain grey PNG, if that needs no decoding because no pixel changes."""
    mask = sample.mask
    if not isinstance(mask, MaskFile) or not _transform_of(sample).changes_nothing:
        return None
    if mask.values != mask.ids or mask.is_coloured or mask.threshold is not None or mask.hides_values:
        return None
    return png.as_plain_grey(read_unchanged(mask.file, mask.digest))


def encoded_class_mask(sample: Sample) -> bytes:
    """The class mask as it goes into a record."""
    if copy := copied_class_mask(sample):
        return copy
    pixels = class_mask(sample)
    return b"" if pixels is None else encode_mask(pixels)


def holds_pixels(data: bytes, pixels: Mask | None) -> bool:
    """Whether a mask from a record decodes to just these pixels."""
    try:
        return pixels is not None and np.array_equal(_stored_pixels(StoredMask(data)), pixels)
    except ImageError:
        return False
