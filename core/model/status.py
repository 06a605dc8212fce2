"""What becomes of a sample."""

from collections.abc import Iterable
from enum import IntEnum

from .problem import Problem


class Status(IntEnum):
    """A sample is written, skipped for a fault, or left out on the user's word."""

    WRITTEN = 0
    SKIPPED = 1
    LEFT_OUT = 2


def status_of(problems: Iterable[Problem]) -> Status:
    """The first problem that rules a sample out decides."""
    for problem in problems:
        if problem.action == "skipped":
            return Status.LEFT_OUT if problem.code == "left-out" else Status.SKIPPED
    return Status.WRITTEN
