"""Building a table of records as a DuckDB file. Workers decode the records, and DuckDB reads the lines of JSON they give."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from msgspec import Raw, Struct, json, msgpack

from ..model.progress import Progress
from ..processes.pool import Workers
from ..records.example import Kind
from ..recordset.key_shapes import KeyShape, merge_shapes
from ..recordset.record_set import BatchPlace, RecordSet
from .database import create
from .parts import SAMPLE_COLUMNS, Cells, feature_part, large_keys, sample_part

Result = TypeVar("Result")

MAX_KEYS = 1000
_TYPES: dict[Kind, str] = {"bytes": "VARCHAR", "float": "FLOAT", "int64": "BIGINT"}
_FEW_RECORDS = 20_000  # Fewer are done before workers would have started.
_STAGED_BYTES = 3_000_000
_POSITION_FIELDS = {"first": "BIGINT", "rows": "BIGINT"}
_ROW = "unnest(range(first, first + rows)) AS row"


class FeatureColumn(Struct, frozen=True):
    """A key's column. `type` is that of one value. If it `is_size`, it has bytes or counts in place of the values.

    `other_records` have the key with a type that the column cannot hold.
    """

    key: str
    type: str
    is_list: bool
    is_size: bool
    other_records: int


class About(Struct, frozen=True):
    """What a table of features holds. Column number N is stored as `cN`. `shapes` also has the keys without a column."""

    columns: list[FeatureColumn]
    shapes: dict[str, KeyShape]


class _Description(NamedTuple):
    """The types of the lines' `fields`, and the `query` that makes the table's rows of `{lines}`."""

    fields: dict[str, str]
    query: str
    about: bytes = b""


def _results(work: Callable[[BatchPlace], Result], records: RecordSet, progress: Progress) -> Iterator[Result]:
    with Workers(progress) as workers:
        if len(records) > _FEW_RECORDS:
            workers.start(None, sample_part.__module__)
        yield from workers.map(work, _reported(records, progress))


def _reported(records: RecordSet, progress: Progress) -> Iterator[BatchPlace]:
    for place in records.places():
        progress.report("table", place.first_index, len(records))
        yield place


def _stage(lines: Iterable[bytes], folder: Path) -> list[Path]:
    """Save the lines in small files, since DuckDB parses thousands of lines at once, however long they are."""
    paths = [folder / "0.json"]
    paths[0].touch()
    for line in lines:
        if paths[-1].stat().st_size > _STAGED_BYTES:
            paths.append(folder / f"{len(paths)}.json")
        with paths[-1].open("ab") as file:
            file.write(line + b"\n")
    return paths


def _load(
    path: Path, rows: int, lines: Iterable[bytes], describe: Callable[[], _Description], progress: Progress
) -> None:
    """Make the database at `path`. It can be described only once all `lines` are there."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=path.name) as scratch:
        staged = _stage(lines, Path(scratch))
        fields, query, about = describe()
        types = ", ".join(f"'{name}': '{sql_type}'" for name, sql_type in (_POSITION_FIELDS | fields).items())
        built = Path(scratch, "table.duckdb")
        with create(built, sum(file.stat().st_size for file in staged) / max(1, rows), len(fields)) as database:
            database.begin()  # Or each insert would be written twice, to the log and to the table.
            for number, file in enumerate(staged):
                progress.report("table-load", number, len(staged))
                options = (
                    f"columns={{{types}}}, format='newline_delimited', maximum_object_size={file.stat().st_size + 1}"
                )
                action = "INSERT INTO records" if number else "CREATE TABLE records AS"
                database.execute(
                    f"{action} {query.replace('{lines}', f'read_json(?, {options})')}", [_literal_path(file)]
                )
                file.unlink()
            database.execute("CREATE TABLE about AS SELECT ?::BLOB AS about", [about])
            database.commit()
            database.execute("CHECKPOINT built")
        if not path.exists():  # Another process may have been quicker, and be reading it.
            built.replace(path)


def _literal_path(path: Path) -> str:
    """DuckDB takes a path for a pattern."""
    return "".join(f"[{character}]" if character in "*?[" else character for character in str(path))


def _feature_column(key: str, shape: KeyShape, is_large: bool) -> tuple[FeatureColumn, list[Kind]]:
    """The column, and the kinds that it holds. Whole numbers and floats can share one."""
    usual = shape.usual_kind
    kinds = [kind for kind in shape.kinds if (kind == "bytes") == (usual == "bytes")]
    sql_type = "DOUBLE" if len(kinds) > 1 else _TYPES[usual]
    column = FeatureColumn(
        key=key,
        type="BIGINT" if is_large else sql_type,
        is_list=shape.is_list and not (is_large and usual != "bytes"),
        is_size=is_large,
        other_records=shape.records - sum(map(shape.kinds.__getitem__, kinds)),
    )
    return column, kinds


def _cell(column: FeatureColumn, field: str, are_lists: bool) -> str:
    """SQL that makes a column's cell of a staged one."""
    if not column.is_list:
        return f"{field}{'[1]' * are_lists}::{column.type}"
    return f"({field if are_lists else f'CASE WHEN {field} IS NOT NULL THEN [{field}] END'})::{column.type}[]"


def build_features(records: RecordSet, path: Path, progress: Progress) -> None:
    large = large_keys(records)
    shapes: dict[str, KeyShape] = {}
    fields: dict[Cells, str] = {}  # No key enters SQL here, only these numbered names.
    kept_keys: set[str] = set()

    def lines() -> Iterator[bytes]:
        for place, arrays, part_shapes in _results(partial(feature_part, large), records, progress):
            merge_shapes(shapes, part_shapes)
            kept_keys.update(sorted(part_shapes.keys() - kept_keys)[: MAX_KEYS - len(kept_keys)])
            line = {
                "first": place.first_index,
                "rows": place.size,
                "file": place.file.path.name.encode(errors="replace").decode(),
                "split": place.file.split,
            }
            kept = {cells: array for cells, array in arrays.items() if cells.key in kept_keys}
            yield json.encode(
                line | {fields.setdefault(cells, f"a{len(fields)}"): Raw(array) for cells, array in kept.items()}
            )

    def describe() -> _Description:
        types = {"file": "VARCHAR", "split": "VARCHAR"}
        for cells, field in fields.items():
            types[field] = ("BIGINT" if cells.key in large else _TYPES[cells.kind]) + "[]" * (1 + cells.are_lists)
        columns = []
        selected = ["row", "file", "split"]
        for number, key in enumerate(sorted(kept_keys)):
            column, kinds = _feature_column(key, shapes[key], key in large)
            staged = [
                cells
                for kind in kinds
                for are_lists in (False, True)
                if (cells := Cells(key, kind, are_lists)) in fields
            ]
            choices = [_cell(column, fields[cells], cells.are_lists) for cells in staged] or [f"NULL::{column.type}"]
            columns.append(column)
            selected.append(f"coalesce({', '.join(choices)}) AS c{number}")
        unnested = ", ".join([_ROW, "file", "split", *(f"unnest({field}) AS {field}" for field in fields.values())])
        query = f"SELECT {', '.join(selected)} FROM (SELECT {unnested} FROM {{lines}})"
        return _Description(types, query, msgpack.encode(About(columns, shapes)))

    _load(path, len(records), lines(), describe, progress)


def build_samples(records: RecordSet, path: Path, progress: Progress) -> None:
    """These columns take several times as long, so they have a file of their own, which is built when one is asked for."""
    types = {name: f"{sql_type}[]" for name, sql_type in SAMPLE_COLUMNS.items()}
    unnested = ", ".join([_ROW, *(f"unnest({name}) AS {name}" for name in SAMPLE_COLUMNS)])
    description = _Description(types, f"SELECT {unnested} FROM {{lines}}")
    _load(path, len(records), _results(sample_part, records, progress), lambda: description, progress)
