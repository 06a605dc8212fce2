"""Groups of near-duplicates among the samples that are written: the best of each, and what is wrong with the rest."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from ..model.language import Text, tr_lazy
from ..model.problem import Problem
from ..model.problem_list import ProblemList
from ..model.sample import DEFAULT_SPLIT
from ..model.sample_index import Indices, SampleIndex
from .across_samples import MakeProblem, name_or_place


def _label_sums(sample_index: SampleIndex, indices: Indices) -> NDArray[np.uint64]:
    """Equal for samples with the same text and as many of each class. Where their boxes lie does not count."""
    classes = sample_index.classes.take(indices)
    class_hashes = np.array([xxh3_64_intdigest(name.encode()) for name in sample_index.class_names], np.uint64)
    sums = np.zeros(len(indices), np.uint64)
    np.add.at(sums, classes.samples, class_hashes.take(classes.values))
    texts = sample_index.names_and_texts  # A regression's values are there too.
    if sample_index.has_texts or (len(indices) and texts[indices.item(0)][1]):
        order = np.argsort(indices)  # They unpack quicker in order.
        hashes = [xxh3_64_intdigest(texts[index][1].encode()) for index in indices[order].tolist()]
        sums[order] += np.array(hashes, np.uint64)
    return sums


class NearCopies:
    """The written samples that are in a group with another. `members` has them group by group, each with its best first.

    The best has the highest merit, and then the most bytes. `bests` has the best of each member's group.
    """

    def __init__(self, sample_index: SampleIndex, merits: NDArray[np.int64], make_problem: MakeProblem) -> None:
        assert sample_index.near_group is not None
        self._sample_index = sample_index
        self._make_problem = make_problem
        groups = sample_index.near_group
        sizes = np.bincount(groups[sample_index.written], minlength=groups.max(initial=0) + 1)
        members = np.flatnonzero(sample_index.written & (sizes.take(groups) > 1))
        file_bytes = sample_index.file_bytes[members].astype(np.int64)
        self.members: Indices = members[np.lexsort((-file_bytes, -merits[members], groups[members]))]
        _, self._starts, self._group_of = np.unique(groups[self.members], return_index=True, return_inverse=True)
        self.bests: Indices = self.members[self._starts[self._group_of]]

    def groups(self) -> list[Indices]:
        return np.split(self.members, self._starts[1:]) if len(self.members) else []

    def names(self) -> list[list[str]]:
        names = {index: self._name(index) for index in np.sort(self.members).tolist()}  # They unpack quicker in order.
        return [[names[index] for index in group.tolist()] for group in self.groups()]

    @cached_property
    def disagrees(self) -> NDArray[np.bool_]:
        """Whether each member has other classes, or another text, than its best."""
        sums = _label_sums(self._sample_index, self.members)
        differs: NDArray[np.bool_] = sums != sums[self._starts[self._group_of]]
        return differs

    @cached_property
    def is_surplus(self) -> NDArray[np.bool_]:
        """Whether each member can go. A group that disagrees is kept whole, since we cannot tell which is right."""
        is_in_doubt = np.isin(self._group_of, self._group_of[self.disagrees])
        is_surplus: NDArray[np.bool_] = (self.members != self.bests) & ~is_in_doubt
        return is_surplus

    @property
    def surplus(self) -> Indices:
        return np.sort(self.members[self.is_surplus])

    def add_problems(self, problems: ProblemList, dropped: bool, leaks_matter: bool) -> None:
        """A file with the same bytes as an earlier one has been reported as that, and is not reported again."""
        index = self._sample_index
        originals = index.originals()[self.members]
        is_dropped = self.is_surplus & dropped
        is_news = (self.members != self.bests) & (originals == self.members) & ~is_dropped
        self._add(problems, "left-out", is_dropped, self._looks_like)
        self._add(problems, "image-near-duplicate", is_news & ~self.disagrees, self._looks_like)
        self._add(problems, "duplicate-conflict", is_news & self.disagrees, self._other_labels)
        if leaks_matter:
            splits = index.written_splits()
            own = splits[self.members]
            leaks = (own != splits[self.bests]) & (own == splits[originals]) & ~is_dropped
            self._add(problems, "split-leak", leaks, self._other_split)

    def _add(
        self, problems: ProblemList, code: str, chosen: NDArray[np.bool_], describe: Callable[[int, int], Text]
    ) -> None:
        order = np.argsort(self.members[chosen])
        copies = self.members[chosen][order]
        bests = self.bests[chosen][order]
        problems.add_group(code, copies, partial(self._problem, code, copies, bests, describe))

    def _problem(
        self, code: str, copies: Indices, bests: Indices, describe: Callable[[int, int], Text], row: int
    ) -> Problem:
        return self._make_problem(copies.item(row), code, describe(copies.item(row), bests.item(row)))

    def _name(self, index: int) -> str:
        return name_or_place(self._sample_index, index, self._make_problem)

    def _looks_like(self, copy: int, best: int) -> Text:
        return tr_lazy("It looks the same as “{name}”.", name=self._name(best))

    def _other_labels(self, copy: int, best: int) -> Text:
        ours = self._sample_index.caption(copy)
        theirs = self._sample_index.caption(best)
        if ours == theirs:
            return tr_lazy("It looks the same as “{name}”, which has another number of boxes.", name=self._name(best))
        return tr_lazy(
            "It is “{ours}”, and looks the same as “{name}”, which is “{theirs}”.",
            ours=ours,
            theirs=theirs,
            name=self._name(best),
        )

    def _other_split(self, copy: int, best: int) -> Text:
        return tr_lazy(
            "It is in {ours}, and looks the same as “{name}” in {theirs}.",
            ours=self._sample_index.split_name(copy) or DEFAULT_SPLIT,
            theirs=self._sample_index.split_name(best) or DEFAULT_SPLIT,
            name=self._name(best),
        )
