"""Dividing samples into splits: as the labels say, or anew with each class in proportion."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from ..growing.matching import Match
from ..model.errors import UsageError
from ..model.language import Text, tr_lazy
from ..model.options import OPTIONS
from ..model.problem import Problem
from ..model.sample import DEFAULT_SPLIT
from ..model.sample_index import Indices, SampleIndex
from ..model.stage_options import WriteOptions
from .groups import sample_groups, stratified_groups
from .growing_splits import deal_onto, keep_earlier, shares_for

Splits = dict[str, Indices]  # The sorted indices of each split's samples.


class Division(NamedTuple):
    """The splits that have samples, training first, and how they differ from those that were given.

    `shares` are those that the samples were dealt by, if they were.
    """

    splits: Splits
    problems: list[Problem]
    shares: Mapping[str, float] = {}


def split_samples(
    sample_index: SampleIndex, moved: NDArray[np.int32], options: WriteOptions, earlier: Match | None = None
) -> Division:
    """Samples that edits have `moved` stay where they were put, and otherwise those of `earlier` records where they were."""
    numbers = np.flatnonzero(np.bincount(np.delete(sample_index.split, moved)))
    has_own_splits = any(sample_index.split_names[number] for number in numbers.tolist())
    shares = shares_for(earlier, options.split, has_own_splits) if earlier else options.split
    if options.group_pattern and not shares:
        raise UsageError(tr_lazy("Keeping images together[[ (--group-pattern)]] needs a split[[ (--split)]]."))
    if not sample_index.written.any():
        return Division({}, [])
    if shares:
        splits, notes = _dealt(sample_index, moved, replace(options, split=shares), earlier)
        if has_own_splits and options.split:
            notes.insert(0, tr_lazy("The labels' own splits are replaced, as you asked."))
        elif has_own_splits:
            notes.insert(0, tr_lazy("The labels' own splits are replaced, as in the earlier records."))
    else:
        splits, notes = _as_declared(sample_index, moved, options, earlier)
    empty = [name for name, samples in splits.items() if not len(samples)]
    notes += [tr_lazy("The split “{name}” is empty, and gets no file.", name=name) for name in empty]
    names = sorted((name for name in splits if name not in empty), key=lambda name: not name.startswith("train"))
    return Division({name: splits[name] for name in names}, [Problem("split-changed", note) for note in notes], shares)


def _dealt(
    sample_index: SampleIndex, moved: NDArray[np.int32], options: WriteOptions, earlier: Match | None
) -> tuple[Splits, list[Text]]:
    notes: list[Text] = []
    if earlier:
        groups, unmatched = stratified_groups(sample_index, options.seed, options.group_pattern)
        splits, parted = deal_onto(earlier, sample_index, groups, options.split)
        if earlier.base.grouping and not (options.group_pattern or options.group_column):
            ((option, value),) = earlier.base.grouping.items()
            message = tr_lazy(
                "The earlier records kept groups together by “{value}”. New images follow their groups only with {option}.",
                value=value,
                option=OPTIONS[option].mention,
            )
            notes.append(message)
        if parted:
            message = tr_lazy(
                "The earlier records have {count:image|images} in another split than a copy, or its group.",
                count=parted,
            )
            notes.append(message)
    else:
        splits, unmatched = split_anew(sample_index, options.split, options.seed, options.group_pattern)
    splits, divided = _with_moved(splits, sample_index, moved, options.group_pattern)
    if divided:
        notes.append(
            tr_lazy("Your edits put {count:image|images} into another split than a copy, or its group.", count=divided)
        )
    if unmatched:
        notes.append(tr_lazy("The group pattern does not fit {count:name|names}.", count=unmatched))
    return splits, notes


def _as_declared(
    sample_index: SampleIndex, moved: NDArray[np.int32], options: WriteOptions, earlier: Match | None
) -> tuple[Splits, list[Text]]:
    notes: list[Text] = []
    splits, undeclared = _declared_splits(sample_index)
    if earlier:
        splits, held_back = keep_earlier(earlier, splits, moved)
        against_labels = len(np.setdiff1d(held_back, undeclared))
        undeclared = np.setdiff1d(undeclared, held_back)
        if against_labels:
            message = tr_lazy(
                "{count:image stays|images stay} in the earlier split, though the labels now name another.",
                count=against_labels,
            )
            notes.append(message)
    if options.group_column and len(splits) == 1:
        notes.append(tr_lazy("The group column changes nothing until there are several splits[[ (--split)]]."))
    if len(undeclared) and set(splits) != {DEFAULT_SPLIT}:
        notes.append(tr_lazy("{count:sample has|samples have} no split, and will be in train.", count=len(undeclared)))
    return splits, notes


def _declared_splits(sample_index: SampleIndex) -> tuple[Splits, Indices]:
    """The labels' own splits, and the samples that have none. Those go into train."""
    members = {
        name: np.flatnonzero(sample_index.written & (sample_index.split == number))
        for number, name in enumerate(sample_index.split_names)
        if name in sample_index.used_split_names
    }
    splits = {name: samples for name, samples in members.items() if name}
    nothing = np.zeros(0, np.int64)
    undeclared = members.get(None, nothing)
    if len(undeclared):
        splits[DEFAULT_SPLIT] = np.sort(np.concatenate([undeclared, splits.get(DEFAULT_SPLIT, nothing)]))
    return splits, undeclared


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
    groups, _ = sample_groups(sample_index, written, pattern)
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
        name = sample_index.split_names[number] or DEFAULT_SPLIT
        splits[name] = np.union1d(splits.get(name, written[:0]), written[targets == number])
    return splits, divided


def split_anew(
    sample_index: SampleIndex, shares: Mapping[str, float], seed: int, pattern: str | None
) -> tuple[Splits, int]:
    """A stratified split that keeps copies and groups on one side, and how many samples the pattern did not fit."""
    written = np.flatnonzero(sample_index.written)
    (group_of, sizes, strata, order), unmatched = stratified_groups(sample_index, seed, pattern)
    fractions = [share / sum(shares.values()) for share in shares.values()]
    split_of_group = np.zeros(len(sizes), np.int32)
    split_of_group[order] = np.fromiter(_deal(sizes[order], strata[order], fractions), np.int32, len(order))
    split_of_sample = split_of_group[group_of]
    return {name: written[split_of_sample == number] for number, name in enumerate(shares)}, unmatched
