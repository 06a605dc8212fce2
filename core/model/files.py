"""File names and writes that are safe on every system."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from xxhash import xxh3_128_digest

from .language import Text, tr_lazy

_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)\s*(\.|$)", re.IGNORECASE)
_FORBIDDEN_IN_NAMES = re.compile(r'[\x00-\x1f<>:"/\\|?*]')
_MAX_NAME_BYTES = 180  # Leaves room for a number and an extension under the common limit of 255.
_TAR_MAGIC_OFFSET = 257
_CHECKSUM_BYTES = 16


def require_no_link_loop(path: Path) -> None:
    """Raise OSError if the path leads through links that never end. It need not exist."""
    try:
        os.stat(path)
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """Open a file for writing that gets its name only once it is complete and on the disk."""
    require_no_link_loop(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{os.urandom(6).hex()}.partial")
    try:
        with temporary.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    """Write a file atomically, replacing any that has its name."""
    with whole_file(path) as file:
        file.write(content)


def sync_to_disk(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def with_checksum(content: bytes) -> bytes:
    return xxh3_128_digest(content) + content


def checked_content(stored: bytes) -> bytes | None:
    """The reverse of `with_checksum`. None if a byte has changed."""
    content = stored[_CHECKSUM_BYTES:]
    return content if stored[:_CHECKSUM_BYTES] == xxh3_128_digest(content) else None


def file_state(path: Path) -> tuple[Path, int, int, int]:
    """What stays the same for as long as a file does. Raises OSError."""
    status = path.stat()
    return path, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def is_plain_name(name: str) -> bool:
    """Whether this system takes `name` for a file in a folder, rather than for a path that leads elsewhere."""
    return bool(name.strip(".")) and "\0" not in name and os.path.basename(name) == name


def safe_name(name: str) -> str:
    """`name` as one path component that every file system takes, and that leads nowhere else."""
    name = _FORBIDDEN_IN_NAMES.sub("_", name)
    shortened = name.encode(errors="replace")[:_MAX_NAME_BYTES]
    name = shortened.decode(errors="ignore").strip(". ")
    if not name or _RESERVED_ON_WINDOWS.match(name):
        return f"_{name}"
    return name


def unused_path(path: Path) -> Path:
    """`path`, or the first of name-2, name-3 and so on that is free."""
    candidate = path
    number = 1
    while os.path.lexists(candidate):
        number += 1
        candidate = path.with_stem(f"{path.stem}-{number}")
    return candidate


def printable(name: str) -> str:
    """A file name that is fit to store and show. Bytes that are no text in the system's encoding are escaped."""
    return name if name.isascii() else name.encode(errors="backslashreplace").decode()


def describe_content(head: bytes) -> Text | None:
    """What a file that starts with `head` really is, if it is often saved by mistake as an image or a record file."""
    if head.startswith(b"version https://git-lfs"):
        return tr_lazy("a Git LFS pointer (run “git lfs pull”)")
    if re.match(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html|head|body|script|!--)", head, re.IGNORECASE):
        return tr_lazy("a web page (HTML)")
    if head.startswith(b"PK\x03\x04"):
        return tr_lazy("a ZIP archive")
    if head.startswith(b"ustar", _TAR_MAGIC_OFFSET):
        return tr_lazy("a TAR archive")
    return None


def show_bytes(size: float) -> str:
    """A number of bytes with three digits and a decimal unit, such as "1.25 MB"."""
    for unit in ("B", "kB", "MB", "GB"):
        if size < 999.5:  # Anything more is rounded to four digits.
            return f"{size:.3g} {unit}"
        size /= 1000
    return f"{size:.3g} TB"
