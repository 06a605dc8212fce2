"""What was found in images, kept on disk so that an unchanged one is decoded once. Losing this cache costs only time."""

import logging
import os
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import msgpack
from xxhash import xxh3_64_hexdigest, xxh32_intdigest

from ..model.files import checked_content, with_checksum, write_whole
from ..model.folders import cache_folder
from ..model.image_info import ProbedImage
from .image_file import Stamp
from .source import ImageSource

_VERSION = 5  # Raise it when the same bytes can be probed otherwise, or the entries change their form.
_PREFIX = "verdicts"  # Every release uses it, and so clears away the old files of the others.
_SECONDS_KEPT = 60 * 24 * 3600
# With these errors a database is out of reach for now. Any other means that it is damaged.
_UNAVAILABLE = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_PROTOCOL,
)
_PRIMARY_CODE_MASK = 0xFF

decode_cache_entry = msgpack.Decoder(tuple[Stamp, ProbedImage]).decode


def cache_entry(stamp: Stamp, image: ProbedImage) -> bytes:
    return msgpack.encode((stamp, image))


def cache_of(images: ImageSource, kind: str = "") -> "Cache":
    """The cache of one image source's files, by name. Each `kind` of result has its own."""
    return Cache(images.locate("") + kind)


def cache_file(name: str) -> Path:
    """The path of a cached file. Asking clears away the others that have not been used for long."""
    wanted = cache_folder() / f"{_PREFIX}-{name}"
    for path in wanted.parent.glob(f"{_PREFIX}-*"):
        with suppress(OSError):  # Another job has it open, or has just removed it.
            if path != wanted and time.time() - path.stat().st_mtime > _SECONDS_KEPT:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
    return wanted


def remembered(name: str) -> bytes | None:
    """The bytes that `remember` was given under this name, if they are still there and whole."""
    path = cache_file(name)
    with suppress(OSError):
        os.utime(path)
        return checked_content(path.read_bytes())
    return None


def remember(name: str, content: bytes) -> None:
    with suppress(OSError):  # Losing it costs only time.
        write_whole(cache_file(name), with_checksum(content))


class Cache:
    """A database of bytes by name. Each `identity` has one of its own.

    SQLite does not notice a changed byte within a value, so each has a checksum, and one that fails it is absent.
    """

    def __init__(self, identity: str) -> None:
        self._path = cache_file(f"{_VERSION}-{xxh3_64_hexdigest(os.fsencode(identity))}.sqlite")
        self._database: sqlite3.Connection | None = None
        self.empty = True
        self._open()
        if not self._database and not os.path.exists(self._path):  # It was damaged, and has been removed.
            self._open()

    def get(self, names: list[str]) -> dict[str, bytes]:
        with self._optional():
            if self._database:
                placeholders = ",".join("?" * len(names))
                query = f"SELECT name, probed, checksum FROM images WHERE name IN ({placeholders})"
                return {
                    name: probed
                    for name, probed, checksum in self._database.execute(query, names)
                    if type(probed) is bytes and xxh32_intdigest(probed) == checksum
                }
        return {}

    def put(self, entries: list[tuple[str, bytes]]) -> None:
        with self._optional():
            if self._database and entries:
                # One statement, since `executemany` gives up the GIL for each row.
                placeholders = ",".join(["(?, ?, ?)"] * len(entries))
                values = [value for name, probed in entries for value in (name, probed, xxh32_intdigest(probed))]
                with self._database:
                    self._database.execute(f"INSERT OR REPLACE INTO images VALUES {placeholders}", values)

    def clear(self) -> None:
        with self._optional():
            if self._database:
                with self._database:
                    self._database.execute("DELETE FROM images")

    def close(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    def _open(self) -> None:
        with self._optional():
            self._database = sqlite3.connect(self._path, timeout=2)
            self._database.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;"
                "CREATE TABLE IF NOT EXISTS images (name TEXT PRIMARY KEY, probed BLOB, checksum INT) WITHOUT ROWID;"
            )
            self.empty = not self._database.execute("SELECT name, probed, checksum FROM images LIMIT 1").fetchone()
            with suppress(OSError):  # A cache that is only read is in use too, and must not look old.
                os.utime(self._path)

    @contextmanager
    def _optional(self) -> Iterator[None]:
        """On a database error, go on without the cache. One that is damaged is removed, to be made anew."""
        try:
            yield
        except (sqlite3.Error, UnicodeDecodeError, MemoryError) as error:  # Damage can garble a name or a length.
            self.close()
            code = getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE_MASK
            if code in _UNAVAILABLE:
                logging.getLogger(__name__).warning("Going on without the cache %s: %s", self._path, error)
                return
            logging.getLogger(__name__).warning("Discarding the damaged cache %s: %s", self._path, error)
            for suffix in ("", "-wal", "-shm"):
                with suppress(OSError):  # There is none, or another job has it open.
                    os.unlink(f"{self._path}{suffix}")
