"""Opening record files: looking at their first records, then indexing all."""

import os
from array import array
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from xxhash import xxh3_128

from ..labels.splits import split_in
from ..model.language import tr
from ..model.manifest import Manifest
from ..model.problem import Problem
from ..model.watch import Watch
from ..records.example import Feature, Features, decode_example
from ..records.framing import HEADER_BYTES
from ..records.scan import Run, scan
from ..records.stream import detect_compression, open_stream
from .finding import Records, find_record_files, manifests_in, names_beside, sibling_shards
from .record_set import Finding, RecordFile, RecordSet, Stretch
from .view import Hints, View

_HEAD_RECORDS = 100
_HEAD_BYTES = 4_000_000


def first_records(path: Path, compression: str, count: int = _HEAD_RECORDS) -> list[Features]:
    stream, records, size = open_stream(path, compression), [], 0
    for run in scan(open_stream(path, compression)):
        for start, end in (
            zip(run.edges[:-1].tolist(), run.edges[1:].tolist(), strict=True) if isinstance(run, Run) else ()
        ):
            payload = stream.read(start + HEADER_BYTES, end - start - HEADER_BYTES - 4)
            features = decode_example(payload)
            records.append({"(payload)": Feature("bytes", [payload])} if features is None else features)
            size += len(payload)
            if len(records) == count or (size > _HEAD_BYTES and len(records) > 2):
                return records
    return records


class Opener:
    """Describes files one after another. Shards of one set share their view."""

    def __init__(self, hints: Hints) -> None:
        self.problems: list[Problem] = []
        self._hints = hints
        self._manifests: dict[Path, dict[str, tuple[Path, Manifest, str]]] = {}
        self._views: dict[object, View] = {}

    def describe(self, path: Path) -> RecordFile:
        if path.parent not in self._manifests:
            found = manifests_in(path.parent, self.problems)
            self._manifests[path.parent] = {
                shard.path: (file, one, shard.split) for file, one in found for shard in one.shards
            }
        manifest_path, manifest, split = self._manifests[path.parent].get(path.name, (None, None, split_in(path.name)))
        compression = detect_compression(path)
        first = first_records(path, compression, 1)
        shape = [
            (key, len(feature.values[0]) if "raw" in key and feature.kind == "bytes" and feature.values else 0)
            for features in first
            for key, feature in sorted(features.items())
        ]
        kind = path.parent, manifest_path, tuple(shape)
        if kind not in self._views or (self._views[kind].candidates and "-of-" not in path.name):
            self._views[kind] = self._view(path, compression, manifest)
        return RecordFile(path, compression, self._views[kind], split, manifest, manifest_path)

    def _view(self, path: Path, compression: str, manifest: Manifest | None) -> View:
        view = View.of(
            first_records(path, compression), self._hints, manifest.options.get("rename_keys") if manifest else None
        )
        if view.names or not (view.keys.label or view.keys.box_label):
            return view
        if manifest:
            return replace(view, names={class_id: name for name, class_id in manifest.classes.items()})
        return replace(view, names=names_beside(path, (view.keys.label, view.keys.box_label)))


def file_digest(path: Path, watch: Watch) -> str:
    digest = xxh3_128()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
            watch.stop_if_cancelled()
    return digest.hexdigest()


def _against_manifest(file: RecordFile, sound: int, watch: Watch) -> Iterator[Problem]:
    for shard in file.manifest.shards if file.manifest else ():
        if shard.path != file.path.name:
            continue
        if sound != shard.records:
            message = tr(
                "{written:record was|records were} written, but {found:,} can be read.",
                written=shard.records,
                found=sound,
            )
            yield Problem("manifest-mismatch", message, str(file.path))
        elif file_digest(file.path, watch) != shard.xxh3_128:
            yield Problem("manifest-mismatch", tr("The file's content is not what was written."), str(file.path))


def index_files(paths: list[Path], hints: Hints, watch: Watch) -> Iterator[Finding]:
    """All that a RecordSet is made of, as it is found."""
    opener, total, done = Opener(hints), sum(map(os.path.getsize, paths)), 0
    manifests = {}
    for path in paths:
        yield (file := opener.describe(path))
        stream, sound = open_stream(path, file.compression), 0
        for found in scan(stream):
            if isinstance(found, Run):
                sound += len(found.edges) - 1
                yield Stretch(found.first, array("q", found.edges.tobytes()))
            else:
                yield found
            watch.report("index", done + stream.stored_position, total)
        done += path.stat().st_size
        yield from _against_manifest(file, sound, watch)
        if file.manifest:
            manifests[file.manifest_path] = path.parent, file.manifest
    yield from opener.problems
    missing = {problem.file: problem for problem in sibling_shards(paths)[1]}
    for folder, manifest in manifests.values():
        listed = {folder / shard.path for shard in manifest.shards}
        gone = {path for path in listed if not path.exists()}
        if listed - gone <= set(paths):  # Whoever opens one split is not asking about the others.
            message = tr("The manifest lists this shard, but it is gone.")
            missing |= {str(path): Problem("manifest-mismatch", message, str(path)) for path in sorted(gone)}
    yield from missing.values()


def open_set(records: Records, hints: Hints, watch: Watch) -> RecordSet:
    opened = RecordSet()
    for finding in index_files(find_record_files(records), hints, watch):
        opened.add(finding)
    return opened
