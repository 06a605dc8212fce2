"""Noticing that label files have changed on disk."""

import os
from collections.abc import Callable
from itertools import count
from threading import Event, Thread

from ...model.labels import FileStamp
from ...model.packed import PackedList
from ..events import MainLoop

_SECONDS_BETWEEN_LOOKS = 1.0
_FILES_PER_LOOK = 2000


def _has_changed(stamp: FileStamp) -> bool:
    path, size, changed_at = stamp
    try:
        status = os.stat(path)
    except OSError:
        return True
    return (status.st_size, status.st_mtime_ns) != (size, changed_at)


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
