"""Raised only when a whole job cannot go on. Anything less is a Problem."""

import errno

from .language import Text, tr_lazy
from .problem import Problem


class StudioError(Exception):
    """The message says where, what, and what to do; `problem` holds the same as a value."""

    def __init__(self, message: Text, code: str = "failed", file: object = None, line: int | None = None) -> None:
        super().__init__(str(message), code, file, line)
        self.problem = Problem(code, message, None if file is None else str(file), line)

    def __str__(self) -> str:
        return self.problem.describe()


class UsageError(StudioError, ValueError):
    """An option is wrong, or contradicts another."""

    def __init__(self, message: Text, code: str = "wrong-usage", file: object = None, line: int | None = None) -> None:
        super().__init__(message, code, file, line)


class Cancelled(StudioError):
    """The caller asked the job to stop."""


def from_os_error(error: OSError) -> StudioError:
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return StudioError(tr_lazy("The disk is full, or takes no file this large."), "disk-full", error.filename)
    return StudioError(error.strerror or str(error), "file-error", error.filename)
