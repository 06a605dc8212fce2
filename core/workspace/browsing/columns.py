"""The column of each facet, and the keys to sort by, for one state of the data."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from ...model.causes import EDIT_CODES
from ...model.language import values_in
from ...model.problem_list import ProblemGroup, ProblemList
from ...model.ragged import Ragged
from ...model.sample_index import SampleIndex
from ...model.status import Status
from .boxes import Boxes
from .column import STEP_ROWS, Column, Numbers, compact, look_up
from .facets import cause_rank
from .found import Found
from .natural import natural_key
from .query import ANY_PROBLEM, GROUPED, NO_SPLIT, Span
from .spans import BOX_COUNT_SPANS, MAX_SIZE_PX, size_spans, span_column

_USUAL_SPLITS = ("train", "val", "validation", "test")


class Source(NamedTuple):
    """What is filtered. See `Browsing.set_data`."""

    sample_index: SampleIndex
    problems: ProblemList
    splits: tuple[Numbers, Sequence[str | None]] | None
    edited: Sequence[int] | Numbers | None
    found: Found | None


class MadeColumn(NamedTuple):
    """A column, and all that it was made from."""

    column: Column
    inputs: tuple[object, ...]


def _are_same(earlier: tuple[object, ...], inputs: tuple[object, ...]) -> bool:
    """Arrays never change, and are compared by identity."""
    return len(earlier) == len(inputs) and all(
        old is new or (isinstance(old, list | tuple | int) and type(old) is type(new) and old == new)
        for old, new in zip(earlier, inputs, strict=True)
    )


class Columns:
    """The facets of the images or, with `objects` and if there are any, of the boxes.

    `kept_spans` are the sizes that were on offer before, for as long as one of them is chosen. An edit leaves most of an
    index's arrays as they are, so a column is taken over from the `earlier` ones if it was made from the very same.
    """

    def __init__(
        self, source: Source, objects: bool, kept_spans: Sequence[Span] | None, earlier: Mapping[str, MadeColumn]
    ) -> None:
        self.source = source
        self.objects = objects
        self._index = source.sample_index
        self.has_boxes = bool(self._index.box_count.any())
        self.boxes = Boxes(self._index) if objects and self.has_boxes else None
        self.item_count = len(self.boxes.samples if self.boxes else self._index)
        self._kept_spans = kept_spans

        index = self._index
        of_boxes = self.boxes is not None
        box_sizes = index.measured.get("box_sizes") if of_boxes else None
        splits = source.splits or (index.split, index.split_names)
        recipes: dict[str, tuple[Callable[[], Column], tuple[object, ...]]] = {
            "class": (self._classes, (*index.classes, index.class_names, index.box_count, of_boxes)),
            "split": (self._splits, (*splits, len(index))),
            "problem": (self._problems, (source.problems, len(index))),
            "status": (self._statuses, (index.status, source.edited, source.found)),
            "size": (self._size_spans, (index.width, index.height, index.box_count, of_boxes, *(box_sizes or ()))),
            "boxes": (self._box_counts, (index.box_count,)),
        }
        self.made: dict[str, MadeColumn] = {}
        for facet, (make, inputs) in recipes.items():
            is_current = facet in earlier and _are_same(earlier[facet].inputs, inputs)
            self.made[facet] = earlier[facet] if is_current else MadeColumn(make(), inputs)
        self.by_facet = {facet: made.column for facet, made in self.made.items()}

    @property
    def spans(self) -> list[Span]:
        """The sizes that are on offer."""
        return [value for value in self.by_facet["size"].values if isinstance(value, Span)]

    def sort_keys(self, facet: str) -> Numbers:
        """A number of up to 32 bits for each item of a facet's column."""
        if facet == "boxes":
            return compact(self._index.box_count)
        if facet != "size":
            return self.by_facet[facet].first_codes()
        if self.boxes:
            return self._sizes
        shorter_sides = np.minimum(self._index.width, self._index.height).clip(max=MAX_SIZE_PX)
        keys: Numbers = self._sizes.astype(np.uint32) << 16 | shorter_sides
        return keys

    @cached_property
    def _sizes(self) -> Numbers:
        if self.boxes:
            return self.boxes.sizes()
        return np.maximum(self._index.width, self._index.height).clip(max=MAX_SIZE_PX).astype(np.uint16)

    def _size_spans(self) -> Column:
        return span_column(self._sizes, self._kept_spans or size_spans(self._sizes), of_boxes=self.boxes is not None)

    def _box_counts(self) -> Column:
        return span_column(self._index.box_count, BOX_COUNT_SPANS)

    def _classes(self) -> Column:
        names, codes_by_number = _in_natural_order(tuple(self._index.class_names))
        if self.boxes:
            codes = look_up(codes_by_number, self.boxes.classes)
            return Column(values=names, size=len(codes), codes=codes, of_boxes=True)
        rows = self._index.classes
        distinct = _without_repeats(Ragged(rows.samples, look_up(codes_by_number, rows.values)))
        return Column(values=names, size=len(self._index), codes=distinct.values, owners=distinct.samples)

    def _splits(self) -> Column:
        count = len(self._index)
        numbers, given_names = self.source.splits or (self._index.split, self._index.split_names)
        names = [name or NO_SPLIT for name in given_names]
        values = sorted(set(names), key=_split_rank)
        codes_by_number = compact([*map(values.index, names), len(values)])
        # The plan may be older than the index, and have more samples or fewer.
        codes = np.full(count, len(values), codes_by_number.dtype)
        codes[: len(numbers)] = look_up(codes_by_number, numbers[:count])
        return Column(values=values, size=count, codes=codes)

    def _problems(self) -> Column:
        """The values are in the order in which samples are sorted: by their gravest cause, and then by the edits."""
        problems = self.source.problems
        count = len(self._index)
        groups = {}
        edits = {}
        has_any = np.zeros(count, bool)
        for code in sorted(problems.groups(), key=cause_rank):
            samples = problems.samples(code)
            samples = samples[: samples.searchsorted(count)]
            if code == "class-similar":
                samples = np.union1d(samples, self._samples_of_rare_classes(problems.groups()[code]))
            if code in EDIT_CODES:
                edits[code] = samples
            else:
                groups[code] = samples
                has_any[samples] = True
        return Column.of_groups({**groups, ANY_PROBLEM: np.flatnonzero(has_any), **edits}, count)

    def _samples_of_rare_classes(self, look_alikes: ProblemGroup) -> Numbers:
        """Such a problem stands at the class's first sample, but is about all of them."""
        messages = (look_alikes[number].unworded for number in range(len(look_alikes)))
        rare = {name for message in messages for name in values_in(message, "rare")}
        return self._index.with_any_class(rare)

    def _statuses(self) -> Column:
        status = self._index.status
        edited = np.asarray(() if self.source.edited is None else self.source.edited, np.int64)
        groups = {
            "skipped": np.flatnonzero(status == np.uint8(Status.SKIPPED)),
            "left-out": np.flatnonzero(status == np.uint8(Status.LEFT_OUT)),
            "edited": edited[edited < len(status)],
        }
        if self.source.found:
            groups[str(GROUPED.value)] = self.source.found.groups.members
        return Column.of_groups(groups, len(status))


@lru_cache(2)  # Most edits change no name.
def _in_natural_order(names: tuple[str, ...]) -> tuple[list[str], Numbers]:
    """The names, sorted, and where each of them has gone."""
    order = sorted(range(len(names)), key=lambda number: (natural_key(names[number]), names[number]))
    return [names[number] for number in order], compact(np.argsort(order))


def _split_rank(name: str) -> tuple[bool, int, str]:
    place = _USUAL_SPLITS.index(name) if name in _USUAL_SPLITS else len(_USUAL_SPLITS)
    return name == NO_SPLIT, place, natural_key(name)


def _without_repeats(rows: Ragged) -> Ragged:
    """Each sample's distinct values, so that an image with two cats counts once."""
    if (rows.samples[1:] != rows.samples[:-1]).all():
        return rows
    cuts = rows.samples.searchsorted(rows.samples[STEP_ROWS::STEP_ROWS])  # Never within a sample.
    samples = []
    values = []
    for step_samples, step_values in zip(np.split(rows.samples, cuts), np.split(rows.values, cuts), strict=True):
        pairs = step_samples.astype(np.int64) << 32 | step_values
        pairs.sort()
        pairs = pairs.compress(np.diff(pairs, prepend=-1) != 0)
        samples.append((pairs >> 32).astype(np.int32))
        values.append((pairs & 0xFFFF_FFFF).astype(rows.values.dtype))
    return Ragged(np.concatenate(samples), np.concatenate(values))
