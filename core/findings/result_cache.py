"""Results that are kept by their image's content, so that a second search does only what is new, in any dataset."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..images.cache import Cache
from ..model.progress import Progress

_KEYS_PER_QUERY = 500
_RESULTS_PER_WRITE = 32  # A search that is cancelled in the window is killed, and loses so many at most.


class ResultCache:
    """Bytes by a hash of what they were made from. Each `identity` has a database of its own."""

    def __init__(self, identity: str) -> None:
        self._cache = Cache(identity)
        self._unwritten: list[tuple[str, bytes]] = []

    def find(self, keys: NDArray[np.uint64], progress: Progress) -> Iterator[tuple[int, bytes]]:
        """The place among `keys`, and the result, of each that is known."""
        for start in range(0, 0 if self._cache.empty else len(keys), _KEYS_PER_QUERY):
            progress.stop_if_cancelled()
            names = [f"{key:x}" for key in keys[start : start + _KEYS_PER_QUERY].tolist()]
            found = self._cache.get(names)
            yield from ((place, found[name]) for place, name in enumerate(names, start) if name in found)

    def add(self, key: int, result: bytes) -> None:
        self._unwritten.append((f"{key:x}", result))
        if len(self._unwritten) >= _RESULTS_PER_WRITE:
            self._write()

    def close(self) -> None:
        self._write()
        self._cache.close()

    def _write(self) -> None:
        self._cache.put(self._unwritten)
        self._unwritten = []
