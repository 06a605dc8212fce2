"""Reading the values of a regression from the columns of a table, or from the lines of a list."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from ...model.errors import UsageError
from ...model.label_row import LabelRow
from ...model.language import tr_lazy
from ...tasks.regression import default_value_names
from ...tasks.value_text import decimal_mark, set_values
from ..context import ParseContext
from .table_sample import TableSample

_VALUE_SEPARATOR = re.compile(r"\s*[;|]\s*|,?\s+")
_COMMA_OR_SEPARATOR = re.compile(r"\s*[,;|]\s*|\s+")


def declare_values(context: ParseContext, names: Sequence[str], path: Path) -> None:
    """Say that the labels are these values. Raises UsageError if an earlier label file has others."""
    context.task = "regression"
    if not names:
        return
    earlier = context.details.target_names or tuple(names)
    is_same = list(map(str.casefold, earlier)) == list(map(str.casefold, names)) or len(earlier) == len(names) == 1
    if not is_same:
        message = tr_lazy(
            "This file has the values {names}, and an earlier one has {earlier}. "
            "Name the columns to predict[[ (--target-column)]].",
            names=", ".join(names),
            earlier=", ".join(earlier),
        )
        raise UsageError(message, file=path)
    context.details = replace(context.details, target_names=earlier)


def table_value_parser(context: ParseContext, table: TableSample) -> Callable[[LabelRow, list[str]], None]:
    """What gives a row the values among its cells."""
    columns = [] if context.options.label_pattern else table.columns.with_role("value")
    if context.options.target_columns:  # Their order counts.
        columns = list(dict.fromkeys(table.named_columns(context.options.target_columns).values()))
    indices = table.columns.use(columns)
    titles = [column.title for column in columns]
    declare_values(context, titles if all(titles) else default_value_names(len(titles)), table.path)
    mark = decimal_mark((cell for column in columns for cell in column.cells), context.settings.get("separator"))
    names = [column.name for column in columns] if len(columns) > 1 else []
    return lambda row, cells: set_values(row, [cells[index] for index in indices], mark, names)


def split_values(label: str) -> list[str]:
    """The numbers after a name in a list. A comma parts them, unless it can be the decimal mark."""
    has_decimal_commas = "." not in label and "[" not in label and all(part.count(",") < 2 for part in label.split())
    separator = _VALUE_SEPARATOR if has_decimal_commas else _COMMA_OR_SEPARATOR
    return separator.split(label.strip("[]() "))


def list_value_parser(context: ParseContext, path: Path, labels: list[str]) -> Callable[[LabelRow, str], None]:
    """What gives a row the values in its label. `labels` are those of the first lines, and say how many there are."""
    if context.options.label_pattern:
        declare_values(context, (), path)
        return lambda row, label: None
    value_lists = [split_values(label) for label in labels if label]
    counts = Counter(map(len, value_lists))
    count = max(counts, key=counts.__getitem__, default=1)
    declare_values(context, default_value_names(count), path)
    return partial(_add_values, count, decimal_mark(text for texts in value_lists for text in texts))


def _add_values(count: int, mark: str | None, row: LabelRow, label: str) -> None:
    set_so_many_values(row, split_values(label), count, mark)


def set_so_many_values(row: LabelRow, texts: Sequence[str], count: int, mark: str | None) -> None:
    """Like `set_values`, but there must be `count`, since a model predicts equally many for each image."""
    if len(texts) == count or not any(texts):
        set_values(row, texts, mark)
    else:
        message = tr_lazy("It has {count:value|values}, and the others have {usual}.", count=len(texts), usual=count)
        row.note("value-odd", message)
