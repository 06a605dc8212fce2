"""What only shows across samples: copies, leaks, and class names that look alike."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..model.language import N_, Text, tr_lazy
from ..model.problem import Problem
from ..model.problem_list import ProblemList
from ..model.sample import DEFAULT_SPLIT
from ..model.sample_index import SampleIndex

_MAX_NAMES_COMPARED = 3000
_RARER_BY = 5
_LONG_NAME = 6
MakeProblem = Callable[[int, str, Text], Problem]  # From a sample's index, a code and a message.


def name_or_place(sample_index: SampleIndex, index: int, make_problem: MakeProblem) -> str:
    """Other people's records may have no names, and are then known by their place."""
    return sample_index.name(index) or make_problem(index, "image-duplicate", "").place


class Copies:
    """The written samples whose image an earlier one has too. `is_copy` says of each sample whether it is one."""

    def __init__(self, sample_index: SampleIndex, make_problem: MakeProblem) -> None:
        self._sample_index = sample_index
        self._make_problem = make_problem
        self._originals = sample_index.originals()
        self.is_copy = sample_index.written & (self._originals != np.arange(len(sample_index), dtype=np.int32))

    def add_problems(
        self, problems: ProblemList, dropped: bool, leaks_matter: bool, written: NDArray[np.bool_] | bool = True
    ) -> None:
        """Copies that are `dropped` are listed as left out, and cannot leak. Nor can those no longer `written`."""
        conflicts = self._differ_in(self._sample_index.label_hash)
        if dropped:
            self._add(problems, "left-out", self.is_copy, self._same_bytes)
        else:
            self._add(problems, "image-duplicate", self.is_copy & ~conflicts & written, self._same_bytes)
        self._add(problems, "duplicate-conflict", conflicts, self._other_labels)
        if leaks_matter and not dropped and len(self._sample_index.split_names) > 1:
            leaks = self._differ_in(self._sample_index.written_splits()) & written
            self._add(problems, "split-leak", leaks, self._other_split)

    def _differ_in(self, column: NDArray[Any]) -> NDArray[np.bool_]:
        """Whether each sample is a copy that has another value than its original."""
        differs: NDArray[np.bool_] = self.is_copy & (column != column.take(self._originals))
        return differs

    def _add(
        self, problems: ProblemList, code: str, chosen: NDArray[np.bool_], describe: Callable[[int, int], Text]
    ) -> None:
        copies = np.flatnonzero(chosen).astype(np.int32)
        problems.add_group(code, copies, partial(self._problem, code, copies, describe))

    def _problem(self, code: str, copies: NDArray[np.int32], describe: Callable[[int, int], Text], row: int) -> Problem:
        copy = copies.item(row)
        return self._make_problem(copy, code, describe(copy, self._originals.item(copy)))

    def _name(self, index: int) -> str:
        return name_or_place(self._sample_index, index, self._make_problem)

    def _same_bytes(self, copy: int, original: int) -> Text:
        return tr_lazy("It has the same bytes as “{name}”.", name=self._name(original))

    def _other_labels(self, copy: int, original: int) -> Text:
        ours = self._sample_index.caption(copy)
        theirs = self._sample_index.caption(original)
        name = self._name(original)
        if ours == theirs:
            return tr_lazy("The same image has other boxes as “{name}”.", name=name)
        return tr_lazy(
            "The same image is “{ours}” here and “{theirs}” as “{name}”.", ours=ours, theirs=theirs, name=name
        )

    def _other_split(self, copy: int, original: int) -> Text:
        ours = self._sample_index.split_name(copy) or DEFAULT_SPLIT
        theirs = self._sample_index.split_name(original) or DEFAULT_SPLIT
        return tr_lazy(
            "It is in {ours}, and in {theirs} as “{name}”.", ours=ours, theirs=theirs, name=self._name(original)
        )


@lru_cache(_MAX_NAMES_COMPARED)  # The names are compared again after each edit.
def _normalised(name: str) -> str:
    """Without case, spaces, inner hyphens, underscores and a final point."""
    return re.sub(r"\s|_|(?!^)-|\.$", "", unicodedata.normalize("NFKC", name).casefold())


@lru_cache(2)  # Most edits change no name.
def _one_typo_apart(names: tuple[str, ...]) -> list[tuple[str, str]]:
    if len(names) < 2:
        return []
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    distances = process.cdist(names, names, scorer=OSA.distance, processor=str.casefold, score_cutoff=1)
    return [(names[first], names[second]) for first, second in np.argwhere(np.tril(distances == 1)).tolist()]


def _is_likely_typo(rare: str, common: str, counts: Mapping[str, int]) -> bool:
    """Short names such as car and cat are one typo apart by chance, so one of them must also be much rarer."""
    if len(rare) >= _LONG_NAME or sorted(rare.casefold()) == sorted(common.casefold()):
        return True
    return counts[rare] * _RARER_BY <= counts[common] and (len(rare) > 3 or counts[rare] < 3)


def spelled_alike(names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each name that differs from an earlier one only by case or spacing, with the first such."""
    first_names: dict[str, str] = {}
    for name in names:
        normal_form = _normalised(name)
        is_letter = len(normal_form) < 2  # The letters A and a are two classes.
        if not is_letter and first_names.setdefault(normal_form, name) != name:
            yield name, first_names[normal_form]


def similar_classes(counts: Mapping[str, int]) -> Iterator[tuple[str, str]]:
    """Pairs of class names, the rarer first, that differ only by case, punctuation or a typo."""
    commonest_first = sorted(counts, key=lambda name: (-counts[name], name))
    alike = dict(spelled_alike(commonest_first))
    yield from alike.items()
    normal_forms = {name: _normalised(name) for name in commonest_first if name not in alike}
    words = [name for name, form in normal_forms.items() if len(form) > 2 and not re.search(r"\d", form)]
    ranks = {name: rank for rank, name in enumerate(words[:_MAX_NAMES_COMPARED])}
    for pair in _one_typo_apart(tuple(sorted(ranks))):
        common, rare = sorted(pair, key=ranks.__getitem__)
        if _is_likely_typo(rare, common, counts):
            yield rare, common


def _first_sample_by_class(sample_index: SampleIndex) -> dict[str, int]:
    classes = sample_index.classes
    firsts = np.full(len(sample_index.class_names), len(sample_index), np.int32)
    np.minimum.at(firsts, classes.values, classes.samples)
    return dict(zip(sample_index.class_names, firsts.tolist(), strict=True))


def class_problems(sample_index: SampleIndex, expected: Collection[str] = ()) -> Iterator[Problem]:
    """Class names that look alike, and `expected` classes of which nothing is written."""
    counts = sample_index.class_counts
    written = {name: count for name, count in counts.items() if count}
    similar = list(similar_classes(written))
    first_samples = _first_sample_by_class(sample_index) if similar else {}
    counted = N_("{count:box|boxes}") if sample_index.box_count.any() else N_("{count:image|images}")
    for rare, common in similar:
        message = tr_lazy(
            "“{rare}” ({rare_count}) looks like “{common}” ({common_count}).",
            rare=rare,
            rare_count=tr_lazy(counted, count=counts[rare]),
            common=common,
            common_count=tr_lazy(counted, count=counts[common]),
        )
        yield Problem("class-similar", message, index=first_samples[rare])
    for name in expected:
        if written and name in counts and name not in written:
            yield Problem("class-vanished", tr_lazy("Nothing of the class “{name}” will be written.", name=name))
