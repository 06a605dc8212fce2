"""What the child that holds the table does. Imports are late, so that the window opens fast."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...model.progress import Progress

if TYPE_CHECKING:
    from ...querying.feature_statistics import Bar, FeatureStatistics
    from ...querying.table import RecordTable, Selection
    from ...recordset.record_set import RecordSet

_open_tables: list[RecordTable] = []  # At most one, since other records get another child.


def _table(records: RecordSet, progress: Progress) -> RecordTable:
    from ...querying.table import RecordTable

    if not _open_tables:
        _open_tables.append(RecordTable(records, progress))
    return _open_tables[0]


def select(records: RecordSet, where: str, progress: Progress) -> Selection:
    return _table(records, progress).select(where, None, progress)


def sort(records: RecordSet, key: str, descending: bool, progress: Progress) -> Selection:
    return _table(records, progress).sorted_by(key, descending, progress)


def statistics(records: RecordSet, progress: Progress) -> dict[str, FeatureStatistics]:
    from ...querying.feature_statistics import statistics_of

    table = _table(records, progress)
    return {key: statistics_of(table, column) for key, column in table.features.items() if not column.is_size}


def histogram(records: RecordSet, key: str, progress: Progress) -> tuple[list[Bar], bool]:
    from ...querying.feature_statistics import histogram_of, statistics_of

    table = _table(records, progress)
    column = table.features.get(key)
    return (histogram_of(table, column, statistics_of(table, column)), column.is_size) if column else ([], False)
