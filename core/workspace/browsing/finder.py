"""Answers a query: what is shown, in what order, and the counts of every facet."""

from collections.abc import Collection, Mapping
from functools import lru_cache
from queue import SimpleQueue
from typing import NamedTuple

import numpy as np

from ...model.sample_index import Indices, SampleIndex
from .column import Mask, Numbers, look_up, stable_order
from .columns import Columns, Source
from .facets import Facet
from .found import ordering_ranks
from .listing import list_facet
from .name_search import search
from .names import MAX_PREPARED_HERE, NameIndex
from .passing import Passing
from .query import LABELS_ORDER, Filter, Narrowing, Query, Sort


class Answer(NamedTuple):
    """See the attributes of `Browsing`."""

    shown: Indices | None
    shows_objects: bool
    has_boxes: bool
    facets: Mapping[str, Facet]


class Finder:
    """Keeps what one query has worked out for the next. It serves one set of images, and one thread at a time.

    If it `lacks_names`, a child process is to prepare them. They may be put into `prepared_names` from any thread.
    """

    def __init__(self) -> None:
        self.prepared_names: SimpleQueue[NameIndex] = SimpleQueue()
        self.has_child = True  # Without a child process, any number of names is prepared here.
        self._names: NameIndex | None = None
        self._columns: Columns | None = None
        self._search = lru_cache(1)(_search)
        self._narrow = lru_cache(1)(_narrow)

    @property
    def lacks_names(self) -> bool:
        return self._names is None or self._names.ranks is None

    def answer(self, source: Source, query: Query, kept: Collection[Filter]) -> Answer | None:
        """The `kept` values are listed even if nothing has them. Returns None if the query must wait for the names."""
        self._follow_names(source)
        columns = self._columns_for(source, query)
        sort = query.sort(columns.boxes is not None)
        if (query.name and self._names is None) or (sort.key == "name" and self.lacks_names):
            return None

        passing = Passing(columns, query, self._further_masks(source, query))
        facets = {}
        for facet, column in columns.by_facet.items():
            kept_values = [one.value for one in kept if one.facet == facet]
            facets[facet] = list_facet(columns, facet, column.counts(passing.weights(facet)), kept_values)

        ranks = _ranks_in_place_of_sort(columns, query)
        is_plain = not columns.boxes and not query.is_filtered and sort == LABELS_ORDER and ranks is None
        shown = None if is_plain else self._sorted(columns, passing.mask(), sort, ranks)
        return Answer(shown=shown, shows_objects=columns.boxes is not None, has_boxes=columns.has_boxes, facets=facets)

    def _follow_names(self, source: Source) -> None:
        names = source.sample_index.names_and_texts
        while not self.prepared_names.empty():
            self._names = self.prepared_names.get()
        self._names = self._names and self._names.following(names)
        if self.lacks_names and (len(names) <= MAX_PREPARED_HERE or not self.has_child):
            self._names = NameIndex.of(names)

    def _columns_for(self, source: Source, query: Query) -> Columns:
        columns = self._columns
        if columns and columns.source is source and columns.objects == query.objects:
            return columns
        kept_spans = columns.spans if columns and columns.objects == query.objects and query.chosen("size") else None
        self._columns = Columns(source, query.objects, kept_spans, columns.made if columns else {})
        return self._columns

    def _further_masks(self, source: Source, query: Query) -> list[Mask]:
        """The samples that the name and the narrowing let through."""
        masks = []
        if query.name and self._names:
            masks.append(self._search(self._names, query.name))
        if query.narrowing:
            masks.append(self._narrow(source.sample_index, query.narrowing))
        else:
            self._narrow.cache_clear()  # It holds an index.
        if query.selection:
            masks.append(_narrow(source.sample_index, query.selection))
        return masks

    def _sorted(self, columns: Columns, mask: Mask | None, sort: Sort, ranks: Numbers | None) -> Indices:
        """The images or boxes that a mask lets through, by their `ranks` or else by the sort."""
        items = None if mask is None else np.flatnonzero(mask)
        descending = sort.descending and ranks is None
        if ranks is None and sort.key == "order":
            items = np.arange(columns.item_count) if items is None else items
            shown = items[::-1].copy() if descending else items
        else:
            keys = self._sort_keys(columns, sort.key) if ranks is None else ranks
            order = stable_order(keys if items is None else look_up(keys, items), descending)
            shown = order if items is None else look_up(items, order)
        return columns.boxes.rows(shown) if columns.boxes else shown

    def _sort_keys(self, columns: Columns, key: str) -> Numbers:
        """A number for each image or, if boxes are shown, for each box."""
        if key == "name":
            assert self._names and self._names.ranks is not None
            keys: Numbers = self._names.ranks
        else:
            keys = columns.sort_keys(key)
            if columns.by_facet[key].of_boxes:
                return keys
        return look_up(keys, columns.boxes.samples) if columns.boxes else keys


def _ranks_in_place_of_sort(columns: Columns, query: Query) -> Numbers | None:
    """A finding brings its own order."""
    found = columns.source.found
    if query.ordering:
        return ordering_ranks(query.ordering, len(columns.source.sample_index), columns.boxes)
    if found is None or columns.boxes or query.image_sort != LABELS_ORDER:
        return None
    if query.shows_groups:
        return found.group_ranks
    return found.flaw_ranks if query.shows_flaws else None


def _search(names: NameIndex, text: str) -> Mask:
    return search(names.blocks, text)


def _narrow(sample_index: SampleIndex, narrowing: Narrowing) -> Mask:
    mask = np.zeros(len(sample_index), bool)
    mask[narrowing.condition(sample_index)] = True
    return mask
