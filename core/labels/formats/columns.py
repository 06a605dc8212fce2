"""The columns of a table: what each holds in the first rows, and the role that it has been given."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

from ..splits import SPLIT_WORDS
from .box_convention import RawBoxes, parse_readable_boxes
from .header import normalise_title
from .numerals import NumberParser, is_numeral

# What a cell that says yes or no may hold, in lower case.
FLAG_VALUES = {
    "1": True, "1.0": True, "true": True, "yes": True,
    "0": False, "0.0": False, "false": False, "no": False, "": False,
}  # fmt: skip
BOX_ROLES = ("x1", "y1", "x2", "y2")  # The four numbers of a box in their order, whatever its format.
_SAMPLE_CELLS = 200


@dataclass(eq=False)
class Column:
    """One column. `cells` are those of the first rows, and `role` is a value of the option `columns`."""

    index: int
    title: str
    cells: list[str]
    role: str

    @property
    def normalised_title(self) -> str:
        return normalise_title(self.title)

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
        return self.share(lambda cell: cell.lower() in FLAG_VALUES) >= 0.9

    def holds_row_numbers(self) -> bool:
        return self.holds_numbers() and not self.has_repeats()

    def has_repeats(self) -> bool:
        return len(set(self.cells)) < len(self.cells)


class Columns:
    """All columns of a table, from left to right, to be looked up by their current roles."""

    def __init__(self, columns: list[Column]) -> None:
        self.all = columns

    def with_role(self, *roles: str) -> list[Column]:
        """The columns that have one of the roles, in the order of the roles."""
        return [column for role in roles for column in self.all if column.role == role]

    def first_index(self, role: str) -> int | None:
        """The index of the first column with a role, if there is any."""
        columns = self.with_role(role)
        return columns[0].index if columns else None

    def unassigned(self) -> list[Column]:
        """The columns that have no role and are not blank."""
        return [column for column in self.with_role("ignore") if any(column.cells)]

    def box(self) -> list[Column]:
        """The box's columns: four, one that holds all four numbers, or none."""
        columns = self.with_role(*BOX_ROLES)
        if tuple(column.role for column in columns) == BOX_ROLES:
            return columns
        return self.with_role("box")[:1]


def boxes_in(columns: list[Column], numbers: NumberParser) -> RawBoxes:
    """The boxes of the first rows, if these columns are the box's."""
    rows = zip(*(column.cells for column in columns), strict=True)
    return parse_readable_boxes(rows, numbers)
