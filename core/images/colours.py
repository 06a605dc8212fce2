"""A glance at an image's pixels, for a guess that must be quick."""

from pathlib import Path

from ..model import disk
from .limits import ImageError

_MAX_FILE_BYTES = 30_000_000
_MAX_PIXELS = 30_000_000
_SIMPLE_FORMATS = ("PNG", "BMP", "GIF")
_THUMBNAIL_SIZE = (12, 12)
_MIN_CORRELATION = 0.8


def count_colours(path: Path, limit: int) -> int:
    """The number of colours in a PNG, BMP or GIF image, or `limit` + 1 if there are more. 0 if that cannot be told quickly."""
    from . import pixels

    try:
        image = pixels.open_with_pillow(read_if_small(path))
        if image.format not in _SIMPLE_FORMATS or image.width * image.height > _MAX_PIXELS:
            return 0
        pixels.load(image)
    except ImageError:
        return 0
    countable = image.convert("I") if image.mode.startswith("I;") else image  # Pillow cannot count 16-bit values.
    colours = countable.getcolors(limit)
    return len(colours) if colours else limit + 1


def show_same_scene(first: Path, second: Path) -> bool:
    """Whether two images are alike when both are shrunk, as a noisy or blurred photo and its original are."""
    import numpy as np
    from PIL import Image

    from . import pixels

    thumbnails = []
    for path in (first, second):
        try:
            image = pixels.open_with_pillow(read_if_small(path))
            image.draft("L", _THUMBNAIL_SIZE)
            thumbnail = pixels.load(image).convert("L").resize(_THUMBNAIL_SIZE, Image.Resampling.BOX)
        except (ImageError, ValueError):  # Some modes cannot be made grey.
            return False
        thumbnails.append(np.asarray(thumbnail).ravel())
    if not all(np.ptp(thumbnail) for thumbnail in thumbnails):
        return False
    return bool(np.corrcoef(thumbnails)[0, 1] >= _MIN_CORRELATION)


def read_if_small(path: Path) -> bytes:
    """A file's bytes, or none if it is large or cannot be read. Whoever needs it will say what is wrong."""
    try:
        return disk.read_bytes(path) if disk.is_file(path) and disk.file_size(path) <= _MAX_FILE_BYTES else b""
    except OSError:
        return b""
