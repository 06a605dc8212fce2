"""A list that holds millions of small structs in a few bytes each."""

from array import array
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate, islice
from typing import Any, Generic, TypeVar

from msgspec import msgpack

T = TypeVar("T")

# Small blocks let a reading thread give up the GIL often while a long list arrives from a child process.
_BLOCK_ITEMS = 1024
_encode = msgpack.Encoder().encode


@cache
def _decoder(kind: Any) -> Any:
    return msgpack.Decoder(kind).decode


class Packed(Generic[T]):
    """Append-only. Items are kept as MessagePack and decoded on each access."""

    def __init__(self, kind: type[T], items: Iterable[T] = ()) -> None:
        self._kind: Any = kind
        self._blocks: list[bytearray] = []
        self._ends = array("I")
        for item in items:
            self.append(item)

    def __len__(self) -> int:
        return len(self._ends)

    def __getitem__(self, index: int) -> T:
        ends = self._ends
        block, place = divmod(index + len(ends) if index < 0 else index, _BLOCK_ITEMS)
        item: T = _decoder(self._kind)(self._blocks[block][ends[index - 1] if place else 0 : ends[index]])
        return item

    def __iter__(self) -> Iterator[T]:
        return map(_decoder(self._kind), self._raws(range(len(self))))

    def append(self, item: T) -> None:
        ends = self._ends
        if not len(ends) % _BLOCK_ITEMS:
            self._blocks.append(bytearray())
        block = self._blocks[-1]
        block += _encode(item)
        ends.append(len(block))

    def extend(self, other: "Packed[T]") -> None:
        self._extend_raw(other._raws(range(len(other))))

    def take(self, indices: Iterable[int]) -> "Packed[T]":
        taken: Packed[T] = Packed(self._kind)
        taken._extend_raw(self._raws(indices))
        return taken

    def to_bytes(self) -> bytes:
        return b"".join(self._blocks)

    def _raws(self, indices: Iterable[int]) -> Iterator[bytearray]:
        blocks, ends, size = self._blocks, self._ends, _BLOCK_ITEMS
        return (blocks[index // size][ends[index - 1] if index % size else 0 : ends[index]] for index in indices)

    def _extend_raw(self, raws: Iterator[bytearray]) -> None:
        while some := list(islice(raws, _BLOCK_ITEMS - len(self._ends) % _BLOCK_ITEMS)):
            if not len(self._ends) % _BLOCK_ITEMS:
                self._blocks.append(bytearray())
            self._ends.extend(islice(accumulate(map(len, some), initial=len(self._blocks[-1])), 1, None))
            self._blocks[-1] += b"".join(some)
