"""A list of problems that stays small and quick with millions of them."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec.structs import replace

from .causes import ACTIONS, CAUSES, Action
from .files import printable
from .packed import PackedList
from .problem import Problem

if TYPE_CHECKING:  # NumPy is imported late, so that the window opens sooner.
    import numpy as np
    from numpy.typing import NDArray

CODES = tuple(CAUSES)
CODE_NUMBERS = {code: number for number, code in enumerate(CODES)}
NO_SAMPLE = -1
_MAX_ABOUT_ONE_SAMPLE = 50


class Section(NamedTuple):
    """Problems that follow each other in a list, as two columns and a function that makes the problem of a row.

    `codes` counts into CODES. `indices` has each problem's sample, or NO_SAMPLE. If that is a NumPy array, it ascends.
    """

    codes: Any
    indices: Any
    problem_at: Callable[[int], Problem]

    def rows_about(self, index: int) -> Sequence[int]:
        if not isinstance(self.indices, array):
            return range(bisect_left(self.indices, index), bisect_right(self.indices, index))
        import numpy as np

        rows: list[int] = np.flatnonzero(np.asarray(self.indices) == index).tolist()
        return rows


class ProblemGroup:
    """The problems of one code, in the list's order."""

    def __init__(self, problems: "ProblemList", positions: "NDArray[np.intp]") -> None:
        self._problems = problems
        self._positions = positions

    def __len__(self) -> int:
        return len(self._positions)

    def __getitem__(self, number: int) -> Problem:
        return self._problems[int(self._positions[number])]

    def first(self, count: int) -> list[Problem]:
        return [self[number] for number in range(min(count, len(self)))]


class ProblemList:
    """Problems in the order in which they were added.

    Single problems are stored. Those that follow from a dataset come as whole sections, and are made when they are read.
    """

    def __init__(self, problems: Iterable[Problem] = ()) -> None:
        self._sections: list[Section] = []
        self._stored: PackedList[Problem] | None = None  # The problems of the last section, if it can grow.
        self.extend(problems)

    def __len__(self) -> int:
        return sum(len(section.codes) for section in self._sections)

    def __getitem__(self, position: int) -> Problem:
        section, row = self._locate(position)
        return section.problem_at(row)

    def __iter__(self) -> Iterator[Problem]:
        for section in self._sections:
            yield from map(section.problem_at, range(len(section.codes)))

    def append(self, problem: Problem) -> None:
        if self._stored is None:
            self._stored = PackedList(Problem, compressed=True)
            self._sections.append(Section(array("B"), array("i"), self._stored.__getitem__))
        try:
            self._stored.append(problem)
        except UnicodeEncodeError:  # A path whose bytes are no text.
            file = problem.file and printable(problem.file)
            self._stored.append(replace(problem, message=printable(problem.message), file=file))
        section = self._sections[-1]
        section.codes.append(CODE_NUMBERS[problem.code])
        section.indices.append(NO_SAMPLE if problem.index is None else problem.index)
        self._forget_columns()

    def extend(self, problems: Iterable[Problem]) -> None:
        for problem in problems:
            self.append(problem)

    def copy(self) -> "ProblemList":
        """A list that can grow apart from this one. The problems themselves are shared."""
        copied = ProblemList()
        copied._sections = list(self._sections)
        self._stored = None  # Its section is shared now, and must not grow.
        return copied

    def add_section(self, section: Section) -> None:
        self._sections.append(section)
        self._stored = None
        self._forget_columns()

    def add_group(self, code: str, indices: "NDArray[Any]", problem_at: Callable[[int], Problem]) -> None:
        """Add a section in which each of these samples, which ascend, has one problem, of this code."""
        import numpy as np

        codes = np.full(len(indices), CODE_NUMBERS[code], np.uint8)
        self.add_section(Section(codes, indices, problem_at))

    def groups(self) -> dict[str, ProblemGroup]:
        """The problems by code: the gravest action first, and then the most frequent."""
        return {code: ProblemGroup(self, positions) for code, positions in self._positions.items()}

    def main_reason_for_skipping(self) -> ProblemGroup | None:
        """The problems of the cause that skips most images, apart from the user's own edits."""
        groups = self.groups()
        codes = [code for code in groups if code != "left-out"]
        if not codes or CAUSES[codes[0]].action != "skipped":
            return None
        if codes[0] == "boxes-lost":
            return max(self._drops_that_left_no_box(), key=len, default=groups["boxes-lost"])
        return groups[codes[0]]

    def _drops_that_left_no_box(self) -> Iterator[ProblemGroup]:
        """The dropped boxes of the images that have lost them all, by cause."""
        import numpy as np

        indices = self._column([section.indices for section in self._sections], "int32")
        has_lost_all = np.isin(indices, self.samples("boxes-lost"))
        for code, positions in self._positions.items():
            if CAUSES[code].action == "dropped" and has_lost_all[positions].any():
                yield ProblemGroup(self, positions[has_lost_all[positions]])

    def count(self, *actions: Action) -> int:
        return sum(len(positions) for code, positions in self._positions.items() if CAUSES[code].action in actions)

    def samples(self, code: str | None = None) -> "NDArray[np.int64]":
        """The sorted indices of the samples that have a problem of this code, or of any."""
        import numpy as np

        parts = []
        for section in self._sections:
            indices = np.asarray(section.indices, np.int32)
            is_wanted = indices != NO_SAMPLE
            if code is not None:
                is_wanted &= np.asarray(section.codes) == CODE_NUMBERS[code]
            parts.append(indices if is_wanted.all() else indices[is_wanted])
        samples = self._column(parts, "int64")
        is_in_order = (samples[1:] > samples[:-1]).all()
        return samples if is_in_order else np.flatnonzero(np.bincount(samples))

    def about(self, index: int) -> list[Problem]:
        """The first problems of one sample."""
        problems: list[Problem] = []
        for section in self._sections:
            problems += map(section.problem_at, section.rows_about(index)[:_MAX_ABOUT_ONE_SAMPLE])
        return problems[:_MAX_ABOUT_ONE_SAMPLE]

    @cached_property
    def _positions(self) -> dict[str, "NDArray[np.intp]"]:
        """Where each code's problems stand, in the order of `groups`."""
        if not len(self):
            return {}
        import numpy as np

        codes = self._column([section.codes for section in self._sections], "uint8")
        as_bytes = codes.tobytes()  # Searching bytes is far quicker than counting every code.
        positions = {
            code: np.flatnonzero(codes == number) for code, number in CODE_NUMBERS.items() if number in as_bytes
        }
        gravity = list(ACTIONS)

        def rank(code: str) -> tuple[int, int, int]:
            return gravity.index(CAUSES[code].action), -len(positions[code]), int(positions[code][0])

        return {code: positions[code] for code in sorted(positions, key=rank)}

    def _locate(self, position: int) -> tuple[Section, int]:
        """The section of a problem, and its row there."""
        starts = [0, *accumulate(len(section.codes) for section in self._sections)]
        position = range(starts[-1])[position]
        number = bisect_right(starts, position) - 1
        return self._sections[number], position - starts[number]

    def _forget_columns(self) -> None:
        vars(self).pop("_positions", None)

    @staticmethod
    def _column(pieces: Sequence[Any], dtype: str) -> "NDArray[Any]":
        import numpy as np

        return np.concatenate([np.zeros(0, dtype), *pieces], dtype=dtype, casting="unsafe")
