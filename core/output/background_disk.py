"""Waiting for the disk on a thread, while the caller keeps its workers busy."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Self

from ..model.files import sync_to_disk
from ..model.progress import Progress

_BYTES_BETWEEN_SYNCS = 16_000_000
_SECONDS_BETWEEN_CANCEL_CHECKS = 0.1


def _sync_and_uncache(path: Path, end: int) -> None:
    """Sync a file, and let the system forget its first `end` bytes.

    Their memory then serves for the next chunks. Otherwise the output would push the images that are still to be read out
    of the system's cache, and a virtual machine would have to fetch as much memory from its host.
    """
    sync_to_disk(path)
    if hasattr(os, "posix_fadvise"):
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, end, os.POSIX_FADV_DONTNEED)


class BackgroundDisk:
    """Leaving the `with` block waits until everything is on the disk, and raises the first error."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._thread = ThreadPoolExecutor(1)
        self._work: list[Future[None]] = []
        self._unsynced_bytes = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        with self._thread:
            if error_type is None:
                while wait(self._work, _SECONDS_BETWEEN_CANCEL_CHECKS).not_done:
                    self._progress.stop_if_cancelled()
                for future in self._work:
                    future.result()

    def note_read_back(self, path: Path, size: int, end: int) -> None:
        """Note `size` more bytes, up to `end`. Now and then the growing file is synced, so that little is left at last."""
        self._unsynced_bytes += size
        if self._unsynced_bytes >= _BYTES_BETWEEN_SYNCS and all(future.done() for future in self._work[-1:]):
            self._unsynced_bytes = 0
            self._work.append(self._thread.submit(_sync_and_uncache, path, end))

    def sync(self, path: Path, then: Callable[[], None]) -> None:
        earlier = self._work[:]

        def run() -> None:
            for future in earlier:  # A system reports a lost write to one sync only.
                future.result()
            sync_to_disk(path)
            then()

        self._work = [self._thread.submit(run)]
