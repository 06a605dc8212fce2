"""Label files as text, whatever their encoding and whatever the system's locale."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..model import disk
from ..model.encodings import WrongEncoding, guess_encoding
from ..model.errors import StudioError
from ..model.files import show_bytes
from ..model.language import Text, tr_lazy
from .encoding import BLOCK_BYTES, sample_file, sample_head

MAX_LABEL_BYTES = 4_000_000_000
MAX_LINE_CHARACTERS = 10_000_000


def unreadable(path: Path, message: Text, line: int | None = None) -> StudioError:
    """The error to raise for a label file that cannot be read at all."""
    return StudioError(message, "labels-unreadable", path, line)


def too_large(path: Path, limit: str) -> StudioError:
    """The error to raise for a label file over a size limit, which is given with its unit."""
    return unreadable(path, tr_lazy("Label files may have up to {limit}.", limit=limit))


def require_label_size(path: Path, size_bytes: int) -> None:
    """Raises StudioError if a file of this size is too large to be read as text."""
    if size_bytes > MAX_LABEL_BYTES:
        raise too_large(path, show_bytes(MAX_LABEL_BYTES))


def read_text(path: Path, encoding: str) -> str:
    """The whole file, without a byte order mark. Raises StudioError if it is in another encoding."""
    try:
        return disk.read_bytes(path).decode(encoding).lstrip("\ufeff")
    except UnicodeError as error:
        raise _wrong_encoding(path, encoding) from error


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    """The file's lines, ending in "\\n" whichever line break it uses. Raises StudioError if it is no such text."""
    try:
        with disk.open_text(path, encoding) as file:
            read_line = partial(file.readline, MAX_LINE_CHARACTERS)
            for line, text in enumerate(iter(read_line, ""), 1):
                if len(text) == MAX_LINE_CHARACTERS or "\0" in text:
                    message = tr_lazy("This is no text file, or a line has over 10 million characters.")
                    raise unreadable(path, message, line)
                yield text.strip("\ufeff\x1a")  # Joined files have byte order marks inside; DOS ends with ^Z.
    except UnicodeError as error:
        raise _wrong_encoding(path, encoding) from error


def peek_text(path: Path, encoding: str | None) -> str:
    """The start of a file, decoded well enough to recognise its format."""
    with disk.open_file(path) as file:
        head = file.read(BLOCK_BYTES)
    encoding = encoding or guess_encoding(sample_head(path)).encoding
    return head.decode(encoding, "replace").lstrip("\ufeff")


def _wrong_encoding(path: Path, encoding: str) -> StudioError:
    """The error to raise for a file that does not decode, with the first line that does not."""
    try:
        with disk.open_text(path, encoding, "replace") as file:
            bad_lines = (line for line, text in enumerate(file, 1) if "\ufffd" in text)
            first_bad_line = next(bad_lines, None)
    except UnicodeError:  # UTF-16 and UTF-32 refuse a file without a byte order mark even so.
        first_bad_line = 1
    message = tr_lazy("This is not {encoding} text. Name the encoding[[ (--encoding)]].", encoding=encoding)
    return WrongEncoding.of(message, path, first_bad_line, sample_file(path))
