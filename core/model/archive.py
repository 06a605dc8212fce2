"""A ZIP archive as a tree of folders and files, of which nothing is unpacked to the disk."""

import errno
import os
import posixpath
import re
import stat
import struct
import zipfile
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import BinaryIO

from .archive_entry import Entry, open_entry, read_entry
from .encodings import guess_encoding
from .errors import StudioError
from .files import show_bytes
from .language import Text, join_texts, tr_lazy

MAX_UNPACKED_BYTES = 10**12
MAX_RATIO = 200  # Photos shrink by a few percent and label files 20-fold. A run of zeros shrinks 1,000-fold.
BYTES_AT_ANY_RATIO = 100_000_000

_ENCRYPTED_FLAG = 0x1
_UTF8_FLAG = 0x800
_MAX_NAMES_SAMPLED = 2000
_LEAVES_ARCHIVE = re.compile(r"/|[A-Za-z]:|\.\.(/|$)")
_LITTER = re.compile(r"__macosx|\..*|thumbs\.db|desktop\.ini", re.IGNORECASE | re.DOTALL)


def not_found(path: str) -> FileNotFoundError:
    return FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)


def _refused(path: str, reason: Text) -> StudioError:
    return StudioError(reason, "archive-refused", path)


def _listed_entries(path: str, archive_bytes: int) -> list[zipfile.ZipInfo]:
    damaged = tr_lazy("This ZIP archive is damaged, cut short or one of several parts. Copy or download it again.")
    try:
        with zipfile.ZipFile(path) as archive:
            entries = archive.infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError, struct.error) as error:
        raise _refused(path, damaged) from error
    if any(entry.volume or not 0 <= entry.header_offset <= archive_bytes - entry.compress_size for entry in entries):
        raise _refused(path, damaged)
    return entries


def _why_unread(entries: Sequence[zipfile.ZipInfo], archive_bytes: int) -> Text | None:
    """Why only another program can unpack an archive."""
    if any(entry.flag_bits & _ENCRYPTED_FLAG for entry in entries):
        return tr_lazy("This ZIP archive is encrypted with a password.")
    if {entry.compress_type for entry in entries} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        return tr_lazy("This ZIP archive is compressed with another method than Deflate.")
    size = sum(entry.file_size for entry in entries)
    if size > MAX_UNPACKED_BYTES:
        return tr_lazy("This ZIP archive holds {size}, and the limit is 1 TB.", size=show_bytes(size))
    large = (entry for entry in entries if entry.file_size > BYTES_AT_ANY_RATIO)
    has_swollen_entry = any(entry.file_size > MAX_RATIO * entry.compress_size for entry in large)
    if has_swollen_entry or size > max(BYTES_AT_ANY_RATIO, MAX_RATIO * archive_bytes):
        return tr_lazy(
            "This ZIP archive expands to {size}, and the limit is {ratio} times the compressed size.",
            size=show_bytes(size),
            ratio=MAX_RATIO,
        )
    return None


def _raw_name(entry: zipfile.ZipInfo) -> bytes | None:
    """A name that is in the encoding of the system that wrote it, which the archive does not state."""
    if entry.flag_bits & _UTF8_FLAG or entry.orig_filename.isascii():
        return None
    return entry.orig_filename.encode("cp437")


def _names_sample(entries: Sequence[zipfile.ZipInfo]) -> bytes:
    """The parts of such names, each once, since repeats would mislead the guess."""
    parts = dict.fromkeys(part for raw in filter(None, map(_raw_name, entries)) for part in raw.split(b"/"))
    return b"\n".join([part for part in parts if not part.isascii()][:_MAX_NAMES_SAMPLED])


def _sole_folder(names: Sequence[str]) -> str:
    """The folder that holds everything, with its "/", as it is when a folder was compressed. Otherwise ""."""
    tops = {name[: name.find("/") + 1] or name for name in names}
    tops = {top for top in tops if not _LITTER.fullmatch(top.rstrip("/"))}
    return min(tops) if len(tops) == 1 and min(tops).endswith("/") else ""


class Archive:
    """The `files` of a ZIP archive by their paths, with "/". One folder that holds them all is no part of those.

    `skipped` has the entries that are not among them, each with the reason. `names_sample` has those names whose encoding
    had to be guessed.
    """

    def __init__(self, path: str, size: int, changed_at: int) -> None:
        """Raises StudioError if the archive cannot be read or is past a limit."""
        self.path = path
        self.changed_at = changed_at
        self.skipped: list[tuple[str, Text]] = []
        entries = _listed_entries(path, size)
        if reason := _why_unread(entries, size):
            raise _refused(path, join_texts(reason, tr_lazy("If you trust it, unpack it and choose that folder.")))
        self.names_sample = _names_sample(entries)
        self.names_encoding = guess_encoding(self.names_sample).encoding if self.names_sample else "utf-8"
        files = self._safe_files(entries)
        self._top = _sole_folder(list(files))
        self.files = {name.removeprefix(self._top): entry for name, entry in files.items()} if self._top else files

    @cached_property
    def folders(self) -> dict[str, dict[str, bool]]:
        """For each folder, the names in it, and whether each is a folder itself. The archive's own is ""."""
        folders: dict[str, dict[str, bool]] = {"": {}}
        for path in self.files:
            is_folder = False
            while path:
                path, _, name = path.rpartition("/")
                is_known = path in folders
                names = folders.setdefault(path, {})
                names[name] = is_folder or names.get(name, False)
                is_folder = True
                if is_known:
                    break
        return folders

    def own_name(self, name: str) -> str:
        """A path as `files` and `folders` have it. A file manager shows it with the folder that holds everything."""
        if not self._top or name in self.files or name in self.folders:
            return name
        return f"{name}/".removeprefix(self._top).removesuffix("/")

    def entry(self, name: str) -> Entry:
        """Raises FileNotFoundError."""
        if entry := self.files.get(name):
            return entry
        raise not_found(os.path.join(self.path, name))

    def read(self, name: str) -> bytes:
        return read_entry(self.path, name, self.entry(name))

    def open(self, name: str) -> BinaryIO:
        return open_entry(self.path, name, self.entry(name))

    def _safe_files(self, entries: Sequence[zipfile.ZipInfo]) -> dict[str, Entry]:
        files: dict[str, Entry] = {}
        for entry in entries:
            raw_name = _raw_name(entry) if self.names_sample else None
            written = raw_name.decode(self.names_encoding, "replace") if raw_name else entry.orig_filename
            name = written.replace("\\", "/")  # As PowerShell writes them.
            if name.endswith("/"):
                continue
            name = posixpath.normpath(name)
            if _LEAVES_ARCHIVE.match(name) or name == "." or "\0" in name:
                self.skipped.append((written, tr_lazy("Its path leads out of the archive.")))
            elif stat.S_ISLNK(entry.external_attr >> 16):
                self.skipped.append((written, tr_lazy("It is a link, and no file.")))
            else:
                if name in files:
                    self.skipped.append((written, tr_lazy("A later entry has the same path, and is used.")))
                is_deflated = entry.compress_type == zipfile.ZIP_DEFLATED
                files[name] = Entry(entry.header_offset, entry.compress_size, entry.file_size, entry.CRC, is_deflated)
        return files


_opened = lru_cache(16)(Archive)


def open_archive(path: str) -> Archive:
    """The archive as it is now. Its list is read once in each process. Raises OSError and StudioError."""
    status = os.stat(path)
    return _opened(path, status.st_size, status.st_mtime_ns)
