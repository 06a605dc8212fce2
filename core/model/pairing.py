"""Pairing the records of two sets one to one, by hashes of what they hold."""

import numpy as np
from numpy.typing import NDArray

UNPAIRED = -1
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def _unique_keys(marks: NDArray[np.void], fields: tuple[str, ...]) -> NDArray[np.uint64]:
    """A hash of these fields, and of how many records before have the same. So the third such meets the third."""
    keys = np.zeros(len(marks), np.uint64)
    for field in fields:
        keys = (keys ^ marks[field]) * _MIXER
    order = np.argsort(keys, kind="stable")
    ordered = keys[order]
    keys[order] += (np.arange(len(keys)) - ordered.searchsorted(ordered)).astype(np.uint64)
    return keys


class Pairs:
    """Pairs the marks of new records with those of old ones, round by round. `partners` has each new one's old index."""

    def __init__(self, old: NDArray[np.void], new: NDArray[np.void]) -> None:
        self.partners = np.full(len(new), UNPAIRED, np.int64)
        self._old = old
        self._new = new
        self._is_free = np.ones(len(old), bool)

    def pair_by(
        self,
        fields: tuple[str, ...],
        old_part: NDArray[np.bool_] | bool = True,
        new_part: NDArray[np.bool_] | bool = True,
    ) -> None:
        """Pair those of the two parts that are still single, and that agree in these fields."""
        old_rows = np.flatnonzero(old_part & self._is_free)
        new_rows = np.flatnonzero(new_part & (self.partners == UNPAIRED))
        if len(old_rows) and len(new_rows):
            keys = (_unique_keys(self._old[old_rows], fields), _unique_keys(self._new[new_rows], fields))
            _, old_places, new_places = np.intersect1d(*keys, assume_unique=True, return_indices=True)
            self.partners[new_rows[new_places]] = old_rows[old_places]
            self._is_free[old_rows[old_places]] = False
