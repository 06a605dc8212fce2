"""Connections to DuckDB."""

from pathlib import Path

import duckdb

from ..processes.pool import core_count

Connection = duckdb.DuckDBPyConnection

_MEGABYTES_PER_THREAD = 150
_MAX_THREADS = 4


def connect(path: Path | None = None) -> Connection:
    """A database that loads no extension, and does not take a name for a variable of ours. By default it is in memory."""
    threads = min(core_count(), _MAX_THREADS)
    config: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "python_enable_replacements": False,
        "threads": threads,
    }
    if path:  # It can spill beside its file.
        config["memory_limit"] = f"{max(2, threads) * _MEGABYTES_PER_THREAD}MB"
    else:
        config["temp_directory"] = ""
    connection = duckdb.connect(path or ":memory:", config=config)
    connection.execute("SET enable_progress_bar = false")
    return connection


def seal(connection: Connection) -> None:
    """From now on no SQL can reach a file, an extension or the network, or undo this. What is attached stays readable."""
    connection.execute("SET enable_external_access = false")
    connection.execute("SET disabled_filesystems = 'LocalFileSystem'")
    connection.execute("SET lock_configuration = true")
