"""What the user asks a grid to show."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from ...model.findings import FLAW_CODES
from ...model.language import Text

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from ...model.sample_index import Indices, SampleIndex


class Span(NamedTuple):
    """The whole numbers from `low` to `high` inclusive, or from `low` on."""

    low: int
    high: int | None


# A facet's value: a class, a split, a problem's code or a status by name, and a size or a number of boxes as a span.
Value = str | Span

UNKNOWN_SIZE = Span(0, 0)
NO_SPLIT = ""
ANY_PROBLEM = "any"


class Filter(NamedTuple):
    facet: str
    value: Value


class Narrowing(NamedTuple):
    """A filter that is no facet's, such as a chart's bar. `condition` gives the samples that meet it, on any thread."""

    title: str
    condition: Callable[[SampleIndex], Indices]


@dataclass(frozen=True, eq=False)
class Ordering:
    """An order that is no sort's, such as by likeness: `samples`, or the boxes at `places` in them. The others come last."""

    title: Text
    samples: NDArray[np.integer]
    places: NDArray[np.integer] | None = None


class Sort(NamedTuple):
    key: str
    descending: bool = False


GROUPED = Filter("status", "near-duplicate")
LABELS_ORDER = Sort("order")
BY_CLASS = Sort("class")


@dataclass(frozen=True)
class Query:
    """An image is shown if it has one of the chosen values of each facet, holds `name`, and meets both narrowings.

    With `objects`, boxes are shown instead. Those have a sort of their own, so that they start grouped by class.
    An `ordering` takes the place of the sort.
    """

    filters: tuple[Filter, ...] = ()
    name: str = ""
    narrowing: Narrowing | None = None
    selection: Narrowing | None = None  # By SQL, which is its title.
    objects: bool = False
    image_sort: Sort = LABELS_ORDER
    object_sort: Sort = BY_CLASS
    ordering: Ordering | None = None

    @property
    def is_filtered(self) -> bool:
        return bool(self.filters or self.name or self.narrowing or self.selection)

    @property
    def shows_groups(self) -> bool:
        """Whether near-duplicates stand side by side, as they do until the user asks for another order."""
        return GROUPED in self.filters and self.image_sort == LABELS_ORDER and not self.ordering

    @property
    def shows_flaws(self) -> bool:
        return not set(self.chosen("problem")).isdisjoint(FLAW_CODES)

    def sort(self, of_objects: bool) -> Sort:
        return self.object_sort if of_objects else self.image_sort

    def chosen(self, facet: str) -> list[Value]:
        return [one.value for one in self.filters if one.facet == facet]
