"""The few numbers per sample that charts, filters and splits need, as arrays."""

from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from .packed import PackedList
from .sample import Label, Sample

Indices = NDArray[np.int64]

# The last three have a row per class label or box; "owner" is its sample. "side" is 0 for a class label.
_COLUMNS = {
    "kept": "B", "width": "I", "height": "I", "bytes": "I", "picture": "Q", "labels": "Q", "split": "I",
    "boxes": "I", "text_length": "i", "owner": "I", "title": "I", "side": "f",
}  # fmt: skip


class SampleIndex:
    """`image` and `labels` are hashes (0 if unknown); `split` and `title` count into `splits` and `titles`."""

    def __init__(self) -> None:
        self._columns: dict[str, array[Any]] = {name: array(code) for name, code in _COLUMNS.items()}
        self.titles: dict[str, int] = {}
        self.ids: dict[str, int | None] = {}
        self.splits: dict[str | None, int] = {}
        self.characters: Counter[str] = Counter()
        self._words = PackedList(str, compressed=True)  # A sample's name and text, with a null character between.

    def __len__(self) -> int:
        return len(self._columns["kept"])

    def __getitem__(self, column: str) -> NDArray[Any]:
        return np.asarray(self._columns[column])  # A view, not a copy.

    def add(self, sample: Sample, kept: bool, digest: bytes, size: int) -> None:
        columns, titles, index = self._columns, self.titles, len(self)
        labels = [sample.text or ""]
        for label in sample.classes:
            labels.append(label.title)
            self.ids.setdefault(labels[-1], label.id)
            columns["side"].append(0)
        for box in sample.boxes:
            labels.append(box.title)
            self.ids.setdefault(labels[-1], box.id)
            left, top, right, bottom = sample.normalised(box)
            columns["side"].append(min(1.0, abs((right - left) * (bottom - top)) ** 0.5))
        for title in labels[1:]:
            columns["owner"].append(index)
            columns["title"].append(titles.setdefault(title, len(titles)))
        labels += [f"{box.xmin:.1f} {box.ymin:.1f} {box.xmax:.1f} {box.ymax:.1f} {box.title}" for box in sample.boxes]
        columns["kept"].append(kept)
        columns["width"].append(sample.width)
        columns["height"].append(sample.height)
        columns["bytes"].append(size)
        columns["picture"].append(int.from_bytes(digest[:8]))
        columns["labels"].append(xxh3_64_intdigest("\0".join(sorted(labels)).encode()))
        columns["split"].append(self.splits.setdefault(sample.split, len(self.splits)))
        columns["boxes"].append(len(sample.boxes))
        columns["text_length"].append(-1 if sample.text is None else len(sample.text))
        if sample.text and kept:
            self.characters.update(sample.text)
        self._words.append(f"{sample.name}\0{sample.text or ''}")

    def extend(self, other: "SampleIndex") -> None:
        def renumbered(column: str, theirs: dict[Any, int], ours: dict[Any, int]) -> NDArray[Any]:
            return np.array([ours.setdefault(key, len(ours)) for key in theirs], np.uint32).take(other[column])

        changed = {
            "owner": other["owner"] + np.uint32(len(self)),
            "title": renumbered("title", other.titles, self.titles),
            "split": renumbered("split", other.splits, self.splits),
        }
        for name, column in self._columns.items():
            column.frombytes(changed.get(name, other[name]).tobytes())
        self.ids = other.ids | self.ids
        self.characters.update(other.characters)
        self._words.extend(other._words)

    def names_and_texts(self) -> Iterator[list[str]]:
        return (words.split("\0", 1) for words in self._words)

    def sample(self, index: int) -> Sample:
        """Enough of a sample to speak of it: its name, text, split and class names."""
        name, text = self._words[index].split("\0", 1)
        first, end = (bisect_left(self._columns["owner"], owner) for owner in (index, index + 1))
        titles, splits = list(self.titles), list(self.splits)
        classes = tuple(Label(titles[title]) for title in self._columns["title"][first:end])
        return Sample(name=name, classes=classes, text=text or None, split=splits[self._columns["split"][index]])

    def search(self, needle: str) -> Indices:
        """The samples whose name or text holds `needle`, in any case."""
        needle = needle.casefold()
        return np.flatnonzero(np.fromiter((needle in words.casefold() for words in self._words), bool, len(self)))

    def with_class(self, title: str) -> Indices:
        return np.flatnonzero(np.bincount(self["owner"][self["title"] == self.titles.get(title, -1)]))

    def class_counts(self, chosen: NDArray[np.bool_] | None = None) -> dict[str, int]:
        """Labels or boxes per class, among the chosen samples or else the kept ones."""
        chosen = self["kept"].astype(bool) if chosen is None else chosen
        counts = np.bincount(self["title"][chosen[self["owner"]]], minlength=len(self.titles))
        return dict(zip(self.titles, counts.tolist(), strict=True))

    def copies(self) -> tuple[Indices, Indices]:
        """The kept samples whose image occurred before, and the first sample with that image."""
        known = np.flatnonzero((self["kept"] > 0) & (self["picture"] > 0))
        _, firsts, inverse = np.unique(self["picture"][known], return_index=True, return_inverse=True)
        originals = known[firsts[inverse]]
        return known[originals != known], originals[originals != known]
