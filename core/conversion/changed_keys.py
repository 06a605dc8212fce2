"""The diff between earlier records and those that will be written. Only records whose hashes differ are read and encoded."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np

from ..checking.check import CheckOutcome
from ..growing.base import Base
from ..images.joined_source import images_of
from ..inspection.diff import Change, Diff, Move, differing_keys
from ..model.batches import batches
from ..model.image_info import ImageInfo
from ..model.packed import PackedList
from ..model.pairing import UNPAIRED
from ..model.progress import Progress
from ..model.sample_index import Indices
from ..processes.pool import Workers
from ..records.framing import FRAME_BYTES, HEADER_BYTES
from ..records.scan import Run, scan
from ..records.stream import detect_compression, open_stream
from .changes import Changes
from .units import RecordSettings, WriteUnit, payloads_of

_UNIT_BYTES = 3_000_000
_MAX_UNIT_RECORDS = 500


class _CompareUnit(NamedTuple):
    """Samples, and their earlier records. A record that cannot be read any more is empty."""

    new: WriteUnit
    old: list[bytes]


def _compare_unit(unit: _CompareUnit) -> list[list[str]]:
    new = payloads_of(unit.new)
    return [differing_keys(old, head + image) for old, head, image in zip(unit.old, new.heads, new.images, strict=True)]


def _sound_payloads(path: Path, numbers: Indices, progress: Progress) -> Iterator[tuple[int, bytes]]:
    """Those of a file's records with these ascending numbers that are still whole."""
    compression = detect_compression(path)
    stream = open_stream(path, compression)
    for run in scan(open_stream(path, compression), progress):
        if not isinstance(run, Run):
            continue
        first, end = numbers.searchsorted([run.first, run.first + len(run.edges) - 1])
        for number in numbers[first:end].tolist():
            start, stop = run.edges[number - run.first : number - run.first + 2].tolist()
            yield number, stream.read(start + HEADER_BYTES, stop - start - FRAME_BYTES)
        if end == len(numbers):
            return


def _earlier_payloads(base: Base, numbers: Indices, progress: Progress) -> Iterator[bytes]:
    """The records with these ascending numbers."""
    starts = np.cumsum([0, *(file.records for file in base.files)]).tolist()
    for file, (start, end) in zip(base.files, pairwise(starts), strict=True):
        wanted = numbers[numbers.searchsorted(start) : numbers.searchsorted(end)] - start
        given = 0
        with suppress(FileNotFoundError):  # The list of samples has outlived its shard.
            for number, payload in _sound_payloads(file.path, wanted, progress) if len(wanted) else ():
                lost = int(wanted.searchsorted(number)) - given
                yield from [*[b""] * lost, payload]
                given += lost + 1
        yield from [b""] * (len(wanted) - given)


def _maybe_changed(changes: Changes, settings: RecordSettings) -> Indices:
    """The places of the samples whose records may differ, in the order of those."""
    match = changes.match
    places = match.kept
    if match.base.encoding == (settings.encoder, settings.resizing) and not changes.new_ids:
        places = np.union1d(changes.relabelled(or_unknown=True), changes.with_other_image())
    places = places[~match.is_renamed[places]]
    return places[np.argsort(match.partners[places])]


def _changed(
    changes: Changes, outcome: CheckOutcome, settings: RecordSettings, workers: Workers, progress: Progress
) -> Iterator[Change]:
    match = changes.match
    places = _maybe_changed(changes, settings)
    if not len(places):
        return
    source = images_of(outcome.checked.dataset.labels)
    samples = outcome.samples.for_random_access()
    images = cast(PackedList[ImageInfo], outcome.checked.images.for_random_access())

    def units() -> Iterator[_CompareUnit]:
        pairs = zip(places.tolist(), _earlier_payloads(match.base, match.partners[places], progress), strict=True)
        for batch in batches(pairs, lambda pair: len(pair[1]), _UNIT_BYTES, _MAX_UNIT_RECORDS):
            indices = [match.written.item(place) for place, _ in batch]
            files = source.part(match.names[place] for place, _ in batch)
            new = WriteUnit(settings, files, "", samples.take(indices), images.take(indices), indices)
            yield _CompareUnit(new, [payload for _, payload in batch])

    record_indices = changes.record_indices()
    all_keys = (keys for unit in workers.map(_compare_unit, units()) for keys in unit)
    for done, (place, keys) in enumerate(zip(places.tolist(), all_keys, strict=True), 1):
        progress.report("compare", done, len(places))
        if keys:
            yield Change(match.names[place], keys, match.partners.item(place), record_indices.item(place))


def _moves(changes: Changes) -> Iterator[Move]:
    match = changes.match
    record_indices = changes.record_indices()
    for place in changes.moved().tolist():
        number = match.partners.item(place)
        old_split = match.base.split_names[match.base.splits[number]]
        yield Move(match.names[place], old_split, changes.split_at(place), number, record_indices.item(place))


def diff_with_base(
    changes: Changes, outcome: CheckOutcome, settings: RecordSettings, workers: Workers, progress: Progress
) -> Diff:
    """What a diff of the base and the output gives. So a renamed image is removed and added here."""
    match = changes.match
    is_added = (match.partners == UNPAIRED) | match.is_renamed
    added = np.flatnonzero(is_added)
    added = added[np.argsort(changes.record_indices()[added])]
    is_removed = np.ones(len(match.base.names), bool)
    is_removed[match.partners[~is_added]] = False
    changed = sorted(_changed(changes, outcome, settings, workers, progress), key=lambda change: change.new)
    return Diff(
        same=len(match.written) - len(added) - len(changed),
        added=[match.names[place] for place in added.tolist()],
        removed=list(map(match.base.title_of, np.flatnonzero(is_removed).tolist())),
        changed=changed,
        moved=sorted(_moves(changes), key=lambda move: move.new),
        classes=changes.new_ids,
    )
