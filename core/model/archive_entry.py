"""Reading one file of a ZIP archive by its offset.

So no file stays open, which on Windows would keep the user from replacing it, and a worker needs no list of all entries.
"""

import errno
import io
import os
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from msgspec import Struct
from zlib_ng import zlib_ng

from .language import tr

_HEADER = struct.Struct("<4s22xHH")  # The signature, and the lengths of the name and of the extra field.
_SIGNATURE = b"PK\x03\x04"
_USUAL_HEADER_BYTES = 400
_MAX_BYTES_READ_AT_ONCE = 1 << 20
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_InflateError: Any = zlib_ng.error  # Its stub is wrong.


class Entry(Struct, frozen=True, array_like=True, gc=False):
    """A file in an archive, as the archive's list describes it. `offset` is where its own header starts."""

    offset: int
    stored_bytes: int
    size: int
    crc: int
    is_deflated: bool


def _damaged(archive: str, name: str) -> OSError:
    message = tr("This file is damaged in the ZIP archive. Copy or download the archive again.")
    return OSError(errno.EIO, message, os.path.join(archive, name))


def _header_bytes(archive: str, name: str, head: bytes) -> int:
    if len(head) < _HEADER.size or not head.startswith(_SIGNATURE):
        raise _damaged(archive, name)
    _, name_bytes, extra_bytes = _HEADER.unpack_from(head)
    return int(_HEADER.size + name_bytes + extra_bytes)


def _stored_bytes(archive: str, name: str, entry: Entry) -> bytes:
    descriptor = os.open(archive, _READ_FLAGS)
    try:
        os.lseek(descriptor, entry.offset, os.SEEK_SET)
        data = os.read(descriptor, _USUAL_HEADER_BYTES + entry.stored_bytes)
        start = _header_bytes(archive, name, data)
        end = start + entry.stored_bytes
        while len(data) < end and (more := os.read(descriptor, end - len(data))):
            data += more
        return data[start:end]
    finally:
        os.close(descriptor)


def read_entry(archive: str, name: str, entry: Entry) -> bytes:
    """A whole file. It is never inflated past its stated size. Raises OSError."""
    data = _stored_bytes(archive, name, entry)
    if entry.is_deflated:
        try:
            data = zlib_ng.decompressobj(-zlib.MAX_WBITS).decompress(data, entry.size + 1)
        except _InflateError as error:
            raise _damaged(archive, name) from error
    if len(data) != entry.size or zlib_ng.crc32(data) != entry.crc:
        raise _damaged(archive, name)
    return data


def open_entry(archive: str, name: str, entry: Entry) -> BinaryIO:
    """A file to be read in parts, so that a look at the start of a large one is quick. Raises OSError."""
    if entry.size <= _MAX_BYTES_READ_AT_ONCE:
        return io.BytesIO(read_entry(archive, name, entry))
    with open(archive, "rb") as file:
        file.seek(entry.offset)
        start = entry.offset + _header_bytes(archive, name, file.read(_HEADER.size))
    return io.BufferedReader(_EntryStream(archive, name, entry, start))


class _EntryStream(io.RawIOBase):
    """`zipfile`'s reader of one entry, with its errors raised as those of a file."""

    def __init__(self, archive: str, name: str, entry: Entry, start: int) -> None:
        self._place = (archive, name)
        info = zipfile.ZipInfo(name)
        info.compress_type = zipfile.ZIP_DEFLATED if entry.is_deflated else zipfile.ZIP_STORED
        info.compress_size = entry.stored_bytes
        info.file_size = entry.size
        info.CRC = entry.crc
        file = open(archive, "rb")  # noqa: SIM115 (the reader closes it)
        file.seek(start)
        self._reader = zipfile.ZipExtFile(file, "r", info, close_fileobj=True)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with self._as_file_errors():
            return self._reader.readinto(buffer)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        with self._as_file_errors():
            return self._reader.seek(offset, whence)

    def close(self) -> None:
        self._reader.close()
        super().close()

    @contextmanager
    def _as_file_errors(self) -> Iterator[None]:
        try:
            yield
        except (zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise _damaged(*self._place) from error
