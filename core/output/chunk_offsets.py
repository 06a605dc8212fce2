"""Where the chunks of a shard start, for workers that make them side by side."""

from threading import Lock

from ..records.compression import Envelope


class ChunkOffsets:
    """A chunk's offset is known as soon as the sizes of all before it are. Any thread may ask."""

    def __init__(self, compression: str) -> None:
        self._offsets = [len(Envelope(compression).opening())]
        self._sizes: dict[int, int] = {}
        self._lock = Lock()

    def claim(self, number: int, size: int) -> int | None:
        """Note the size of a chunk, and return its offset if that is known. A chunk may ask again."""
        with self._lock:
            self._sizes[number] = size
            while (last := len(self._offsets) - 1) in self._sizes:
                self._offsets.append(self._offsets[last] + self._sizes.pop(last))
            return self._offsets[number] if number < len(self._offsets) else None
