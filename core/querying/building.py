"""Building a table of records as a DuckDB file. Workers decode the records, and DuckDB reads the lines of JSON they give."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from msgspec import Raw, Struct, json, msgpack

from ..model.progress import Progress
from ..processes.pool import Workers
from ..records.example import Kind
from ..recordset.key_shapes import KeyShape, merge_shapes
from ..recordset.record_set import BatchPlace, RecordSet
from .database import connect
from .parts import SAMPLE_COLUMNS, Cells, feature_parts, large_keys, sample_part

Result = TypeVar("Result")

MAX_KEYS = 1000
_TYPES: dict[Kind, str] = {"bytes": "VARCHAR", "float": "FLOAT", "int64": "BIGINT"}
_FEW_RECORDS = 20_000  # Fewer are done before workers would have started.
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


def _results(work: Callable[[BatchPlace], Result], records: RecordSet, progress: Progress) -> Iterator[Result]:
    with Workers(progress) as workers:
        if len(records) > _FEW_RECORDS:
            workers.start(None, sample_part.__module__)
        yield from workers.map(work, _reported(records, progress))


def _reported(records: RecordSet, progress: Progress) -> Iterator[BatchPlace]:
    for place in records.places():
        progress.report("table", place.first_index, len(records))
        yield place


def _load(path: Path, lines: Iterable[bytes], describe: Callable[[], tuple[dict[str, str], str, bytes]]) -> None:
    """Make the database at `path`. Once all `lines` are there, `describe` gives their fields, the query and the About."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=path.name) as scratch:
        staged = Path(scratch, "lines.json")
        with staged.open("wb") as file:
            longest = max((file.write(line + b"\n") for line in lines), default=0)
        fields, query, about = describe()
        types = ", ".join(
            f"'{name}': '{sql_type}'" for name, sql_type in {"first": "BIGINT", "rows": "BIGINT", **fields}.items()
        )
        built = Path(scratch, "table.duckdb")
        with connect(built) as database:
            source = f"read_json(?, columns={{{types}}}, format='newline_delimited', maximum_object_size={longest + 1})"
            database.execute(f"CREATE TABLE records AS {query.replace('{lines}', source)}", [_literal_path(staged)])
            database.execute("CREATE TABLE about AS SELECT ?::BLOB AS about", [about])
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
        for place, arrays, part_shapes in _results(feature_parts(large), records, progress):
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

    def describe() -> tuple[dict[str, str], str, bytes]:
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
        return types, query, msgpack.encode(About(columns, shapes))

    _load(path, lines(), describe)


def build_samples(records: RecordSet, path: Path, progress: Progress) -> None:
    """These columns take several times as long, so they have a file of their own, which is built when one is asked for."""
    types = {name: f"{sql_type}[]" for name, sql_type in SAMPLE_COLUMNS.items()}
    unnested = ", ".join([_ROW, *(f"unnest({name}) AS {name}" for name in SAMPLE_COLUMNS)])
    _load(path, _results(sample_part, records, progress), lambda: (types, f"SELECT {unnested} FROM {{lines}}", b""))
