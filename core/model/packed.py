"""A list that holds millions of small structs in a few bytes each."""

from array import array
from collections.abc import Iterable, Iterator
from functools import cache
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
        item: T = _decoder(self._kind)(self._raw(range(len(self._ends))[index]))
        return item

    def __iter__(self) -> Iterator[T]:
        return map(_decoder(self._kind), map(self._raw, range(len(self))))

    def append(self, item: T) -> None:
        self._append_raw(_encode(item))

    def extend(self, other: "Packed[T]") -> None:
        for index in range(len(other)):
            self._append_raw(other._raw(index))

    def take(self, indices: Iterable[int]) -> "Packed[T]":
        taken: Packed[T] = Packed(self._kind)
        for index in indices:
            taken._append_raw(self._raw(index))
        return taken

    def to_bytes(self) -> bytes:
        return b"".join(self._blocks)

    def _raw(self, index: int) -> bytearray:
        ends = self._ends
        return self._blocks[index // _BLOCK_ITEMS][ends[index - 1] if index % _BLOCK_ITEMS else 0 : ends[index]]

    def _append_raw(self, raw: bytes | bytearray) -> None:
        if not len(self._ends) % _BLOCK_ITEMS:
            self._blocks.append(bytearray())
        block = self._blocks[-1]
        block += raw
        self._ends.append(len(block))
