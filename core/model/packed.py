"""A list that holds millions of small structs in a few bytes each."""

from array import array
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import accumulate, islice
from typing import Any, Generic, TypeVar

from msgspec import msgpack
from zlib_ng import zlib_ng as zlib

T = TypeVar("T")

# Small blocks let a reading thread give up the GIL often while a long list arrives from a child process.
_BLOCK_ITEMS = 1024
_encode = msgpack.Encoder().encode


@cache
def _decoder(kind: Any) -> Any:
    return msgpack.Decoder(kind).decode


@lru_cache(64)
def _expanded(block: bytes) -> bytes:
    return zlib.decompress(block)


class PackedList(Generic[T]):
    """Append-only. Items are kept as MessagePack and decoded on each access.

    `squeezed` also compresses each full block, to a third or less. That suits a list that is read mostly in order.
    """

    def __init__(self, kind: type[T], items: Iterable[T] = (), compressed: bool = False) -> None:
        self._kind: Any = kind
        self._compressed = compressed
        self._full: list[bytes] = []
        self._last = bytearray()
        self._ends = array("I")
        for item in items:
            self.append(item)

    def __len__(self) -> int:
        return len(self._ends)

    def __getitem__(self, index: int) -> T:
        ends = self._ends
        number, place = divmod(index + len(ends) if index < 0 else index, _BLOCK_ITEMS)
        item: T = _decoder(self._kind)(self._block(number)[ends[index - 1] if place else 0 : ends[index]])
        return item

    def __iter__(self) -> Iterator[T]:
        return map(_decoder(self._kind), self._raws(range(len(self))))

    def append(self, item: T) -> None:
        self._last += _encode(item)
        self._ends.append(len(self._last))
        if not len(self._ends) % _BLOCK_ITEMS:
            self._close_block()

    def extend(self, other: "PackedList[T]") -> None:
        self._extend_raw(other._raws(range(len(other))))

    def take(self, indices: Iterable[int]) -> "PackedList[T]":
        """A copy of some items, not squeezed."""
        taken: PackedList[T] = PackedList(self._kind)
        taken._extend_raw(self._raws(indices))
        return taken

    def for_random_access(self) -> "PackedList[T]":
        return self.take(range(len(self))) if self._compressed else self

    def to_bytes(self) -> bytes:
        return b"".join(map(self._block, range(len(self._full) + 1)))

    def _block(self, number: int) -> bytes | bytearray:
        if number == len(self._full):
            return self._last
        return _expanded(self._full[number]) if self._compressed else self._full[number]

    def _close_block(self) -> None:
        self._full.append(zlib.compress(self._last, 2) if self._compressed else bytes(self._last))
        self._last = bytearray()

    def _raws(self, indices: Iterable[int]) -> Iterator[bytes | bytearray]:
        ends, current = self._ends, -1
        for index in indices:
            number, place = divmod(index, _BLOCK_ITEMS)
            if number != current:
                block, current = self._block(number), number
            yield block[ends[index - 1] if place else 0 : ends[index]]

    def _extend_raw(self, raws: Iterator[bytes | bytearray]) -> None:
        while some := list(islice(raws, _BLOCK_ITEMS - len(self._ends) % _BLOCK_ITEMS)):
            self._ends.extend(islice(accumulate(map(len, some), initial=len(self._last)), 1, None))
            self._last += b"".join(some)
            if not len(self._ends) % _BLOCK_ITEMS:
                self._close_block()
