"""Splits that keep the earlier samples where they were, and that new samples bring towards their shares."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ..growing.matching import Match
from ..labels.splits import as_spelled_in
from ..model.pairing import UNPAIRED
from ..model.sample_index import Indices, SampleIndex
from .groups import Groups, class_ranks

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


def _classes_of_samples(sample_index: SampleIndex, written: Indices) -> tuple[Indices, Indices]:
    """Pairs of a written sample's place and the rank of a class, each once. Having no class counts as the last."""
    rows = sample_index.classes
    is_written = sample_index.written[rows.samples]
    places = written.searchsorted(rows.samples[is_written])
    classless = np.flatnonzero(np.bincount(places, minlength=len(written)) == 0)
    rank_count = len(sample_index.class_names) + 1
    pairs = np.unique(places * rank_count + class_ranks(sample_index)[rows.values[is_written]])
    return np.divmod(np.concatenate([pairs, classless * rank_count + rank_count - 1]), rank_count)


def _deal_new(sample_index: SampleIndex, groups: Groups, splits: NDArray[np.int32], fractions: list[float]) -> Indices:
    """The split of each group whose samples have none. Rare classes choose first, and a group counts for all its classes."""
    places, ranks = _classes_of_samples(sample_index, np.flatnonzero(sample_index.written))
    has_share = (splits != UNPAIRED) & (splits < len(fractions))
    counts = np.zeros((len(sample_index.class_names) + 1, len(fractions)), np.int64)
    np.add.at(counts, (ranks[has_share[places]], splits[places][has_share[places]]), 1)
    by_class = counts.tolist()
    in_all = np.bincount(splits[has_share], minlength=len(fractions)).tolist()

    is_new = splits[places] == UNPAIRED
    ranks_by_group = defaultdict(list)
    for group, rank in zip(groups.of_sample[places[is_new]].tolist(), ranks[is_new].tolist(), strict=True):
        ranks_by_group[group].append(rank)
    dealt = np.full(len(groups.sizes), UNPAIRED)
    for group in groups.order[np.isin(groups.order, list(ranks_by_group))].tolist():
        size = groups.sizes.item(group)
        split = dealt[group] = _next_split(size, by_class[groups.strata.item(group)], in_all, fractions)
        in_all[split] += size
        for rank in ranks_by_group[group]:
            by_class[rank][split] += 1
    return dealt


def deal_onto(
    match: Match, sample_index: SampleIndex, groups: Groups, shares: Mapping[str, float]
) -> tuple[dict[str, Indices], int]:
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

    fractions = [share / sum(shares.values()) for share in shares.values()]
    splits = np.where(splits == UNPAIRED, _deal_new(sample_index, groups, splits, fractions)[groups.of_sample], splits)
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
