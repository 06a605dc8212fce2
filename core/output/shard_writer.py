"""Writing a shard, and reading it back.

A shard is a row of chunks. A chunk is some records, framed and compressed on their own, so that workers can make chunks
side by side. Whoever makes a chunk decodes it again, and the shard's writer makes sure that the file holds those very bytes.
"""

import os
from array import array
from collections.abc import Sequence
from io import FileIO
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple, Self

from xxhash import xxh3_128, xxh3_128_digest

from ..model.errors import StudioError
from ..model.language import tr_lazy
from ..records.compression import Envelope, compress_piece, decompress_piece, piece_checksum
from ..records.framing import FRAME_BYTES, framed, payload_at, payload_lengths

# Linux caches a larger write in huge pages, which a virtual machine often has to fetch from its host first.
_WRITE_BYTES = 1 << 20
_READ_BYTES = 1 << 17  # So much stays in the processor's cache while it is hashed.


class Chunk(NamedTuple):
    """What a shard needs to know of a chunk besides its bytes.

    `size` and `digest` are of those bytes. `checksum` is of the records before they were compressed, if they were.
    """

    size: int
    digest: bytes
    record_sizes: "array[int]"
    checksum: int


def make_chunk(parts: Sequence[Sequence[bytes]], compression: str) -> tuple[bytes, Chunk]:
    """A chunk's bytes and its description. Each payload is one piece from each of the `parts`."""
    data = framed(*parts)
    record_sizes = array("I", [length + FRAME_BYTES for length in payload_lengths(*parts)])
    checksum = 0
    if compression != "none":
        checksum = piece_checksum(data)
        data = compress_piece(data, compression)
    return data, Chunk(len(data), xxh3_128_digest(data), record_sizes, checksum)


def payloads_in(chunk_bytes: bytes, compression: str) -> list[bytes] | None:
    """The payloads in a chunk, with both checksums checked. None if it is damaged."""
    data = decompress_piece(chunk_bytes, compression)
    payloads = []
    offset = 0
    while offset < len(data):
        payload = payload_at(data, offset)
        if payload is None:
            return None
        payloads.append(payload)
        offset += len(payload) + FRAME_BYTES
    return payloads


def write_in_pieces(file: FileIO, data: bytes | memoryview) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[file.write(rest[:_WRITE_BYTES]) :]


def not_read_back(path: Path | str) -> StudioError:
    return StudioError(tr_lazy("The new file was not read back as written."), "record-differs", path)


class ShardWriter:
    """Takes chunks into a shard in their order, reads each back, and keeps the shard's digest. Raises StudioError.

    `size` is where the next chunk starts. Leaving the `with` block closes the file; `finish` completes it.
    """

    def __init__(self, path: Path, compression: str) -> None:
        """The file must exist. What it holds already stays, since workers may have put chunks in their places."""
        self._path = path
        self._compression = compression
        self._file = path.open("r+b", buffering=0)  # A buffer would read ahead into what is not written yet.
        self._buffer = memoryview(bytearray(_READ_BYTES))
        self._envelope = Envelope(compression)
        self._digest = xxh3_128()
        self._record_sizes = array("I")
        self.size = 0
        self._append_bytes(self._envelope.opening())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def append(self, payloads: list[bytes]) -> None:
        """Make a chunk of these payloads, and append it."""
        data, chunk = make_chunk([payloads], self._compression)
        if payloads_in(data, self._compression) != payloads:
            raise not_read_back(self._path)
        write_in_pieces(self._file, data)
        self.take_in(chunk)

    def append_file(self, path: str, chunk: Chunk) -> None:
        """Append a chunk that a worker has saved in a file of its own, and remove that file."""
        with open(path, "rb", buffering=0) as source:
            while count := source.readinto(self._buffer):
                write_in_pieces(self._file, self._buffer[:count])
        os.unlink(path)
        self.take_in(chunk)

    def take_in(self, chunk: Chunk) -> None:
        """Read back the next chunk, which is in its place."""
        self._read_back(chunk.size, chunk.digest)
        self._envelope.add(chunk.checksum, sum(chunk.record_sizes))
        self._record_sizes += chunk.record_sizes

    def finish(self) -> tuple[int, str]:
        """End the shard. Returns its size in bytes, and its 128-bit XXH3 in hexadecimal."""
        self._append_bytes(self._envelope.closing())
        self._file.truncate()  # Nothing may follow what was read back.
        return self.size, self._digest.hexdigest()

    def index_file(self) -> bytes:
        """A line with the offset and size of each record, as NVIDIA DALI and the tfrecord package read them."""
        offsets = accumulate(self._record_sizes, initial=0)
        return "".join(f"{offset} {size}\n" for offset, size in zip(offsets, self._record_sizes, strict=False)).encode()

    def _append_bytes(self, data: bytes) -> None:
        write_in_pieces(self._file, data)
        self._read_back(len(data), xxh3_128_digest(data))

    def _read_back(self, size: int, digest: bytes) -> None:
        self._file.seek(self.size)
        found = xxh3_128()
        left = size
        while left and (count := self._file.readinto(self._buffer[:left])):
            found.update(self._buffer[:count])
            self._digest.update(self._buffer[:count])
            left -= count
        if found.digest() != digest:
            raise not_read_back(self._path)
        self.size += size
