"""What we ask of Pillow: opening any format, and turning its modes into the colours that a person sees."""

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import Image, UnidentifiedImageError

from .limits import ImageError, require_usable_size

_ORIENTATION_TAG = 0x0112
_HEIF_BRANDS = (b"heic", b"heix", b"hevc", b"heim", b"heis", b"mif1", b"msf1")
# Pillow knows more, some of which start other programs.
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "WEBP", "TIFF", "AVIF", "PPM", "JPEG2000")


@contextmanager
def _as_fault() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # They concern metadata that we do not use.
            yield
    except UnidentifiedImageError as error:
        raise ImageError("image-not-picture") from error
    except Image.DecompressionBombError as error:  # Pillow's limit lies just above ours.
        raise ImageError("image-too-large") from error
    except (ImageError, MemoryError):
        raise
    except Exception as error:  # Pillow's plug-ins raise nearly every kind on bad data.
        raise ImageError("image-cut" if "truncated" in str(error).lower() else "image-damaged") from error


def open_with_pillow(data: bytes) -> Image.Image:
    """Reads the header only. Raises ImageError."""
    formats: tuple[str, ...] = _FORMATS
    if data[4:8] == b"ftyp" and data[8:12] in _HEIF_BRANDS:
        import pi_heif

        pi_heif.register_heif_opener()
        formats = ("AVIF", "HEIF") if b"avif" in data[:40] else ("HEIF",)
    with _as_fault():
        image = Image.open(io.BytesIO(data), formats=formats)
    require_usable_size(*image.size)
    return image


def load(image: Image.Image) -> Image.Image:
    with _as_fault():
        image.load()
    return image


def decode_with_pillow(data: bytes) -> Image.Image:
    return load(open_with_pillow(data))


def exif_orientation(source: bytes | Image.Image) -> int:
    """From 1 to 8. Unreadable EXIF data turns nothing, as in every viewer."""
    try:
        with warnings.catch_warnings(action="ignore"):
            exif = Image.Exif() if isinstance(source, bytes) else source.getexif()
            if isinstance(source, bytes):
                exif.load(source)
            orientation = exif.get(_ORIENTATION_TAG, 1)
    except (SyntaxError, ValueError, OSError, TypeError, struct.error):
        return 1
    return int(orientation) if orientation in range(1, 9) else 1


def is_transparent(image: Image.Image) -> bool:
    return image.has_transparency_data and image.convert("RGBA").getchannel("A").getextrema() != (255, 255)


def to_plain_colours(image: Image.Image, background: str | None = "white") -> Image.Image:
    """8-bit grey or RGB. With no `background`, alpha is dropped as TensorFlow drops it."""
    if image.mode.startswith(("I", "F")):  # Pillow's own conversion would clip these to white.
        values = np.nan_to_num(np.asarray(image))
        top = float(values.max())
        if image.mode.startswith("I;16") or 255 < top <= 65535:
            values = values // 256
        elif top > 65535 or (image.mode == "F" and 0 < top <= 1):
            values = values * (255 / max(top, 1))
        return Image.fromarray(values.clip(0, 255).astype(np.uint8))
    if image.has_transparency_data:
        image = image.convert("RGBA")
        if background:
            image = Image.alpha_composite(Image.new("RGBA", image.size, background), image)
    wanted = "L" if image.mode in ("1", "L") else "RGB"
    return image if image.mode == wanted else image.convert(wanted)
