"""The findings of a search, as orders of the grid's samples."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...checking.near_copies import NearCopies
from ...model.findings import Findings
from ...model.problem_list import CODE_NUMBERS, CODES
from ...model.sample_index import Indices, SampleIndex
from .boxes import Boxes
from .column import Numbers
from .query import Ordering

_LAST = 0xFFFF_FFFF


class GroupMark(NamedTuple):
    """What a tile says of its place in a group of near-duplicates. Groups count from 1."""

    group: int
    is_best: bool
    has_other_labels: bool
    split: str


class GroupCounts(NamedTuple):
    """Of all `groups`, some are `disagreeing` in their labels. The others have `surplus` images that are still written."""

    groups: int
    disagreeing: int
    surplus: int


class Groups(NamedTuple):
    """The samples that have near-duplicates, group by group and the best first, and the number of each one's group."""

    members: Indices
    numbers: Indices


class Found:
    """`copies` are the near-duplicates among the samples that are written. `indices_of` gives the sample of each image number, or -1."""

    def __init__(
        self,
        findings: Findings,
        sample_index: SampleIndex,
        copies: NearCopies | None,
        indices_of: Callable[[Numbers], Numbers] = np.asarray,
        keeps_splits: bool = True,
    ) -> None:
        self.findings = findings
        self.copies = copies
        self._index = sample_index
        self._indices_of = indices_of
        self._names_splits = keeps_splits and len(sample_index.split_names) > 1

    @cached_property
    def groups(self) -> Groups:
        """Those that are left out are there too, so that a group stays in its place while it is weeded."""
        found = self.findings.near_duplicates
        if found is None:
            return Groups(np.zeros(0, np.intp), np.zeros(0, np.intp))
        images = np.flatnonzero(np.bincount(found.groups).take(found.groups) > 1)
        images = images[self._indices_of(images) >= 0]
        file_bytes = self._index.file_bytes[self._indices_of(images)].astype(np.int64)
        images = images[np.lexsort((-file_bytes, -found.merits[images], found.groups[images]))]
        return Groups(self._indices_of(images), np.unique(found.groups[images], return_inverse=True)[1] + 1)

    @property
    def group_counts(self) -> GroupCounts:
        groups = int(self.groups.numbers.max(initial=0))
        if self.copies is None:
            return GroupCounts(groups, 0, 0)
        disagreeing = len(np.unique(self.copies.bests[self.copies.disagrees]))
        return GroupCounts(
            groups, disagreeing, int((self.copies.is_surplus & self._index.written[self.copies.members]).sum())
        )

    @property
    def poor_count(self) -> int:
        """How many of the samples that are written have a flaw."""
        return int(((self.flaw_ranks != _LAST) & self._index.written).sum())

    @cached_property
    def _disagreeing(self) -> set[int]:
        return set(self.copies.members[self.copies.disagrees].tolist()) if self.copies else set()

    @cached_property
    def group_ranks(self) -> Numbers:
        return _ranks(self.groups.members, len(self._index))

    @cached_property
    def flaw_ranks(self) -> Numbers:
        """Each kind of flaw by itself, with the worst first."""
        flaws = self.findings.flaws
        if flaws is None:
            return _ranks(np.zeros(0, np.intp), len(self._index))
        goodness = np.where(flaws.codes == CODE_NUMBERS["image-bright"], -flaws.values, flaws.values)
        indices = self._indices_of(flaws.images[np.lexsort((goodness, flaws.codes))])
        return _ranks(indices[indices >= 0], len(self._index))

    def flaw_of(self, index: int) -> str | None:
        """The code of a sample's flaw."""
        return self._flaws_by_index.get(index)

    @cached_property
    def _flaws_by_index(self) -> dict[int, str]:
        flaws = self.findings.flaws
        if flaws is None:
            return {}
        return dict(
            zip(self._indices_of(flaws.images).tolist(), map(CODES.__getitem__, flaws.codes.tolist()), strict=True)
        )

    def group_mark(self, index: int) -> GroupMark | None:
        rank = self.group_ranks.item(index) if index < len(self._index) else _LAST
        if rank == _LAST:
            return None
        members, numbers = self.groups
        better = members[numbers.searchsorted(numbers[rank]) : rank]
        written = self._index.written
        is_best = written.item(index) and not written[better].any()
        split = self._index.split_name(index) if self._names_splits else None
        return GroupMark(numbers.item(rank), is_best, index in self._disagreeing, split or "")


def _ranks(ordered: NDArray[np.integer], count: int) -> Numbers:
    """Each item's place in `ordered`. Those that are not in it come last."""
    ranks = np.full(count, _LAST, np.uint32)
    ranks[ordered] = np.arange(len(ordered))
    return ranks


def ordering_ranks(ordering: Ordering, sample_count: int, boxes: Boxes | None) -> Numbers:
    """For each sample, or for each of the `boxes`. Those that edits have added since come last."""
    samples = ordering.samples
    places = ordering.places
    is_there = (samples >= 0) & (samples < sample_count)
    if boxes is None or places is None:
        return _ranks(samples[is_there], sample_count)
    items = boxes.samples.searchsorted(samples) + places
    is_there &= items < boxes.samples.searchsorted(samples, "right")
    return _ranks(items[is_there], len(boxes.samples))
