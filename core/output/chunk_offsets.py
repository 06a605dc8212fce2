"""Where the chunks of a shard start, for workers that make them side by side."""

from threading import Condition

from ..records.compression import Envelope

_SECONDS_TO_WAIT = 0.005  # A little more than it costs to copy a chunk into its place later.


class ChunkOffsets:
    """A chunk's offset is known as soon as the sizes of all before it are. Any thread may ask."""

    def __init__(self, compression: str) -> None:
        self._offsets = [len(Envelope(compression).opening())]
        self._sizes: dict[int, int] = {}
        self._changed = Condition()

    def claim(self, number: int, size: int) -> int | None:
        """Note the size of a chunk, and return its offset. None if the chunks before it take too long."""
        with self._changed:
            self._sizes[number] = size
            while (last := len(self._offsets) - 1) in self._sizes:
                self._offsets.append(self._offsets[last] + self._sizes.pop(last))
            self._changed.notify_all()
            is_known = self._changed.wait_for(lambda: number < len(self._offsets), _SECONDS_TO_WAIT)
            return self._offsets[number] if is_known else None
