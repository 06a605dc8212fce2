"""What one mask file holds. What its values mean depends on the whole set, and is not decided here."""

import struct
from contextlib import nullcontext
from enum import IntEnum
from threading import Lock
from typing import Any

import imagecodecs
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from PIL import Image

from ..model.geometry import Size
from ..model.image_info import BadImage
from ..model.label_details import Colour
from ..model.language import Text, tr_lazy
from . import png
from .decode import is_lossy_format
from .limits import ImageError, memory_for, require_usable_size
from .mask_edges import distinct_values, is_smoothed, two_levels
from .mask_files import as_mask, pixel_values
from .pixels import load, open_with_pillow
from .probe import describe_bad_image, digest_of, probe_image

_MAX_VALUES = 256
_MIN_PHOTO_VALUES = 100
_MIN_PHOTO_PIXELS = 1000
_MIN_PHOTO_CHANGES = 0.6  # The share of pixels that differ from their neighbour.
_MIN_BACKGROUND_SHARE = 0.2
_LARGE_PIXELS = 4_000_000
_ONE_LARGE_MASK = Lock()  # Examining one in colours takes about 25 bytes a pixel, so threads take turns.
_BITS_PER_SAMPLE_TAG = 258
_PNG_START = struct.Struct(">16xIIxB7xI4s")  # Up to the body of the second chunk, which is the palette if there is one.
_PNG_PALETTE = 3


class Kind(IntEnum):
    """How a file holds its values."""

    PALETTE = 0
    GREY = 1
    GREY_AS_RGB = 2  # Such a file may as well belong to a set in colours.
    COLOURS = 3
    BLENDED = 4


class MaskContent(Struct, frozen=True, kw_only=True, array_like=True, gc=False, tag=0):
    """A mask's `values` in rising order, as `MaskFile` defines them, and the colour in which each is shown."""

    digest: bytes
    size: Size
    kind: Kind
    values: tuple[int, ...]
    colours: tuple[Colour, ...]
    threshold: int | None = None


class BadMask(Struct, frozen=True, array_like=True, gc=False, tag=1):
    """The code and the message of the problem for which a file cannot be a mask."""

    code: str
    message: Text
    is_photo: bool = False


def unusable_mask(image: BadImage) -> BadMask:
    return BadMask("mask-unusable", describe_bad_image(image))


def examine_mask(data: bytes) -> MaskContent | BadMask:
    """Decode a mask file, and say what it holds."""
    try:
        return _examine_plain_png(data) or _examine_any(data)
    except ImageError as error:
        probed = probe_image(data)  # It tells more exactly what is wrong.
        return unusable_mask(probed if isinstance(probed, BadImage) else BadImage(error.code))


def _examine_plain_png(data: bytes) -> MaskContent | BadMask | None:
    """Most masks are such files. They go into records undecoded, so libpng judges them, as it will in TensorFlow."""
    plain = png.as_plain_grey(data)
    if plain is None:
        return None
    # Pillow would take longer to read the header than libpng takes for the pixels.
    tidy = png.tidied(data)
    width, height, colour_type, second_length, second_kind = _PNG_START.unpack_from(tidy)
    require_usable_size(width, height)
    with memory_for(width, height):
        try:
            pixels = imagecodecs.png_decode(plain)
        except (imagecodecs.PngError, ValueError) as error:
            raise ImageError("image-damaged") from error
        if colour_type == _PNG_PALETTE:
            palette = tidy[_PNG_START.size :][:second_length] if second_kind == b"PLTE" else b""
            return _palette_content(data, pixels, palette)
        return _content(data, Image.fromarray(pixels), pixels, Kind.GREY)


def _examine_any(data: bytes) -> MaskContent | BadMask:
    file = open_with_pillow(data)
    file_format = (file.format or "").lower()
    lossy = file_format in ("jpeg", "mpo") or is_lossy_format(file_format, file.info.get("compression"), data)
    if len(file.getbands()) > 1 and _has_16_bits(file, data):  # Pillow would keep only the high byte of each id.
        return BadMask("mask-unusable", tr_lazy("It has several channels of 16 bits."))
    is_large = file.width * file.height > _LARGE_PIXELS
    with _ONE_LARGE_MASK if is_large else nullcontext(), memory_for(*file.size):
        image = as_mask(load(file))
        pixels = np.asarray(image)
        if image.mode == "P":
            return _palette_content(data, pixels, bytes(image.getpalette() or ()))
        kind = Kind.GREY
        if image.mode == "RGB":
            is_grey = np.array_equal(pixels[..., 0], pixels[..., 1]) and np.array_equal(pixels[..., 0], pixels[..., 2])
            kind = Kind.GREY_AS_RGB if is_grey else Kind.COLOURS
            pixels = pixel_values(image, is_coloured=not is_grey)
        return _content(data, image, pixels, kind, lossy)


def _has_16_bits(file: Image.Image, data: bytes) -> bool:
    if file.format == "PNG":
        return png.is_deep(data)
    return 16 in getattr(file, "tag_v2", {}).get(_BITS_PER_SAMPLE_TAG, ())


def _size(pixels: NDArray[Any]) -> Size:
    height, width = pixels.shape
    return width, height


def _palette_content(data: bytes, pixels: NDArray[Any], palette: bytes) -> MaskContent:
    values = tuple(distinct_values(pixels).tolist())
    palette = palette.ljust(3 * _MAX_VALUES, b"\0")
    colours = tuple((palette[3 * value], palette[3 * value + 1], palette[3 * value + 2]) for value in values)
    return MaskContent(digest=digest_of(data), size=_size(pixels), kind=Kind.PALETTE, values=values, colours=colours)


def _content(
    data: bytes, image: Image.Image, pixels: NDArray[Any], kind: Kind, lossy: bool = False
) -> MaskContent | BadMask:
    values = distinct_values(pixels)
    if not np.all(np.isfinite(values) & (values == np.round(values))):
        return BadMask("mask-unusable", tr_lazy("Its pixels are not whole numbers."))
    if _is_photo(pixels, len(values)):
        return BadMask("mask-unusable", tr_lazy("It looks like a photograph, not like a mask."), is_photo=True)
    is_coloured = kind is Kind.COLOURS
    can_be_blended = image.mode in ("L", "RGB") and len(values) > 1
    if can_be_blended and (lossy or len(values) > _MAX_VALUES or is_smoothed(image, pixels, values, is_coloured)):
        return _blended_content(data, image, lossy)
    if len(values) > _MAX_VALUES:
        return BadMask(
            "mask-unusable", tr_lazy("It has {count:value|values}, too many for classes.", count=len(values))
        )
    numbers = tuple(map(int, values))
    if is_coloured:
        colours = tuple((number >> 16, number >> 8 & 0xFF, number & 0xFF) for number in numbers)
    else:
        colours = tuple((number, number, number) for number in numbers)
    return MaskContent(digest=digest_of(data), size=_size(pixels), kind=kind, values=numbers, colours=colours)


def _is_photo(pixels: NDArray[Any], value_count: int) -> bool:
    """Whether there are many values, hardly any runs, and no background of one value."""
    if value_count < _MIN_PHOTO_VALUES or pixels.size < _MIN_PHOTO_PIXELS:
        return False
    if np.count_nonzero(pixels[:, 1:] != pixels[:, :-1]) < _MIN_PHOTO_CHANGES * pixels.size:
        return False
    _, counts = np.unique(pixels[::3, ::3], return_counts=True)
    return bool(counts.max() < _MIN_BACKGROUND_SHARE * counts.sum())


def _blended_content(data: bytes, image: Image.Image, lossy: bool) -> MaskContent | BadMask:
    levels = two_levels(image, lossy)
    if levels:
        return MaskContent(
            digest=digest_of(data),
            size=image.size,
            kind=Kind.BLENDED,
            values=(0, 1),
            colours=(levels.dark, levels.bright),
            threshold=levels.threshold,
        )
    if lossy:
        message = tr_lazy(
            "Lossy compression, such as JPEG, has changed its values. Only two clear levels could be restored."
        )
    else:
        message = tr_lazy("Its edges are smoothed, and it has more than two levels.")
    return BadMask("mask-smoothed", message)
