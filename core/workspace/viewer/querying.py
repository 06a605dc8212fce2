"""SQL on the open records. One child process keeps their table open, so that each further query is quick."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from ...model.errors import StudioError
from ...model.language import tr_lazy
from ...model.problem import Problem
from ...model.sql import OWN_COLUMNS
from ..browsing.browsing import Browsing
from ..browsing.query import Narrowing, Ordering
from ..events import Event, MainLoop
from ..runner import Runner
from . import table_calls
from .records import OpenRecords

if TYPE_CHECKING:
    from ...querying.feature_statistics import Bar, FeatureStatistics
    from ...querying.table import Selection

__all__ = ["Bar", "Querying"]


class Querying:
    """Its answers become the selection and the ordering of `browsing`.

    `statistics` are by key, and None until they are asked for.
    """

    def __init__(self, loop: MainLoop, records: OpenRecords, browsing: Browsing) -> None:
        self.answered: Event[int, list[Problem]] = Event()  # How many records, and what was not looked at.
        self.failed: Event[StudioError] = Event()
        self.statistics_changed: Event[()] = Event()
        # With whether it is of sizes rather than of values.
        self.histogram_loaded: Event[str, list[Bar], bool] = Event()
        self.runner = Runner(loop, persistent=True)
        self.statistics: dict[str, FeatureStatistics] | None = None
        self._sorted: tuple[Ordering, str, bool] | None = None
        self._records = records
        self._browsing = browsing

    @property
    def columns(self) -> list[str]:
        """The names that an expression can use."""
        return list(dict.fromkeys([*self._records.keys, *OWN_COLUMNS]))

    @property
    def sorted_by(self) -> tuple[str, bool] | None:
        """The column, and whether it descends, for as long as the records are in that order."""
        return self._sorted[1:] if self._sorted and self._sorted[0] is self._browsing.query.ordering else None

    def filter(self, where: str) -> None:
        where = where.strip()
        if not where:
            self._browsing.select(None)
            return

        def select(found: Selection) -> None:
            self._browsing.select(Narrowing(where, lambda _: found.indices))
            self.answered.emit(len(found.indices), found.problems)

        self._ask(table_calls.select, where, done=select)

    def sort(self, column: str, descending: bool) -> None:
        def order(found: Selection) -> None:
            ordering = Ordering(tr_lazy("By {column}", column=f"{column} {'↓' if descending else '↑'}"), found.indices)
            self._sorted = (ordering, column, descending)
            self._browsing.order_by(ordering)

        self._ask(table_calls.sort, column, descending, done=order)

    def load_statistics(self) -> None:
        if self.statistics is None and self._records.report and self._records.report.features:
            self._ask(table_calls.statistics, done=self._take_statistics)

    def load_histogram(self, key: str) -> None:
        self._ask(table_calls.histogram, key, done=lambda found: self.histogram_loaded.emit(key, *found))

    def reset(self) -> None:
        """The child goes too, since on Windows its open table could not be cleared away."""
        self.runner.close()
        self.statistics = None
        self._sorted = None

    def _ask(self, function: Callable[..., Any], *arguments: object, done: Callable[[Any], object]) -> None:
        view = self._records.view
        if view is not None and self._records.count and self._records.report:
            self.runner.start(partial(function, view.record_set), *arguments, done=done, failed=self.failed.emit)

    def _take_statistics(self, statistics: dict[str, FeatureStatistics]) -> None:
        self.statistics = statistics
        self.statistics_changed.emit()
