"""The few numbers per sample that counts, charts, filters and splits need, as arrays."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from .geometry import Size
from .label_marks import label_hash, label_mark
from .packed import MANY_ITEMS, PackedList
from .ragged import Ragged
from .sample import DEFAULT_SPLIT, Sample
from .status import Status

Indices = NDArray[np.int64]
Name = TypeVar("Name")
NO_GROUP = 0
_UNKNOWN_IMAGE = 0


class Measurement(NamedTuple):
    """Something that is measured on every sample, for a histogram.

    `values` gives any number of values for a sample. Without `edges`, they are whole numbers, and the bars follow them.
    """

    key: str
    title: str
    values: Callable[[Sample], Sequence[float]]
    edges: Sequence[int] = ()
    unit: str = ""


class IndexEntry(Struct, frozen=True, kw_only=True, gc=False):
    """What an index is told about one sample. `digest` is its image's, if known; `problems` are numbers of codes."""

    sample: Sample
    status: Status = Status.WRITTEN
    digest: bytes = b""
    file_bytes: int = 0
    problems: Sequence[int] = ()
    value_range: Sequence[float] = ()


def _renumbered(numbers: NDArray[Any], names: Sequence[Name], table: dict[Name, int]) -> NDArray[Any]:
    """Numbers that count into `names`, as numbers that count into `table`, which gets the names that it lacks."""
    return np.array([table.setdefault(name, len(table)) for name in names], numbers.dtype).take(numbers)


def image_hash_of(digest: bytes) -> int:
    """The start of an image's digest, which is 0 if that is not known."""
    return int.from_bytes(digest[:8])


def _group_hash(sample: Sample) -> int:
    """P1 and p1 are one group, since parting them could leak and joining them cannot."""
    return xxh3_64_intdigest(sample.group.casefold().encode()) if sample.group else NO_GROUP


@dataclass(frozen=True, eq=False)
class SampleIndex:
    """A column for each thing that is known about every sample, or about every record. It never changes.

    The sizes are those of the stored images, and are 0 where unknown. `classes` has a row for each class label and each
    box, and counts into `class_names`; `split` counts into `split_names`.
    """

    status: NDArray[np.uint8]
    width: NDArray[np.uint32]
    height: NDArray[np.uint32]
    file_bytes: NDArray[np.uint32]
    box_count: NDArray[np.uint32]
    image_hash: NDArray[np.uint64]
    label_hash: NDArray[np.uint64]
    label_mark: NDArray[np.uint64]
    group: NDArray[np.uint64]  # A hash of the cell in the group column.
    split: NDArray[np.uint32]
    split_names: Sequence[str | None]
    classes: Ragged
    class_names: Sequence[str]
    class_ids: Mapping[str, int | None]
    problems: Ragged
    measured: Mapping[str, Ragged]
    names_and_texts: PackedList[tuple[str, str]]
    has_texts: bool
    image_group: Indices  # The first sample whose image has the same bytes; see `joined`.
    # The lowest and the highest value of each 16-bit or float image.
    value_ranges: Ragged = Ragged.of([], np.float64)  # noqa: RUF009 (it never changes)
    value_names: Sequence[str] = ()  # Of a regression's values, where they are known.
    near_group: Indices | None = None  # A number that near-duplicates share, once they have been looked for.

    @classmethod
    def of(cls, entries: Sequence[IndexEntry], measurements: Iterable[Measurement] = ()) -> "SampleIndex":
        """The index of a few samples, to be joined with others or to replace some."""
        samples = [entry.sample for entry in entries]
        sizes = np.array([sample.size or (0, 0) for sample in samples], np.uint32).reshape(-1, 2)
        split_numbers: dict[str | None, int] = {}
        splits = [split_numbers.setdefault(sample.split, len(split_numbers)) for sample in samples]
        class_numbers: dict[str, int] = {}
        class_ids: dict[str, int | None] = {}
        classes = []
        for sample in samples:
            numbers = []
            for label in sample.labelled:
                title = label.title
                numbers.append(class_numbers.setdefault(title, len(class_numbers)))
                class_ids.setdefault(title, label.id)
            classes.append(numbers)
        names_and_texts = [(sample.name, sample.caption if sample.target else sample.text or "") for sample in samples]
        return cls(
            status=np.array([entry.status for entry in entries], np.uint8),
            width=sizes[:, 0],
            height=sizes[:, 1],
            file_bytes=np.array([entry.file_bytes for entry in entries], np.uint32),
            box_count=np.array([len(sample.boxes) for sample in samples], np.uint32),
            image_hash=np.array([image_hash_of(entry.digest) for entry in entries], np.uint64),
            label_hash=np.array(list(map(label_hash, samples)), np.uint64),
            label_mark=np.array(list(map(label_mark, samples)), np.uint64),
            group=np.array([_group_hash(sample) for sample in samples], np.uint64),
            split=np.array(splits, np.uint32),
            split_names=list(split_numbers),
            classes=Ragged.of(classes, np.int32),
            class_names=list(class_numbers),
            class_ids=class_ids,
            problems=Ragged.of([entry.problems for entry in entries], np.uint8),
            measured={kind.key: Ragged.of(list(map(kind.values, samples)), np.float32) for kind in measurements},
            names_and_texts=PackedList(tuple[str, str], names_and_texts),
            has_texts=any(sample.text for sample in samples),
            image_group=np.arange(len(samples)),
            value_ranges=Ragged.of([entry.value_range for entry in entries], np.float64),
        )

    @classmethod
    def joined(cls, parts: Iterable["SampleIndex"]) -> "SampleIndex":
        """One index of all the parts' samples. This is also where copies of an image are found."""
        split_numbers: dict[str | None, int] = {}
        class_numbers: dict[str, int] = {}
        class_ids: dict[str, int | None] = {}
        names_and_texts = PackedList(tuple[str, str])
        # Each column grows in one piece of memory. Hundreds of pieces would leave holes as large, once they were joined.
        stored = {name: bytearray() for name in COLUMNS_PER_SAMPLE}
        ragged: dict[str, list[Ragged]] = defaultdict(list)
        measured: dict[str, list[Ragged]] = defaultdict(list)
        has_texts = False
        offsets = []
        for part in parts:
            offsets.append(len(names_and_texts))
            names_and_texts.extend(part.names_and_texts)
            if len(names_and_texts) > MANY_ITEMS:
                names_and_texts = names_and_texts.as_compressed()
            for name, class_id in part.class_ids.items():
                class_ids.setdefault(name, class_id)
            part = part.in_numbers_of(split_numbers, class_numbers)
            for name in COLUMNS_PER_SAMPLE:
                stored[name] += getattr(part, name).tobytes()
            for name in RAGGED_COLUMNS:
                ragged[name].append(getattr(part, name))
            for key, column in part.measured.items():
                measured[key].append(column)
            has_texts |= part.has_texts
        empty = cls.of([])
        if not offsets:
            return empty
        columns: dict[str, Any] = {name: np.frombuffer(stored[name], getattr(empty, name).dtype) for name in stored}
        columns |= {name: Ragged.joined(pieces, offsets) for name, pieces in ragged.items()}
        return cls(
            **columns,
            split_names=list(split_numbers),
            class_names=list(class_numbers),
            class_ids=class_ids,
            measured={key: Ragged.joined(pieces, offsets) for key, pieces in measured.items()},
            names_and_texts=names_and_texts,
            has_texts=has_texts,
            image_group=image_groups(columns["image_hash"]),
        )

    def in_numbers_of(self, split_numbers: dict[str | None, int], class_numbers: dict[str, int]) -> "SampleIndex":
        """A copy whose splits and classes count into these tables, which get the names that they lack."""
        split = _renumbered(self.split, self.split_names, split_numbers)
        classes = _renumbered(self.classes.values, self.class_names, class_numbers)
        return replace(self, split=split, classes=Ragged(self.classes.samples, classes))

    def __len__(self) -> int:
        return len(self.status)

    @cached_property
    def written(self) -> NDArray[np.bool_]:
        """Whether each sample goes into the records."""
        written: NDArray[np.bool_] = self.status == np.uint8(Status.WRITTEN)
        return written

    def count(self, status: Status) -> int:
        return int(np.count_nonzero(self.status == np.uint8(status)))

    def written_boxes(self) -> int:
        return int(self.box_count[self.written].sum())

    def shared_size(self) -> Size | None:
        """The size of the written images, if there are any and all have the same."""
        widths = self.width[self.written]
        heights = self.height[self.written]
        if not len(widths) or np.ptp(widths) or np.ptp(heights):
            return None
        return int(widths[0]), int(heights[0])

    def name(self, index: int) -> str:
        return self.names_and_texts[index][0]

    def names(self, indices: Indices) -> list[str]:
        """The names of many samples at once."""
        names = np.fromiter(map(itemgetter(0), self.names_and_texts), object, len(self))
        return list(names[indices])

    @cached_property
    def used_split_names(self) -> list[str | None]:
        """Edits may have moved every sample out of one of `split_names`."""
        return [name for number, name in enumerate(self.split_names) if np.uint32(number) in self.split]

    def split_name(self, index: int) -> str | None:
        return self.split_names[int(self.split[index])]

    def written_splits(self) -> NDArray[np.uint32]:
        """Like `split`, but a sample without one is in train, as it will be written."""
        names = [name or DEFAULT_SPLIT for name in self.split_names]
        return np.array([names.index(name) for name in names], np.uint32).take(self.split)

    def caption(self, index: int) -> str:
        """The sample's text or values, or its distinct class names."""
        numbers = self.classes.values[self.classes.rows_of(index)].tolist()
        return self.names_and_texts[index][1] or ", ".join(
            self.class_names[number] for number in dict.fromkeys(numbers)
        )

    def texts(self) -> Iterator[str]:
        return map(itemgetter(1), self.names_and_texts)

    def with_any_class(self, names: set[str]) -> Indices:
        is_wanted = np.array([name in names for name in self.class_names], bool)
        rows = is_wanted[self.classes.values]
        return np.flatnonzero(np.bincount(self.classes.samples[rows]))

    @cached_property
    def class_counts(self) -> dict[str, int]:
        """The labels or boxes that are written, for each class that any sample has, written or not."""
        return self.class_counts_among(self.written)

    def class_counts_among(self, chosen: NDArray[np.bool_]) -> dict[str, int]:
        # One pass counts both: a class's rows of other samples at 2n, and those of chosen ones at 2n + 1.
        bins = 2 * self.classes.values + chosen.take(self.classes.samples)
        counts = np.bincount(bins, minlength=2 * len(self.class_names)).reshape(-1, 2).tolist()
        return {name: ours for name, (others, ours) in zip(self.class_names, counts, strict=True) if others or ours}

    @cached_property
    def characters(self) -> Counter[str]:
        """How often each character occurs in the texts that are written."""
        texts = compress(self.texts(), self.written.tolist()) if self.has_texts else ()
        return Counter("".join(texts))

    def originals(self) -> Indices:
        """For each written sample, the first written one that has its image. Mostly that is the sample itself."""
        firsts = self.image_group
        orphans = np.flatnonzero(self.written & ~self.written.take(firsts))  # Their group's first is not written.
        if not len(orphans):
            return firsts
        originals = firsts.copy()
        originals[orphans] = orphans[first_equal(firsts[orphans])]
        return originals


COLUMNS_PER_SAMPLE = (
    "status",
    "width",
    "height",
    "file_bytes",
    "box_count",
    "image_hash",
    "label_hash",
    "label_mark",
    "group",
    "split",
)
RAGGED_COLUMNS = ("classes", "problems", "value_ranges")


def first_equal(values: NDArray[Any]) -> Indices:
    """For each value, the position of its first occurrence."""
    _, firsts, inverse = np.unique(values, return_index=True, return_inverse=True)
    return firsts[inverse]


def image_groups(hashes: NDArray[np.uint64]) -> Indices:
    """For each sample, the first one with the same image. One whose image is unknown is alone."""
    groups = first_equal(hashes)
    unknown = np.flatnonzero(hashes == _UNKNOWN_IMAGE)
    groups[unknown] = unknown
    return groups
