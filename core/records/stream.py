"""Reading a record file's plain bytes at any offset, whether it is compressed or not.

No file stays open between reads: on Windows that would stop a conversion from replacing it.
"""

import zlib
from bisect import bisect_right
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Lock
from typing import Any

from ..model.errors import StudioError
from ..model.files import show_bytes
from ..model.language import tr
from .framing import HEADER_BYTES, payload_length

# A compressed file may expand to this floor plus this multiple of its size.
EXPANSION_FLOOR_BYTES = 4 << 30
EXPANSION_RATIO = 200
_STEP_BYTES = 1 << 20
_INPUT_BYTES = 1 << 17
_MAX_CHECKPOINTS = 2000  # Each holds 40 kB of the decompressor's state.


def detect_compression(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(4096)
    # The checksum comes first, because a plain file can start with either magic number.
    if len(head) < 2 or payload_length(head[:HEADER_BYTES]) is not None:
        return "none"
    if head.startswith(b"\x1f\x8b\x08"):
        return "gzip"
    if head[0] & 0x8F == 8 and int.from_bytes(head[:2]) % 31 == 0 and head[4:8] != bytes(4):
        return "zlib"
    return "none"


class Stream:
    """An uncompressed file. `fault` is why the bytes ended early, once a read has come that far."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.fault: str | None = None
        self.stored_position = 0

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
        self._size = path.stat().st_size
        self._limit = EXPANSION_FLOOR_BYTES + EXPANSION_RATIO * self._size
        self._spacing = 2 * _STEP_BYTES
        self._cursor = _Cursor(0, 0, zlib.decompressobj(self._window_bits))
        self._checkpoints = [self._cursor.copy()]
        self._recent = b""  # The bytes just before the cursor.
        self._lock = Lock()
        self.has_second_stream = False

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

    def _inflate(self, file: Any) -> bytes:
        cursor, plain = self._cursor, b""
        while not plain:
            file.seek(cursor.stored)
            stored = file.read(_INPUT_BYTES)
            if cursor.inflater.eof:
                if not stored.strip(b"\0"):
                    return b""
                self.has_second_stream = self._window_bits == 15
                cursor.inflater = zlib.decompressobj(self._window_bits)
            before = cursor.inflater.copy()
            try:
                plain = cursor.inflater.decompress(stored, _STEP_BYTES)
            except zlib.error:
                cursor.inflater = before
                if not (plain := self._up_to_damage(stored)):
                    self.fault = "record-damaged"
                    return b""
            else:
                left = cursor.inflater.unused_data if cursor.inflater.eof else cursor.inflater.unconsumed_tail
                cursor.stored += len(stored) - len(left)
                if not (stored or plain or cursor.inflater.eof):
                    self.fault = "file-cut"
                    return b""
        cursor.plain += len(plain)
        self.stored_position = cursor.stored
        if cursor.plain > self._limit:
            message = tr("This file expands to more than {limit}, so it is not read.", limit=show_bytes(self._limit))
            raise StudioError(message, "file-too-large", self.path)
        if cursor.plain >= self._checkpoints[-1].plain + self._spacing:
            self._checkpoints.append(cursor.copy())
            if len(self._checkpoints) > _MAX_CHECKPOINTS:
                self._checkpoints, self._spacing = self._checkpoints[::2], self._spacing * 2
        return plain

    def _up_to_damage(self, stored: bytes) -> bytes:
        """zlib discards a failing call's output, so ask for half as much until a call succeeds."""
        cursor, wanted = self._cursor, _STEP_BYTES
        while wanted := wanted // 2:
            for given in (stored, *(stored[:size] for size in (3, 2, 1, 0) if wanted == 1)):
                trial = cursor.inflater.copy()
                try:
                    plain: bytes = trial.decompress(given, wanted)
                except zlib.error:
                    continue
                if plain:
                    cursor.inflater = trial
                    cursor.stored += len(given) - len(trial.unconsumed_tail)
                    return plain
        return b""


def open_stream(path: Path, compression: str) -> Stream:
    return Stream(path) if compression == "none" else CompressedStream(path, compression)
