"""Measuring where the values of raw pixels repeat, which gives away their rows and channels."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_PROBES = 3000
_SCATTER = np.sort(np.arange(_PROBES) ** 2 * math.sqrt(2) % 1)  # From 0 to 1, in step with no row length.
NO_EVIDENCE = 0.8  # The dip of a flat or tiny image: it fits any shape, though not well.


class Texture:
    """How images of one length change from place to place. Edges run on into the next row, and the next channel."""

    def __init__(self, samples: Sequence[bytes], dtype: str) -> None:
        self.length = len(samples[0]) // np.dtype(dtype).itemsize
        self._values = np.stack([np.frombuffer(data, dtype, self.length) for data in samples])

    def change(self, distance: int, edge: int = 0) -> float:
        """The mean difference between values this far apart; with `edge`, between the steps to a value that far on."""
        room = self.length - distance - edge
        if room < 1:
            return math.inf
        places = np.arange(room) if room < _PROBES else (_SCATTER * room).astype(int)

        def at(offset: int) -> NDArray[np.float32]:
            return self._values.take(places + offset, axis=1).astype(np.float32)

        with np.errstate(all="ignore"):
            change = at(distance) - at(0)
            if edge:
                change -= at(distance + edge) - at(edge)
            return float(np.nan_to_num(np.abs(change).mean())) + 1e-9

    def dip(self, distance: int, aside: int, edge: int) -> float:
        """Well under 1 if edges repeat at this distance, and not a little before or after."""
        around = min(self.change(max(1, distance - aside), edge), self.change(distance + aside, edge))
        return self.change(distance, edge) / around if 1e-8 < around < math.inf else NO_EVIDENCE

    def lines_up(self, row: int, pixel: int) -> bool:
        """Whether edges go on in the next row, given the distances to it and to the next pixel."""
        return self.dip(row, 2 * pixel, pixel) < 0.92

    def channel_doubts(self) -> dict[tuple[int, bool], float]:
        """For each number of channels, planar or not: under 1 if it is likelier than grey. Tuned on photographs."""
        return {
            (1, False): 1,
            (3, False): self.dip(3, 1, 1) / 0.85,
            (4, False): self.dip(4, 1, 1) / 0.75,
            (3, True): self.dip(self.length // 3, 3, 1) / 0.62,
        }
