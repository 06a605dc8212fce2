"""Reading a record file's plain bytes at any offset, whether it is compressed or not.

No file stays open between reads: on Windows that would stop a conversion from replacing it.
"""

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
_STEP_BYTES = 1 << 20
_INPUT_BYTES = 1 << 16
_MAX_CHECKPOINTS = 1000  # Each holds 40 kB of the decompressor's state.
_InflateError: Any = zlib_ng.error  # Its stub is wrong.


def detect_compression(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(4096)
    # The checksum comes first, because a plain file can start with either magic number.
    if len(head) < 2 or payload_length(head[:HEADER_BYTES]) is not None:
        return "none"
    if head.startswith(b"\x1f\x8b\x08"):
        return "gzip"
    return "zlib" if head[0] & 0x8F == 8 and int.from_bytes(head[:2]) % 31 == 0 and _inflates(head) else "none"


def _inflates(head: bytes) -> bool:
    """ZLIB's two bytes also occur by chance, in a plain file whose start is damaged."""
    inflater = zlib_ng.decompressobj()
    try:
        if payload_length(inflater.decompress(head, HEADER_BYTES)) is None:
            inflater.decompress(inflater.unconsumed_tail)
    except _InflateError:
        return False
    return True


class Stream:
    """An uncompressed file. `fault` is why the bytes ended early, once a read has come that far."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.fault: str | None = None
        self.stored_position = 0

    def may_reach(self, offset: int) -> bool:
        """False if the file is known, without reading it, to end earlier."""
        return offset <= self.path.stat().st_size

    def read(self, offset: int, size: int) -> bytes:
        with self.path.open("rb", buffering=0) as file:
            size = max(0, min(size, file.seek(0, 2) - offset))
            file.seek(offset)
            self.stored_position = offset + size
            return file.read(size)


@dataclass
class _Cursor:
    plain: int
    stored: int
    inflater: Any

    def copy(self) -> "_Cursor":
        return replace(self, inflater=self.inflater.copy())


class CompressedStream(Stream):
    """Leaves checkpoints as it goes, so that a jump inflates a few megabytes at most."""

    def __init__(self, path: Path, compression: str) -> None:
        super().__init__(path)
        self._window_bits = 31 if compression == "gzip" else 15
        self._limit = EXPANSION_FLOOR_BYTES + EXPANSION_RATIO * path.stat().st_size
        self._spacing = 2 * _STEP_BYTES
        self._cursor = _Cursor(0, 0, zlib_ng.decompressobj(self._window_bits))
        self._checkpoints = [self._cursor.copy()]
        self._recent = b""  # The bytes just before the cursor.
        self._lock = Lock()
        self.has_second_stream = False

    def may_reach(self, offset: int) -> bool:
        return True

    def read(self, offset: int, size: int) -> bytes:
        with self._lock, self.path.open("rb") as file:
            nearest = self._checkpoints[bisect_right(self._checkpoints, offset, key=lambda point: point.plain) - 1]
            if offset < self._cursor.plain - len(self._recent) or nearest.plain > self._cursor.plain:
                self._cursor, self._recent = nearest.copy(), b""
            pieces = []
            while True:
                start = self._cursor.plain - len(self._recent)
                pieces.append(self._recent[max(0, offset - start) : max(0, offset + size - start)])
                if self._cursor.plain >= offset + size or not (more := self._inflate(file)):
                    return b"".join(pieces)
                self._recent = more

    def _inflate(self, file: BinaryIO) -> bytes:
        """The bytes after the cursor, which moves past them; none at the end."""
        cursor, plain = self._cursor, self._next_bytes(file)
        cursor.plain += len(plain)
        self.stored_position = cursor.stored
        if cursor.plain > self._limit:
            message = tr_lazy(
                "This file expands to more than {limit}, so it is not read.", limit=show_bytes(self._limit)
            )
            raise StudioError(message, "file-too-large", self.path)
        if cursor.plain >= self._checkpoints[-1].plain + self._spacing:
            self._checkpoints.append(cursor.copy())
            if len(self._checkpoints) > _MAX_CHECKPOINTS:
                self._checkpoints, self._spacing = self._checkpoints[::2], self._spacing * 2
        return plain

    def _next_bytes(self, file: BinaryIO) -> bytes:
        cursor, size = self._cursor, _INPUT_BYTES
        while True:
            file.seek(cursor.stored)
            stored = file.read(size)
            if cursor.inflater.eof:
                if not stored.strip(b"\0"):
                    return b""
                self.has_second_stream = self._window_bits == 15
                cursor.inflater = zlib_ng.decompressobj(self._window_bits)
            inflater = cursor.inflater.copy()
            try:
                plain: bytes = inflater.decompress(stored, _STEP_BYTES)
            except _InflateError:
                if stored:  # A failing call's output is lost, so creep up to the damage.
                    size = len(stored) // 2
                    continue
                plain = b""
            else:
                cursor.stored += len(stored) - len(inflater.unused_data if inflater.eof else inflater.unconsumed_tail)
                cursor.inflater = inflater
            if plain:
                return plain
            if not (stored or inflater.eof):
                self.fault = "file-cut" if size else "record-damaged"
                return b""


def open_stream(path: Path, compression: str) -> Stream:
    return Stream(path) if compression == "none" else CompressedStream(path, compression)
