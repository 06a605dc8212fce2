"""The exceptions that are raised when a whole job cannot go on. Anything less is a Problem."""

import errno

from .language import Text, tr_lazy
from .problem import Problem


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


def wrong_option_value(flag: str, expected: str, given: object) -> UsageError:
    """The error for a value that an option does not take. `expected` shows what it takes, such as "WxH"."""
    return UsageError(tr_lazy("{option} takes {form}, not “{typed}”.", option=flag, form=expected, typed=given))


def from_os_error(error: OSError) -> StudioError:
    """The system's error as one of ours, with the code "disk-full" or "file-error"."""
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return StudioError(tr_lazy("The disk is full, or takes no file this large."), "disk-full", error.filename)
    return StudioError(error.strerror or str(error), "file-error", error.filename)
