"""Columns that have any number of values for each sample."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_FEW_SAMPLES = 16


class Ragged(NamedTuple):
    """Any number of values for each sample. A row is a sample's index and a value, and rows are sorted by sample."""

    samples: NDArray[np.int32]
    values: NDArray[Any]

    @classmethod
    def of(cls, lists: Sequence[Sequence[float]], dtype: type) -> "Ragged":
        samples = np.repeat(np.arange(len(lists), dtype=np.int32), np.fromiter(map(len, lists), np.intp))
        return cls(samples, np.fromiter(chain.from_iterable(lists), dtype))

    @classmethod
    def joined(cls, parts: Sequence["Ragged"], offsets: Sequence[int]) -> "Ragged":
        pairs = zip(parts, offsets, strict=True)
        samples = [part.samples + np.int32(offset) if offset else part.samples for part, offset in pairs]
        return cls(np.concatenate(samples), np.concatenate([part.values for part in parts]))

    def rows_of(self, index: int) -> slice:
        # A Python int would make NumPy convert the whole column first.
        start, end = self.samples.searchsorted(np.array([index, index + 1], np.int32)).tolist()
        return slice(start, end)

    def head(self, count: int) -> "Ragged":
        """The rows of the first `count` samples."""
        end = self.rows_of(count).start
        return Ragged(self.samples[:end], self.values[:end])

    def take(self, indices: NDArray[Any]) -> "Ragged":
        """The rows of these samples, which are numbered anew in this order."""
        rows, counts = self._rows_of_each(indices.astype(np.int32))
        return Ragged(np.repeat(np.arange(len(indices), dtype=np.int32), counts), self.values[rows])

    def _rows_of_each(self, indices: NDArray[np.int32]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The rows of these samples, one after another, and how many each has."""
        starts = self.samples.searchsorted(indices, "left")
        counts = self.samples.searchsorted(indices, "right") - starts
        return np.repeat(starts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum()), counts

    def replaced(self, indices: NDArray[np.int32], new: "Ragged") -> "Ragged":
        """A copy in which these samples, which are sorted, have the rows of `new`, whose samples count into `indices`."""
        old_rows, _ = self._rows_of_each(indices)
        new_samples = indices[new.samples]
        if np.array_equal(self.samples[old_rows], new_samples):
            return Ragged(self.samples, with_values(self.values, old_rows, new.values))
        if len(indices) <= _FEW_SAMPLES:
            return self._spliced(indices, Ragged(new_samples, new.values))
        samples = np.delete(self.samples, old_rows)
        values = np.delete(self.values, old_rows)
        places = samples.searchsorted(new_samples)
        return Ragged(np.insert(samples, places, new_samples), np.insert(values, places, new.values))

    def _spliced(self, indices: NDArray[np.int32], new: "Ragged") -> "Ragged":
        """Copies each column once, where deleting and inserting copy it twice, and through a mask."""
        pieces = []
        end = 0
        for index in indices.tolist():
            rows = self.rows_of(index)
            pieces += [(self, slice(end, rows.start)), (new, new.rows_of(index))]
            end = rows.stop
        pieces.append((self, slice(end, None)))
        samples = np.concatenate([column.samples[rows] for column, rows in pieces])
        return Ragged(samples, np.concatenate([column.values[rows] for column, rows in pieces]))


def with_values(column: NDArray[Any], rows: NDArray[Any], values: NDArray[Any]) -> NDArray[Any]:
    """The column with other values in these rows. It is copied only if that changes it."""
    if np.array_equal(column[rows], values):
        return column
    changed = column.copy()
    changed[rows] = values
    return changed
