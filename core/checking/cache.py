"""Verdicts on disk, so that an unchanged image is decoded once. Losing this cache costs only time."""

import logging
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from ..model.folders import cache_folder

_RULES_VERSION = 2  # Raise it when the same bytes can get another verdict.
_DAYS_KEPT = 60


class ImageInfoCache:
    """One database for each image folder. The values mean something only to the workers."""

    def __init__(self, images: Path) -> None:
        folder = cache_folder()
        self._path = folder / f"verdicts-{_RULES_VERSION}-{xxh3_64_hexdigest(os.fsencode(images))}.sqlite"
        self._database: sqlite3.Connection | None = None
        self.empty = True
        for old in folder.glob("verdicts-*"):
            with suppress(OSError):  # Another job has it open, or has just removed it.
                if old != self._path and time.time() - old.stat().st_mtime > _DAYS_KEPT * 86400:
                    old.unlink()
        with self._optional():
            self._database = sqlite3.connect(self._path, timeout=2)
            self._database.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;"
                "CREATE TABLE IF NOT EXISTS verdicts (name TEXT PRIMARY KEY, known BLOB) WITHOUT ROWID;"
            )
            self.empty = not self._database.execute("SELECT 1 FROM verdicts LIMIT 1").fetchone()

    @contextmanager
    def _optional(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            logging.getLogger(__name__).warning("Going on without the cache %s: %s", self._path, error)
            self.close()
            if not isinstance(error, sqlite3.OperationalError):  # Damaged, rather than busy or on a full disk.
                self._path.unlink(missing_ok=True)

    def get(self, names: list[str]) -> dict[str, bytes]:
        with self._optional():
            if self._database:
                query = f"SELECT * FROM verdicts WHERE name IN ({','.join('?' * len(names))})"
                return dict(self._database.execute(query, names))
        return {}

    def put(self, known: list[tuple[str, bytes]]) -> None:
        with self._optional():
            if self._database and known:
                with self._database:
                    self._database.executemany("INSERT OR REPLACE INTO verdicts VALUES (?, ?)", known)

    def forget(self) -> None:
        with self._optional():
            if self._database:
                with self._database:
                    self._database.execute("DELETE FROM verdicts")

    def close(self) -> None:
        if self._database:
            self._database.close()
        self._database = None
