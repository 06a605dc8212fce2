"""Finding every intact record of a file, and naming the damage that lies between them."""

from collections.abc import Iterator
from typing import NamedTuple

import google_crc32c
import numpy as np
from numpy.typing import NDArray

from ..model.errors import Cancelled, StudioError
from ..model.files import describe_content
from ..model.language import Text, tr_lazy
from ..model.problem import Problem
from ..model.progress import Progress
from .framing import CHECKSUM_BYTES, FRAME_BYTES, HEADER_BYTES, MAX_PAYLOAD_BYTES, crc32c, mask, payload_length
from .search import first_header
from .stream import CompressedStream, Stream

_FIRST_BLOCK_BYTES = 1 << 17  # Small, so that the first records are shown at once.
_BLOCK_BYTES_AFTER_DAMAGE = 1 << 13  # More damage is likely, and would waste the rest of a block.
_MAX_BLOCK_BYTES = 1 << 21
_MAX_KNOWN_HEADERS = 100_000
_CHECKSUM_OFFSETS = np.arange(-CHECKSUM_BYTES, 0)  # Of the bytes of a payload's checksum, from the record's end.


class Run(NamedTuple):
    """Intact records that follow each other.

    `first` is the first one's number. `edges` holds the offset at which each starts, and that at which the last ends.
    """

    first: int
    edges: NDArray[np.int64]


def scan(stream: Stream, progress: Progress | None = None) -> Iterator[Run | Problem]:
    """The intact records and the problems of a file, in its order. Raises Cancelled.

    Both checksums of every record are checked. A damaged range takes one record number.
    """
    try:
        yield from _Scanner(stream, progress or Progress()).run()
    except Cancelled:
        raise
    except StudioError as error:
        yield error.problem


class _Scanner:
    """One pass through a file. `_offset` and `_record_number` are those of the next record."""

    def __init__(self, stream: Stream, progress: Progress) -> None:
        self._stream = stream
        self._progress = progress
        self._offset = 0
        self._record_number = 0
        self._record_sizes: dict[bytes, int] = {}  # By header: they repeat, and a look-up is cheaper than a checksum.

    def run(self) -> Iterator[Run | Problem]:
        block_bytes = _FIRST_BLOCK_BYTES
        while block := self._stream.read(self._offset, block_bytes):
            edges = self._intact_edges(block)
            length = payload_length(block[:HEADER_BYTES])
            # The first record may only be longer than the block.
            if len(edges) == 1 and length is not None and self._is_intact(length):
                edges = np.array([0, length + FRAME_BYTES])
            if len(edges) > 1:
                yield Run(self._record_number, edges + self._offset)
                self._offset += int(edges[-1])
                self._record_number += len(edges) - 1
                block_bytes = min(block_bytes * 2, _MAX_BLOCK_BYTES)
                continue
            next_offset = self._offset_after_damage(length)
            if next_offset is None:
                yield self._final_damage(block, length)
                return
            yield self._damage(length)
            self._offset = next_offset
            self._record_number += 1
            block_bytes = _BLOCK_BYTES_AFTER_DAMAGE
        problem = self._problem_at_end()
        if problem:
            yield problem

    def _intact_edges(self, block: bytes) -> NDArray[np.int64]:
        """The edges of the intact records at the start of `block`. This loop decides how fast files are counted."""
        record_sizes = self._record_sizes
        if len(record_sizes) > _MAX_KNOWN_HEADERS:
            record_sizes.clear()
        block_end = len(block)
        position = 0
        edges = [0]
        checksums = []
        while True:
            payload_start = position + HEADER_BYTES
            header = block[position:payload_start]
            size = record_sizes.get(header)
            if not size:
                length = payload_length(header)
                if length is None:
                    break
                size = record_sizes[header] = length + FRAME_BYTES
            position += size
            if position > block_end:
                break
            checksums.append(crc32c(block[payload_start : position - CHECKSUM_BYTES]))
            edges.append(position)

        # The payloads' checksums are masked and compared all at once.
        edge_array = np.array(edges, np.int64)
        stored_bytes = np.frombuffer(block, np.uint8)[edge_array[1:, None] + _CHECKSUM_OFFSETS]
        stored = stored_bytes.view("<u4").ravel()
        computed = mask(np.array(checksums, np.uint32))
        damaged = np.flatnonzero(stored != computed)
        return edge_array[: damaged[0] + 1] if len(damaged) else edge_array

    def _is_intact(self, length: int) -> bool:
        """Whether the next record's payload matches its checksum. It is read in pieces, as `length` may be false."""
        if length > MAX_PAYLOAD_BYTES or not self._stream.may_reach(self._offset + length):
            return False
        start = self._offset + HEADER_BYTES
        end = start + length
        checksum = 0
        for position in range(start, end, _MAX_BLOCK_BYTES):
            self._progress.stop_if_cancelled()
            piece = self._stream.read(position, min(_MAX_BLOCK_BYTES, end - position))
            if not piece:
                return False
            checksum = google_crc32c.extend(checksum, piece)
        expected: bytes = mask(checksum).to_bytes(CHECKSUM_BYTES, "little")
        return self._stream.read(end, CHECKSUM_BYTES) == expected

    def _length_at(self, offset: int) -> int | None:
        return payload_length(self._stream.read(offset, HEADER_BYTES))

    def _offset_after_damage(self, length: int | None) -> int | None:
        """Where to go on after a damaged record; None if no record follows.

        Its stated `length` is not simply believed, because bytes may have been removed.
        """
        next_header = self._find_header(self._offset + 1)
        if next_header is None or length is None:
            return next_header
        stated_end = self._offset + length + FRAME_BYTES
        if next_header >= stated_end:
            return next_header
        # Records within the stated length either moved up, or are its payload: a record file stored in a record.
        are_payload = (
            not self._records_reach(next_header, stated_end)
            and length + FRAME_BYTES <= MAX_PAYLOAD_BYTES
            and self._length_at(stated_end) is not None
        )
        return stated_end if are_payload else next_header

    def _records_reach(self, start: int, end: int) -> bool:
        """Whether an unbroken chain of headers leads from `start` to `end`, or past it."""
        position = start
        while position < end:
            length = self._length_at(position)
            if length is None:
                return False
            position += length + FRAME_BYTES
        return True

    def _find_header(self, offset: int) -> int | None:
        """The offset of the first valid header from `offset` on."""
        block_bytes = _BLOCK_BYTES_AFTER_DAMAGE
        while True:
            block = self._stream.read(offset, block_bytes)
            if len(block) < HEADER_BYTES:
                return None
            self._progress.stop_if_cancelled()
            position = first_header(block)
            if position is not None:
                return offset + position
            offset += len(block) - HEADER_BYTES + 1  # Blocks overlap, as a header may lie across two.
            block_bytes = min(block_bytes * 4, _MAX_BLOCK_BYTES)

    def _file_problem(self, code: str, message: Text) -> Problem:
        return Problem(code, message, file=str(self._stream.path))

    def _record_problem(self, code: str, message: Text) -> Problem:
        return Problem(code, message, file=str(self._stream.path), record=self._record_number, offset=self._offset)

    def _broken_compression(self, code: str) -> Problem:
        return self._record_problem(code, tr_lazy("The compressed data breaks off here; any later records are lost."))

    def _damage(self, length: int | None) -> Problem:
        """The problem of a damaged record, given the length that its header states."""
        if length is None or length > MAX_PAYLOAD_BYTES:
            return self._record_problem("record-damaged", tr_lazy("The record's length is damaged."))
        return self._record_problem("record-damaged", tr_lazy("The record's data does not match its checksum."))

    def _final_damage(self, block: bytes, length: int | None) -> Problem:
        """The problem of damage after which no record follows. `block` starts with it."""
        if self._stream.error_code:
            return self._broken_compression(self._stream.error_code)
        if length is None and self._offset == 0:
            content = describe_content(block)
            if content:
                return self._file_problem("not-tfrecord", tr_lazy("This is {what}, not a TFRecord file.", what=content))
            return self._file_problem("not-tfrecord", tr_lazy("This file holds no record."))
        size = HEADER_BYTES if length is None else length + FRAME_BYTES
        if size <= MAX_PAYLOAD_BYTES and not self._stream.read(self._offset + size - 1, 1):
            return self._record_problem("file-cut", tr_lazy("The file ends inside this record."))
        return self._damage(length)

    def _problem_at_end(self) -> Problem | None:
        """What is wrong with a file whose data ends where a record would start."""
        if self._stream.error_code:
            return self._broken_compression(self._stream.error_code)
        if self._offset == 0:
            message = tr_lazy("The file is empty: its writer probably skipped every image.")
            return self._file_problem("file-empty", message)
        if isinstance(self._stream, CompressedStream) and self._stream.has_second_stream:
            message = tr_lazy("The file holds several ZLIB streams, and TensorFlow silently reads only the first.")
            return self._file_problem("tensorflow-refused", message)
        return None
