"""Where image files come from."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Protocol, Self

from xxhash import xxh3_64_intdigest

from ..model.disk import split_at_archive
from .image_file import ImageFile, Stamp
from .limits import MAX_FILE_BYTES, ImageError

_LONG_PATH = "\\\\?\\"
_MAX_SHORT_PATH = 247
_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)  # A pipe must not hold us up.


class ImageSource(Protocol):
    """Image files by name. Everything that opens a user's image does so through one of these.

    A source is sent to worker processes, so it holds no open file.
    """

    def read(self, name: str) -> ImageFile:
        """The whole file. Raises OSError, and ImageError for a file that cannot be had as an image."""

    def read_again(self, name: str, size: int) -> bytes:
        """The content of a file that had this size, if possible sooner than `read`. One that has grown may be cut."""

    def stamp(self, name: str) -> Stamp:
        """The stamp that `read` would give, if possible without reading. It starts with the file's size. Raises OSError."""

    def locate(self, name: str) -> str:
        """Where the file is, for a message. With an empty name, where the source is."""

    def part(self, names: Iterable[str]) -> "ImageSource":
        """A source of at least these files, which is quick to send to a worker and to use there."""


class FolderImages(NamedTuple):
    """The images in a folder. Names are relative to it, with "/"."""

    folder: str

    def read(self, name: str) -> ImageFile:
        """Takes four system calls, where Python's own `open` takes twice as many."""
        descriptor = os.open(self._openable(name), _FLAGS)
        try:
            status = os.fstat(descriptor)
            if status.st_size > MAX_FILE_BYTES:
                raise ImageError("image-too-large")
            data = os.read(descriptor, status.st_size)
            while len(data) < status.st_size and (more := os.read(descriptor, status.st_size - len(data))):
                data += more
            stamp = _stamp_from_times(status) or (status.st_size, status.st_mtime_ns, xxh3_64_intdigest(data))
            return ImageFile(data, stamp)
        finally:
            os.close(descriptor)

    def read_again(self, name: str, size: int) -> bytes:
        descriptor = os.open(self._openable(name), _FLAGS)
        try:
            data = os.read(descriptor, size + 1)  # One more, to see whether it has grown.
        finally:
            os.close(descriptor)
        return data if len(data) >= size else self.read(name).data

    def stamp(self, name: str) -> Stamp:
        status = os.stat(self._openable(name))
        if status.st_size > MAX_FILE_BYTES:  # It is never read, so its content does not matter.
            return status.st_size, 0, 0
        return _stamp_from_times(status) or self.read(name).stamp

    def locate(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def part(self, names: Iterable[str]) -> Self:
        return self

    def _openable(self, name: str) -> str:
        """Windows opens a path of over 260 characters only under a special prefix."""
        path = f"{self.folder}/{name}"
        if os.name != "nt" or len(path) <= _MAX_SHORT_PATH or path.startswith(_LONG_PATH):
            return path
        path = os.path.abspath(path)
        return f"{_LONG_PATH}UNC{path[1:]}" if path.startswith("\\\\") else _LONG_PATH + path


def _stamp_from_times(status: os.stat_result) -> Stamp | None:
    """None if the times cannot show every change.

    A program can set the time of modification back, but not `st_ctime`, the time of the last change. On Windows that
    field is the time of creation instead, so nothing in the status shows that a file was rewritten in place. The same
    holds wherever it is older than the time of modification, as on some mounted drives.
    """
    if sys.platform == "win32" or status.st_ctime_ns < status.st_mtime_ns:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def open_images(path: Path) -> ImageSource:
    """The source that a job's `images` names."""
    if parts := split_at_archive(path):
        from .archive_source import ArchiveImages

        return ArchiveImages(*parts)
    return FolderImages(str(path))
