"""Finding every sound record of a file, and naming what lies between them."""

from collections.abc import Iterator
from typing import NamedTuple

import google_crc32c
import numpy as np

from ..model.errors import Cancelled, StudioError
from ..model.files import describe_content
from ..model.language import Text, tr_lazy
from ..model.problem import Problem
from ..model.progress import Progress
from ..model.sample_index import Indices
from .framing import FRAME_BYTES, HEADER_BYTES, MAX_PAYLOAD_BYTES, crc32c, mask, payload_length
from .search import first_header
from .stream import CompressedStream, Stream

_FIRST_BLOCK_BYTES = 1 << 17  # Small, so that the first records are shown at once.
_BLOCK_BYTES_AFTER_DAMAGE = 1 << 13  # More damage is likely, and would waste the rest of a block.
_BLOCK_BYTES = 1 << 21
_MAX_KNOWN_HEADERS = 100_000


class Run(NamedTuple):
    """Sound records that follow each other: the first one's number, and where each starts and the last ends."""

    first: int
    edges: Indices


def scan(stream: Stream, progress: Progress | None = None) -> Iterator[Run | Problem]:
    """Both checksums of every record are checked. A damaged stretch takes one record number."""
    try:
        yield from _Scanner(stream, progress or Progress()).run()
    except Cancelled:
        raise
    except StudioError as error:
        yield error.problem


class _Scanner:
    def __init__(self, stream: Stream, progress: Progress) -> None:
        self._stream, self._progress = stream, progress
        self._offset = self._number = 0
        self._sizes: dict[bytes, int] = {}  # Headers repeat, and a look-up is cheaper than a checksum.

    def run(self) -> Iterator[Run | Problem]:
        stream, size = self._stream, _FIRST_BLOCK_BYTES
        while block := stream.read(self._offset, size):
            edges, size = self._sound_edges(block), min(size * 2, _BLOCK_BYTES)
            length = payload_length(block[:HEADER_BYTES])
            if len(edges) == 1 and length is not None and self._is_sound(length):
                edges = np.array([0, length + FRAME_BYTES])
            if len(edges) > 1:
                yield Run(self._number, edges + self._offset)
                self._offset, self._number = self._offset + int(edges[-1]), self._number + len(edges) - 1
                continue
            following = self._after_damage(length)
            if following is None:
                yield self._last_damage(block, length)
                return
            yield self._damage(length)
            self._offset, self._number, size = following, self._number + 1, _BLOCK_BYTES_AFTER_DAMAGE
        if stream.fault:
            yield self._broken_compression(stream.fault)
        elif not self._offset:
            message = tr_lazy("The file is empty: its writer probably skipped every image.")
            yield Problem("file-empty", message, str(stream.path))
        elif isinstance(stream, CompressedStream) and stream.has_second_stream:
            message = tr_lazy("The file holds several ZLIB streams, and TensorFlow silently reads only the first.")
            yield Problem("tensorflow-refused", message, str(stream.path))

    def _sound_edges(self, block: bytes) -> Indices:
        """The edges of the sound records at the start of `block`. This loop decides how fast files are counted."""
        sizes, position, end = self._sizes, 0, len(block)
        edges, checksums = [0], []
        if len(sizes) > _MAX_KNOWN_HEADERS:
            sizes.clear()
        while True:
            start = position + HEADER_BYTES
            header = block[position:start]
            if not (size := sizes.get(header)):
                if (length := payload_length(header)) is None:
                    break
                size = sizes[header] = length + FRAME_BYTES
            position += size
            if position > end:
                break
            checksums.append(crc32c(block[start : position - 4]))
            edges.append(position)
        found = np.array(edges, np.int64)
        stored = np.frombuffer(block, np.uint8)[found[1:, None] - np.arange(4, 0, -1)].view("<u4").ravel()
        wrong = np.flatnonzero(stored != mask(np.array(checksums, np.uint32)))
        return found[: wrong[0] + 1] if len(wrong) else found

    def _is_sound(self, length: int) -> bool:
        """Judge one record in pieces, so that a false length allocates nothing."""
        if length > MAX_PAYLOAD_BYTES or not self._stream.may_reach(self._offset + length):
            return False
        start, checksum = self._offset + HEADER_BYTES, 0
        for position in range(start, start + length, _BLOCK_BYTES):
            self._progress.stop_if_cancelled()
            if not (piece := self._stream.read(position, min(_BLOCK_BYTES, start + length - position))):
                return False
            checksum = google_crc32c.extend(checksum, piece)
        return bool(self._stream.read(start + length, 4) == mask(checksum).to_bytes(4, "little"))

    def _length_at(self, offset: int) -> int | None:
        return payload_length(self._stream.read(offset, HEADER_BYTES))

    def _after_damage(self, length: int | None) -> int | None:
        """Where to go on. A stated length is not simply believed, because bytes may have been removed."""
        following = self._next_header(self._offset + 1)
        if following is None or length is None or following >= (end := self._offset + length + FRAME_BYTES):
            return following
        # Records within the stated length either moved up, or are its payload: a record file stored in a record.
        position = following
        while position < end and (inner := self._length_at(position)) is not None:
            position += inner + FRAME_BYTES
        return (
            end
            if position < end <= self._offset + MAX_PAYLOAD_BYTES and self._length_at(end) is not None
            else following
        )

    def _next_header(self, offset: int) -> int | None:
        size = _BLOCK_BYTES_AFTER_DAMAGE
        while len(block := self._stream.read(offset, size)) >= HEADER_BYTES:
            self._progress.stop_if_cancelled()
            if (place := first_header(block)) is not None:
                return offset + place
            offset, size = offset + len(block) - HEADER_BYTES + 1, min(size * 4, _BLOCK_BYTES)
        return None

    def _problem(self, code: str, message: Text) -> Problem:
        return Problem(code, message, str(self._stream.path), record=self._number, offset=self._offset)

    def _broken_compression(self, code: str) -> Problem:
        return self._problem(code, tr_lazy("The compressed data breaks off here; any later records are lost."))

    def _damage(self, length: int | None) -> Problem:
        if length is None or length > MAX_PAYLOAD_BYTES:
            return self._problem("record-damaged", tr_lazy("The record's length is damaged."))
        return self._problem("record-damaged", tr_lazy("The record's data does not match its checksum."))

    def _last_damage(self, block: bytes, length: int | None) -> Problem:
        """Damage after which no record follows."""
        stream = self._stream
        if length is None and not self._offset and not stream.fault:
            what = describe_content(block)
            message = (
                tr_lazy("This is {what}, not a TFRecord file.", what=what)
                if what
                else tr_lazy("This file holds no record.")
            )
            return Problem("not-tfrecord", message, str(stream.path))
        if stream.fault:
            return self._broken_compression(stream.fault)
        size = HEADER_BYTES if length is None else length + FRAME_BYTES
        if size <= MAX_PAYLOAD_BYTES and not stream.read(self._offset + size - 1, 1):
            return self._problem("file-cut", tr_lazy("The file ends inside this record."))
        return self._damage(length)
