"""The sound records of some files, each reachable by its index."""

from array import array
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..model.errors import StudioError
from ..model.language import tr
from ..model.manifest import Manifest
from ..model.problem import Problem, Problems
from ..records.framing import HEADER_BYTES, payload_at
from ..records.stream import Stream, open_stream
from .record import Record
from .view import View

_BATCH_BYTES = 2_000_000
_BATCH_RECORDS = 1000


@dataclass
class RecordFile:
    """`path`, `compression` and `records` (the sound ones) are public."""

    path: Path
    compression: str
    view: View
    split: str | None = None
    manifest: Manifest | None = None
    manifest_path: Path | None = None
    records: int = 0


class Stretch(NamedTuple):
    """Sound records that follow each other in the file last added."""

    first: int
    edges: "array[int]"


class Batch(NamedTuple):
    """Neighbouring records as they lie in their file, to be understood in a worker."""

    file: RecordFile
    first_index: int
    first_number: int
    edges: "array[int]"
    data: bytes

    def records(self) -> Iterator[Record]:
        base, file = self.edges[0], self.file
        for place, start in enumerate(self.edges[:-1]):
            payload = self.data[start - base + HEADER_BYTES : self.edges[place + 1] - base - 4]
            yield Record(self.first_index + place, file.path, self.first_number + place, start, payload, file.view)


Finding = RecordFile | Stretch | Problem


class RecordSet:
    """A sequence of Record. `problems` names the damage that was passed over."""

    def __init__(self) -> None:
        self.files: list[RecordFile] = []
        self.problems = Problems()
        self._stretches: list[tuple[RecordFile, Stretch]] = []
        self._firsts = [0]
        self._streams: dict[Path, Stream] = {}

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_streams": {}}

    def __len__(self) -> int:
        return self._firsts[-1]

    def __getitem__(self, index: int) -> Record:
        index = range(len(self))[index]
        file, number, start, end = self._locate(index)
        if (payload := payload_at(self.stream(file).read(start, end - start))) is None:
            raise StudioError(tr("The file has changed since it was opened."), "file-error", file.path)
        return Record(index, file.path, number, start, payload, file.view)

    def __iter__(self) -> Iterator[Record]:
        return (record for batch in self.batches() for record in batch.records())

    @property
    def layout(self) -> str | None:
        """The nearest of our layouts, in the first file that has one."""
        return next(filter(None, (file.view.keys.layout for file in self.files)), None)

    def add(self, finding: Finding) -> None:
        if isinstance(finding, RecordFile):
            self.files.append(finding)
        elif isinstance(finding, Problem):
            self.problems.append(finding)
        else:
            self._stretches.append((self.files[-1], finding))
            self.files[-1].records += len(finding.edges) - 1
            self._firsts.append(len(self) + len(finding.edges) - 1)

    def stream(self, file: RecordFile) -> Stream:
        if file.path not in self._streams:
            self._streams[file.path] = open_stream(file.path, file.compression)
        return self._streams[file.path]

    def file_of(self, index: int) -> RecordFile:
        return self._locate(index)[0]

    def problem(self, index: int, code: str, message: str) -> Problem:
        file, number, start, _ = self._locate(index)
        return Problem(code, message, str(file.path), record=number, offset=start, index=index)

    def _locate(self, index: int) -> tuple[RecordFile, int, int, int]:
        place = bisect_right(self._firsts, index) - 1
        (file, stretch), within = self._stretches[place], index - self._firsts[place]
        return file, stretch.first + within, stretch.edges[within], stretch.edges[within + 1]

    def batches(self) -> Iterator[Batch]:
        stream, slim = None, None
        for first_index, (file, (first_number, edges)) in zip(self._firsts, self._stretches, strict=False):
            if not (stream and slim) or stream.path != file.path:  # A stream of its own leaves no checkpoints behind.
                stream = open_stream(file.path, file.compression)
                slim = RecordFile(file.path, file.compression, file.view, file.split)
            start = 0
            while start < len(edges) - 1:
                end = (
                    bisect_right(
                        edges, edges[start] + _BATCH_BYTES, start + 2, min(len(edges), start + _BATCH_RECORDS + 1)
                    )
                    - 1
                )
                data = stream.read(edges[start], edges[end] - edges[start])
                if len(data) < edges[end] - edges[start]:
                    raise StudioError(tr("The file has changed since it was opened."), "file-error", file.path)
                yield Batch(slim, first_index + start, first_number + start, edges[start : end + 1], data)
                start = end
