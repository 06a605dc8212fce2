"""The sound records of some files, each reachable by its index."""

import tempfile
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice, pairwise
from operator import lt
from pathlib import Path
from typing import NamedTuple

from ..model.errors import StudioError
from ..model.folders import cache_folder
from ..model.language import Text, tr_lazy
from ..model.manifest import Manifest
from ..model.problem import Problem
from ..model.problem_list import ProblemList
from ..model.progress import Progress
from ..records.framing import CHECKSUM_BYTES, HEADER_BYTES, payload_at
from ..records.stream import Stream, open_stream
from ..schema.schema import Schema
from .record import Record

_BATCH_BYTES = 2_000_000
_BATCH_RECORDS = 1000
_STREAMS_KEPT = 4  # A compressed file's checkpoints take up to 40 MB.


def _checked_payload(data: bytes, offset: int, path: Path) -> bytes:
    payload = payload_at(data, offset)
    if payload is None:
        raise StudioError(tr_lazy("The file has changed since it was opened."), "file-error", path)
    return payload


@dataclass
class RecordFile:
    """One file of a set. `path`, `compression` and `records`, which counts the sound ones, are public."""

    path: Path
    compression: str
    schema: Schema
    split: str | None = None
    manifest: Manifest | None = None
    manifest_path: Path | None = None
    records: int = 0
    label_map: Path | None = None  # The one that the user chose.


class RecordRange(NamedTuple):
    """Sound records that follow each other in the file last added.

    `first` is the number of the first in its file. `edges` are the offsets at which they start, and where the last ends.
    """

    first: int
    edges: "array[int]"


class Batch(NamedTuple):
    """Neighbouring records as they lie in their file, to be decoded in a worker."""

    file: RecordFile
    first_index: int
    first_number: int
    edges: "array[int]"
    data: bytes

    def records(self) -> Iterator[Record]:
        return map(self.record, range(len(self.edges) - 1))

    def record(self, position: int) -> Record:
        file = self.file
        start = self.edges[position]
        payload = _checked_payload(self.data, start - self.edges[0], file.path)
        return Record(self.first_index + position, file.path, self.first_number + position, start, payload, file.schema)

    def payloads(self) -> list[memoryview]:
        """Without checking them again: a scan of the file has done that."""
        data = memoryview(self.data)
        first = self.edges[0]
        return [
            data[start - first + HEADER_BYTES : end - first - CHECKSUM_BYTES] for start, end in pairwise(self.edges)
        ]


class BatchPlace(NamedTuple):
    """A batch that may not have been read yet. Whoever needs it reads it, unless its file is compressed."""

    file: RecordFile
    first_index: int
    first_number: int
    edges: "array[int]"
    data: bytes | None

    @property
    def size(self) -> int:
        return len(self.edges) - 1

    def read(self) -> Batch:
        data = self.data
        if data is None:
            data = Stream(self.file.path).read(self.edges[0], self.edges[-1] - self.edges[0])
        return Batch(self.file, self.first_index, self.first_number, self.edges, data)


Finding = RecordFile | RecordRange | Problem  # What indexing finds, and a RecordSet is made of.


class RecordSet:
    """A sequence of Record. `problems` names the damage that was passed over."""

    def __init__(self) -> None:
        self.files: list[RecordFile] = []
        self.problems = ProblemList()
        self._ranges: list[tuple[RecordFile, RecordRange]] = []
        self._firsts = [0]  # The index at which each range starts, and the count of all records.
        self._streams: dict[Path, Stream] = {}

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_streams": {}}

    def __len__(self) -> int:
        return self._firsts[-1]

    def __getitem__(self, index: int) -> Record:
        index = range(len(self))[index]
        file, number, start, end = self._locate(index)
        payload = _checked_payload(self.stream(file).read(start, end - start), 0, file.path)
        return Record(index, file.path, number, start, payload, file.schema)

    def __iter__(self) -> Iterator[Record]:
        return (record for batch in self.batches() for record in batch.records())

    @property
    def schema(self) -> Schema:
        """The schema that speaks for the set: that of the first file with a layout, or else of the first file."""
        return next((file.schema for file in self.files if file.schema.layout), self.files[0].schema)

    @property
    def layout(self) -> str | None:
        """The name of the nearest of our layouts."""
        return self.schema.layout if self.files else None

    def add(self, finding: Finding) -> None:
        if isinstance(finding, RecordFile):
            self.files.append(finding)
        elif isinstance(finding, Problem):
            self.problems.append(finding)
        else:
            self._ranges.append((self.files[-1], finding))
            self.files[-1].records += len(finding.edges) - 1
            self._firsts.append(len(self) + len(finding.edges) - 1)

    def stream(self, file: RecordFile) -> Stream:
        """A file's stream. Those last used are kept, with their checkpoints. Several threads may ask at once."""
        stream = self._streams.get(file.path) or open_stream(file.path, file.compression)
        if file.compression != "none":
            others = [pair for pair in self._streams.items() if pair[0] != file.path]
            self._streams = dict([*others, (file.path, stream)][-_STREAMS_KEPT:])
        return stream

    def prepare_jumps(self, progress: Progress) -> None:
        """Lay the checkpoints of compressed files anew, in a thread. They cannot leave the process that indexed."""
        compressed = {file.path: file for file in self.files if file.compression != "none"}
        wanted = list(compressed)[:_STREAMS_KEPT]
        for file, record_range in self._ranges:
            if file.path in wanted:
                progress.stop_if_cancelled()
                self.stream(file).read(record_range.edges[-1] - 1, 1)

    def file_of(self, index: int) -> RecordFile:
        return self._locate(index)[0]

    def problem(self, index: int, code: str, message: Text) -> Problem:
        file, number, start, _ = self._locate(index)
        return Problem(code, message, str(file.path), record=number, offset=start, index=index)

    def _locate(self, index: int) -> tuple[RecordFile, int, int, int]:
        """A record's file, its number in that file, and the offsets of its start and end."""
        range_index = bisect_right(self._firsts, index) - 1
        file, (first_number, edges) = self._ranges[range_index]
        position = index - self._firsts[range_index]
        return file, first_number + position, edges[position], edges[position + 1]

    def edges(self) -> Iterator["array[int]"]:
        """For each run of records, the offsets at which they start, and where the last ends."""
        return (record_range.edges for _, record_range in self._ranges)

    def batches(self) -> Iterator[Batch]:
        return (place.read() for place in self.places())

    def places(self, wanted: Sequence[int] | None = None) -> Iterator[BatchPlace]:
        """Those of all batches, or of those that hold one of the `wanted` indices, which ascend."""
        stream = None
        for first_index, (file, (first_number, edges)) in zip(self._firsts, self._ranges, strict=False):
            if stream is None or stream.path != file.path:  # One of its own, so as not to disturb browsing.
                stream = open_stream(file.path, file.compression)
            without_manifest = RecordFile(file.path, file.compression, file.schema, split=file.split)
            end = 0
            while (start := end) < len(edges) - 1:
                fitting = bisect_right(edges, edges[start] + _BATCH_BYTES) - 1
                end = max(start + 1, min(fitting, start + _BATCH_RECORDS))
                if wanted is None or bisect_left(wanted, first_index + start) != bisect_left(wanted, first_index + end):
                    data = None if file.compression == "none" else stream.read(edges[start], edges[end] - edges[start])
                    yield BatchPlace(
                        without_manifest, first_index + start, first_number + start, edges[start : end + 1], data
                    )

    def take(self, indices: Sequence[int]) -> Iterator[Record]:
        """These records, in this order. The files are read once from start to end, since a jump in a compressed one is slow."""
        if all(map(lt, indices, islice(indices, 1, None))):
            yield from self._take_ascending(indices)
            return
        ascending = array("q", sorted(set(indices)))
        with tempfile.TemporaryFile(dir=cache_folder()) as spool:
            sizes = (spool.write(record.payload) for record in self._take_ascending(ascending))
            offsets = array("q", accumulate(sizes, initial=0))
            for index in indices:
                place = bisect_left(ascending, index)
                spool.seek(offsets[place])
                file, number, start, _ = self._locate(index)
                yield Record(
                    index, file.path, number, start, spool.read(offsets[place + 1] - offsets[place]), file.schema
                )

    def _take_ascending(self, indices: Sequence[int]) -> Iterator[Record]:
        for place in self.places(indices):
            batch = place.read()
            first = bisect_left(indices, place.first_index)
            for index in indices[first : bisect_left(indices, place.first_index + place.size)]:
                yield batch.record(index - place.first_index)
