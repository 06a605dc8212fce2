"""Opening record files: looking at their first records, then indexing all."""

import os
from array import array
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from ..labels.splits import split_in
from ..model.errors import UsageError
from ..model.language import tr_lazy
from ..model.manifest import Manifest
from ..model.problem import Problem
from ..model.progress import Progress
from ..records.example import Features, decode_example
from ..records.framing import FRAME_BYTES, HEADER_BYTES
from ..records.scan import Run, scan
from ..records.stream import Stream, detect_compression, open_stream
from .finding import Records, find_record_files, manifests_in, names_beside, shard_set, sibling_shards
from .manifests import lost_shards, shard_mismatches
from .record import whole_payload
from .record_set import Finding, RecordFile, RecordRange, RecordSet
from .view import SchemaOverrides, View

_HEAD_RECORDS = 100
_HEAD_BYTES = 4_000_000


def _payloads(path: Path, compression: str, progress: Progress | None) -> Iterator[bytes]:
    stream = open_stream(path, compression)
    for found in scan(open_stream(path, compression), progress):
        if isinstance(found, Run):
            for start, end in pairwise(found.edges.tolist()):
                yield stream.read(start + HEADER_BYTES, end - start - FRAME_BYTES)


def first_records(
    path: Path, compression: str, count: int = _HEAD_RECORDS, progress: Progress | None = None
) -> list[Features]:
    """Up to `count` sound records; fewer if they are large."""
    records, size = [], 0
    for payload in _payloads(path, compression, progress):
        features = decode_example(payload)
        records.append(whole_payload(payload) if features is None else features)
        size += len(payload)
        if len(records) == count or (size > _HEAD_BYTES and len(records) > 2):
            break
    return records


class Opener:
    """Describes files one after another. Shards of one set share their view."""

    def __init__(self, overrides: SchemaOverrides, progress: Progress | None = None) -> None:
        self.problems: list[Problem] = []
        self._overrides, self._progress = overrides, progress
        self._listed: dict[Path, tuple[str, Manifest, Path]] = {}
        self._folders: set[Path] = set()
        self._views: dict[tuple[Path, str], View] = {}

    def describe(self, path: Path) -> RecordFile:
        if path.parent not in self._folders:
            self._folders.add(path.parent)
            for file, found in manifests_in(path.parent, self.problems):
                self._listed |= {path.parent / shard.path: (shard.split, found, file) for shard in found.shards}
        split, manifest, manifest_path = self._listed.get(path, (split_in(path.name), None, None))
        compression, view = detect_compression(path), self._views.get(shard_set(path))
        if not (view and view.seen_keys):  # An empty shard does not speak for the others.
            view = self._views[shard_set(path)] = self._view(path, compression, manifest)
        return RecordFile(path, compression, view, split, manifest, manifest_path)

    def _view(self, path: Path, compression: str, manifest: Manifest | None) -> View:
        renamed = manifest.options.get("rename_keys") if manifest else None
        view = View.of(first_records(path, compression, progress=self._progress), self._overrides, renamed)
        if view.names or not (view.keys.label or view.keys.box_label):
            return view
        if manifest:
            return replace(view, names={class_id: name for name, class_id in manifest.classes.items()})
        return replace(view, names=names_beside(path, (view.keys.box_label, view.keys.label)))


def index_files(
    paths: list[Path],
    overrides: SchemaOverrides,
    progress: Progress,
    stream_of: Callable[[RecordFile], Stream] | None = None,
) -> Iterator[Finding]:
    """All that a RecordSet is made of, as it is found."""
    opener, total, done, files = Opener(overrides, progress), sum(map(os.path.getsize, paths)), 0, []
    for path in paths:
        yield (file := opener.describe(path))
        files.append(file)
        stream, sound = stream_of(file) if stream_of else open_stream(path, file.compression), 0
        for found in scan(stream, progress):
            if isinstance(found, Run):
                sound += len(found.edges) - 1
                yield RecordRange(found.first, array("q", found.edges.tobytes()))
            else:
                yield found
            progress.report("index", done + stream.stored_position, total)
        done += path.stat().st_size
        yield from shard_mismatches(file, sound, progress)
    yield from opener.problems
    yield from {problem.file: problem for problem in (*sibling_shards(paths)[1], *lost_shards(files))}.values()


def open_set(records: Records, overrides: SchemaOverrides, progress: Progress) -> RecordSet:
    """Raises UsageError for a chosen key that the records do not have."""
    opened = RecordSet()
    for finding in index_files(find_record_files(records), overrides, progress, opened.stream):
        opened.add(finding)
    seen = {key for file in opened.files for key in file.view.seen_keys}
    for key in filter(None, overrides.keys.values()):
        if seen and key not in seen and not any(key in record.features for record in opened):
            raise UsageError(
                tr_lazy("The records have no key “{key}”, only {keys}.", key=key, keys=", ".join(sorted(seen)))
            )
    return opened
