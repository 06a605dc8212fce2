"""Which columns of a table could hold the values of a regression. Every support here is in the points of `evidence`."""

import re
from collections.abc import Iterable

from ...model.stage_options import ReadOptions
from ...tasks.value_text import meanings
from .class_columns import is_id_title, support_of_title, words_of
from .columns import BOX_ROLES, Column, Columns, RoleGuess

_VALUE_TITLE = re.compile(r"(value|数值)\d*")
_CLASS_WORDS = re.compile(r"class|categor|\bcode\b|类别|分类")
_NO_VALUE_WORDS = re.compile(
    r"\b(patient|subject|user|date|time|timestamp|frame|version|k?fold|sex|gender|race)\b|患者|日期|时间|性别"
)
_NOT_FINITE = ("nan", "inf", "-inf", "infinity", "-infinity")
_OTHER_LABEL_ROLES = ("class", "text", "id", "confidence", "box", "difficult", "crowd", *BOX_ROLES)

_FOR_ONE_OF_SEVERAL = -2
_FOR_VALUES_BESIDE_CLASSES = -5  # A number beside a class is mostly a remark on it, such as a score or a weight.
_MIN_SUPPORT_OF_CLASSES = -2
_MAX_COLUMNS_TRIED = 3
_MIN_SHARE_OF_NUMBERS = 0.6
_MIN_SHARE_OF_FRACTIONS = 0.4  # Of ratings from 1 to 5 in half steps, four in nine are fractions.
_MAX_SHARE_OF_DISTINCT_CODES = 0.35
_MAX_ID_PER_CLASS = 1.5


def settles_labels(options: ReadOptions) -> bool:
    """Whether the job says what its labels are, so that numbers are not taken for values unasked."""
    return bool(options.task or options.label_map or options.multi_label or options.label_pattern)


def _are_numbers(cells: Iterable[str]) -> bool:
    filled = [cell for cell in cells if cell and cell.lower() not in _NOT_FINITE]
    return bool(filled) and sum(bool(meanings(cell)) for cell in filled) >= _MIN_SHARE_OF_NUMBERS * len(filled)


def _numbers(cells: Iterable[str]) -> list[float]:
    """The number in each distinct cell that has one. If 1,200 may be whole, it is taken as whole."""
    return [next(iter(numbers.values())) for cell in set(cells) if (numbers := meanings(cell))]


def are_fractions(cells: list[str]) -> bool:
    """Whether these are numbers of which so many have a fraction that they are plainly no class ids."""
    if not _are_numbers(cells):
        return False
    numbers = _numbers(cells)
    return sum(not number.is_integer() for number in numbers) >= _MIN_SHARE_OF_FRACTIONS * len(numbers)


def leave_gaps(cells: Iterable[str]) -> bool:
    """Whether whole numbers lie far apart, as ages do and class ids do not."""
    numbers = _numbers(cells)
    return max(numbers, default=0) > _MAX_ID_PER_CLASS * len(numbers)


def _may_be_values(column: Column) -> bool:
    is_other_data = is_id_title(column.title) or _NO_VALUE_WORDS.search(words_of(column.title))
    return not is_other_data and _are_numbers(column.cells)


def _holds_values(column: Column) -> bool:
    """Whether a column is plainly no class."""
    if not _may_be_values(column):
        return False
    cells = list(filter(None, column.cells))
    if _CLASS_WORDS.search(words_of(column.title)) and len(set(cells)) <= _MAX_SHARE_OF_DISTINCT_CODES * len(cells):
        return False  # Codes such as 1.1 and 1.2.
    if are_fractions(cells):
        return True
    # pandas writes class ids as 1.0 too, once one of them is missing.
    if not all("." in cell or "e" in cell for cell in cells) or support_of_title(column.title) > 0:
        return False
    return bool(_VALUE_TITLE.fullmatch(column.normalised_title) or (column.title and leave_gaps(cells)))


def asked_value_guesses(columns: Columns, points: list[Column]) -> list[RoleGuess]:
    """The columns with each choice of values, for a job that asks for regression."""
    titled = [column for column in columns.with_role("class") if _are_numbers(column.cells)]
    columns = columns.with_roles(dict.fromkeys(columns.with_role(*_OTHER_LABEL_ROLES), "ignore"))
    if columns.has("value"):
        return [RoleGuess(columns)]
    free = columns.unassigned()
    free = [column for column in free if not column.holds_row_numbers()] or free
    titled = [columns.all[column.index] for column in titled or points if not column.is_kept]
    if titled:
        return [_as_values(columns, titled)]
    numeric = [column for column in free if _are_numbers(column.cells)]
    likely = [column for column in numeric if _may_be_values(column) and not (column.title and column.holds_flags())]
    return _choices(columns, likely or numeric or free[:1])  # Words then get their problem row by row.


def with_plain_values(columns: Columns, class_guesses: list[RoleGuess]) -> list[RoleGuess]:
    """The guesses at a table's class, with values in place of those classes that are plainly values."""
    remaining = [guess for guess in class_guesses if not _has_values_as_classes(guess.columns)]
    if len(remaining) == len(class_guesses):
        return class_guesses
    if _has_values_as_classes(columns):
        return [_as_values(columns, columns.with_role("class")), *remaining]
    if columns.has("class"):
        return remaining
    best_support = max((guess.support for guess in remaining), default=_MIN_SUPPORT_OF_CLASSES - 1)
    support = best_support + _FOR_VALUES_BESIDE_CLASSES if best_support >= _MIN_SUPPORT_OF_CLASSES else 0
    choices = _choices(columns, [column for column in columns.unassigned() if _holds_values(column)])
    return [*(guess._replace(support=guess.support + support) for guess in choices), *remaining]


def values_beside_flags(columns: Columns, one_hot: Columns) -> list[RoleGuess]:
    """The fractions as values, if the flags would give every image the same classes, as a brake that is never used does."""
    flags_vary = any(len(set(column.cells)) > 1 for column in one_hot.with_role("onehot"))
    candidates = [column for column in columns.unassigned() if _holds_values(column)]
    if flags_vary or not candidates:
        return []
    return [_as_values(columns, candidates)._replace(needs_consent=True)]


def _has_values_as_classes(columns: Columns) -> bool:
    return columns.has("class") and all(map(_holds_values, columns.with_role("class")))


def _choices(columns: Columns, candidates: list[Column]) -> list[RoleGuess]:
    """All the candidates as the values and, if their titles say that they measure different things, each alone."""
    candidates = [column for column in candidates if support_of_title(column.title) > 0] or candidates
    together = _as_values(columns, candidates)
    if len({column.normalised_title.rstrip("0123456789") for column in candidates}) <= 1:
        return [together]
    alone = [_as_values(columns, [column], _FOR_ONE_OF_SEVERAL) for column in candidates[:_MAX_COLUMNS_TRIED]]
    # Whole numbers may be codes for something else.
    return [together._replace(needs_consent=not all(map(_holds_values, candidates))), *alone]


def _as_values(columns: Columns, chosen: list[Column], support: float = 0) -> RoleGuess:
    return RoleGuess(columns.with_roles(dict.fromkeys(chosen, "value")), support)
