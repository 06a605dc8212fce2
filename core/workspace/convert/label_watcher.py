"""Noticing that label files have changed on disk."""

import os
import time
from collections.abc import Callable
from itertools import count
from threading import Event, Thread

from ...model.labels import FileStamp
from ...model.packed import PackedList
from ..events import MainLoop

_SECONDS_BETWEEN_LOOKS = 1.0
_FILES_PER_LOOK = 2000
_SECONDS_AT_A_TIME = 0.03


def _has_changed(stamp: FileStamp) -> bool:
    path, size, changed_at = stamp
    try:
        status = os.stat(path)
    except OSError:
        return True
    return (status.st_size, status.st_mtime_ns) != (size, changed_at)


class LabelSweep:
    """One look at every file's time, made in steps that are short enough for the main loop."""

    def __init__(self, stamps: PackedList[FileStamp]) -> None:
        self.found_change = False
        self._stamps = iter(stamps)

    def advance(self) -> bool:
        """Take a step. True if the sweep has ended."""
        deadline = time.monotonic() + _SECONDS_AT_A_TIME
        for stamp in self._stamps:
            if _has_changed(stamp):
                self.found_change = True
                return True
            if time.monotonic() > deadline:
                return False
        return True


class LabelWatcher:
    """A thread that looks at some of the files' times each second, and calls `changed` once. It reads none of them."""

    def __init__(self, loop: MainLoop, stamps: PackedList[FileStamp], changed: Callable[[], object]) -> None:
        self._loop = loop
        self._stamps = stamps
        self._changed = changed
        self._stopped = Event()
        Thread(target=self._watch, daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _watch(self) -> None:
        total = len(self._stamps)
        for first in count(0, _FILES_PER_LOOK):
            if self._stopped.wait(_SECONDS_BETWEEN_LOOKS):
                return
            numbers = range(first, first + min(total, _FILES_PER_LOOK))
            if any(_has_changed(self._stamps[number % total]) for number in numbers):
                self._loop.call_soon_threadsafe(self._tell)
                return

    def _tell(self) -> None:
        if not self._stopped.is_set():
            self._changed()
