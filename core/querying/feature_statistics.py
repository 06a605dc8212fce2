"""The range, the mean, the distinct values and the histogram of a feature, over all its values in all records."""

import math
from itertools import pairwise
from typing import Any, NamedTuple

from ..model.sql import quoted, text_literal
from .building import FeatureColumn
from .table import RecordTable

_MAX_BARS = 20
_MAX_COUNTED_EXACTLY = 3_000_000
_MAX_TEXT_CHARACTERS = 60  # A longer one is found by its start.


class FeatureStatistics(NamedTuple):
    """Only numbers have the first three, in which NaN and infinity do not count."""

    min: float | None
    max: float | None
    mean: float | None
    distinct: int


class Bar(NamedTuple):
    """How many records meet an SQL `condition`."""

    title: str
    records: int
    condition: str


def _values(column: FeatureColumn) -> str:
    """SQL for a table with each of a column's values as `v`."""
    name = quoted(column.key)
    is_usable = "isfinite(v)" if column.type in ("FLOAT", "DOUBLE") else "v IS NOT NULL"
    return f"(SELECT {f'unnest({name})' if column.is_list else name} AS v FROM records) WHERE {is_usable}"


def _number(text: Any, column: FeatureColumn) -> float | None:
    """From DuckDB's text, which has a float32 in its fewest digits."""
    if text is None:
        return None
    return int(text) if column.type == "BIGINT" else float(text)


def statistics_of(table: RecordTable, column: FeatureColumn) -> FeatureStatistics:
    numbers = "NULL, NULL, NULL" if column.type == "VARCHAR" else "min(v)::VARCHAR, max(v)::VARCHAR, avg(v)"
    [[low, high, mean, distinct]] = table.rows(f"SELECT {numbers}, approx_count_distinct(v) FROM {_values(column)}")
    if distinct <= _MAX_COUNTED_EXACTLY:  # Long texts would fill the memory, and their hashes do not.
        [[distinct]] = table.rows(
            f"SELECT count(DISTINCT {'hash(v)' if column.type == 'VARCHAR' else 'v'}) FROM {_values(column)}"
        )
    return FeatureStatistics(_number(low, column), _number(high, column), mean, distinct)


def _any_value(column: FeatureColumn, *tests: str) -> str:
    """SQL for whether a record has a value that passes all the tests. Each has `{}` where the value goes, at its start."""
    name = "v" if column.is_list else quoted(column.key)
    condition = " AND ".join(test.replace("{}", name, 1) for test in tests)
    return f"list_bool_or([{condition} FOR v IN {quoted(column.key)}])" if column.is_list else condition


def _literal(number: float, column: FeatureColumn) -> str:
    """DuckDB compares a plain decimal as the column's type, but one with an exponent as a double."""
    return f"{number!r}::{column.type}" if "e" in repr(number) else repr(number)


def _commonest(table: RecordTable, column: FeatureColumn) -> dict[str, str]:
    value, order = (
        (f"left(v, {_MAX_TEXT_CHARACTERS + 1})", "count(*) DESC, w") if column.type == "VARCHAR" else ("v", "w")
    )
    query = f"SELECT w::VARCHAR FROM (SELECT {value} AS w FROM {_values(column)}) GROUP BY w ORDER BY {order}"
    conditions = {}
    for [text] in table.rows(f"{query} LIMIT {_MAX_BARS}"):
        if column.type != "VARCHAR":
            conditions[text] = _any_value(column, f"{{}} = {_literal(_number(text, column) or 0, column)}")
        elif len(text) > _MAX_TEXT_CHARACTERS:
            start = text[:_MAX_TEXT_CHARACTERS]
            conditions[start] = _any_value(column, f"starts_with({{}}, {text_literal(start)})")
        else:
            conditions[text] = _any_value(column, f"{{}} = {text_literal(text)}")
    return conditions


def _edges(low: float, high: float, are_whole: bool) -> list[float]:
    """Round numbers, from at most `low` to above `high`."""
    exponent = math.floor(math.log10((high - low) / _MAX_BARS))
    step = next(
        size * 10**exponent for size in (1, 2, 5, 10, 20) if (high - low) / (size * 10**exponent) < _MAX_BARS - 1
    )
    edges = [number * step for number in range(int(low // step), int(high // step) + 2)]
    return edges if are_whole else [round(edge, -exponent) for edge in edges]


def _ranges(column: FeatureColumn, low: float, high: float) -> dict[str, str]:
    edges = _edges(low, high, are_whole=column.type == "BIGINT")
    conditions = {}
    for start, end in pairwise(edges):
        title = f"{start:,} – {end - 1:,}" if column.type == "BIGINT" else f"{start} – {end}"
        # The last edge may be the highest value itself, once that is rounded.
        below = "<=" if end == edges[-1] and column.type != "BIGINT" else "<"
        conditions[title] = _any_value(
            column, f"{{}} >= {_literal(start, column)}", f"{{}} {below} {_literal(end, column)}"
        )
    return conditions


def histogram_of(table: RecordTable, column: FeatureColumn, statistics: FeatureStatistics) -> list[Bar]:
    """A bar for each value if there are few, for the commonest texts, or for each range of numbers."""
    if statistics.min is None or statistics.max is None or statistics.distinct <= _MAX_BARS:
        conditions = _commonest(table, column)
    else:
        conditions = _ranges(column, statistics.min, statistics.max)
    if not conditions:
        return []
    # They are counted by their own conditions, so that a click on a bar gives just as many.
    [counts] = table.rows(f"SELECT {', '.join(f'count(*) FILTER ({one})' for one in conditions.values())} FROM records")
    return [Bar(title, count, condition) for (title, condition), count in zip(conditions.items(), counts, strict=True)]
