"""Ranks, which are numbers that sort as the samples' names do. Equal names have equal ranks."""

import heapq
from array import array
from bisect import bisect_left
from collections.abc import Sequence
from itertools import groupby, islice
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from ...model.packed import PackedList
from .column import stable_order
from .name_search import NamesAndTexts
from .natural import natural_key

Ranks = NDArray[np.uint32]

_RUN_SAMPLES = 32_768


def make_ranks(source: NamesAndTexts) -> Ranks:
    """The names are sorted in runs that are packed and then merged, since a million keys would take 200 MB."""
    keyed = ((natural_key(name), index) for index, (name, _) in enumerate(source))
    runs = [
        PackedList(tuple[str, int], sorted(islice(keyed, _RUN_SAMPLES)), compressed=True)
        for _ in range(0, len(source), _RUN_SAMPLES)
    ]
    ranks = array("I", [0]) * len(source)
    for rank, (_, equals) in enumerate(groupby(heapq.merge(*runs), key=itemgetter(0))):
        for _, index in equals:
            ranks[index] = rank
    return np.array(ranks, np.uint32)


def ranks_after(earlier: Ranks, source: NamesAndTexts, renamed: Sequence[int]) -> Ranks:
    """The ranks of `source`, in which only the `renamed` samples are new or have another name."""
    if not renamed:
        return earlier[: len(source)]

    def key_of(index: int) -> str:
        return natural_key(source[int(index)][0])

    ranks = np.resize(earlier, len(source))
    order = np.delete(np.arange(len(source)), renamed)
    order = order[stable_order(ranks[order])]
    for index in renamed:
        key = key_of(index)
        place = bisect_left(order, key, key=key_of)
        if place == len(order):
            ranks[index] = ranks.max() + 1
        else:
            rank = ranks[order[place]]
            if key_of(order[place]) != key:
                ranks += ranks >= rank
            ranks[index] = rank
        order = np.insert(order, place, index)
    return ranks
