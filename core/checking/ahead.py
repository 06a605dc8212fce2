"""Probing a folder's JPEGs while we start up and read the labels, which takes one core and would leave the others idle.

Each worker gets one long call, and a file tells it to stop. With many short calls it would mostly wait, since the threads
that send them hardly get the GIL while labels are parsed.
"""

import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from time import monotonic

from ..images.cache import cache_entry
from ..images.limits import ImageError
from ..images.source import FolderImages
from ..processes.pool import Workers

_MAX_IMAGES = 100_000  # What was found is kept in memory.
_SECONDS_BETWEEN_STOP_CHECKS = 0.002
_JPEG_SUFFIXES = (".jpg", ".jpeg")


def _image_names(folder: str) -> Iterator[str]:
    """In the same order for every worker. The check itself finds any image that is missed here."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        prefix = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        yield from (prefix + name for name in sorted(files) if name.lower().endswith(_JPEG_SUFFIXES))


def _probe_share(images: FolderImages, stop_file: Path, shares: int, share: int) -> dict[str, bytes]:
    # Late, so that the call is sent before we import NumPy ourselves.
    from ..images.jpeg import is_quick_to_probe
    from ..images.probe import probe_image

    entries = {}
    next_stop_check = 0.0
    for name in islice(_image_names(images.folder), share, _MAX_IMAGES, shares):
        if monotonic() > next_stop_check:
            if stop_file.exists():
                break
            next_stop_check = monotonic() + _SECONDS_BETWEEN_STOP_CHECKS
        with suppress(OSError, ImageError):  # The check reports it, if the labels name this image.
            file = images.read(name)
            if is_quick_to_probe(file.data):  # The labels may not name it, and the check waits for us.
                entries[name] = cache_entry(file.stamp, probe_image(file.data))
    return entries


class ProbesAhead:
    """A head start for the full check, which begins at once."""

    def __init__(self, images: FolderImages, workers: Workers) -> None:
        self._workers = workers
        self._stop_file = Path(tempfile.gettempdir(), f"tfrecord-studio-{os.urandom(8).hex()}.stop")
        probe_share = partial(_probe_share, images, self._stop_file, workers.size)
        self._futures = workers.offer(probe_share, range(workers.size))

    def stop(self) -> dict[str, bytes]:
        """What has been found so far, as entries for the cache by name. Raises Cancelled."""
        self._stop_file.touch()
        try:
            shares = self._workers.withdraw(self._futures)
        finally:
            self._stop_file.unlink()
        return {name: entry for entries in shares for name, entry in entries.items()}
