"""The user's files by their paths, on the disk or in a ZIP archive.

An archive is a folder here, so `set.zip/train/labels.csv` is a path like any other. Whatever reads images or labels asks this
module and not `os`. A path into an archive that cannot be read raises StudioError.
"""

import io
import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TextIO

if TYPE_CHECKING:
    from .archive import Archive

AnyPath = str | os.PathLike[str]
_ARCHIVE_SUFFIX = re.compile(rf"\.zip(?=/|{re.escape(os.sep)}|$)", re.IGNORECASE)


def split_at_archive(path: AnyPath) -> tuple[str, str] | None:
    """The archive that a path is or leads into, and the rest of the path, with "/". This does not open the archive."""
    text = os.fspath(path)
    if not _ARCHIVE_SUFFIX.search(text):
        return None
    text = os.path.normpath(text)
    for suffix in _ARCHIVE_SUFFIX.finditer(text):
        if os.path.isfile(archive := text[: suffix.end()]):
            return archive, text[suffix.end() + 1 :].replace(os.sep, "/")
    return None


def in_archive(path: AnyPath) -> "tuple[Archive, str] | None":
    """The archive that a path is or leads into, and the path's name there, which is "" for the archive itself."""
    parts = split_at_archive(path)
    if parts is None:
        return None
    from .archive import open_archive

    archive = open_archive(parts[0])
    return archive, archive.own_name(parts[1])


def _entry(path: AnyPath) -> "tuple[Archive, str] | None":
    """Like `in_archive`, but the archive itself is a file on the disk."""
    parts = split_at_archive(path)
    return in_archive(path) if parts and parts[1] else None


def on_disk(path: AnyPath) -> Path:
    """The archive that a path leads into, or else the path itself."""
    parts = split_at_archive(path)
    return Path(parts[0] if parts else path)


def is_zip(path: AnyPath) -> bool:
    parts = split_at_archive(path)
    return parts is not None and not parts[1]


def may_be_folder(path: AnyPath) -> bool:
    """Like `is_folder`, but quick enough for the main loop, because it takes any path into an archive for one."""
    return os.path.isdir(path) or split_at_archive(path) is not None


def folder_name(path: Path) -> str:
    """A folder's name, which for an archive is that of the folder that it would be unpacked as."""
    return path.stem if is_zip(path) else path.name


def is_folder(path: AnyPath) -> bool:
    if found := _entry(path):
        archive, name = found
        return name in archive.folders
    return may_be_folder(path)


def is_file(path: AnyPath) -> bool:
    """Whether it is a plain file. An archive is that as well as a folder."""
    if found := _entry(path):
        archive, name = found
        return name in archive.files
    return os.path.isfile(path)


def is_special(path: AnyPath) -> bool:
    """Whether it is no plain file. Opening a pipe would never return. Raises OSError, as for a broken link."""
    return not _entry(path) and not stat.S_ISREG(os.stat(path).st_mode)


def exists(path: AnyPath) -> bool:
    return is_file(path) or is_folder(path) if _entry(path) else os.path.exists(path)


def file_size(path: AnyPath) -> int:
    """Raises OSError."""
    if found := _entry(path):
        archive, name = found
        return archive.entry(name).size
    return os.stat(path).st_size


def real_path(path: AnyPath) -> str:
    """What is the same for every spelling of a path, and through links."""
    if found := in_archive(path):
        archive, name = found
        folder, archive_name = os.path.split(archive.path)  # A link to it may be all that ends in .zip.
        return os.path.normpath(os.path.join(os.path.realpath(folder), archive_name, name))
    return os.path.realpath(path)


def resolved(path: AnyPath) -> Path:
    """`real_path`, for comparing by parts."""
    return Path(real_path(path))


def are_nested(one: AnyPath, other: AnyPath) -> bool:
    """Whether one of two paths is the other, or lies in it."""
    first = resolved(one)
    second = resolved(other)
    return first.is_relative_to(second) or second.is_relative_to(first)


def open_file(path: AnyPath) -> BinaryIO:
    """Open a file for reading. Raises OSError."""
    if found := _entry(path):
        archive, name = found
        return archive.open(name)
    return open(path, "rb")


def open_text(path: AnyPath, encoding: str, errors: str | None = None) -> TextIO:
    return io.TextIOWrapper(open_file(path), encoding, errors)


def read_bytes(path: AnyPath) -> bytes:
    if found := _entry(path):
        archive, name = found
        return archive.read(name)
    with open(path, "rb", buffering=0) as file:
        return file.read()


def names_in(folder: AnyPath) -> Iterator[tuple[str, bool]]:
    """The name of each thing in a folder, and whether it is a folder too. An archive in it is a file. Raises OSError."""
    if found := in_archive(folder):
        archive, name = found
        yield from archive.folders.get(name, {}).items()
        return
    with os.scandir(folder) as entries:
        for entry in entries:
            try:
                is_subfolder = entry.is_dir()
            except OSError:  # A link that loops or is closed to us. Whoever opens it will say so.
                is_subfolder = False
            yield entry.name, is_subfolder
