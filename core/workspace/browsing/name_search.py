"""Finds a text among a million names and texts, without a Python step for each."""

import unicodedata
from collections.abc import Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import imagecodecs
import numpy as np
from numpy.typing import NDArray

from ...model.packed import PackedList
from .column import Mask

NamesAndTexts = PackedList[tuple[str, str]]

_BLOCK_SAMPLES = 8192
_FEW_PLACES_PER_SAMPLE = 1
_END = b"\xff"  # It never occurs in UTF-8, so no match runs on from one name or text into the next.


class Block(NamedTuple):
    """The names and texts of some samples in one letter case, and where each sample starts.

    `content` is compressed with LZ4, which expands several times as quickly as zlib.
    """

    content: bytes
    starts: NDArray[np.uint32]

    @classmethod
    def of(cls, entries: Sequence[bytes]) -> "Block":
        starts = np.cumsum([0, *map(len, entries[:-1])], dtype=np.uint32)
        return cls(bytes(imagecodecs.lz4_encode(b"".join(entries), header=True)), starts)

    def entries(self) -> list[bytes]:
        content = self._expanded()
        return [content[start:end] for start, end in pairwise([*self.starts.tolist(), None])]

    def holding(self, needle: bytes) -> Mask:
        """Whole arrays are compared while the needle may begin in many places, and then only those places."""
        letters = np.frombuffer(self._expanded(), np.uint8)
        begins_here = letters == needle[0]
        compared = 1
        while np.count_nonzero(begins_here) > _FEW_PLACES_PER_SAMPLE * len(self.starts):
            if compared == len(needle):
                holds: Mask = np.logical_or.reduceat(begins_here, self.starts)
                return holds
            begins_here[:-compared] &= letters[compared:] == needle[compared]
            compared += 1
        places = np.flatnonzero(begins_here)
        for offset in reversed(range(compared, len(needle))):  # Names differ most at their ends.
            places = places.compress(letters.take(places + offset, mode="clip") == needle[offset])
        holds = np.zeros(len(self.starts), bool)
        holds[self.starts.searchsorted(places, "right") - 1] = True
        return holds

    def _expanded(self) -> bytes:
        return bytes(imagecodecs.lz4_decode(self.content, header=True))


def search(blocks: Sequence[Block], text: str) -> Mask:
    """Whether each sample's name or text holds this, in any letter case."""
    needle = _folded(text)
    return np.concatenate([np.zeros(0, bool), *(block.holding(needle) for block in blocks)])


def make_blocks(source: NamesAndTexts) -> list[Block]:
    entries = (_entry(name, text) for name, text in source)
    return [Block.of(list(islice(entries, _BLOCK_SAMPLES))) for _ in range(0, len(source), _BLOCK_SAMPLES)]


def blocks_after(earlier: Sequence[Block], source: NamesAndTexts, changed: Sequence[int]) -> list[Block]:
    """The blocks of `source`, in which only the `changed` samples are new or differ."""
    blocks = []
    for number, start in enumerate(range(0, len(source), _BLOCK_SAMPLES)):
        count = min(_BLOCK_SAMPLES, len(source) - start)
        changed_here = [index for index in changed if start <= index < start + count]
        if not changed_here and len(earlier[number].starts) == count:
            blocks.append(earlier[number])
            continue
        entries = earlier[number].entries()[:count] if number < len(earlier) else []
        entries += [b""] * (count - len(entries))
        for index in changed_here:
            entries[index - start] = _entry(*source[index])
        blocks.append(Block.of(entries))
    return blocks


def _entry(name: str, text: str) -> bytes:
    return _folded(name) + _END + _folded(text) + _END


def _folded(text: str) -> bytes:
    """Without letter case, and with one form for full-width letters and for letters with accents."""
    return unicodedata.normalize("NFKC", text).casefold().encode(errors="surrogatepass")
