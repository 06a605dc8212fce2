"""How large an image may be, and how many large ones are decoded at once."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

from ..model.folders import cache_folder
from ..model.job import MAX_PIXELS

MAX_FILE_BYTES = 1 << 30
MAX_SIDE = 1_000_000  # libpng's limit.
GIANT_PIXELS = 50_000_000
_NO_LOCK = nullcontext()


class ImageError(Exception):
    """An image cannot be used. `code` is that of the problem, such as "image-cut"."""

    def __init__(self, code: str) -> None:
        super().__init__(code)
        self.code = code


def require_usable_size(width: int, height: int) -> None:
    """Raise ImageError for an image that TensorFlow would refuse as too large."""
    if width * height > MAX_PIXELS or width > MAX_SIDE or height > MAX_SIDE:
        raise ImageError("image-too-large")


def memory_for(width: int, height: int) -> AbstractContextManager[Any]:
    """A context in which to decode an image. A giant one takes about a gigabyte, so our processes take turns."""
    if width * height < GIANT_PIXELS:
        return _NO_LOCK
    from filelock import FileLock

    return FileLock(cache_folder() / "giant-image.lock")
