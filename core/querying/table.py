"""Records as a table that SQL can filter and sort. It is cached until a file changes."""

import logging
import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

import duckdb
import numpy as np
from msgspec import msgpack
from numpy.typing import NDArray

from ..images.cache import cache_file
from ..model.errors import StudioError, UsageError
from ..model.language import tr_lazy
from ..model.problem import Problem
from ..model.progress import Progress
from ..model.sql import names_in, quoted, with_names
from ..recordset.record_set import RecordSet
from .building import MAX_KEYS, About, FeatureColumn, build_features, build_samples
from .database import Connection, attach, connect, seal
from .identity import identity_of
from .parts import SAMPLE_COLUMNS

_VERSION = 1  # Raise it when the same records would give another table.
_ROW = "#row"  # A feature may take the name `index`.
_MAX_COLUMNS_NAMED = 60
_SORTED_CHARACTERS = 200
_SORTED_VALUES = 8
_Build = Callable[[RecordSet, Path, Progress], None]


class Selection(NamedTuple):
    """The indices of the records that a query gives, in its order, and what it could not look at."""

    indices: NDArray[np.int64]
    problems: list[Problem]


@contextmanager
def _own_work() -> Iterator[None]:
    """DuckDB's failures here are not the user's doing."""
    try:
        yield
    except duckdb.Error as error:
        raise StudioError(
            tr_lazy("The table of the records could not be made: {cause}", cause=_first_line(error))
        ) from error


class RecordTable:
    """Its view `records` has a row for each sound record. `columns` has each name that an expression can use."""

    def __init__(self, records: RecordSet, progress: Progress) -> None:
        self._records = records
        self._identity = f"{_VERSION}-{duckdb.__version__}-{identity_of(records)}"
        self._has_samples = False
        with _own_work():
            self._database = connect()
            self._attach(self._database, "features", build_features, progress)
            [[about]] = self._database.execute("SELECT about FROM features.about").fetchall()
            self.about = msgpack.decode(about, type=About)
            self.features = {column.key: column for column in self.about.columns}
            own = {"index": "f.row", "file": "f.file", "split": "f.split"} | {
                name: f"s.{name}" for name in SAMPLE_COLUMNS
            }
            self._sources = own | {key: f"f.c{number}" for number, key in enumerate(self.features)}
            self.columns = list(self._sources)
            self._aliases = _aliases(self.columns)
            self._open_view(self._database)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def select(self, where: str | None, order_by: str | None, progress: Progress) -> Selection:
        """Raises UsageError for a wrong expression."""
        typed = f"{where or ''}\n{order_by or ''}"
        condition = where if where and where.strip() else "true"
        order = f"{order_by}\n, " if order_by and order_by.strip() else ""
        self._prepare_for(typed, progress)
        with self._user_sql():
            duckdb.SQLExpression(self._spelled(condition))  # So that it cannot close our bracket.
            query = f"SELECT {quoted(_ROW)} FROM records WHERE ({self._spelled(condition)}\n) ORDER BY {self._spelled(order)}{quoted(_ROW)}"
            if len(self._database.extract_statements(query)) != 1:
                raise duckdb.ParserException("A semicolon has no place in an expression.")
            indices = self._database.execute(query).fetchnumpy()[_ROW]
        return Selection(np.asarray(indices, np.int64), list(self._blind_spots(names_in(typed))))

    def sorted_by(self, key: str, descending: bool, progress: Progress) -> Selection:
        """All records. Only the start of a text or a list counts, since the whole of long ones would not fit in memory."""
        column = self.features.get(key)
        start = ""
        if column and (column.is_list or column.type == "VARCHAR"):
            start = f"[:{_SORTED_VALUES if column.is_list else _SORTED_CHARACTERS}]"
        return self.select(None, f"{quoted(key)}{start} {'DESC' if descending else 'ASC'}", progress)

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        """The result of a query of ours about features."""
        with _own_work():
            return self._database.execute(self._spelled(sql)).fetchall()

    def _spelled(self, sql: str) -> str:
        return with_names(sql, self._aliases.get) if self._aliases else sql

    def _prepare_for(self, sql: str, progress: Progress) -> None:
        words = {name.lower() for name in names_in(sql) if name not in self.features}
        lacking = {name for name in SAMPLE_COLUMNS if name not in self.features}
        if self._has_samples or words.isdisjoint({*lacking, "columns"}):
            return
        with _own_work():  # A sealed connection can attach nothing more.
            database = connect()
            self._attach(database, "features", build_features, progress)
            self._attach(database, "samples", build_samples, progress)
            self._has_samples = True
            self._open_view(database)
        self._database.close()
        self._database = database

    def _attach(self, database: Connection, name: str, build: _Build, progress: Progress) -> None:
        path = cache_file(f"{name}-{self._identity}.duckdb")
        if path.exists():
            try:
                attach(database, path, name)
            except duckdb.Error as error:
                logging.getLogger(__name__).warning("Discarding the damaged cache %s: %s", path, error)
                path.unlink()
            else:
                with suppress(OSError):  # A table that is only read is in use too, and must not look old.
                    os.utime(path)
                return
        build(self._records, path, progress)
        attach(database, path, name)

    def _open_view(self, database: Connection) -> None:
        selected = [f"f.row AS {quoted(_ROW)}"]
        for name, source in self._sources.items():
            if self._has_samples or not source.startswith("s."):
                selected.append(f"{source} AS {quoted(self._aliases.get(name, name))}")
        samples = "JOIN samples.records AS s USING (row)" if self._has_samples else ""
        database.execute(f"CREATE VIEW records AS SELECT {', '.join(selected)} FROM features.records AS f {samples}")
        seal(database)

    @contextmanager
    def _user_sql(self) -> Iterator[None]:
        try:
            yield
        except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
            raise StudioError(tr_lazy("The query failed: {cause}", cause=_first_line(error))) from error
        except (duckdb.Error, UnicodeError, TypeError) as error:  # The last two are for bytes that are no text.
            names = [quoted(name) if name in self.features else name for name in self.columns]
            listed = ", ".join(names[:_MAX_COLUMNS_NAMED]) + ", …" * (len(names) > _MAX_COLUMNS_NAMED)
            message = tr_lazy(
                "The expression is wrong. {cause}. The columns are: {columns}", cause=_first_line(error), columns=listed
            )
            raise UsageError(message) from error

    def _blind_spots(self, names: Collection[str]) -> Iterator[Problem]:
        lowered = {name.lower() for name in names if name not in self.features}
        for key, column in self.features.items():
            if key in names or (key.lower() in lowered and key not in self._aliases):
                yield from self._gaps_in(column)
        if without_column := len(self.about.shapes) - len(self.features):
            message = tr_lazy(
                "Only {kept:,} keys have a column, and {count:,} more have none.", kept=MAX_KEYS, count=without_column
            )
            yield Problem("query-partial", message)

    def _gaps_in(self, column: FeatureColumn) -> Iterator[Problem]:
        if lacking := len(self._records) - self.about.shapes[column.key].records:
            message = tr_lazy(
                "“{key}” is NULL in the {count:record|records} without that key.", key=column.key, count=lacking
            )
            yield Problem("query-partial", message)
        if column.other_records:
            message = tr_lazy(
                "“{key}” is NULL in the {count:record|records} where it has another type.",
                key=column.key,
                count=column.other_records,
            )
            yield Problem("query-partial", message)


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0].rstrip(".!")


def _aliases(names: list[str]) -> dict[str, str]:
    """Names for those that DuckDB cannot have: it ignores case, and knows no empty name and no null character."""
    taken = {_ROW}
    every = {name.lower() for name in names}
    aliases = {}
    for number, name in enumerate(names):
        if not name or "\0" in name or name.lower() in taken:
            alias = f"{name.replace(chr(0), '')} #{number}"
            while alias.lower() in every:
                alias += "#"
            aliases[name] = alias
        taken.add(name.lower())
    return aliases
