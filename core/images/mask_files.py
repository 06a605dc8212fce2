"""Masks as image files: reading their values, and writing them as TensorFlow needs them."""

from typing import Any

import imagecodecs
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .pixels import decode_with_pillow, exif_orientation, to_upright
from .shapes import Mask

_RUN_LENGTH_STRATEGY = 3  # Of zlib. For flat areas it is both quicker and smaller than the default.


def open_mask(data: bytes) -> Image.Image:
    """A mask file, decoded and upright. Raises ImageError."""
    return as_mask(decode_with_pillow(data))


def as_mask(image: Image.Image) -> Image.Image:
    """A decoded file upright, in one band or in RGB."""
    orientation = exif_orientation(image)
    if image.mode in ("RGBA", "LA"):
        image = _without_alpha(image)
    elif image.mode == "1" or (image.mode == "P" and image.format != "PNG" and _has_only_greys(image)):
        image = image.convert("L")  # GIF and BMP have no other way than a palette to hold grey levels.
    elif len(image.getbands()) > 1 and image.mode != "RGB":
        image = image.convert("RGB")
    return to_upright(image, orientation)


def _has_only_greys(image: Image.Image) -> bool:
    colours = np.array([colour for _, colour in image.convert("RGB").getcolors() or ()])
    return bool((colours == colours[:, :1]).all())


def _without_alpha(image: Image.Image) -> Image.Image:
    """What is transparent is background. If nothing else is painted than black, the opaque part is the mask."""
    colours = image.convert(image.mode.removesuffix("A"))
    alpha = np.asarray(image.getchannel("A"))
    if alpha.min() == alpha.max():
        return colours
    painted = Image.new(colours.mode, image.size)
    painted.paste(colours, mask=Image.fromarray(alpha > alpha.max() // 2))
    return painted if painted.getbbox() else Image.fromarray(alpha)


def pixel_values(image: Image.Image, *, is_coloured: bool = False, threshold: int | None = None) -> NDArray[Any]:
    """Each pixel's value, as `MaskFile` defines it. A palette gives its index, never its colour."""
    if threshold is not None:
        return (np.asarray(image.convert("L")) >= threshold).view(np.uint8)
    if is_coloured:
        red, green, blue = np.moveaxis(np.asarray(image.convert("RGB")), -1, 0)
        packed: NDArray[np.uint32] = red.astype(np.uint32) << 16 | green.astype(np.uint32) << 8 | blue
        return packed
    return np.asarray(image.getchannel(0) if len(image.getbands()) > 1 else image)


def encode_mask(mask: Mask) -> bytes:
    """An 8-bit grey PNG without a palette, which TensorFlow decodes to these very numbers."""
    rows = np.ascontiguousarray(mask)
    return bytes(imagecodecs.png_encode(rows, strategy=_RUN_LENGTH_STRATEGY, filter=imagecodecs.PNG.FILTER.NONE))
