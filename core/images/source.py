"""Reading an image file."""

import os

from .limits import MAX_FILE_BYTES, ImageError

_LONG_PATH = "\\\\?\\"
_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)  # A pipe must not hold us up.


def reachable(path: str) -> str:
    """Windows opens a path of over 260 characters only under a special prefix."""
    if os.name != "nt" or len(path) < 248 or path.startswith(_LONG_PATH):
        return path
    path = os.path.abspath(path)
    return f"{_LONG_PATH}UNC{path[1:]}" if path.startswith("\\\\") else _LONG_PATH + path


def stamp_of(status: os.stat_result) -> tuple[int, int, int]:
    """Changes whenever the content does."""
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def read_image(path: str) -> tuple[bytes, tuple[int, int, int]]:
    """The bytes and their stamp, in four system calls. Raises OSError, and ImageError for a huge file."""
    descriptor = os.open(reachable(path), _FLAGS)
    try:
        status = os.fstat(descriptor)
        if status.st_size > MAX_FILE_BYTES:
            raise ImageError("image-too-large")
        data = os.read(descriptor, status.st_size)
        while len(data) < status.st_size and (more := os.read(descriptor, status.st_size - len(data))):
            data += more
        return data, stamp_of(status)
    finally:
        os.close(descriptor)
