"""Taking items a few at a time."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def batches(
    items: Iterable[Item], size_of: Callable[[Item], int], max_bytes: int, max_items: int
) -> Iterator[list[Item]]:
    """The items in their order. A batch ends once it has reached either limit."""
    batch: list[Item] = []
    batch_bytes = 0
    for item in items:
        batch.append(item)
        batch_bytes += size_of(item)
        if batch_bytes >= max_bytes or len(batch) == max_items:
            yield batch
            batch = []
            batch_bytes = 0
    if batch:
        yield batch
