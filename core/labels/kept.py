"""The columns or fields that a job keeps or groups by, and the type in which each kept one is written."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ..layouts.value_field import MAX_FLOAT32
from ..model.errors import UsageError
from ..model.label_details import MetaType
from ..model.label_row import LabelRow
from ..model.language import Text, join_texts, tr_lazy
from ..model.stage_options import ReadOptions
from .fields import Item

_PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,18}")
# Digits alone that are no plain integer, such as 007 or an id of 20 digits, are a code: a number would change them.
_DECIMAL = re.compile(r"(?![-+]?[0-9]+$)[-+]?(?=\.?[0-9])(0|[1-9][0-9]*)?((?P<mark>[.,])[0-9]+)?([eE][-+]?[0-9]+)?")
_MAY_BE_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")
_INT64 = range(-(2**63), 2**63)
_MAX_EXACT_FLOAT32 = 2**24
_MAX_NAMES_LISTED = 30


def no_such_column(name: str, names: Sequence[str], path: Path) -> UsageError:
    """The error for a name that is none of the `names` of the labels' columns or fields."""
    if not names:
        return UsageError(
            tr_lazy("These labels have no column or field “{name}” that can be taken.", name=name),
            file=path,
        )
    listed = ", ".join(f"“{other}”" for other in names[:_MAX_NAMES_LISTED])
    ending = ", …" if len(names) > _MAX_NAMES_LISTED else ""
    return UsageError(
        tr_lazy("There is no column “{name}”, only {names}.", name=name, names=listed + ending), file=path
    )


class _ColumnType:
    """The type that holds all the cells seen so far. `long_number` is one whose whole part float32 would round."""

    def __init__(self) -> None:
        self.long_number: str | None = None
        self._has_text = False
        self._has_decimals = False
        self._marks: set[str] = set()
        self._has_decimal_comma = False

    def add(self, cell: str) -> None:
        if self._has_text:
            return
        if _PLAIN_INTEGER.fullmatch(cell):
            self._has_text = int(cell) not in _INT64
        elif match := _DECIMAL.fullmatch(cell):
            self._has_decimals = True
            self._marks.update(match["mark"] or "")
            self._has_decimal_comma |= "," in cell and not _MAY_BE_THOUSANDS.fullmatch(cell)
        else:
            self._has_text = True
            return
        size = abs(float(cell.replace(",", ".")))
        self._has_text |= size > MAX_FLOAT32
        if size > _MAX_EXACT_FLOAT32:
            self.long_number = self.long_number or cell

    @property
    def dtype(self) -> MetaType:
        may_have_thousands_marks = "," in self._marks and ("." in self._marks or not self._has_decimal_comma)
        if self._has_text or may_have_thousands_marks:
            return "string"
        return "float32" if self._has_decimals else "int64"


class KeptColumns:
    """Puts the job's kept columns and its group on rows, in any format. `names` has both.

    It also sees to it that these and the columns to predict exist. Most jobs name none, and then it is not `is_asked`.
    """

    def __init__(self, options: ReadOptions) -> None:
        self._types = {name: _ColumnType() for name in options.keep_columns}
        self._group_name = options.group_column
        self.names = tuple(dict.fromkeys([*self._types, *filter(None, [self._group_name])]))
        self._required = {*self.names, *options.target_columns}
        self.is_asked = bool(self._required)
        self._found: set[str] = set()
        self._other_names: dict[str, None] = {}

    @property
    def types(self) -> dict[str, MetaType]:
        return {name: column.dtype for name, column in self._types.items()}

    def fill(self, row: LabelRow, fields: Mapping[str, object]) -> None:
        """Take from the cells of a table's row, or from the fields of a JSON object, by their names."""
        self._set(row, {name: [fields[name]] for name in self.names if name in fields})
        row.unused = tuple(name for name in row.unused if name not in self.names)
        self._found.update(self._required.intersection(fields))
        self._remember(fields)

    def fill_from_items(self, row: LabelRow, items: Sequence[Item]) -> None:
        """Take from the parts of the label file that were read for this row, unless its reader has called `fill`."""
        if row.meta or row.group is not None:
            return
        values_by_name = {name: [value for item in items for value in item.take(name)] for name in self.names}
        self._set(row, values_by_name)
        self._found.update(name for name, values in values_by_name.items() if values)
        self._remember(name for item in items for name in item.unused_names())

    def widen_types(self, row: LabelRow) -> None:
        """Make the `types` hold this row's cells too."""
        for column, cells in zip(self._types.values(), row.meta, strict=True):
            for cell in cells:
                column.add(cell)

    def require_found(self, path: Path) -> None:
        """Raises UsageError for a name that no row has had."""
        if missing := self._required - self._found:
            raise no_such_column(min(missing), list(self._other_names), path)

    def rounding(self) -> Text:
        """What to say of the columns whose numbers float32 changes by more than a fraction. Empty if there are none."""
        messages = []
        for name, column in self._types.items():
            if column.long_number and column.dtype == "float32":
                message = tr_lazy(
                    "“{name}” is written as 32-bit floats, which keep only seven digits of {value}.",
                    name=name,
                    value=column.long_number,
                )
                messages.append(message)
        return join_texts(*messages) if messages else ""

    def _set(self, row: LabelRow, values_by_name: Mapping[str, list[object]]) -> None:
        cells = {name: tuple(filter(None, map(as_cell, values))) for name, values in values_by_name.items()}
        row.meta = tuple(cells.get(name, ()) for name in self._types)
        if self._group_name:
            row.group = cells.get(self._group_name, ())

    def _remember(self, names: Iterable[str]) -> None:
        if self._found != self._required and len(self._other_names) <= _MAX_NAMES_LISTED:
            self._other_names.update(dict.fromkeys(names))


def as_cell(value: object) -> str:
    """A JSON value as a table would have it. A list or an object stays JSON."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, bool):
        return str(int(value))
    return "" if value is None else json.dumps(value, ensure_ascii=False)
