"""Answers a query: what is shown, in what order, and the counts of every facet."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial, reduce
from typing import NamedTuple

import numpy as np

from ...model.sample_index import Indices
from .column import Mask, Numbers, look_up, stable_order
from .columns import Columns, Source
from .facets import Facet
from .listing import list_facet
from .names import NameIndex, follow_names
from .query import LABELS_ORDER, Filter, Narrowing, Query


class Answer(NamedTuple):
    """See the attributes of `Browsing`."""

    shown: Indices | None
    shows_objects: bool
    has_boxes: bool
    facets: Mapping[str, Facet]


class Finder:
    """Keeps what one query has worked out for the next. It serves one set of images, and one thread at a time.

    `names` is None while they wait to be prepared by a child process.
    """

    def __init__(self) -> None:
        self.names: NameIndex | None = None
        self._columns: Columns | None = None
        self._masks: dict[str | Narrowing, Mask] = {}

    def answer(self, source: Source, query: Query, kept: Iterable[Filter]) -> Answer | None:
        """The `kept` values are listed even if nothing has them. Returns None if the query needs `names` first."""
        self.names = follow_names(self.names, source.sample_index.names_and_texts)
        columns = self._columns_for(source, query)
        sort = query.sort(columns.boxes is not None)
        if self.names is None and (query.name or sort.key == "name"):
            return None

        passing = _Passing(columns, query, self._further_masks(source, query))
        facets = {}
        for facet, column in columns.by_facet.items():
            kept_values = [one.value for one in kept if one.facet == facet]
            facets[facet] = list_facet(columns, facet, column.counts(passing.weights(facet)), kept_values)

        shown = None
        if columns.boxes or query.is_filtered or sort != LABELS_ORDER:
            shown = passing.items()
            if sort.key != "order":
                shown = look_up(shown, stable_order(self._sort_keys(columns, sort.key, shown), sort.descending))
            elif sort.descending:
                shown = shown[::-1].copy()
            if columns.boxes:
                shown = columns.boxes.rows(shown)
        return Answer(shown=shown, shows_objects=columns.boxes is not None, has_boxes=columns.has_boxes, facets=facets)

    def _columns_for(self, source: Source, query: Query) -> Columns:
        columns = self._columns
        if columns and columns.source is source and columns.objects == query.objects:
            return columns
        if columns and columns.source.sample_index is not source.sample_index:
            self._masks = {}
        kept_spans = columns.spans if columns and columns.objects == query.objects and query.chosen("size") else None
        self._columns = columns = None  # Two sets of columns need not be in memory at once.
        self._columns = Columns(source, query.objects, kept_spans)
        return self._columns

    def _further_masks(self, source: Source, query: Query) -> list[Mask]:
        """The samples that the name and the narrowing let through."""

        def meeting(narrowing: Narrowing) -> Mask:
            mask = np.zeros(len(source.sample_index), bool)
            mask[narrowing.condition(source.sample_index)] = True
            return mask

        makers: dict[str | Narrowing, Callable[[], Mask]] = {}
        if query.name and self.names:
            makers[query.name] = partial(self.names.search, query.name)
        if query.narrowing:
            makers[query.narrowing] = partial(meeting, query.narrowing)
        self._masks = {key: self._masks[key] if key in self._masks else make() for key, make in makers.items()}
        return list(self._masks.values())

    def _sort_keys(self, columns: Columns, key: str, items: Indices) -> Numbers:
        if key == "name" and self.names:
            keys: Numbers = self.names.ranks
            are_of_boxes = False
        else:
            keys = columns.sort_keys(key)
            are_of_boxes = columns.by_facet[key].of_boxes
        if columns.boxes and not are_of_boxes:
            items = look_up(columns.boxes.samples, items)
        return look_up(keys, items)


class _Passing:
    """The images or boxes that pass a query's filters, or all but one facet's."""

    def __init__(self, columns: Columns, query: Query, further: list[Mask]) -> None:
        self._columns = columns
        self._further = further
        self._image_masks: dict[str, Mask] = {}
        self._box_masks: dict[str, Mask] = {}
        for facet, column in columns.by_facet.items():
            chosen = query.chosen(facet)
            if chosen:
                masks = self._box_masks if column.of_boxes else self._image_masks
                masks[facet] = column.having(chosen)

    def items(self) -> Indices:
        boxes = self._columns.boxes
        mask = self._boxes() if boxes else self._images()
        if mask is None:
            return np.arange(self._columns.by_facet["class"].size)
        return np.flatnonzero(mask)

    def weights(self, facet: str) -> Numbers | None:
        """How many tiles each item of a facet's column gives under the other facets' filters. None: one each."""
        if self._columns.by_facet[facet].of_boxes:
            return self._boxes(without=facet)
        images = self._images(without=facet)
        if not self._columns.boxes:
            return images
        return self._boxes_per_image if images is None else self._boxes_per_image * images

    def _images(self, without: str = "") -> Mask | None:
        return _all_of([*self._further, *(mask for facet, mask in self._image_masks.items() if facet != without)])

    def _boxes(self, without: str = "") -> Mask | None:
        return _all_of([self._on_passing_image, *(mask for facet, mask in self._box_masks.items() if facet != without)])

    @cached_property
    def _on_passing_image(self) -> Mask | None:
        images = self._images()
        boxes = self._columns.boxes
        return look_up(images, boxes.samples) if boxes and images is not None else None

    @cached_property
    def _boxes_per_image(self) -> Numbers:
        """How many of each image's boxes pass the filters that are about boxes."""
        all_boxes = self._columns.source.sample_index.box_count
        passing = _all_of(self._box_masks.values())
        if passing is None:
            return all_boxes
        passing_before = np.zeros(len(passing) + 1, np.uint32)
        np.cumsum(passing, dtype=np.uint32, out=passing_before[1:])
        return np.diff(look_up(passing_before, all_boxes.cumsum(dtype=np.uint32)), prepend=np.uint32(0))


def _all_of(masks: Iterable[Mask | None]) -> Mask | None:
    """None stands for a mask that lets everything through."""
    given = [mask for mask in masks if mask is not None]
    return reduce(np.logical_and, given) if given else None
