"""Decoding any image file but a JPEG to its pixels as they are stored: not turned, and with all their bits."""

from typing import NamedTuple

import numpy as np
from PIL import Image
from PIL.ImageFile import ImageFile

from . import deep, png, tiff
from .deep import DeepImage
from .deep_formats import decode_deep_netpbm, decode_deep_png, deep_netpbm_white
from .limits import ImageError
from .pixels import exif_orientation, load, open_with_pillow, to_stored_frame
from .tiff_bands import read_bands

_WEBP_HEADER_BYTES = 4096


class Decoded(NamedTuple):
    """A file's first image. `orientation` is the EXIF tag that turns `pixels` upright."""

    pixels: Image.Image | DeepImage
    format: str
    orientation: int = 1
    is_lossy: bool = False
    is_animated: bool = False


def is_lossy_format(image_format: str, compression: object, data: bytes) -> bool:
    if image_format == "webp":
        return b"VP8L" not in data[:_WEBP_HEADER_BYTES]  # The chunk that holds lossless data.
    return image_format in ("avif", "heif") or "jpeg" in str(compression)


def _with_all_bits(image: Image.Image) -> Image.Image | DeepImage:
    if image.mode == "La":  # Pillow converts premultiplied grey to nothing else.
        return image.convert("LA")
    return deep.from_pillow(image) if deep.is_deep(image) else image


def _decode_tiff_bands(data: bytes, page: tiff.TiffPage) -> Decoded:
    values = read_bands(data, page)
    alpha = None if page.alpha_band is None else deep.alpha_to_8_bits(values[..., -1])
    image = DeepImage(values[..., : page.colour_bands], alpha=alpha, is_premultiplied=page.is_premultiplied)
    return Decoded(
        pixels=deep.to_8_bits(image) if values.dtype == np.uint8 else image,
        format="tiff",
        orientation=page.orientation,
    )


def decode_tiff(data: bytes, page: tiff.TiffPage) -> Decoded:
    """Decode the colours and alpha of a TIFF's first page. Raises ImageError."""
    if page.is_multispectral:
        raise ImageError("image-multispectral")
    if page.needs_all_bands:
        return _decode_tiff_bands(data, page)
    try:
        return decode_opened(data, open_with_pillow(data))
    except ImageError as error:
        if error.code != "image-not-picture":
            raise
        raise ImageError("image-unsupported") from error


def decode_opened(data: bytes, image: ImageFile) -> Decoded:
    """Decode the file that was opened as `image`. Raises ImageError."""
    image_format = (image.format or "").lower()
    if white := deep_netpbm_white(image):
        return Decoded(decode_deep_netpbm(data, image, white), image_format)
    orientation = exif_orientation(image)
    is_lossy = is_lossy_format(image_format, image.info.get("compression"), data)
    load(image)
    if image_format == "tiff":  # Loading turned it upright, as it does no other format.
        return Decoded(_with_all_bits(to_stored_frame(image, orientation)), image_format, orientation, is_lossy)
    return Decoded(
        pixels=_with_all_bits(image),
        format=image_format,
        orientation=orientation,
        is_lossy=is_lossy,
        is_animated=getattr(image, "is_animated", False),
    )


def decode_pixels(data: bytes) -> Image.Image | DeepImage:
    """Decode a file that has been probed. Raises ImageError."""
    if data.startswith(png.SIGNATURE):
        tidy = png.tidied(data)
        return decode_deep_png(tidy) if png.is_deep(tidy) else load(open_with_pillow(tidy))
    if data.startswith(tiff.SIGNATURES):
        return decode_tiff(data, tiff.read_first_page(data)).pixels
    return decode_opened(data, open_with_pillow(data)).pixels
