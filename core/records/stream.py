"""Reading a record file's uncompressed bytes at any offset, whether it is compressed or not.

No file stays open between reads: on Windows that would stop a conversion from replacing it.
"""

import os
from bisect import bisect_right
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Lock
from typing import Any, BinaryIO

from zlib_ng import zlib_ng

from ..model.errors import StudioError
from ..model.files import show_bytes
from ..model.language import tr_lazy
from .framing import HEADER_BYTES, payload_length

# A compressed file may expand to this floor plus this multiple of its size.
EXPANSION_FLOOR_BYTES = 4 << 30
EXPANSION_RATIO = 200
_HEAD_BYTES = 4096
_INPUT_STEP_BYTES = 1 << 16
_OUTPUT_STEP_BYTES = 1 << 20
_MAX_CHECKPOINTS = 1000  # Each holds 40 kB of the decompressor's state.
_GZIP_MAGIC = b"\x1f\x8b\x08"
_GZIP_WINDOW_BITS = 31
_ZLIB_WINDOW_BITS = 15
_InflateError: Any = zlib_ng.error  # Its stub is wrong.


def detect_compression(path: Path) -> str:
    """A file's compression, by its content: "none", "gzip" or "zlib"."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    # The checksum comes first, because a plain file can start with either magic number.
    if len(head) < 2 or payload_length(head[:HEADER_BYTES]) is not None:
        return "none"
    if head.startswith(_GZIP_MAGIC):
        return "gzip"
    return "zlib" if _is_zlib(head) else "none"


def _is_zlib(head: bytes) -> bool:
    names_deflate = head[0] & 0x8F == 8
    check_bits_hold = int.from_bytes(head[:2]) % 31 == 0
    if not (names_deflate and check_bits_hold):
        return False
    # Such two bytes also occur by chance, in a plain file whose start is damaged.
    inflater = zlib_ng.decompressobj()
    try:
        header = inflater.decompress(head, HEADER_BYTES)
        if payload_length(header) is None:
            inflater.decompress(inflater.unconsumed_tail)
    except _InflateError:
        return False
    return True


class Stream:
    """The bytes of an uncompressed file.

    `stored_position` is how far into the file on disk the last read came. `error_code` is the code of the problem that
    ended the bytes early, once a read has come that far.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.error_code: str | None = None
        self.stored_position = 0

    def may_reach(self, offset: int) -> bool:
        """Whether the bytes may go on to `offset`. False if they are known, without reading, to end earlier."""
        return offset <= self.path.stat().st_size

    def read(self, offset: int, size: int) -> bytes:
        """`size` bytes from `offset`, or as many as there are."""
        with self.path.open("rb", buffering=0) as file:
            file_bytes = file.seek(0, os.SEEK_END)
            size = max(0, min(size, file_bytes - offset))
            file.seek(offset)
            self.stored_position = offset + size
            return file.read(size)


@dataclass
class _Cursor:
    """A decompressor, and how far it has come in the uncompressed bytes and in the file on disk."""

    offset: int
    stored_offset: int
    inflater: Any

    def copy(self) -> "_Cursor":
        return replace(self, inflater=self.inflater.copy())


class CompressedStream(Stream):
    """The uncompressed bytes of a GZIP or ZLIB file.

    It leaves checkpoints as it goes, so that a jump inflates a few megabytes at most. A read raises StudioError once
    the file has expanded beyond the limit.
    """

    def __init__(self, path: Path, compression: str) -> None:
        super().__init__(path)
        self._window_bits = _GZIP_WINDOW_BITS if compression == "gzip" else _ZLIB_WINDOW_BITS
        self._max_bytes = EXPANSION_FLOOR_BYTES + EXPANSION_RATIO * path.stat().st_size
        self._cursor = _Cursor(offset=0, stored_offset=0, inflater=zlib_ng.decompressobj(self._window_bits))
        self._buffer = b""  # The bytes just before the cursor.
        self._checkpoints = [self._cursor.copy()]
        self._bytes_between_checkpoints = 2 * _OUTPUT_STEP_BYTES
        self._lock = Lock()
        self.has_second_stream = False

    def may_reach(self, offset: int) -> bool:
        return True

    def read(self, offset: int, size: int) -> bytes:
        end = offset + size
        with self._lock, self.path.open("rb") as file:
            self._jump_towards(offset)
            pieces = []
            while True:
                buffer_start = self._cursor.offset - len(self._buffer)
                pieces.append(self._buffer[max(0, offset - buffer_start) : max(0, end - buffer_start)])
                if self._cursor.offset >= end:
                    break
                inflated = self._advance(file)
                if not inflated:
                    break
                self._buffer = inflated
            return b"".join(pieces)

    def _jump_towards(self, offset: int) -> None:
        """Move to the last checkpoint before `offset`, unless going on from the cursor gets there sooner."""
        index = bisect_right(self._checkpoints, offset, key=lambda checkpoint: checkpoint.offset) - 1
        checkpoint = self._checkpoints[index]
        buffer_start = self._cursor.offset - len(self._buffer)
        if offset < buffer_start or checkpoint.offset > self._cursor.offset:
            self._cursor = checkpoint.copy()
            self._buffer = b""

    def _advance(self, file: BinaryIO) -> bytes:
        """The bytes after the cursor, which moves past them; none at the end."""
        cursor = self._cursor
        inflated = self._inflate(file)
        cursor.offset += len(inflated)
        self.stored_position = cursor.stored_offset
        if cursor.offset > self._max_bytes:
            limit = show_bytes(self._max_bytes)
            message = tr_lazy("This file expands to more than {limit}, so it is not read.", limit=limit)
            raise StudioError(message, "file-too-large", self.path)
        if cursor.offset >= self._checkpoints[-1].offset + self._bytes_between_checkpoints:
            self._checkpoints.append(cursor.copy())
            if len(self._checkpoints) > _MAX_CHECKPOINTS:
                self._checkpoints = self._checkpoints[::2]
                self._bytes_between_checkpoints *= 2
        return inflated

    def _inflate(self, file: BinaryIO) -> bytes:
        """Feed the cursor's decompressor until it gives bytes. It gives none at the end, and at damage."""
        cursor = self._cursor
        input_bytes = _INPUT_STEP_BYTES
        while True:
            file.seek(cursor.stored_offset)
            compressed = file.read(input_bytes)
            if cursor.inflater.eof:
                if not compressed.strip(b"\0"):
                    return b""
                # Another GZIP member is normal. Another ZLIB stream is not.
                self.has_second_stream = self._window_bits == _ZLIB_WINDOW_BITS
                cursor.inflater = zlib_ng.decompressobj(self._window_bits)
            inflater = cursor.inflater.copy()
            try:
                inflated: bytes = inflater.decompress(compressed, _OUTPUT_STEP_BYTES)
            except _InflateError:
                if compressed:  # A failing call's output is lost, so creep up to the damage.
                    input_bytes = len(compressed) // 2
                    continue
                inflated = b""
            else:
                left_over = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
                cursor.stored_offset += len(compressed) - len(left_over)
                cursor.inflater = inflater
            if inflated:
                return inflated
            if not compressed and not inflater.eof:
                reached_damage = input_bytes == 0
                self.error_code = "record-damaged" if reached_damage else "file-cut"
                return b""


def open_stream(path: Path, compression: str) -> Stream:
    return Stream(path) if compression == "none" else CompressedStream(path, compression)
