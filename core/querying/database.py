"""Connections to DuckDB."""

from pathlib import Path

import duckdb

from ..model.sql import text_literal
from ..processes.pool import core_count

Connection = duckdb.DuckDBPyConnection

_QUERY_MEGABYTES = 300
# DuckDB fills whatever memory it is given. It needs some of its own, and a buffer of 32 MB for the JSON.
_OWN_MEGABYTES = 48
_MIN_BUILDING_MEGABYTES = 88
_GROUPS_IN_MEMORY = 6
_BLOCK_BYTES = 16_384
_VECTOR_ROWS = 2048
_MAX_GROUP_VECTORS = 60
_GROUP_BYTES = 16_000_000
_MAX_THREADS = 4


def connect() -> Connection:
    """A database in memory that loads no extension, and does not take a name for a variable of ours."""
    config: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "python_enable_replacements": False,
        "threads": min(core_count(), _MAX_THREADS),
        "temp_directory": "",
        "memory_limit": f"{_QUERY_MEGABYTES}MB",
    }
    connection = duckdb.connect(config=config)
    connection.execute("SET enable_progress_bar = false")
    return connection


def attach(connection: Connection, path: Path, name: str) -> None:
    connection.execute(f"ATTACH {text_literal(str(path))} AS {name} (READ_ONLY, TYPE DUCKDB)")


def create(path: Path, row_bytes: float, columns: int) -> Connection:
    """A new database, for rows of about this size. It takes little memory however wide they are, and spills beside its file."""
    # DuckDB holds a block for each column, and a whole group of rows, until that is full.
    group_rows = _VECTOR_ROWS * int(min(_MAX_GROUP_VECTORS, max(1, _GROUP_BYTES / (row_bytes + 1) / _VECTOR_ROWS)))
    group_megabytes = group_rows * row_bytes / 1e6
    megabytes = columns + max(_MIN_BUILDING_MEGABYTES, _OWN_MEGABYTES + int(_GROUPS_IN_MEMORY * group_megabytes))
    connection = connect()
    connection.execute("SET threads = 1")  # Each further one would need buffers of its own.
    connection.execute(f"SET temp_directory = {text_literal(f'{path}.spilled')}")
    connection.execute(f"SET memory_limit = '{megabytes}MB'")
    connection.execute("SET force_compression = 'uncompressed'")  # Compressing texts would take ten times as long.
    connection.execute(
        f"ATTACH {text_literal(str(path))} AS built (BLOCK_SIZE {_BLOCK_BYTES}, ROW_GROUP_SIZE {group_rows})"
    )
    connection.execute("USE built")
    return connection


def seal(connection: Connection) -> None:
    """From now on no SQL can reach a file, an extension or the network, or undo this. What is attached stays readable."""
    connection.execute("SET enable_external_access = false")
    connection.execute("SET disabled_filesystems = 'LocalFileSystem'")
    connection.execute("SET lock_configuration = true")
