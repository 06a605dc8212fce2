"""From an image file's bytes to the image that is stored: upright, plain colours, resized."""

import io
import math

import simplejpeg
from PIL import Image

from ..model.image_info import ImageInfo
from ..model.transform import ResizeOptions, Transform
from . import jpeg, png
from .limits import ImageError, memory_for
from .pixels import load, open_with_pillow, to_plain_colours

# Decoding a JPEG at reduced scale stays within a level or two of the full decode if this much is left to resize.
_OVERSAMPLING = 3
_MAX_JPEG_SIDE = 65500
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def _decode(data: bytes, info: ImageInfo, reduction: int, background: str | None) -> Image.Image:
    if info.format != "jpeg":
        image = open_with_pillow(png.tidied(data) if info.format == "png" else data)
        return to_plain_colours(load(image), background)
    if info.flaw:
        image = open_with_pillow(jpeg.tidied(data))
        image.draft(None, (image.width // reduction, image.height // reduction))
        return to_plain_colours(load(image))
    try:
        height, width, colours, _ = simplejpeg.decode_jpeg_header(data)
        least = {"min_width": math.ceil(width / reduction), "min_height": math.ceil(height / reduction)}
        values = simplejpeg.decode_jpeg(
            data, "GRAY" if colours == "Gray" else "RGB", **(least if reduction > 1 else {})
        )
    except ValueError as error:
        raise ImageError("image-damaged") from error
    return Image.fromarray(values[..., 0] if colours == "Gray" else values)


def _span(decoded: int, exact: float, mirrored: bool, start: int, length: int, scaled: int) -> tuple[float, float]:
    """Where `length` pixels from `start`, of `scaled` in all, lie along one side of the decoded image.

    A reduced decode rounds its size up, so its last pixel, or its first once mirrored, counts only in part.
    """
    exact = min(exact, decoded)
    origin = decoded - exact if mirrored else 0
    return origin + start / scaled * exact, min(decoded, origin + (start + length) / scaled * exact)


def render(data: bytes, info: ImageInfo, transform: Transform, background: str | None = "white") -> Image.Image:
    """Grey or RGB. Raises ImageError, for a JPEG in just the cases that the full check would."""
    width, height = transform.size
    scaled_width, scaled_height = transform.scaled_size
    left, top = transform.left, transform.top
    spare = min(info.width / scaled_width, info.height / scaled_height) / _OVERSAMPLING
    reduction = max((factor for factor in (2, 4, 8) if factor <= spare and info.format == "jpeg"), default=1)
    with memory_for(info.width, info.height):
        image = _decode(data, info, reduction, background)
        if transform.orientation in _TURNS:
            image = image.transpose(_TURNS[transform.orientation])
        size = min(width, scaled_width), min(height, scaled_height)
        x = _span(image.width, info.width / reduction, transform.mirrors_x, max(0, -left), size[0], scaled_width)
        y = _span(image.height, info.height / reduction, transform.mirrors_y, max(0, -top), size[1], scaled_height)
        image = image.resize(size, Image.Resampling.BICUBIC, (x[0], y[0], x[1], y[1]))
    if size == (width, height):
        return image
    canvas = Image.new(image.mode, (width, height))
    canvas.paste(image, (max(0, left), max(0, top)))
    return canvas


def encode(image: Image.Image, kind: str, quality: int = 95) -> bytes:
    if kind == "raw":
        return (image if image.mode == "RGB" else image.convert("RGB")).tobytes()
    if kind == "jpeg" and max(image.size) > _MAX_JPEG_SIDE:
        raise ImageError("image-too-large")
    image.info.clear()  # A profile or an orientation would describe the source, not these pixels.
    buffer = io.BytesIO()
    image.save(buffer, kind, quality=quality, subsampling="4:4:4")
    return buffer.getvalue()


def stored_bytes(data: bytes, info: ImageInfo, resize_options: ResizeOptions) -> bytes:
    """The image as it goes into a record."""
    if resize_options.keeps_bytes(info):
        return data
    image = render(data, info, resize_options.transform(info))
    return encode(image, resize_options.stored_format(info), resize_options.quality)
