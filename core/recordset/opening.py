"""Opening record files: looking at their first records, then indexing all."""

import os
from array import array
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ..labels.splits import split_in
from ..model.errors import unknown_key
from ..model.manifest import Manifest
from ..model.problem import Problem
from ..model.progress import Progress
from ..records.example import Features, features_or_payload
from ..records.framing import FRAME_BYTES, HEADER_BYTES
from ..records.scan import Run, scan
from ..records.stream import Stream, detect_compression, open_stream
from ..schema.inference import infer_schema
from ..schema.schema import Schema, SchemaOverrides
from .finding import Records, find_record_files, manifests_in, names_beside, shard_set, sibling_shards
from .incomplete import incomplete_outputs
from .manifests import lost_shards, shard_mismatches
from .record_set import Finding, RecordFile, RecordRange, RecordSet
from .remembered import remembered_scan

_HEAD_RECORDS = 100
_HEAD_BYTES = 4_000_000
_MIN_HEAD_RECORDS = 3


def _payloads(path: Path, compression: str, progress: Progress | None) -> Iterator[bytes]:
    stream = open_stream(path, compression)
    for found in scan(open_stream(path, compression), progress):
        if isinstance(found, Run):
            for start, end in pairwise(found.edges.tolist()):
                yield stream.read(start + HEADER_BYTES, end - start - FRAME_BYTES)


def first_records(path: Path, compression: str, progress: Progress | None = None) -> list[Features]:
    """The sound records from which a file's schema is inferred. There are fewer if they are large."""
    records = []
    total_bytes = 0
    for payload in _payloads(path, compression, progress):
        records.append(features_or_payload(payload))
        total_bytes += len(payload)
        if len(records) == _HEAD_RECORDS or (total_bytes > _HEAD_BYTES and len(records) >= _MIN_HEAD_RECORDS):
            break
    return records


class _Listing(NamedTuple):
    """A file's split, and the manifest that lists the file, if one does."""

    split: str | None
    manifest: Manifest | None = None
    manifest_path: Path | None = None


class Opener:
    """Describes files one after another. Shards of one set share their schema."""

    def __init__(self, overrides: SchemaOverrides, progress: Progress | None = None) -> None:
        self.problems: list[Problem] = []
        self._overrides = overrides
        self._progress = progress
        self._listings: dict[Path, _Listing] = {}
        self._folders: set[Path] = set()
        self._schemas: dict[tuple[Path, str], Schema] = {}

    def describe(self, path: Path) -> RecordFile:
        self._read_manifests(path.parent)
        listing = self._listings.get(path) or _Listing(split_in(path.name))
        compression = detect_compression(path)
        schema = self._schemas.get(shard_set(path))
        if not (schema and schema.seen_keys):  # An empty shard does not speak for the others.
            schema = self._infer_schema(path, compression, listing.manifest)
            self._schemas[shard_set(path)] = schema
        return RecordFile(
            path=path,
            compression=compression,
            schema=schema,
            split=listing.split,
            manifest=listing.manifest,
            manifest_path=listing.manifest_path,
            label_map=self._overrides.label_map,
        )

    def _read_manifests(self, folder: Path) -> None:
        if folder in self._folders:
            return
        self._folders.add(folder)
        for manifest_path, manifest in manifests_in(folder, self.problems):
            for shard in manifest.shards:
                self._listings[folder / shard.path] = _Listing(shard.split, manifest, manifest_path)

    def _infer_schema(self, path: Path, compression: str, manifest: Manifest | None) -> Schema:
        schema = infer_schema(first_records(path, compression, self._progress), self._overrides, manifest)
        keys = schema.keys_by_role()
        id_keys = [keys[role] for role in ("box_label", "label", "class_mask") if role in keys]
        if manifest or schema.class_names or not id_keys:
            return schema
        return replace(schema, class_names=names_beside(path, id_keys))


def index_files(
    paths: list[Path],
    overrides: SchemaOverrides,
    progress: Progress,
    stream_of: Callable[[RecordFile], Stream] | None = None,
    for_queries: bool = False,
) -> Iterator[Finding]:
    """All that a RecordSet is made of, as it is found."""
    opener = Opener(overrides, progress)
    total_bytes = sum(map(os.path.getsize, paths))
    done_bytes = 0
    files = []
    for path in paths:
        file = opener.describe(path)
        yield file
        files.append(file)
        stream = stream_of(file) if stream_of else open_stream(path, file.compression)
        sound_records = 0
        for found in (remembered_scan if for_queries else scan)(stream, progress):
            if isinstance(found, Run):
                sound_records += len(found.edges) - 1
                yield RecordRange(found.first, array("q", found.edges.tobytes()))
            else:
                yield found
            progress.report("index", done_bytes + stream.stored_position, total_bytes)
        done_bytes += path.stat().st_size
        yield from shard_mismatches(file, sound_records, progress)
    yield from incomplete_outputs(paths)
    yield from opener.problems
    _, missing_shards = sibling_shards(paths)
    one_for_each_file = {problem.file: problem for problem in (*missing_shards, *lost_shards(files))}
    yield from one_for_each_file.values()


def open_set(records: Records, overrides: SchemaOverrides, progress: Progress, for_queries: bool = False) -> RecordSet:
    """Index the records. Raises UsageError for a chosen key that they do not have."""
    opened = RecordSet()
    for finding in index_files(find_record_files(records), overrides, progress, opened.stream, for_queries):
        opened.add(finding)
    seen_keys = {key for file in opened.files for key in file.schema.seen_keys}
    for key in filter(None, overrides.keys.values()):
        if seen_keys and key not in seen_keys and not any(key in record.packed_features for record in opened):
            raise unknown_key(key, seen_keys)
    return opened
