"""What has changed between two sets of records."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ..model.pairing import UNPAIRED
from ..model.problem_list import ProblemList
from ..model.progress import Progress
from ..model.sample import DEFAULT_SPLIT
from ..model.sample_index import Indices
from ..processes.pool import Workers
from ..records.changing import feature_digests
from ..recordset.record import Record
from ..recordset.record_set import RecordSet
from .diff_pairs import IGNORED_KEY, outline, pair_records


class Change(NamedTuple):
    """A record, and the keys that differ in it. `old` and `new` are its indices in the two sets."""

    name: str
    keys: list[str]
    old: int
    new: int


class Move(NamedTuple):
    """A record that is in another split now."""

    name: str
    old_split: str
    new_split: str
    old: int
    new: int


@dataclass
class Diff:
    """`same` counts the records whose features are the same, also if they have moved. `classes` has an old and a new id.

    `problems` name the damage in either set. What it has cost is taken for absent.
    """

    same: int = 0
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    changed: list[Change] = field(default_factory=list)
    moved: list[Move] = field(default_factory=list)
    classes: dict[str, tuple[int, int]] = field(default_factory=dict)
    problems: ProblemList = field(default_factory=ProblemList)
    _added_indices: list[int] = field(default_factory=list, repr=False)
    _removed_indices: list[int] = field(default_factory=list, repr=False)

    @property
    def differs(self) -> bool:
        return bool(self.added or self.removed or self.changed or self.moved or self.classes)

    def to_json(self) -> dict[str, Any]:
        problems = {"problems": [problem.to_json() for problem in self.problems]} if len(self.problems) else {}
        return {
            "same": self.same,
            "added": self.added,
            "removed": self.removed,
            "changed": [{"name": change.name, "keys": change.keys} for change in self.changed],
            "moved": [{"name": move.name, "from": move.old_split, "to": move.new_split} for move in self.moved],
            "classes": {name: list(ids) for name, ids in self.classes.items()},
            **problems,
        }


def _name(*records: Record) -> str:
    """The first name that they have, or else the place of the first."""
    return next(filter(None, (record.name for record in records)), f"{records[0].file.name}#{records[0].number}")


def differing_keys(old: bytes, new: bytes) -> list[str]:
    """The keys in which two payloads differ."""
    differing = feature_digests(old).items() ^ feature_digests(new).items()
    return sorted({key for key, _ in differing} - {IGNORED_KEY})


def diff_records(old: RecordSet, new: RecordSet, progress: Progress) -> Diff:
    with Workers(progress) as workers:
        old_marks, old_ids = outline(old, workers, progress)
        new_marks, new_ids = outline(new, workers, progress)
    partners = pair_records(old_marks, new_marks)
    paired = np.flatnonzero(partners != UNPAIRED)

    def read(records: RecordSet, indices: Indices) -> Iterator[Record]:
        for done, record in enumerate(records.take(indices.tolist()), 1):
            progress.report("compare", done, len(indices))
            yield record

    def differing_in(mark: str) -> Iterator[tuple[Record, Record]]:
        indices = paired[old_marks[mark][partners[paired]] != new_marks[mark][paired]]
        return zip(old.take(partners[indices].tolist()), read(new, indices), strict=True)

    def split_of(records: RecordSet, record: Record) -> str:
        return records.file_of(record.index).split or DEFAULT_SPLIT

    added = np.flatnonzero(partners == UNPAIRED)
    removed = np.setdiff1d(np.arange(len(old)), partners)
    changed = [
        Change(_name(now, was), differing_keys(was.payload, now.payload), was.index, now.index)
        for was, now in differing_in("content")
    ]
    moved = [
        Move(_name(now, was), split_of(old, was), split_of(new, now), was.index, now.index)
        for was, now in differing_in("split")
    ]
    return Diff(
        same=len(paired) - len(changed),
        added=list(map(_name, read(new, added))),
        removed=list(map(_name, read(old, removed))),
        changed=changed,
        moved=moved,
        classes={
            name: (old_ids[name], new_ids[name])
            for name in sorted(old_ids.keys() & new_ids)
            if old_ids[name] != new_ids[name]
        },
        problems=ProblemList(dict.fromkeys([*old.problems, *new.problems])),
        _added_indices=added.tolist(),
        _removed_indices=removed.tolist(),
    )
