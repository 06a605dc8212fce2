"""What went wrong with one input, as a value, and a compact list of those."""

import os
from array import array
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from .causes import CAUSES, Action
from .files import printable
from .language import tr
from .packed import PackedList


class Problem(Struct, frozen=True, array_like=True, gc=False):
    """Lines count from 1. `record` counts from 0 within `file`; `index` is the sample's place in the grid."""

    code: str
    message: str
    file: str | None = None
    line: int | None = None
    image: str | None = None
    record: int | None = None
    offset: int | None = None
    index: int | None = None

    @property
    def action(self) -> Action:
        return CAUSES[self.code].action

    @property
    def cause(self) -> str:
        return tr(CAUSES[self.code].title)

    @property
    def remedy(self) -> str:
        return tr(CAUSES[self.code].remedy)

    @property
    def place(self) -> str:
        parts = [os.path.basename(self.file)] if self.file else []
        if self.line is not None:
            parts.append(tr("line {line}", line=self.line))
        if self.record is not None:
            parts.append(tr("record {record}", record=self.record))
        if self.offset is not None:
            parts.append(tr("offset {offset}", offset=self.offset))
        return ", ".join(parts)

    def describe(self) -> str:
        image = self.image if self.image and self.image not in self.message else None
        return ": ".join(part for part in (self.place, image, self.message) if part)

    def to_json(self) -> dict[str, Any]:
        keys = "code", "action", "message", "file", "line", "image", "record", "offset", "remedy"
        return {key: getattr(self, key) for key in keys}


class Problems:
    """Problems in the order found, grouped by code. Relative file names are completed with `folder`."""

    def __init__(self, problems: Iterable[Problem] = (), folder: str = "") -> None:
        self.folder = folder
        self._items = PackedList(Problem, compressed=True)
        self._places: dict[str, array[int]] = {}
        self._indices = array("i")
        self.extend(problems)

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, place: int) -> Problem:
        problem = self._items[place]
        return replace(problem, file=os.path.join(self.folder, problem.file)) if problem.file else problem

    def __iter__(self) -> Iterator[Problem]:
        return map(self.__getitem__, range(len(self)))

    def append(self, problem: Problem) -> None:
        if problem.code not in self._places:
            self._places[problem.code] = array("I")
        self._places[problem.code].append(len(self._items))
        self._indices.append(-1 if problem.index is None else problem.index)
        try:
            self._items.append(problem)
        except UnicodeEncodeError:  # A path whose bytes are no text.
            self._items.append(replace(problem, message=printable(problem.message), file=printable(problem.file or "")))

    def extend(self, problems: Iterable[Problem]) -> None:
        for problem in problems:
            self.append(problem)

    def head(self, count: int) -> "Problems":
        """A copy of the first `count`."""
        return Problems(map(self._items.__getitem__, range(count)), self.folder)

    def groups(self) -> dict[str, "array[int]"]:
        """The places of each code's problems: the gravest action first, then the most frequent."""
        order = ["skipped", "dropped", "repaired", "noted"]
        return dict(sorted(self._places.items(), key=lambda item: (order.index(CAUSES[item[0]].action), -len(item[1]))))

    def count(self, *actions: Action) -> int:
        return sum(len(places) for code, places in self._places.items() if CAUSES[code].action in actions)

    def samples(self, code: str | None = None) -> Any:
        """A sorted array of the samples that have this problem, or any."""
        import numpy as np

        indices = np.array(self._indices, np.int64)
        if code is not None:
            indices = indices[np.array(self._places.get(code, []), np.int64)]
        return np.flatnonzero(np.bincount(indices[indices >= 0]))

    def about(self, index: int) -> list[Problem]:
        import numpy as np

        return [self[int(place)] for place in np.flatnonzero(np.array(self._indices, np.int32) == index)[:50]]
