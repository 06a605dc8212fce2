"""Writing a shard from payloads, and reading it back.

A shard is a row of chunks. A chunk is some records, framed and compressed on their own, so that workers can make chunks
side by side and read them back side by side.
"""

import os
from array import array
from collections.abc import Sequence
from io import FileIO
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple, Self

from xxhash import xxh3_128

from ..records.compression import Envelope, compress_piece, decompress_piece, piece_checksum
from ..records.framing import FRAME_BYTES, framed, payload_at, payload_lengths

# Linux caches a larger write in huge pages, which a virtual machine often has to fetch from its host first.
_COPY_BYTES = 1 << 17


class Chunk(NamedTuple):
    """What a shard needs to know of a chunk besides its bytes: each record's size, and a checksum if it is compressed."""

    record_sizes: "array[int]"
    checksum: int = 0


class ChunkPlace(NamedTuple):
    """Where a chunk lies in its shard."""

    path: str
    compression: str
    offset: int
    size: int


def make_chunk(parts: Sequence[Sequence[bytes]], compression: str) -> tuple[bytes, Chunk]:
    """A chunk's bytes and its description. Each payload is one piece from each of the `parts`."""
    data = framed(*parts)
    record_sizes = array("I", [length + FRAME_BYTES for length in payload_lengths(*parts)])
    if compression == "none":
        return data, Chunk(record_sizes)
    return compress_piece(data, compression), Chunk(record_sizes, piece_checksum(data))


def write_in_pieces(file: FileIO, data: bytes | memoryview) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[file.write(rest[:_COPY_BYTES]) :]


def read_chunk(place: ChunkPlace) -> list[bytes] | None:
    """The payloads in a chunk, read from the disk with both checksums checked. None if it is damaged."""
    with open(place.path, "rb", buffering=0) as file:
        file.seek(place.offset)
        data = decompress_piece(file.read(place.size), place.compression)
    payloads = []
    offset = 0
    while offset < len(data):
        payload = payload_at(data, offset)
        if payload is None:
            return None
        payloads.append(payload)
        offset += len(payload) + FRAME_BYTES
    return payloads


class ShardWriter:
    """Appends chunks to a shard, and keeps its digest. Leaving the `with` block closes the file; `finish` completes it."""

    def __init__(self, path: Path, compression: str) -> None:
        """The file must exist. What it holds already stays, since workers may have put chunks in their places."""
        self._path = path
        self._compression = compression
        self._file = path.open("r+b", buffering=0)  # A buffer would read ahead into what is not written yet.
        self._buffer = memoryview(bytearray(_COPY_BYTES))
        self._envelope = Envelope(compression)
        self._digest = xxh3_128()
        self._record_sizes = array("I")
        self._write(self._envelope.opening())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def append(self, payloads: Sequence[bytes]) -> ChunkPlace:
        """Make a chunk of these payloads, and append it."""
        return self.append_chunk(*make_chunk([payloads], self._compression))

    def append_chunk(self, data: bytes, chunk: Chunk) -> ChunkPlace:
        offset = self._file.tell()
        self._write(data)
        return self._added(chunk, offset)

    def append_file(self, path: str, chunk: Chunk) -> ChunkPlace:
        """Append a chunk that a worker has saved in a file of its own, and remove that file."""
        offset = self._file.tell()
        with open(path, "rb", buffering=0) as source:
            while count := source.readinto(self._buffer):
                self._write(self._buffer[:count])
        os.unlink(path)
        return self._added(chunk, offset)

    def pass_over(self, chunk: Chunk) -> ChunkPlace:
        """Take in an uncompressed chunk that a worker has written into its place."""
        offset = self._file.tell()
        size = sum(chunk.record_sizes)
        for done in range(0, size, _COPY_BYTES):
            count = self._file.readinto(self._buffer[: min(_COPY_BYTES, size - done)])
            self._digest.update(self._buffer[:count])
        return self._added(chunk, offset)

    def finish(self) -> tuple[int, str]:
        """End the shard. Returns its size in bytes, and its 128-bit XXH3 in hexadecimal."""
        self._write(self._envelope.closing())
        return self._file.tell(), self._digest.hexdigest()

    def index_file(self) -> bytes:
        """A line with the offset and size of each record, as NVIDIA DALI and the tfrecord package read them."""
        offsets = accumulate(self._record_sizes, initial=0)
        return "".join(f"{offset} {size}\n" for offset, size in zip(offsets, self._record_sizes, strict=False)).encode()

    def _write(self, data: bytes | memoryview) -> None:
        write_in_pieces(self._file, data)
        self._digest.update(data)

    def _added(self, chunk: Chunk, offset: int) -> ChunkPlace:
        self._envelope.add(chunk.checksum, sum(chunk.record_sizes))
        self._record_sizes += chunk.record_sizes
        return ChunkPlace(str(self._path), self._compression, offset, self._file.tell() - offset)
