"""Dividing samples into splits: each class in proportion, and related images on one side."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..model.sample_index import Indices, SampleIndex


def _pattern_keys(sample_index: SampleIndex, pattern: str) -> NDArray[Any]:
    """A number per sample, equal within a group; 0 where the pattern does not fit."""
    search = re.compile(pattern).search
    groups = (found and found[1] for found in (search(name) for name, _ in sample_index.names_and_texts()))
    return np.fromiter((hash(group) if group else 0 for group in groups), np.int64, len(sample_index))


def _own_where_zero(hashes: NDArray[Any]) -> NDArray[Any]:
    """0 means unknown, and must not bind samples together."""
    return np.where(hashes == 0, np.arange(len(hashes), dtype=hashes.dtype), hashes)


def _connected(keys: list[NDArray[Any]]) -> Indices:
    """Each sample's group, named by its first member. Samples that share any key are in one group."""
    groups = np.arange(len(keys[0]))
    classes = [np.unique(key, return_inverse=True)[1] for key in keys]
    while True:
        before = groups
        for members in classes:
            lowest = np.full(len(groups), len(groups))
            np.minimum.at(lowest, members, groups)
            groups = lowest[members]
        groups = groups[groups]
        if np.array_equal(groups, before):
            return groups


def _rarest_class(sample_index: SampleIndex, kept: Indices) -> Indices:
    """The rank of each sample's rarest class; a sample without classes comes last."""
    counts = list(sample_index.class_counts().values())
    ranks = np.argsort(np.argsort(counts, kind="stable"), kind="stable")
    rarest = np.full(len(sample_index), len(counts))
    np.minimum.at(rarest, sample_index["owner"], ranks[sample_index["title"]])
    return rarest[kept]


def _deal(sizes: Indices, strata: Indices, fractions: list[float]) -> Iterator[int]:
    """Each group, in order, goes to the split that is furthest behind."""
    owed, largest, current = [0.0] * len(fractions), fractions.index(max(fractions)), -1
    for size, stratum in zip(map(int, sizes), map(int, strata), strict=True):
        # What a class cannot divide evenly is carried on, so that the totals come out right too; but no more
        # than a group's worth, or the class after many tiny ones would pay for them all.
        carried = 1.0 if stratum == current else size / max(size, *map(abs, owed))
        owed = [debt * carried + size * fraction for debt, fraction in zip(owed, fractions, strict=True)]
        # A class's first group is for training, since a class seen only in validation cannot be learnt.
        split = owed.index(max(owed)) if stratum == current else largest
        owed[split] -= size
        current = stratum
        yield split


def split_anew(
    sample_index: SampleIndex, shares: Mapping[str, float], seed: int, pattern: str | None
) -> tuple[dict[str, Indices], int]:
    """Each split's samples, and how many samples the group pattern did not fit."""
    kept = np.flatnonzero(sample_index["kept"])
    keys, unmatched = [_own_where_zero(sample_index["picture"][kept])], 0
    if pattern:
        by_pattern = _pattern_keys(sample_index, pattern)[kept]
        keys.append(_own_where_zero(by_pattern))
        unmatched = int((by_pattern == 0).sum())
    _, group_of, sizes = np.unique(_connected(keys), return_inverse=True, return_counts=True)
    strata = np.full(len(sizes), np.iinfo(np.int64).max)
    np.minimum.at(strata, group_of, _rarest_class(sample_index, kept))
    # Large groups first, so that small ones can even things out; but only roughly, so that the seed has a say.
    magnitudes = np.frexp(sizes)[1]
    order = np.lexsort((np.random.RandomState(seed).permutation(len(sizes)), -magnitudes, strata))
    fractions = [share / sum(shares.values()) for share in shares.values()]
    chosen = np.zeros(len(sizes), np.int32)
    chosen[order] = np.fromiter(_deal(sizes[order], strata[order], fractions), np.int32, len(order))
    return {name: kept[chosen[group_of] == split] for split, name in enumerate(shares)}, unmatched
