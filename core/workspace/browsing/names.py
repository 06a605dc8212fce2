"""The samples' names and texts, prepared so that a million can be searched or sorted at once."""

import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from zlib_ng import zlib_ng as zlib

from ...model.packed import PackedList
from .column import Mask, stable_order
from .natural import natural_key

NamesAndTexts = PackedList[tuple[str, str]]

# Python code holds the GIL, so only this much is done in the window's process.
MAX_PREPARED_HERE = 5000
_MAX_CHANGES_FOLLOWED = 64

_BLOCK_SAMPLES = 4096
_COMPRESSION_LEVEL = 2
_BETWEEN = b"\xfe"  # These two bytes never occur in UTF-8.
_END = b"\xff"


@dataclass(frozen=True, eq=False)
class NameIndex:
    """`blocks` has the names and texts of `source` in one letter case, compressed. `ranks` sorts as the names do."""

    source: NamesAndTexts
    blocks: Sequence[bytes]
    ranks: NDArray[np.uint32]

    def search(self, text: str) -> Mask:
        """Whether each sample's name or text holds this, in any letter case."""
        needle = _folded(text)
        found = np.zeros(len(self.source), bool)
        for number, block in enumerate(self.blocks):
            content = zlib.decompress(block)
            if needle in content:
                start = number * _BLOCK_SAMPLES
                found[start : start + _BLOCK_SAMPLES] = _holding(needle, content)
        return found


def prepare_names(source: NamesAndTexts, progress: object = None) -> tuple[list[bytes], NDArray[np.uint32]]:
    """The blocks and the ranks of a NameIndex. A million names take seconds."""
    items = iter(source)
    blocks = []
    keys = np.empty(len(source), np.dtypes.StringDType())  # A third of the size of Python's strings.
    for start in range(0, len(source), _BLOCK_SAMPLES):
        batch = list(islice(items, _BLOCK_SAMPLES))
        blocks.append(_block(batch))
        keys[start : start + len(batch)] = [natural_key(name) for name, _ in batch]
    order = keys.argsort(kind="stable")
    keys.sort(kind="stable")
    ranks = np.zeros(len(keys), np.uint32)
    ranks[order[1:]] = np.cumsum(keys[1:] != keys[:-1], dtype=np.uint32)
    return blocks, ranks


def follow_names(earlier: NameIndex | None, source: NamesAndTexts) -> NameIndex | None:
    """The index of these names, or None if that is a child process's work.

    Edits change a few texts, and add or remove a few samples at the end, so an earlier index is mostly still right.
    """
    if earlier and earlier.source is source:
        return earlier
    if earlier:
        changed = list(islice(source.differences(earlier.source), _MAX_CHANGES_FOLLOWED + 1))
        if len(changed) <= _MAX_CHANGES_FOLLOWED:
            changed = [index for index in changed if index < len(source)]
            return NameIndex(source, _blocks_after(earlier, source, changed), _ranks_after(earlier, source, changed))
    return NameIndex(source, *prepare_names(source)) if len(source) <= MAX_PREPARED_HERE else None


def _folded(text: str) -> bytes:
    """Without letter case, and with one form for full-width letters and for letters with accents."""
    return unicodedata.normalize("NFKC", text).casefold().encode(errors="surrogatepass")


def _entry(name: str, text: str) -> bytes:
    return _folded(name) + _BETWEEN + _folded(text)


def _block(items: Iterable[tuple[str, str]]) -> bytes:
    return _compressed([_entry(name, text) for name, text in items])


def _compressed(entries: list[bytes]) -> bytes:
    return zlib.compress(_END.join(entries) + _END, _COMPRESSION_LEVEL)


def _holding(needle: bytes, content: bytes) -> Mask:
    """Whether each entry of a block holds the needle."""
    letters = np.frombuffer(content, np.uint8)
    begins_here = letters == needle[0]
    for offset in range(1, len(needle)):
        begins_here[:-offset] &= letters[offset:] == needle[offset]
    ends = np.flatnonzero(letters == _END[0])
    starts = np.concatenate([[0], ends[:-1] + 1])
    holds: Mask = np.logical_or.reduceat(begins_here, starts)
    return holds


def _blocks_after(earlier: NameIndex, source: NamesAndTexts, changed: list[int]) -> list[bytes]:
    blocks = []
    for number, start in enumerate(range(0, len(source), _BLOCK_SAMPLES)):
        count = min(_BLOCK_SAMPLES, len(source) - start)
        earlier_count = min(_BLOCK_SAMPLES, len(earlier.source) - start)
        changed_here = [index for index in changed if start <= index < start + count]
        if count == earlier_count and not changed_here:
            blocks.append(earlier.blocks[number])
            continue
        entries = zlib.decompress(earlier.blocks[number]).split(_END) if earlier_count > 0 else []
        entries = entries[:count] + [b""] * (count - len(entries))
        for index in changed_here:
            entries[index - start] = _entry(*source[index])
        blocks.append(_compressed(entries))
    return blocks


def _ranks_after(earlier: NameIndex, source: NamesAndTexts, changed: list[int]) -> NDArray[np.uint32]:
    """The earlier ranks, with each new name put in its place among the others."""
    old = earlier.source
    renamed = [index for index in changed if index >= len(old) or old[index][0] != source[index][0]]
    if not renamed:
        return earlier.ranks[: len(source)]

    def key_of(index: int) -> str:
        return natural_key(source[int(index)][0])

    ranks = np.resize(earlier.ranks, len(source))
    order = np.delete(np.arange(len(source)), renamed)
    order = order[stable_order(ranks[order])]
    for index in renamed:
        key = key_of(index)
        place = bisect_left(order, key, key=key_of)
        if place == len(order):
            ranks[index] = ranks.max() + 1
        else:
            rank = ranks[order[place]]
            if key_of(order[place]) != key:
                ranks += ranks >= rank
            ranks[index] = rank
        order = np.insert(order, place, index)
    return ranks
