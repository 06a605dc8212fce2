"""Masks as image files: reading their values, and writing them as TensorFlow needs them."""

from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .pixels import decode_with_pillow, exif_orientation, to_upright

Mask = NDArray[np.uint8]  # Rows of pixels.
_RUN_LENGTH_STRATEGY = 3  # Of zlib. For flat areas it is both quicker and smaller than the default.


def open_mask(data: bytes) -> Image.Image:
    """A mask file, decoded and upright. Raises ImageError."""
    image = decode_with_pillow(data)
    return to_upright(image, exif_orientation(image))


def pixel_values(image: Image.Image, *, is_coloured: bool = False, threshold: int | None = None) -> NDArray[Any]:
    """Each pixel's value, as `MaskFile` defines it. A palette gives its index, never its colour."""
    if threshold is not None:
        return (np.asarray(image.convert("L")) >= threshold).view(np.uint8)
    if is_coloured:
        red, green, blue = np.moveaxis(np.asarray(image.convert("RGB")), -1, 0)
        packed: NDArray[np.uint32] = red.astype(np.uint32) << 16 | green.astype(np.uint32) << 8 | blue
        return packed
    if image.mode == "1":
        image = image.convert("L")
    return np.asarray(image.getchannel(0) if len(image.getbands()) > 1 else image)


def encode_mask(mask: Mask) -> bytes:
    """An 8-bit grey PNG without a palette, which TensorFlow decodes to these very numbers."""
    rows = np.ascontiguousarray(mask)
    return bytes(imagecodecs.png_encode(rows, strategy=_RUN_LENGTH_STRATEGY, filter=imagecodecs.PNG.FILTER.NONE))
