"""An image's size from its header alone, for a guess that must be quick."""

from pathlib import Path

from ..model import disk
from ..model.geometry import Size
from .limits import ImageError

_HEAD_BYTES = 1 << 18  # A camera's metadata comes before the size.


def read_size(path: Path) -> Size | None:
    """The upright width and height. None if the header does not tell; the check will then say what is wrong."""
    from . import pixels

    try:
        if not disk.is_file(path):  # Opening a pipe would never return.
            return None
        with disk.open_file(path) as file:
            image = pixels.open_with_pillow(file.read(_HEAD_BYTES))
    except (OSError, ImageError):
        return None
    is_transposed = pixels.exif_orientation(image.info.get("exif", b"")) > 4
    return (image.height, image.width) if is_transposed else image.size
