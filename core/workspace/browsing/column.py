"""One facet's values for every image or box, as arrays that can be filtered and counted."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .query import Value

Mask = NDArray[np.bool_]
Numbers = NDArray[Any]

# NumPy widens indices and weights to 8 bytes. In steps, those copies stay small, and the GIL is never held for long.
STEP_ROWS = 1 << 17
_MAX_VALUES_COMPARED = 16  # Up to here, a comparison for each value is quicker than `bincount`.


def steps(count: int) -> Iterator[slice]:
    return (slice(start, start + STEP_ROWS) for start in range(0, count, STEP_ROWS))


def look_up(table: NDArray[Any], places: Numbers) -> NDArray[Any]:
    """`table[places]`, in steps."""
    found = np.empty(len(places), table.dtype)
    for step in steps(len(places)):
        found[step] = table.take(places[step])
    return found


def compact(numbers: Sequence[int] | Numbers) -> Numbers:
    """Whole numbers from 0 on, in the smallest type that holds them."""
    array = np.asarray(numbers)
    return array.astype(np.min_scalar_type(int(array.max(initial=0))))


def stable_order(keys: Numbers, descending: bool = False) -> NDArray[np.int64]:
    """The places of these unsigned keys of up to 32 bits, in the keys' order. Equal keys keep their own order, either way."""
    if keys.itemsize <= 2:  # NumPy sorts these by radix.
        return np.argsort(~keys if descending else keys, kind="stable")
    # Sorting each key together with its place is several times as quick as a stable argsort.
    packed = keys.astype(np.uint64)
    if descending:
        packed ^= 0xFFFF_FFFF
    packed <<= 32
    packed |= np.arange(len(keys), dtype=np.uint32)
    packed.sort()
    packed &= 0xFFFF_FFFF
    return packed.view(np.int64)


@dataclass(frozen=True, eq=False)
class Column:
    """Which of `values` each of `size` items has. The items are images or, if `of_boxes`, boxes.

    `codes` counts into `values`, and `len(values)` stands for none of them. Without `owners`, there is a code for each
    item. Otherwise an item may have any number, all different, and `owners` has the item of each code.
    """

    values: Sequence[Value]
    size: int
    codes: Numbers
    owners: Numbers | None = None
    of_boxes: bool = False

    @classmethod
    def of_groups(cls, groups: Mapping[str, Numbers], size: int) -> "Column":
        """From the images that have each value."""
        codes = np.arange(len(groups), dtype=np.uint8).repeat([len(members) for members in groups.values()])
        owners = np.concatenate([np.zeros(0, np.int32), *groups.values()], dtype=np.int32, casting="unsafe")
        return cls(values=list(groups), size=size, codes=codes, owners=owners)

    @cached_property
    def totals(self) -> dict[Value, int]:
        """How many items have each value."""
        return dict(zip(self.values, self._sum(None), strict=True))

    def counts(self, weights: Numbers | None) -> Mapping[Value, int]:
        """For each value, the sum of the weights of the items that have it. Without weights, each counts once."""
        if weights is None:
            return self.totals
        return dict(zip(self.values, self._sum(weights), strict=True))

    def having(self, chosen: Collection[Value]) -> Mask:
        """Whether each item has any of these values."""
        wanted = set(chosen)
        is_chosen = np.array([value in wanted for value in self.values] + [False])
        hits = look_up(is_chosen, self.codes)
        if self.owners is None:
            return hits
        mask = np.zeros(self.size, bool)
        for step in steps(len(hits)):
            mask[self.owners[step].compress(hits[step])] = True
        return mask

    def first_codes(self) -> Numbers:
        """The code of each item's first value, by which it is sorted."""
        if self.owners is None:
            return self.codes
        firsts = np.full(self.size, len(self.values), np.min_scalar_type(len(self.values)))
        for step in steps(len(self.codes)):
            np.minimum.at(firsts, self.owners[step], self.codes[step].astype(firsts.dtype))
        return firsts

    def _sum(self, weights: Numbers | None) -> list[int]:
        if len(self.values) <= _MAX_VALUES_COMPARED and (weights is None or weights.dtype == bool):
            chosen = weights if weights is None or self.owners is None else look_up(weights, self.owners)
            hits = (self.codes == code for code in range(len(self.values)))
            return [int(np.count_nonzero(hit if chosen is None else hit & chosen)) for hit in hits]
        sums = np.zeros(len(self.values) + 1)
        for step in steps(len(self.codes)):
            step_weights = None
            if weights is not None:
                step_weights = weights[step] if self.owners is None else weights.take(self.owners[step])
            sums += np.bincount(self.codes[step], step_weights, minlength=len(sums))
        whole: list[int] = sums[:-1].astype(np.int64).tolist()
        return whole
