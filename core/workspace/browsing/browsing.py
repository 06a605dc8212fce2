"""The filters and the sort of one grid, and what they show."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from ...model.errors import StudioError
from ...model.problem_list import ProblemList
from ..events import Event, MainLoop
from ..runner import Runner
from .facets import SORTS, Facet
from .query import GROUPED, LABELS_ORDER, Filter, Narrowing, Ordering, Query, Sort, Value

if TYPE_CHECKING:
    from ...model.sample_index import Indices, SampleIndex
    from .column import Numbers
    from .columns import Source
    from .finder import Answer, Finder
    from .found import Found
    from .name_order import Ranks
    from .name_search import Block, NamesAndTexts

_STATUS_OF_CAUSE = {
    Filter("problem", "left-out"): Filter("status", "left-out"),
    Filter("problem", "sample-edited"): Filter("status", "edited"),
    Filter("problem", "image-near-duplicate"): GROUPED,
}


class Browsing:
    """A query, and its latest answer. Every method returns at once, and a thread works out the answer.

    `shown` has what the grid shows, in order: indices of samples or, if `shows_objects`, rows of `SampleIndex.classes`.
    It is None for all samples in their own order. It belongs to `shown_index`, which follows `set_data` a moment later.
    `shown_changed` tells whether only the data changed, so that the user's place should be kept.
    """

    def __init__(self, loop: MainLoop) -> None:
        self.shown_changed: Event[bool] = Event()
        self.facets_changed: Event[()] = Event()
        self.query_changed: Event[()] = Event()
        self.query = Query()
        self.shown: Indices | None = None
        self.shown_index: SampleIndex | None = None
        self.shown_found: Found | None = None
        self.shows_objects = False
        self.has_boxes = False
        self.facets: Mapping[str, Facet] = {}
        self.waits_for_names = False  # `facets_changed` tells when this changes.

        self._loop = loop
        self._thread = ThreadPoolExecutor(1, "browsing")
        self._name_runner = Runner(loop)
        self._source: Source | None = None
        self._finder: Finder | None = None
        self._shown_query = self.query
        self._kept: tuple[Filter, ...] = ()  # Their rows stay until the data changes, even if they are empty.
        self._pending: Future[Answer | None] | None = None
        self._spares_memory = False
        self._is_closed = False

    @property
    def busy(self) -> bool:
        """Whether `shown` and `facets` are yet to follow a change."""
        return self._pending is not None or self.waits_for_names

    @property
    def is_filtered(self) -> bool:
        return self.query.is_filtered

    @property
    def sort(self) -> Sort:
        return self.query.sort(self._sorts_objects)

    @property
    def sort_keys(self) -> list[str]:
        """The sorts that are worth offering, since the data has what they sort by."""
        lacking = {facet for facet in ("class", "split", "boxes") if not self.facets.get(facet, Facet()).values}
        return [key for key in SORTS if key not in lacking or key == self.sort.key]

    def set_data(
        self,
        sample_index: SampleIndex | None,
        problems: ProblemList,
        *,
        splits: tuple[Numbers, Sequence[str | None]] | None = None,
        edited: Sequence[int] | Numbers | None = None,
        found: Found | None = None,
        same_images: bool,
    ) -> None:
        """Follow the data. There is an index once every image has been looked at.

        `splits` has a number for each sample, and the names that those count into; it replaces the index's own splits.
        With `same_images`, each index still means the same image, though there may be more or fewer at the end. Then the
        query stays, and so do the last index and the last splits until there are new ones.
        """
        if not same_images:
            self._start_afresh()
        if sample_index is not None:
            from .columns import Source

            if splits is None and self._source:
                splits = self._source.splits
            self._source = Source(sample_index, problems, splits, edited, found)
            self._kept = self.query.filters
            self._ask()
        elif self._source is None:
            causes = {code: len(group) for code, group in problems.groups().items()}
            self.facets = {"problem": Facet(list(causes), list(causes.values()), frozenset(causes))}
            self.facets_changed.emit()

    def set_objects(self, on: bool) -> None:
        """Show boxes instead of images, if there are any. The size filter goes, since size then means something else."""
        if on != self.query.objects:
            self._kept = _without_facet(self._kept, "size")
            self._change(objects=on, filters=_without_facet(self.query.filters, "size"), ordering=None)

    def toggle(self, facet: str, value: Value) -> None:
        toggled = Filter(facet, value)
        others = tuple(one for one in self.query.filters if one != toggled)
        self._change(filters=others if toggled in self.query.filters else (*others, toggled))

    def choose_only(self, facet: str, *values: Value) -> None:
        """Make these the only filters, so that everything that has one of the values is shown."""
        filters = (Filter(facet, value) for value in values)
        self._change(
            filters=tuple(_STATUS_OF_CAUSE.get(one, one) for one in filters), name="", narrowing=None, selection=None
        )

    def show_finding(self, facet: str, *values: Value) -> None:
        """Show just the images that have these values, in the finding's own order."""
        self.set_objects(False)
        self._change(image_sort=LABELS_ORDER, ordering=None)
        self.choose_only(facet, *values)

    def select(self, selection: Narrowing | None) -> None:
        self._change(selection=selection)

    def order_by(self, ordering: Ordering | None) -> None:
        """None brings back the sort."""
        if ordering:
            self.set_objects(ordering.places is not None)
        self._change(ordering=ordering)

    def set_name(self, text: str) -> None:
        self._change(name=text.strip())

    def narrow(self, title: str, condition: Callable[[SampleIndex], Indices]) -> None:
        """Add a filter that is no facet's, in place of the last such. `condition` runs on another thread."""
        self._change(narrowing=Narrowing(title, condition))

    def widen(self) -> None:
        """Remove the filter that `narrow` added."""
        self._change(narrowing=None)

    def set_sort(self, key: str, descending: bool = False) -> None:
        if key not in SORTS:
            raise ValueError(f"There is no sort {key!r}.")
        if self._sorts_objects:
            self._change(object_sort=Sort(key, descending), ordering=None)
        else:
            self._change(image_sort=Sort(key, descending), ordering=None)

    def clear(self) -> None:
        """Remove every filter. The sort stays."""
        self._change(filters=(), name="", narrowing=None, selection=None)

    def spare_memory(self, on: bool) -> None:
        """While it is on, the names are prepared only if the query waits for them."""
        self._spares_memory = on
        if on and not self.waits_for_names:
            self._name_runner.cancel()

    def close(self) -> None:
        self._is_closed = True
        self._pending = None
        self.waits_for_names = False
        self._name_runner.close()
        self._thread.shutdown(cancel_futures=True)

    @property
    def _sorts_objects(self) -> bool:
        return self.query.objects and self.has_boxes

    def _start_afresh(self) -> None:
        self._drop_pending()
        self._name_runner.cancel()
        self._source = None
        self._finder = None
        self._kept = ()
        self.query = Query(objects=self.query.objects)
        self._shown_query = self.query
        self.shown = None
        self.shown_index = None
        self.shown_found = None
        self.shows_objects = False
        self.has_boxes = False
        self.facets = {}
        self.waits_for_names = False
        self.query_changed.emit()
        self.facets_changed.emit()
        self.shown_changed.emit(False)

    def _change(self, **changes: Any) -> None:
        query = replace(self.query, **changes)
        if query != self.query:
            self.query = query
            self._kept = tuple(dict.fromkeys((*self._kept, *query.filters)))
            self._ask()
            self.query_changed.emit()

    def _drop_pending(self) -> None:
        if self._pending:
            self._pending.cancel()
        self._pending = None

    def _ask(self) -> None:
        if self._source is None or self._is_closed:
            return
        from .finder import Finder

        self._drop_pending()
        self._finder = self._finder or Finder()
        self._pending = self._thread.submit(self._finder.answer, self._source, self.query, self._kept)
        self._pending.add_done_callback(lambda done: self._loop.call_soon_threadsafe(partial(self._receive, done)))

    def _receive(self, done: Future[Answer | None]) -> None:
        if done is not self._pending or self._source is None or self._finder is None:
            return
        self._pending = None
        self.waits_for_names = False
        answer = done.result()
        wants_names = answer is None or not self._spares_memory
        if wants_names and self._finder.lacks_names and not self._name_runner.busy:
            self._prepare_names(self._finder, self._source.sample_index.names_and_texts)
        if answer is None:
            self.waits_for_names = True
            self.facets_changed.emit()
            return
        same_query = self.query == self._shown_query and answer.shows_objects == self.shows_objects
        self._shown_query = self.query
        self.shown = answer.shown
        self.shown_index = self._source.sample_index
        self.shown_found = self._source.found
        self.shows_objects = answer.shows_objects
        self.has_boxes = answer.has_boxes
        self.facets = answer.facets
        self.facets_changed.emit()
        self.shown_changed.emit(same_query)

    def _prepare_names(self, finder: Finder, source: NamesAndTexts) -> None:
        """This starts before anyone asks for a name, so that the first search is as quick as the others."""
        from .names import NameIndex, prepare_names

        blocks: list[Block] = []

        def hand_over(ranks: Ranks | None) -> None:
            finder.prepared_names.put(NameIndex(source, blocks, ranks))
            if self.busy:
                self._ask()

        def take_blocks(offered: list[Block]) -> None:
            blocks.extend(offered)
            hand_over(None)

        def do_without_child(_error: StudioError) -> None:
            finder.has_child = False
            self._ask()

        self._name_runner.start(prepare_names, source, offered=take_blocks, done=hand_over, failed=do_without_child)


def _without_facet(filters: tuple[Filter, ...], facet: str) -> tuple[Filter, ...]:
    return tuple(one for one in filters if one.facet != facet)
