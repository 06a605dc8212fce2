"""Finding every sound record of a file, and naming what lies between them."""

from collections.abc import Iterator
from typing import NamedTuple

import google_crc32c
import numpy as np

from ..model.errors import StudioError
from ..model.facts import Indices
from ..model.files import describe_content
from ..model.language import tr
from ..model.problem import Problem
from .framing import FRAME_BYTES, HEADER_BYTES, MAX_PAYLOAD_BYTES, crc32c, mask, payload_length
from .stream import CompressedStream, Stream

_FIRST_BLOCK_BYTES = 1 << 17  # Small, so that the first records are shown at once.
_BLOCK_BYTES = 1 << 21
_MAX_KNOWN_HEADERS = 100_000


class Run(NamedTuple):
    """Sound records that follow each other: the first one's number, and where each starts and the last ends."""

    first: int
    edges: Indices


def scan(stream: Stream) -> Iterator[Run | Problem]:
    """Both checksums of every record are checked. A damaged stretch takes one record number."""
    scanner = _Scanner(stream)
    try:
        yield from scanner.run()
    except StudioError as error:
        yield error.problem


class _Scanner:
    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._offset = self._number = 0
        self._sizes: dict[bytes, int] = {}  # Headers repeat, and a look-up is cheaper than a checksum.

    def _problem(self, code: str, message: str) -> Problem:
        return Problem(code, message, str(self._stream.path), record=self._number, offset=self._offset)

    def run(self) -> Iterator[Run | Problem]:
        stream, size, ended_in_damage = self._stream, _FIRST_BLOCK_BYTES, False
        while block := stream.read(self._offset, size):
            edges, size = self._sound_edges(block), min(size * 2, _BLOCK_BYTES)
            length = payload_length(block[:HEADER_BYTES])
            state = "sound" if len(edges) > 1 else self._examine(length, len(block))
            if state == "sound":
                if len(edges) == 1 and length is not None:
                    edges = np.array([0, length + FRAME_BYTES])
                yield Run(self._number, edges + self._offset)
                self._number += len(edges) - 1
                self._offset += int(edges[-1])
                continue
            following = self._next_header(self._offset + 1)
            yield self._describe(state, block, following)
            if following is None:
                ended_in_damage = True
                break
            self._offset, self._number, size = following, self._number + 1, _FIRST_BLOCK_BYTES // 16
        if stream.fault and not ended_in_damage:
            yield self._problem(stream.fault, tr("The compressed data breaks off here; any later records are lost."))
        elif not self._offset and not ended_in_damage:
            message = tr("The file is empty: its writer probably skipped every image.")
            yield Problem("file-empty", message, str(stream.path))
        if isinstance(stream, CompressedStream) and stream.has_second_stream and not stream.fault:
            message = tr("The file holds several ZLIB streams, and TensorFlow silently reads only the first.")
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

    def _examine(self, length: int | None, available: int) -> str:
        """Judge one record in pieces, so that a false length allocates nothing."""
        if length is None:
            return "cut" if available < HEADER_BYTES else "header"
        if length > MAX_PAYLOAD_BYTES:
            return "header"
        start, checksum = self._offset + HEADER_BYTES, 0
        for position in range(start, start + length, _BLOCK_BYTES):
            if not (piece := self._stream.read(position, min(_BLOCK_BYTES, start + length - position))):
                return "cut"
            checksum = google_crc32c.extend(checksum, piece)
        stored = self._stream.read(start + length, 4)
        if len(stored) < 4:
            return "cut"
        return "sound" if int.from_bytes(stored, "little") == mask(checksum) else "payload"

    def _next_header(self, offset: int) -> int | None:
        size = _FIRST_BLOCK_BYTES // 16
        while len(block := self._stream.read(offset, size)) >= HEADER_BYTES:
            # A header has four zero bytes, the top of its length, and then a checksum that is not zero.
            words = np.ndarray((len(block) - 3,), "<u4", block, strides=(1,))
            places = np.flatnonzero((words[4:-4] == 0) & (words[8:] != 0))
            sound = places[mask(_length_checksums(words[places])) == words[places + 8]]
            if len(sound):
                return offset + int(sound[0])
            offset, size = offset + len(block) - HEADER_BYTES + 1, min(size * 4, _BLOCK_BYTES)
        return None

    def _describe(self, state: str, block: bytes, following: int | None) -> Problem:
        stream = self._stream
        if following is None and not self._offset and payload_length(block[:HEADER_BYTES]) is None:
            what = describe_content(block)
            message = (
                tr("This is {what}, not a TFRecord file.", what=what) if what else tr("This file holds no record.")
            )
            return Problem("not-tfrecord", message, str(stream.path))
        if following is None and stream.fault:
            return self._problem(stream.fault, tr("The compressed data breaks off here; any later records are lost."))
        if following is None and state == "cut":
            return self._problem("file-cut", tr("The file ends inside this record."))
        if state == "header":
            return self._problem("record-damaged", tr("The record's length is damaged."))
        return self._problem("record-damaged", tr("The record's data does not match its checksum."))


# A CRC is linear, so that of a length is put together from one table for each of its four low bytes.
_ZERO_CHECKSUM = crc32c(bytes(8))
_BYTE_CHECKSUMS = np.array(
    [
        [crc32c((byte << shift).to_bytes(8, "little")) ^ _ZERO_CHECKSUM for byte in range(256)]
        for shift in (0, 8, 16, 24)
    ],
    np.uint32,
)


def _length_checksums(lengths: "np.ndarray") -> "np.ndarray":
    checksums = np.full(len(lengths), _ZERO_CHECKSUM, np.uint32)
    for place, table in enumerate(_BYTE_CHECKSUMS):
        checksums ^= table[(lengths >> 8 * place) & 0xFF]
    return checksums
