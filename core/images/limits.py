"""How large an image may be, and how many large ones are decoded at once."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

from ..model.folders import cache_folder
from ..model.job import MAX_PIXELS

MAX_FILE_BYTES = 1 << 30
MAX_SIDE = 1_000_000  # libpng's limit.
GIANT_PIXELS = 50_000_000


class ImageError(Exception):
    """An image that cannot be used; the argument is a problem code."""


def require_usable_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise ImageError("image-too-large")


def memory_for(width: int, height: int) -> AbstractContextManager[Any]:
    """A giant image takes about a gigabyte to decode, so all our processes take turns at those."""
    if width * height < GIANT_PIXELS:
        return nullcontext()
    from filelock import FileLock

    return FileLock(cache_folder() / "giant-image.lock")
