"""File names and writes that are safe on every system."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import BinaryIO

from .language import Text, tr_lazy

_RESERVED_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)\s*(\.|$)", re.IGNORECASE)
_MAX_NAME_BYTES = 180  # Leaves room for a number and an extension under the usual 255.


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """A file that gets its name only once it is complete and on the disk."""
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
    with whole_file(path) as file:
        file.write(content)


def safe_name(name: str) -> str:
    """One path component that every file system takes, and that leads nowhere else."""
    name = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name)
    name = name.encode(errors="replace")[:_MAX_NAME_BYTES].decode(errors="ignore").strip(". ")
    return f"_{name}" if not name or _RESERVED_ON_WINDOWS.match(name) else name


def unused_path(path: Path) -> Path:
    """`path`, or the first of name-2, name-3 and so on that is free."""
    numbered = (path.with_stem(f"{path.stem}-{number}") if number > 1 else path for number in count(1))
    return next(candidate for candidate in numbered if not os.path.lexists(candidate))


def printable(name: str) -> str:
    """A name whose bytes are no text in the system's encoding, made fit to store and show."""
    return name if name.isascii() else name.encode(errors="backslashreplace").decode()


def describe_content(head: bytes) -> Text | None:
    """What a file really is, for the usual things that get saved under an image's or a record file's name."""
    if head.startswith(b"version https://git-lfs"):
        return tr_lazy("a Git LFS pointer (run “git lfs pull”)")
    if re.match(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html|head|body|script|!--)", head, re.IGNORECASE):
        return tr_lazy("a web page (HTML)")
    if head.startswith(b"PK\x03\x04"):
        return tr_lazy("a ZIP archive")
    if head[257:262] == b"ustar":
        return tr_lazy("a TAR archive")
    return None


def show_bytes(size: float) -> str:
    for unit in ("B", "kB", "MB", "GB"):
        if size < 999.5:
            return f"{size:.3g} {unit}"
        size /= 1000
    return f"{size:.3g} TB"
