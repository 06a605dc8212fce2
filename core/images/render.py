"""From an image file's bytes to the image that is stored: upright, plain colours, resized."""

import io
import math

import simplejpeg
from PIL import Image

from ..model.image_info import ImageInfo
from ..model.levels import Levels
from ..model.options import MAX_JPEG_SIDE
from ..model.transform import ResizeOptions, Transform
from . import jpeg
from .decode import decode_pixels
from .deep import DeepImage, to_8_bits
from .limits import ImageError, memory_for
from .pixels import load, open_with_pillow, to_plain_colours, to_upright

# Decoding a JPEG at reduced scale stays within a level or two of the full decode if this much is left to resize.
_OVERSAMPLING = 3
# The axes, as indices into a size.
_X = 0
_Y = 1


def _jpeg_reduction(transform: Transform, oversampling: int) -> int:
    """The factor by which a JPEG's sides can be divided while it is decoded."""
    source_width, source_height = transform.source_size
    scaled_width, scaled_height = transform.scaled_size
    max_reduction = min(source_width / scaled_width, source_height / scaled_height) / oversampling
    for reduction in (8, 4, 2):
        if reduction <= max_reduction:
            return reduction
    return 1


def _decode_valid_jpeg(data: bytes, reduction: int) -> Image.Image:
    try:
        height, width, colour_space, _ = simplejpeg.decode_jpeg_header(data)
        mode = "GRAY" if colour_space == "Gray" else "RGBX"
        if reduction == 1:
            values = simplejpeg.decode_jpeg(data, mode)
        else:
            min_width = math.ceil(width / reduction)
            min_height = math.ceil(height / reduction)
            values = simplejpeg.decode_jpeg(data, mode, min_width=min_width, min_height=min_height)
    except ValueError as error:
        raise ImageError("image-damaged") from error
    if mode == "GRAY":
        return Image.fromarray(values[..., 0])
    # Pillow keeps RGB in four bytes a pixel, so it can share these instead of copying them.
    padded = Image.frombuffer(mode, (values.shape[1], values.shape[0]), values)
    return Image.fromarrow(padded, "RGB", padded.size)


def _decode(data: bytes, info: ImageInfo, reduction: int, background: str | None, levels: Levels | None) -> Image.Image:
    """The pixels as they are stored, in grey or RGB. Only a JPEG is reduced."""
    if info.format != "jpeg":
        pixels = decode_pixels(data)
        if isinstance(pixels, DeepImage):
            pixels = to_8_bits(pixels, levels)
        return to_plain_colours(pixels, background)
    if not info.flaw:
        return _decode_valid_jpeg(data, reduction)
    image = open_with_pillow(jpeg.tidied(data))
    image.draft(None, (image.width // reduction, image.height // reduction))
    return to_plain_colours(load(image))


def _visible_span(transform: Transform, axis: int, decoded_length: int, reduction: int) -> tuple[float, float]:
    """Where the part that is on the canvas starts and ends, along one axis of the decoded, upright image."""
    offset = transform.left if axis == _X else transform.top
    is_mirrored = transform.mirrors_x if axis == _X else transform.mirrors_y
    scaled_length = transform.scaled_size[axis]
    scaled_start = max(0, -offset)
    scaled_end = scaled_start + min(transform.size[axis], scaled_length)

    # A reduced decode rounds its size up, so its last pixel, or its first once mirrored, counts only in part.
    exact_length = min(transform.source_size[axis] / reduction, decoded_length)
    origin = decoded_length - exact_length if is_mirrored else 0
    start = origin + scaled_start / scaled_length * exact_length
    end = origin + scaled_end / scaled_length * exact_length
    return start, min(decoded_length, end)


def render(
    data: bytes,
    info: ImageInfo,
    transform: Transform,
    background: str | None = "white",
    levels: Levels | None = None,
    quick: bool = False,
) -> Image.Image:
    """Decode an image file to grey or RGB, and apply `transform`. Transparent parts are flattened on `background`.

    `levels` apply to a 16-bit or float image. Raises ImageError, for a JPEG in just the cases that the full check would.
    With `quick`, a JPEG is decoded no larger than it must be, which is good enough for looking at it.
    """
    canvas_width, canvas_height = transform.size
    scaled_width, scaled_height = transform.scaled_size
    visible_size = (min(canvas_width, scaled_width), min(canvas_height, scaled_height))
    reduction = _jpeg_reduction(transform, 1 if quick else _OVERSAMPLING) if info.format == "jpeg" else 1
    with memory_for(*transform.source_size):
        image = _decode(data, info, reduction, background, levels)
        image = to_upright(image, transform.orientation)
        left, right = _visible_span(transform, _X, image.width, reduction)
        top, bottom = _visible_span(transform, _Y, image.height, reduction)
        image = image.resize(visible_size, Image.Resampling.BICUBIC, (left, top, right, bottom))
    if visible_size == transform.size:
        return image
    canvas = Image.new(image.mode, transform.size)
    canvas.paste(image, (max(0, transform.left), max(0, transform.top)))
    return canvas


def encode(image: Image.Image, image_format: str, quality: int = 95) -> bytes:
    """The image as "jpeg", "png" or "raw", which is bare RGB bytes. Raises ImageError if it is too large for a JPEG."""
    if image_format == "raw":
        rgb = image if image.mode == "RGB" else image.convert("RGB")
        return rgb.tobytes()
    if image_format == "jpeg" and max(image.size) > MAX_JPEG_SIDE:
        raise ImageError("image-too-large")
    image.info.clear()  # A profile or an orientation would describe the source, not these pixels.
    buffer = io.BytesIO()
    image.save(buffer, image_format, quality=quality, subsampling="4:4:4")
    return buffer.getvalue()


def stored_bytes(data: bytes, info: ImageInfo, resize_options: ResizeOptions) -> bytes:
    """The image as it goes into a record. Raises ImageError."""
    if resize_options.keeps_bytes(info):
        return data
    image = render(data, info, resize_options.transform(info), levels=resize_options.levels)
    return encode(image, resize_options.stored_format(info), resize_options.quality)
