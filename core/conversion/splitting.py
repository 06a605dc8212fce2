"""Dividing samples into splits: as the labels say, or anew with each class in proportion."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..model.errors import UsageError
from ..model.language import tr_lazy
from ..model.problem import Problem
from ..model.sample_index import NO_GROUP, Indices, SampleIndex
from ..model.stage_options import WriteOptions

Splits = dict[str, Indices]  # The sorted indices of each split's samples.


def split_samples(
    sample_index: SampleIndex, moved: NDArray[np.int32], options: WriteOptions
) -> tuple[Splits, list[Problem]]:
    """The splits that have samples, training first, and how they differ from those that were given."""
    if options.group_pattern and not options.split:
        raise UsageError(tr_lazy("Keeping images together[[ (--group-pattern)]] needs a split[[ (--split)]]."))
    if not sample_index.written.any():
        return {}, []
    notes = []
    if options.split:
        splits, unmatched = split_anew(sample_index, options.split, options.seed, options.group_pattern)
        splits, divided = _with_moved(splits, sample_index, moved, options.group_pattern)
        numbers = np.flatnonzero(np.bincount(np.delete(sample_index.split, moved)))
        if any(sample_index.split_names[number] for number in numbers.tolist()):
            notes.append(tr_lazy("The labels' own splits are replaced, as you asked."))
        if divided:
            notes.append(
                tr_lazy(
                    "Your edits put {count:image|images} into another split than a copy, or its group.", count=divided
                )
            )
        if unmatched:
            notes.append(tr_lazy("The group pattern does not fit {count:name|names}.", count=unmatched))
    else:
        splits, undeclared = _declared_splits(sample_index)
        if options.group_column and len(splits) == 1:
            notes.append(tr_lazy("The group column changes nothing until there are several splits[[ (--split)]]."))
        if undeclared and set(splits) != {"train"}:
            notes.append(tr_lazy("{count:sample has|samples have} no split, and will be in train.", count=undeclared))
    empty = [name for name, samples in splits.items() if not len(samples)]
    notes += [tr_lazy("The split “{name}” is empty, and gets no file.", name=name) for name in empty]
    names = sorted((name for name in splits if name not in empty), key=lambda name: not name.startswith("train"))
    return {name: splits[name] for name in names}, [Problem("split-changed", note) for note in notes]


def _declared_splits(sample_index: SampleIndex) -> tuple[Splits, int]:
    """The labels' own splits, and how many samples have none. Those go into train."""
    members = {
        name: np.flatnonzero(sample_index.written & (sample_index.split == number))
        for number, name in enumerate(sample_index.split_names)
        if name in sample_index.used_split_names
    }
    splits = {name: samples for name, samples in members.items() if name}
    nothing = np.zeros(0, np.int64)
    undeclared = members.get(None, nothing)
    if len(undeclared):
        splits["train"] = np.sort(np.concatenate([undeclared, splits.get("train", nothing)]))
    return splits, len(undeclared)


def _pattern_groups(sample_index: SampleIndex, pattern: str) -> NDArray[np.int64]:
    """A number for each sample, which is equal where the pattern finds the same group in the name."""
    search = re.compile(pattern).search
    matches = (search(name) for name, _ in sample_index.names_and_texts)
    groups = (hash(match[1]) if match and match[1] else NO_GROUP for match in matches)
    return np.fromiter(groups, np.int64, len(sample_index))


def _connected_groups(keys: list[NDArray[Any]]) -> Indices:
    """Each sample's group, named by its first member. Samples that share any key are in one group."""
    groups = np.arange(len(keys[0]))
    key_numbers = [np.unique(key, return_inverse=True)[1] for key in keys]
    while True:
        before = groups
        for numbers in key_numbers:
            lowest = np.full(len(groups), len(groups))
            np.minimum.at(lowest, numbers, groups)
            groups = lowest[numbers]
        groups = groups[groups]
        if np.array_equal(groups, before):
            return groups


def _rarest_classes(sample_index: SampleIndex) -> Indices:
    """The rank of each sample's rarest class. Of two equally rare, the one that occurs first ranks first."""
    classes = sample_index.classes
    class_count = len(sample_index.class_names)
    counts = [sample_index.class_counts.get(name, 0) for name in sample_index.class_names]
    first_rows = np.full(class_count, len(classes.values))
    np.minimum.at(first_rows, classes.values, np.arange(len(classes.values)))
    ranks = np.argsort(np.lexsort((first_rows, np.array(counts))))
    rarest = np.full(len(sample_index), class_count)  # A sample without classes comes last.
    np.minimum.at(rarest, classes.samples, ranks[classes.values])
    return rarest


def _deal(sizes: Indices, strata: Indices, fractions: list[float]) -> Iterator[int]:
    """The split of each group. In their order, the groups go to the split that is furthest behind."""
    owed = [0.0] * len(fractions)
    largest_split = fractions.index(max(fractions))
    current_stratum = -1
    for size, stratum in zip(map(int, sizes), map(int, strata), strict=True):
        is_first_of_class = stratum != current_stratum
        # What a class cannot divide evenly is carried on, so that the totals come out right too; but no more
        # than a group's worth, or the class after many tiny ones would pay for them all.
        carried = size / max(size, *map(abs, owed)) if is_first_of_class else 1.0
        owed = [debt * carried + size * fraction for debt, fraction in zip(owed, fractions, strict=True)]
        # A class's first group is for training, since a class seen only in validation cannot be learnt.
        split = largest_split if is_first_of_class else owed.index(max(owed))
        owed[split] -= size
        current_stratum = stratum
        yield split


def _groups(sample_index: SampleIndex, written: Indices, pattern: str | None) -> tuple[Indices, int]:
    """The group of each written sample, and how many of them the pattern does not fit."""
    keys: list[NDArray[Any]] = [sample_index.image_group[written]]
    if sample_index.near_group is not None:
        keys.append(sample_index.near_group[written])
    named = (_pattern_groups(sample_index, pattern) if pattern else sample_index.group.view(np.int64))[written]
    has_no_group = named == NO_GROUP
    if not has_no_group.all():
        keys.append(np.where(has_no_group, np.arange(len(written)), named))
    return _connected_groups(keys), int(has_no_group.sum()) if pattern else 0


def _with_moved(
    splits: Splits, sample_index: SampleIndex, moved: NDArray[np.int32], pattern: str | None
) -> tuple[Splits, int]:
    """The splits with the moved samples where edits put them, and how many of those now part from their group.

    The rest of a group follows its first moved sample, so that nothing leaks. No other sample changes its split.
    """
    moved = np.sort(moved[sample_index.written[moved]])
    if not len(moved):
        return splits, 0
    written = np.flatnonzero(sample_index.written)
    groups, _ = _groups(sample_index, written, pattern)
    places = written.searchsorted(moved)
    chosen = sample_index.split[moved].astype(np.int64)
    moved_groups, firsts = np.unique(groups[places], return_index=True)
    split_of_group = np.full(len(written), -1)
    split_of_group[moved_groups] = chosen[firsts]
    targets = split_of_group[groups]
    divided = int(np.count_nonzero(targets[places] != chosen))
    targets[places] = chosen

    splits = {
        name: np.setdiff1d(samples, written[targets >= 0], assume_unique=True) for name, samples in splits.items()
    }
    for number in dict.fromkeys(chosen.tolist()):
        name = sample_index.split_names[number] or "train"
        splits[name] = np.union1d(splits.get(name, written[:0]), written[targets == number])
    return splits, divided


def split_anew(
    sample_index: SampleIndex, shares: Mapping[str, float], seed: int, pattern: str | None
) -> tuple[Splits, int]:
    """A stratified split that keeps copies and groups on one side, and how many samples the pattern did not fit."""
    written = np.flatnonzero(sample_index.written)
    groups, unmatched = _groups(sample_index, written, pattern)
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    strata = np.full(len(sizes), np.iinfo(np.int64).max)
    np.minimum.at(strata, group_of, _rarest_classes(sample_index)[written])
    # Large groups come first, so that small ones can even things out; but only roughly, so that the seed has a say.
    magnitudes = np.frexp(sizes)[1]
    order = np.lexsort((np.random.RandomState(seed).permutation(len(sizes)), -magnitudes, strata))
    fractions = [share / sum(shares.values()) for share in shares.values()]
    split_of_group = np.zeros(len(sizes), np.int32)
    split_of_group[order] = np.fromiter(_deal(sizes[order], strata[order], fractions), np.int32, len(order))
    split_of_sample = split_of_group[group_of]
    return {name: written[split_of_sample == number] for number, name in enumerate(shares)}, unmatched
