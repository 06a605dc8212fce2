"""Grouping images by their hashes, without comparing every pair.

The hashes are sorted many times, each time with their bits in another order. Two that differ in few bits come close to
each other in some of those orders, so each is compared only with its neighbours. That costs the same however alike the
images are, where a table of buckets would slow down on a set of plain ones.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model.progress import Progress
from .measures import MIRRORED_BITS

_ORDERS = 32
_NEIGHBOURS = 16
_MAX_DISTANCE = 44
_CANDIDATES = 3
_PAIRS_AT_ONCE = 1024
_NO_CANDIDATE = np.iinfo(np.int64).max
_DISTANCE_SHIFT = 40


class Pairs(NamedTuple):
    """Images that may be copies of earlier ones, and whether they would be mirrored."""

    later: NDArray[np.int64]
    earlier: NDArray[np.int64]
    mirrored: NDArray[np.bool_]

    def take(self, chosen: slice | NDArray[np.bool_]) -> "Pairs":
        return Pairs(self.later[chosen], self.earlier[chosen], self.mirrored[chosen])

    def among(self, images: NDArray[np.intp]) -> "Pairs":
        """With these numbers in place of their places."""
        return Pairs(images[self.later], images[self.earlier], self.mirrored)


def _shuffled_bits(words: NDArray[np.uint64], random: np.random.Generator) -> NDArray[np.uint64]:
    """The words with their bits in a random order, by a table for each of their bytes."""
    new_bits = np.uint64(1) << random.permutation(64).astype(np.uint64)
    bits_of_bytes = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).astype(np.uint64)
    shuffled = np.zeros_like(words)
    for column, targets in zip(words.view(np.uint8).reshape(-1, 8).T, new_bits.reshape(8, 8), strict=True):
        shuffled |= (bits_of_bytes @ targets).take(column)
    return shuffled


def _candidates(hashes: NDArray[np.uint64], progress: Progress) -> Pairs:
    """For each image, a few of the nearest among those before it. That is enough to link a group of any size."""
    # A row for each word of a hash, and two columns for each image: as it is, and mirrored.
    words = hashes.T.repeat(2, axis=1)
    words[:, 1::2] ^= MIRRORED_BITS[:, None]
    # A candidate is one number: its distance, its image, and a bit for mirrored. So the least is the nearest.
    nearest = np.full((len(hashes), _CANDIDATES), _NO_CANDIDATE)
    random = np.random.default_rng(0)
    for done in range(_ORDERS):
        progress.report("group", done, _ORDERS)
        order = np.argsort(_shuffled_bits(words[0], random), kind="stable")
        ordered = words.take(order, axis=1)
        for gap in range(1, _NEIGHBOURS + 1):
            distances = np.zeros(max(0, len(order) - gap), np.uint16)
            for word in ordered:
                distances += np.bitwise_count(word[gap:] ^ word[:-gap])
            places = np.flatnonzero(distances <= _MAX_DISTANCE)
            places = places[order[places] // 2 != order[places + gap] // 2]
            one = order[places]
            other = order[places + gap]
            later = np.maximum(one, other) // 2
            earlier = np.minimum(one, other) // 2
            candidates = distances[places].astype(np.int64) << _DISTANCE_SHIFT | earlier << 1 | (one ^ other) & 1
            np.minimum.at(nearest, (later, earlier % _CANDIDATES), candidates)
    later, slots = np.nonzero(nearest != _NO_CANDIDATE)
    found = nearest[later, slots] % (1 << _DISTANCE_SHIFT)
    return Pairs(later, found >> 1, found & 1 == 1)


def linked_groups(count: int, pairs: Pairs) -> NDArray[np.int64]:
    """For each image, the lowest that it is linked with, also through others."""
    one, other, _ = pairs
    groups = np.arange(count, dtype=np.int64)
    while (groups[one] != groups[other]).any():
        np.minimum.at(groups, np.maximum(groups[one], groups[other]), np.minimum(groups[one], groups[other]))
        while (groups != groups[groups]).any():
            groups = groups[groups]
    return groups


def confirmed_pairs(
    hashes: NDArray[np.uint64], are_copies: Callable[[Pairs], NDArray[np.bool_]], progress: Progress
) -> Pairs:
    """Pairs of places among the hashes: the likely ones that `are_copies` agrees with."""
    pairs = _candidates(hashes, progress)
    confirmed = np.zeros(len(pairs.later), bool)
    for start in range(0, len(confirmed), _PAIRS_AT_ONCE):
        progress.report("confirm", start, len(confirmed))
        part = slice(start, start + _PAIRS_AT_ONCE)
        confirmed[part] = are_copies(pairs.take(part))
    return pairs.take(confirmed)
