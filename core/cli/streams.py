"""Standard output and standard error, which may be absent, or lose their reader."""

import errno
import io
import json
import os
import sys
from collections.abc import Iterable
from typing import TextIO

# A label or a record must not be able to steer the terminal.
_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160))}
_READER_GONE = (errno.EPIPE, errno.EINVAL)  # Windows gives the second.


def supply_missing_streams() -> None:
    """Make printing harmless where there is nothing to print to, as under pythonw or after `>&-`."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115 (it lasts as long as we do)


def _holds_chinese(encoding: str) -> bool:
    return bool("汉".encode(encoding, "ignore"))


def keep_all_text() -> None:
    """Python gives a pipe the system's code page, which on a Western Windows has no Chinese. Such a pipe gets UTF-8."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_kept = stream.isatty() or _holds_chinese(stream.encoding)
            stream.reconfigure(encoding=stream.encoding if is_kept else "utf-8", errors="backslashreplace")


def write_lines(lines: Iterable[str], stream: TextIO) -> None:
    """Write the lines as they are, until the reader leaves, as `head` does. Raises OSError for other failures."""
    for line in lines:
        try:
            stream.write(f"{line}\n")
        except OSError as error:
            _give_up(stream, error)
            return
    try:
        stream.flush()
    except OSError as error:
        _give_up(stream, error)


def _give_up(stream: TextIO, error: OSError) -> None:
    """Discard all further output to a stream, or Python would fail again on flushing it at exit."""
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())
    if error.errno not in _READER_GONE:
        raise OSError(error.errno, error.strerror, stream.name) from error


def print_lines(lines: Iterable[str], stream: TextIO | None = None) -> None:
    """Write lines for a person to read, with control characters escaped. The default is standard output."""
    write_lines((line.translate(_CONTROLS) for line in lines), stream or sys.stdout)


def print_json(values: object) -> None:
    write_lines([json.dumps(values)], sys.stdout)
