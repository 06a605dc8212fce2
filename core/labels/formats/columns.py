"""The columns of a table: what each holds in the first rows, and the role that it has been given."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, pairwise
from typing import NamedTuple

from ...model.language import Text, tr_lazy
from ..fields import column_name, is_bookkeeping
from ..listing import has_image_suffix
from ..splits import SPLIT_WORDS
from .box_convention import RawBoxes, parse_readable_boxes
from .header import VAGUE_TITLES, normalise_title
from .numerals import NumberParser, is_numeral

# What a cell that says yes or no may hold, in lower case.
FLAG_VALUES = {
    "1": True, "1.0": True, "true": True, "yes": True, "x": True, "✓": True, "√": True, "是": True,
    "0": False, "0.0": False, "false": False, "no": False, "否": False, "": False,
}  # fmt: skip
SIGN_VALUES = {"1": True, "-1": False}
BOX_ROLES = ("x1", "y1", "x2", "y2")  # The four numbers of a box in their order, whatever its format.
NUMBER_SERIES = re.compile(r"(-?\d[\d.]*[\s,;]+){3}-?\d")
_MASK_TITLE = re.compile("encodedpixels|rle|mask|segmentation")
_SAMPLE_CELLS = 200
_MAX_ROW_NUMBER_DIGITS = 20
_SIZE_TITLES = ("width", "height", "depth")


@dataclass(eq=False)
class Column:
    """One column. `cells` are those of the first rows, and `role` is a value of the option `columns`.

    One that `is_kept` is a kept column or the group column, and is never guessed to be the label.
    """

    index: int
    title: str
    cells: list[str]
    role: str
    is_kept: bool = False

    @cached_property
    def normalised_title(self) -> str:
        return normalise_title(self.title)

    @property
    def name(self) -> str:
        return self.title or column_name(self.index)

    @property
    def shown_name(self) -> Text:
        return f"“{self.title}”" if self.title else tr_lazy("column {number}", number=self.index + 1)

    def share(self, test: Callable[[str], object]) -> float:
        """The share of the cells that pass a test, among those that are not blank."""
        filled_cells = list(islice(filter(None, self.cells), _SAMPLE_CELLS))
        passed_count = sum(1 for cell in filled_cells if test(cell))
        return passed_count / max(1, len(filled_cells))

    def holds_numbers(self) -> bool:
        return self.share(is_numeral) >= 0.6

    def holds_splits(self) -> bool:
        return self.share(lambda cell: cell.lower() in SPLIT_WORDS) >= 0.9

    def holds_flags(self) -> bool:
        return self.holds_signs() or self.share(lambda cell: cell.lower() in FLAG_VALUES) >= 0.9

    def holds_signs(self) -> bool:
        """Whether it says yes with 1 and no with -1, as CelebA does. Beside 0, a -1 would mean "uncertain"."""
        return self.share(lambda cell: cell in SIGN_VALUES) == 1

    def holds_image_names(self) -> bool:
        return self.share(has_image_suffix) > 0.5

    def holds_masks(self) -> bool:
        """Whether it has run lengths or outlines, by its title and by cells that are series of numbers."""
        return bool(_MASK_TITLE.search(self.normalised_title)) and self.share(NUMBER_SERIES.search) > 0.5

    def holds_row_numbers(self) -> bool:
        """Whether it only counts the rows: whole numbers that rise, under no title that says more."""
        if self.normalised_title not in VAGUE_TITLES and not self.normalised_title.startswith("unnamed"):
            return False
        if not all(cell.isdecimal() and len(cell) <= _MAX_ROW_NUMBER_DIGITS for cell in self.cells):
            return False
        if self.title or self.index == 0:  # Rows may have been shuffled since they were numbered.
            return not self.has_repeats()
        return all(int(second) == int(first) + 1 for first, second in pairwise(self.cells))

    def has_repeats(self) -> bool:
        return len(set(self.cells)) < len(self.cells)


class Columns:
    """All columns of a table, from left to right, to be looked up by their current roles."""

    def __init__(self, columns: list[Column]) -> None:
        self.all = columns
        self._used: set[Column] = set()

    def with_roles(self, roles: Mapping[Column, str]) -> "Columns":
        """A copy in which these columns have other roles."""
        return Columns([replace(column, role=roles.get(column, column.role)) for column in self.all])

    def change_role(self, old_role: str, new_role: str) -> None:
        for column in self.with_role(old_role):
            column.role = new_role

    def has(self, *roles: str) -> bool:
        """Whether some column has one of the roles."""
        return bool(self.with_role(*roles))

    def with_role(self, *roles: str) -> list[Column]:
        """The columns that have one of the roles, in the order of the roles."""
        return [column for role in roles for column in self.all if column.role == role]

    def use(self, columns: list[Column]) -> list[int]:
        """The indices of columns that will be read. All the others are `unused`."""
        self._used.update(columns)
        return [column.index for column in columns]

    def use_first(self, role: str) -> int | None:
        """Like `use`, for the first column with a role, if there is any."""
        indices = self.use(self.with_role(role)[:1])
        return indices[0] if indices else None

    def unused(self) -> list[Column]:
        """The columns that nobody asked to `use`, but for bookkeeping."""
        unused = []
        for column in self.all:
            measures_something_else = column.normalised_title in _SIZE_TITLES and not self.has("width")
            is_information = measures_something_else or not is_bookkeeping(column.normalised_title)
            counts_rows = any(column.cells) and column.holds_row_numbers()
            if column not in self._used and is_information and not counts_rows:
                unused.append(column)
        return unused

    def unassigned(self) -> list[Column]:
        """The columns that have no role, and are neither blank nor kept."""
        return [column for column in self.with_role("ignore") if any(column.cells) and not column.is_kept]

    def named(self, name: str) -> list[Column]:
        """The columns that a user means by a name. Case, punctuation and a unit count only where they must."""
        exact = [column for column in self.all if column.name == name]
        in_any_case = [column for column in self.all if column.name.casefold() == name.strip().casefold()]
        loose_name = normalise_title(name)
        loose = [column for column in self.all if loose_name and normalise_title(column.name) == loose_name]
        return exact or in_any_case or loose

    def box(self) -> list[Column]:
        """The box's columns: four, one that holds all four numbers, or none."""
        columns = self.with_role(*BOX_ROLES)
        if tuple(column.role for column in columns) == BOX_ROLES:
            return columns
        return self.with_role("box")[:1]


class RoleGuess(NamedTuple):
    """Columns with their roles, and the support for that in the points of `evidence`.

    A guess that `needs_consent` is never taken unasked.
    """

    columns: Columns
    support: float = 0
    needs_consent: bool = False


def boxes_in(columns: list[Column], numbers: NumberParser) -> RawBoxes:
    """The boxes of the first rows, if these columns are the box's."""
    rows = zip(*(column.cells for column in columns), strict=True)
    return parse_readable_boxes(rows, numbers)
