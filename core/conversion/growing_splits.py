"""Splits that keep the earlier samples where they were, and that new samples bring towards their shares."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ..growing.matching import Match
from ..inspection.diff_pairs import UNPAIRED
from ..labels.splits import as_spelled_in
from ..model.sample_index import Indices
from .groups import Groups

_MAX_GROUPS_CARRIED = 0.5  # So a class is never further than one group from its share for the sake of the totals.


def shares_for(match: Match, asked: Mapping[str, float], has_own_splits: bool) -> dict[str, float]:
    """The job's shares, else those that the base was dealt by. If the labels name no splits, else the base's proportions."""
    base = match.base
    shares = asked or base.shares
    if not shares and not has_own_splits and len(base.split_names) > 1:
        shares = dict(zip(base.split_names, np.bincount(base.splits).tolist(), strict=True))
    known = frozenset(base.split_names).difference(shares)
    return {name if name in base.split_names else as_spelled_in(known, name): share for name, share in shares.items()}


def _next_split(size: int, in_class: list[int], in_all: list[int], fractions: list[float]) -> int:
    """The split that is furthest behind in a group's class. Where the class cannot be divided evenly, the totals decide."""
    largest = fractions.index(max(fractions))
    if not in_class[largest]:  # A class that is seen only in validation cannot be learnt.
        return largest
    class_total = sum(in_class) + size
    total = sum(in_all) + size
    limit = _MAX_GROUPS_CARRIED * size
    debts = []
    for fraction, of_class, of_all in zip(fractions, in_class, in_all, strict=True):
        own_debt = fraction * class_total - of_class
        others_debt = fraction * total - of_all - own_debt
        debts.append(own_debt + max(-limit, min(others_debt, limit)))
    return debts.index(max(debts))


def deal_onto(match: Match, groups: Groups, shares: Mapping[str, float]) -> tuple[dict[str, Indices], int]:
    """The samples of each split, and how many earlier ones are parted from their group.

    A new sample follows the earlier ones of its group. Only a group without any is dealt.
    """
    names = list(dict.fromkeys([*shares, *match.base.split_names]))
    renumbered = np.array([*map(names.index, match.base.split_names), UNPAIRED], np.int32)
    splits = renumbered[match.splits]
    is_earlier = splits != UNPAIRED

    split_of_group = np.full(len(groups.sizes), UNPAIRED, np.int32)
    earlier_groups, firsts = np.unique(groups.of_sample[is_earlier], return_index=True)
    split_of_group[earlier_groups] = splits[is_earlier][firsts]
    parted = int(np.count_nonzero(is_earlier & (splits != split_of_group[groups.of_sample])))
    splits = np.where(is_earlier, splits, split_of_group[groups.of_sample])

    counts = np.zeros((groups.strata.max() + 1, len(shares)), np.int64)
    is_counted = (splits != UNPAIRED) & (splits < len(shares))
    np.add.at(counts, (groups.strata[groups.of_sample][is_counted], splits[is_counted]), 1)
    by_class = counts.tolist()
    in_all = counts.sum(axis=0).tolist()
    fractions = [share / sum(shares.values()) for share in shares.values()]
    new = groups.order[split_of_group[groups.order] == UNPAIRED]
    dealt = []
    for size, stratum in zip(groups.sizes[new].tolist(), groups.strata[new].tolist(), strict=True):
        split = _next_split(size, by_class[stratum], in_all, fractions)
        by_class[stratum][split] += size
        in_all[split] += size
        dealt.append(split)
    split_of_group[new] = dealt
    splits = np.where(is_earlier, splits, split_of_group[groups.of_sample])
    return {name: match.written[splits == number] for number, name in enumerate(names)}, parted


def keep_earlier(
    match: Match, declared: Mapping[str, Indices], moved: NDArray[np.int32]
) -> tuple[dict[str, Indices], Indices]:
    """The labels' own splits with each earlier sample in the base's, unless an edit has `moved` it. Also those that this moves."""
    base_names = match.base.split_names
    spelled = {name: as_spelled_in(frozenset(base_names), name) for name in declared}
    names = list(dict.fromkeys([*base_names, *spelled.values()]))
    splits = np.zeros(len(match.written), np.int32)
    for name, samples in declared.items():
        splits[match.written.searchsorted(samples)] = names.index(spelled[name])
    is_held_back = (match.splits != UNPAIRED) & (match.splits != splits) & ~np.isin(match.written, moved)
    splits[is_held_back] = match.splits[is_held_back]
    return {name: match.written[splits == number] for number, name in enumerate(names)}, match.written[is_held_back]
