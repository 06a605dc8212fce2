"""Guessing what a large input is like from a part of it."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def sample_evenly(items: Sequence[T], max_count: int) -> Sequence[T]:
    """At most `max_count` of the items, spread from the first to the last."""
    step = len(items) // max_count + 1
    return items[::step]


def most(results: Iterable[object], min_share: float = 0.8) -> bool:
    """Like `all`, but `min_share` of the results are enough. False if there are none."""
    passed = [bool(result) for result in results]
    return bool(passed) and sum(passed) >= min_share * len(passed)
