"""Reading an image file."""

import os

from .limits import MAX_FILE_BYTES, Fault

_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)  # A pipe must not hold us up.


def stamp_of(status: os.stat_result) -> tuple[int, int, int]:
    """Changes whenever the content does."""
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def read_image(path: str) -> tuple[bytes, tuple[int, int, int]]:
    """The bytes and their stamp, in four system calls. Raises OSError, and Fault for a huge file."""
    descriptor = os.open(path, _FLAGS)
    try:
        status = os.fstat(descriptor)
        if status.st_size > MAX_FILE_BYTES:
            raise Fault("image-too-large")
        data = os.read(descriptor, status.st_size)
        while len(data) < status.st_size and (more := os.read(descriptor, status.st_size - len(data))):
            data += more
        return data, stamp_of(status)
    finally:
        os.close(descriptor)
