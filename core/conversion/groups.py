"""The groups of samples that must stay in one split: copies, near-duplicates, and what the job names."""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model.sample_index import NO_GROUP, Indices, SampleIndex


class Groups(NamedTuple):
    """`of_sample` has the group of each written sample. A group's stratum is its rarest class, and `order` is that of dealing."""

    of_sample: Indices
    sizes: Indices
    strata: Indices
    order: Indices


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


def class_ranks(sample_index: SampleIndex) -> Indices:
    """The rank of each class, the rarest first. Of two equally rare, the one that occurs first ranks first."""
    classes = sample_index.classes
    class_count = len(sample_index.class_names)
    counts = [sample_index.class_counts.get(name, 0) for name in sample_index.class_names]
    first_rows = np.full(class_count, len(classes.values))
    np.minimum.at(first_rows, classes.values, np.arange(len(classes.values)))
    return np.argsort(np.lexsort((first_rows, np.array(counts))))


def _rarest_classes(sample_index: SampleIndex) -> Indices:
    classes = sample_index.classes
    rarest = np.full(len(sample_index), len(sample_index.class_names))  # A sample without classes comes last.
    np.minimum.at(rarest, classes.samples, class_ranks(sample_index)[classes.values])
    return rarest


def sample_groups(sample_index: SampleIndex, written: Indices, pattern: str | None) -> tuple[Indices, int]:
    """The group of each written sample, and how many of them the pattern does not fit."""
    keys: list[NDArray[Any]] = [sample_index.image_group[written]]
    if sample_index.near_group is not None:
        keys.append(sample_index.near_group[written])
    named = (_pattern_groups(sample_index, pattern) if pattern else sample_index.group.view(np.int64))[written]
    has_no_group = named == NO_GROUP
    if not has_no_group.all():
        keys.append(np.where(has_no_group, np.arange(len(written)), named))
    return _connected_groups(keys), int(has_no_group.sum()) if pattern else 0


def stratified_groups(sample_index: SampleIndex, seed: int, pattern: str | None) -> tuple[Groups, int]:
    """The groups, and how many samples the pattern does not fit."""
    written = np.flatnonzero(sample_index.written)
    groups, unmatched = sample_groups(sample_index, written, pattern)
    _, of_sample, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    strata = np.full(len(sizes), np.iinfo(np.int64).max)
    np.minimum.at(strata, of_sample, _rarest_classes(sample_index)[written])
    # Large groups come first, so that small ones can even things out; but only roughly, so that the seed has a say.
    magnitudes = np.frexp(sizes)[1]
    order = np.lexsort((np.random.RandomState(seed).permutation(len(sizes)), -magnitudes, strata))
    return Groups(of_sample, sizes, strata, order), unmatched
