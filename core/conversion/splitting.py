"""Dividing samples into splits: each class in proportion, and related pictures on one side."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..model.facts import Facts, Indices


def _pattern_keys(facts: Facts, kept: Indices, pattern: str) -> tuple[NDArray[Any], int]:
    """A number per sample, equal within a group; and how many samples the pattern does not fit."""
    search = re.compile(pattern).search
    groups = (found and found[1] for found in (search(name) for name, _ in facts.names_and_texts()))
    keys = np.fromiter((hash(group) if group else 0 for group in groups), np.int64, len(facts))[kept]
    unmatched = keys == 0
    keys[unmatched] = kept[unmatched]
    return keys, int(unmatched.sum())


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


def _rarest_class(facts: Facts, kept: Indices) -> Indices:
    """The rank of each sample's rarest class; a sample without classes comes last."""
    counts = list(facts.class_counts().values())
    ranks = np.argsort(np.argsort(counts, kind="stable"), kind="stable")
    rarest = np.full(len(facts), len(counts))
    np.minimum.at(rarest, facts["owner"], ranks[facts["title"]])
    return rarest[kept]


def split_anew(
    facts: Facts, shares: Mapping[str, float], seed: int, pattern: str | None
) -> tuple[dict[str, Indices], int]:
    """Each split's samples, and how many samples the group pattern did not fit."""
    kept = np.flatnonzero(facts["kept"])
    keys, unmatched = [facts["picture"][kept]], 0
    if pattern:
        by_pattern, unmatched = _pattern_keys(facts, kept, pattern)
        keys.append(by_pattern)
    _, group_of, sizes = np.unique(_connected(keys), return_inverse=True, return_counts=True)
    strata = np.full(len(sizes), np.iinfo(np.int64).max)
    np.minimum.at(strata, group_of, _rarest_class(facts, kept))
    # Class by class, large groups first, each group goes to the split that is furthest behind. What a class
    # cannot divide evenly is carried on to the next, so the totals come out right too.
    order = np.lexsort((np.random.RandomState(seed).permutation(len(sizes)), -sizes, strata))
    fractions = [share / sum(shares.values()) for share in shares.values()]
    owed, splits, chosen = [0.0] * len(fractions), range(len(fractions)), np.zeros(len(sizes), np.int32)
    largest, stratum = fractions.index(max(fractions)), -1
    for first in range(0, len(order), 10_000):
        groups = order[first : first + 10_000]
        choices = []
        for size, own_stratum in zip(sizes[groups].tolist(), strata[groups].tolist(), strict=True):
            for split in splits:
                owed[split] += size * fractions[split]
            # A class's first group is for training, since a class seen only in validation cannot be learnt.
            choice = largest if own_stratum != stratum else owed.index(max(owed))
            owed[choice], stratum = owed[choice] - size, own_stratum
            choices.append(choice)
        chosen[groups] = choices
    return {name: kept[chosen[group_of] == split] for split, name in enumerate(shares)}, unmatched
