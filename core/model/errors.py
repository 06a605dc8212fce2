"""The exceptions that are raised when a whole job cannot go on. Anything less is a Problem."""

import errno
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import msgspec

from .files import printable
from .language import N_, Text, tr_lazy
from .problem import Problem

# What msgspec raises for a damaged document.
DECODE_ERRORS = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
NO_IMAGES = N_("There are no images in {folder}.")  # The window knows this failure by its message.


class StudioError(Exception):
    """A failure that ends a job. The message says where, what, and what to do; `problem` holds the same as a value."""

    def __init__(self, message: Text, code: str = "failed", file: object = None, line: int | None = None) -> None:
        super().__init__(str(message), code, file, line)
        file_name = None if file is None else str(file)
        self.problem = Problem(code=code, message=message, file=file_name, line=line)

    def __str__(self) -> str:
        return self.problem.describe()


class UsageError(StudioError, ValueError):
    """An option is wrong, or contradicts another."""

    def __init__(self, message: Text, code: str = "wrong-usage", file: object = None, line: int | None = None) -> None:
        super().__init__(message, code, file, line)


class Cancelled(StudioError):
    """The caller asked the job to stop."""


def wrong_option_value(option: Text, expected: Text, given: object) -> UsageError:
    """The error for a value that an option does not take. `expected` shows what it takes, such as "WxH"."""
    return UsageError(tr_lazy("{option} takes {form}, not “{typed}”.", option=option, form=expected, typed=given))


def unknown_key(key: str, keys: Iterable[str]) -> UsageError:
    return UsageError(tr_lazy("The records have no key “{key}”, only {keys}.", key=key, keys=", ".join(sorted(keys))))


def from_os_error(error: OSError) -> StudioError:
    """The system's error as one of ours, with the code "disk-full" or "file-error"."""
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return StudioError(tr_lazy("The disk is full, or takes no file this large."), "disk-full", error.filename)
    return StudioError(error.strerror or str(error), "file-error", error.filename)


def from_encode_error(error: UnicodeEncodeError) -> StudioError:
    """The error for a name that must be stored as text, but has bytes that are none. Linux allows those in paths."""
    start = error.object.rfind("\n", 0, error.start) + 1
    name = error.object[start:].partition("\n")[0]
    message = tr_lazy("“{name}” is not valid UTF-8, and cannot be stored. Rename it.", name=printable(name))
    return StudioError(message, "file-error")


@contextmanager
def as_studio_errors() -> Iterator[None]:
    """Within this context, the failures that any file or name can cause are raised as StudioError."""
    try:
        yield
    except OSError as error:
        raise from_os_error(error) from error
    except UnicodeEncodeError as error:
        raise from_encode_error(error) from error
