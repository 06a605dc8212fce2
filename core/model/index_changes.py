"""Changed copies of a sample index, for following edits. Each shares the columns that stay the same."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .ragged import Ragged, with_values
from .sample_index import COLUMNS_PER_SAMPLE, RAGGED_COLUMNS, Indices, SampleIndex, image_groups

_HASH_MASK = np.uint64(2**20 - 1)


def _with_names_of(new: SampleIndex, old: SampleIndex) -> SampleIndex:
    """`new`, with its splits and classes numbered as those of `old`, which come first among its names."""
    split_numbers = {name: number for number, name in enumerate(old.split_names)}
    class_numbers = {name: number for number, name in enumerate(old.class_names)}
    new = new.in_numbers_of(split_numbers, class_numbers)
    return replace(
        new, split_names=list(split_numbers), class_names=list(class_numbers), has_texts=old.has_texts or new.has_texts
    )


def replace_samples(index: SampleIndex, indices: NDArray[np.int32], new: SampleIndex) -> SampleIndex:
    """A copy in which these samples, which are sorted, are those of `new`. Their names, texts and images stay."""
    new = _with_names_of(new, index)
    columns: dict[str, Any] = {
        name: with_values(getattr(index, name), indices, getattr(new, name)) for name in COLUMNS_PER_SAMPLE
    }
    columns |= {name: getattr(index, name).replaced(indices, getattr(new, name)) for name in RAGGED_COLUMNS}
    return replace(
        new,
        **columns,
        measured={key: rows.replaced(indices, new.measured[key]) for key, rows in index.measured.items()},
        names_and_texts=index.names_and_texts,
        image_group=index.image_group,
    )


def take_samples(index: SampleIndex, indices: Indices) -> SampleIndex:
    """The index of these samples, in this order, to be joined with others."""
    columns: dict[str, Any] = {
        name: getattr(index, name).take(indices) for name in (*COLUMNS_PER_SAMPLE, *RAGGED_COLUMNS)
    }
    return replace(
        index,
        **columns,
        measured={key: rows.take(indices) for key, rows in index.measured.items()},
        names_and_texts=index.names_and_texts.take(indices.tolist()),
        image_group=np.arange(len(indices)),
    )


def replace_tail(index: SampleIndex, first: int, tail: SampleIndex) -> SampleIndex:
    """A copy in which the samples from `first` on are those of `tail`, however many."""

    def joined(ours: Ragged, theirs: Ragged) -> Ragged:
        return Ragged.joined([ours.head(first), theirs], [0, first])

    tail = _with_names_of(tail, index)
    columns: dict[str, Any] = {
        name: np.concatenate([getattr(index, name)[:first], getattr(tail, name)]) for name in COLUMNS_PER_SAMPLE
    }
    columns |= {name: joined(getattr(index, name), getattr(tail, name)) for name in RAGGED_COLUMNS}
    names_and_texts = index.names_and_texts.head(first)
    names_and_texts.extend(tail.names_and_texts)
    no_rows = Ragged.of([], np.float32)  # The index of no samples has no measurements.
    return replace(
        tail,
        **columns,
        measured={key: joined(index.measured.get(key, no_rows), rows) for key, rows in tail.measured.items()},
        names_and_texts=names_and_texts,
        image_group=np.concatenate([index.image_group[:first], _groups_of_tail(columns["image_hash"], first)]),
    )


def _groups_of_tail(hashes: NDArray[np.uint64], first: int) -> Indices:
    """For each sample from `first` on, the first one with the same image. A hash's last bits rule out nearly all others."""
    last_bits = (hashes & _HASH_MASK).view(np.int64)
    is_in_tail = np.zeros(int(_HASH_MASK) + 1, bool)
    is_in_tail[last_bits[first:]] = True
    candidates = np.flatnonzero(is_in_tail.take(last_bits))
    groups = candidates[image_groups(hashes[candidates])]
    return groups[candidates >= first]
