"""A list that holds millions of small structs in a few bytes each."""

from array import array
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import accumulate, chain, compress, islice
from operator import ne
from types import GenericAlias
from typing import Any, Generic, TypeVar

from msgspec import msgpack
from zlib_ng import zlib_ng as zlib

T = TypeVar("T")
Encoded = bytes | bytearray

# Small blocks let a reading thread give up the GIL often while a long list arrives from a child process.
_BLOCK_ITEMS = 1024
_COMPRESSION_LEVEL = 2
MANY_ITEMS = 100_000  # Compressing fewer takes more time than their memory is worth.
_ARRAY_TAG = b"\xdc"  # MessagePack's, for an array whose length follows in two bytes.
_encode = msgpack.Encoder().encode


@cache
def _decoder(item_type: Any) -> Any:
    return msgpack.Decoder(item_type).decode


@lru_cache(64)
def _decompressed(block: bytes) -> bytes:
    return zlib.decompress(block)


class PackedList(Generic[T]):
    """A list whose items are kept as MessagePack, in blocks, and are decoded on each access.

    `compressed` shrinks each full block to a third or less. That suits a list that is read mostly in order.
    """

    def __init__(self, item_type: type[T], items: Iterable[T] = (), compressed: bool = False) -> None:
        self._item_type: Any = item_type
        self._compressed = compressed
        self._full_blocks: list[bytes] = []
        self._last_block = bytearray()
        self._ends = array("I")  # Where each item ends within its block.
        self._extend_encoded(map(_encode, items))

    def __len__(self) -> int:
        return len(self._ends)

    def __getitem__(self, index: int) -> T:
        if index < 0:
            index += len(self)
        end = self._ends[index]
        number, place = divmod(index, _BLOCK_ITEMS)
        start = self._ends[index - 1] if place else 0
        item: T = _decoder(self._item_type)(self._block(number)[start:end])
        return item

    def __setitem__(self, index: int, item: T) -> None:
        """This packs the item's whole block again."""
        number, place = divmod(index, _BLOCK_ITEMS)
        start = self._ends[index - 1] if place else 0
        end = self._ends[index]
        encoded = _encode(item)
        block = bytearray(self._block(number))
        block[start:end] = encoded
        later = slice(index, (number + 1) * _BLOCK_ITEMS)
        growth = len(encoded) - (end - start)
        self._ends[later] = array("I", [old_end + growth for old_end in self._ends[later]])
        if number == len(self._full_blocks):
            self._last_block = block
        else:
            self._full_blocks[number] = self._packed(block)

    def __iter__(self) -> Iterator[T]:
        return chain.from_iterable(map(self._items_of, range(0, len(self), _BLOCK_ITEMS)))

    def append(self, item: T) -> None:
        self._last_block += _encode(item)
        self._ends.append(len(self._last_block))
        if not len(self._ends) % _BLOCK_ITEMS:
            self._close_block()

    def extend(self, other: "PackedList[T]") -> None:
        for number, start in enumerate(range(0, len(other), _BLOCK_ITEMS)):
            self._extend_block(other._block(number), other._ends[start : start + _BLOCK_ITEMS])

    def take(self, indices: Iterable[int], compressed: bool = False) -> "PackedList[T]":
        """A new list of the items at these indices, made without decoding them."""
        taken: PackedList[T] = PackedList(self._item_type, compressed=compressed)
        taken._extend_encoded(self._encoded(indices))
        return taken

    def differences(self, other: "PackedList[T]") -> Iterator[int]:
        """The indices at which the lists have different items, or only one has an item. Equal blocks are not opened."""
        shared, longest = sorted((len(self), len(other)))
        for number, start in enumerate(range(0, shared, _BLOCK_ITEMS)):
            indices = range(start, min(start + _BLOCK_ITEMS, shared))
            if len(indices) < _BLOCK_ITEMS or self._full_blocks[number] != other._full_blocks[number]:
                yield from compress(indices, map(ne, self._encoded(indices), other._encoded(indices)))
        yield from range(shared, longest)

    def head(self, count: int) -> "PackedList[T]":
        """A new list of the first items, which shares its full blocks with this one."""
        number, place = divmod(count, _BLOCK_ITEMS)
        head: PackedList[T] = PackedList(self._item_type, compressed=self._compressed)
        head._full_blocks = self._full_blocks[:number]
        head._ends = self._ends[:count]
        if place:
            head._last_block = bytearray(self._block(number)[: head._ends[-1]])
        return head

    def for_random_access(self) -> "PackedList[T]":
        """The same items, not compressed."""
        return (
            self._with_blocks([zlib.decompress(block) for block in self._full_blocks], False)
            if self._compressed
            else self
        )

    def as_compressed(self) -> "PackedList[T]":
        """The same items, compressed."""
        if self._compressed:
            return self
        return self._with_blocks([zlib.compress(block, _COMPRESSION_LEVEL) for block in self._full_blocks], True)

    def to_bytes(self) -> bytes:
        return b"".join(self._block(number) for number in range(len(self._full_blocks) + 1))

    def _with_blocks(self, full_blocks: list[bytes], compressed: bool) -> "PackedList[T]":
        other: PackedList[T] = PackedList(self._item_type, compressed=compressed)
        other._full_blocks = full_blocks
        other._last_block = self._last_block.copy()
        other._ends = self._ends[:]
        return other

    def _block(self, number: int) -> Encoded:
        if number == len(self._full_blocks):
            return self._last_block
        block = self._full_blocks[number]
        return _decompressed(block) if self._compressed else block

    def _packed(self, block: bytearray) -> bytes:
        return zlib.compress(block, _COMPRESSION_LEVEL) if self._compressed else bytes(block)

    def _close_block(self) -> None:
        self._full_blocks.append(self._packed(self._last_block))
        self._last_block = bytearray()

    def _items_of(self, start: int) -> list[T]:
        """The items of the block that starts with this one. Behind a header, a block is one array."""
        count = min(_BLOCK_ITEMS, len(self) - start)
        as_array = _ARRAY_TAG + count.to_bytes(2) + self._block(start // _BLOCK_ITEMS)
        items: list[T] = _decoder(GenericAlias(list, self._item_type))(as_array)
        return items

    def _encoded(self, indices: Iterable[int]) -> Iterator[Encoded]:
        ends = self._ends
        # Shuffling takes every item this way, and a list is quicker to ask than a method.
        blocks: list[Encoded] = [*self._full_blocks, self._last_block]
        block_at = self._block if self._compressed else blocks.__getitem__
        for index in indices:
            block = block_at(index // _BLOCK_ITEMS)
            start = ends[index - 1] if index % _BLOCK_ITEMS else 0
            yield block[start : ends[index]]

    def _extend_block(self, block: Encoded, ends: "array[int]") -> None:
        """Append the items of another list's block in one or two pieces."""
        room = _BLOCK_ITEMS - len(self._ends) % _BLOCK_ITEMS
        start = 0
        for piece in filter(None, (ends[:room], ends[room:])):
            shift = len(self._last_block) - start
            self._ends.extend([end + shift for end in piece])
            self._last_block += block[start : piece[-1]]
            start = piece[-1]
            if not len(self._ends) % _BLOCK_ITEMS:
                self._close_block()

    def _extend_encoded(self, items: Iterator[Encoded]) -> None:
        while True:
            room = _BLOCK_ITEMS - len(self._ends) % _BLOCK_ITEMS
            batch = list(islice(items, room))
            if not batch:
                return
            ends = accumulate(map(len, batch), initial=len(self._last_block))
            self._ends.extend(islice(ends, 1, None))
            self._last_block += b"".join(batch)
            if len(batch) == room:
                self._close_block()
