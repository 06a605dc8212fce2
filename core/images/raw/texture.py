"""Measuring where the values of raw pixels repeat, which gives away their rows and channels."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_SAMPLE_POINTS = 3000
# Where a long image is sampled, from 0 to 1. The points are in step with no row length.
_SCATTERED_POINTS = np.sort(np.arange(_SAMPLE_POINTS) ** 2 * math.sqrt(2) % 1)
_EPSILON = 1e-9  # Added to every difference, so that one can be divided by another.
_FLAT_DIFFERENCE = 1e-8
_MAX_DIP_OF_ROWS = 0.92
NO_EVIDENCE = 0.8  # The dip of a flat or tiny image: it fits any shape, though not well.


class Texture:
    """How the values of equally long images differ over a distance. All distances count values, not bytes.

    An edge runs on into the next row and the next channel, so differences dip at just those distances.
    """

    def __init__(self, images: Sequence[bytes], dtype: str) -> None:
        self.length = len(images[0]) // np.dtype(dtype).itemsize
        self._values = np.stack([np.frombuffer(data, dtype, self.length) for data in images])

    def difference(self, distance: int, edge_step: int = 0) -> float:
        """The mean difference between values this far apart; infinite if the images are too short.

        With `edge_step`, edges are compared instead: the change from each value to the one that many further on.
        """
        start_count = self.length - distance - edge_step
        if start_count < 1:
            return math.inf
        is_short = start_count < _SAMPLE_POINTS
        starts = np.arange(start_count) if is_short else (_SCATTERED_POINTS * start_count).astype(int)

        def values_at(offset: int) -> NDArray[np.float32]:
            return self._values.take(starts + offset, axis=1).astype(np.float32)

        with np.errstate(all="ignore"):
            differences = values_at(distance) - values_at(0)
            if edge_step:
                differences -= values_at(distance + edge_step) - values_at(edge_step)
            return float(np.nan_to_num(np.abs(differences).mean())) + _EPSILON

    def dip(self, distance: int, *, margin: int, edge_step: int) -> float:
        """The difference between edges at `distance`, relative to that at `margin` more or less.

        It is well under 1 if edges repeat at just this distance.
        """
        before = self.difference(max(1, distance - margin), edge_step)
        after = self.difference(distance + margin, edge_step)
        nearby = min(before, after)
        if not _FLAT_DIFFERENCE < nearby < math.inf:
            return NO_EVIDENCE
        return self.difference(distance, edge_step) / nearby

    def row_dip(self, row_step: int, pixel_step: int) -> float:
        """The dip at the distance to the next row, given that to the next pixel."""
        return self.dip(row_step, margin=2 * pixel_step, edge_step=pixel_step)

    def rows_line_up(self, row_step: int, pixel_step: int) -> bool:
        """Whether edges go on in the next row."""
        return self.row_dip(row_step, pixel_step) < _MAX_DIP_OF_ROWS

    def channel_costs(self) -> dict[tuple[int, bool], float]:
        """A cost for each (channels, planar), under 1 if it is likelier than grey."""
        # The divisors are tuned on photographs.
        return {
            (1, False): 1,
            (3, False): self.dip(3, margin=1, edge_step=1) / 0.85,
            (4, False): self.dip(4, margin=1, edge_step=1) / 0.75,
            (3, True): self.dip(self.length // 3, margin=3, edge_step=1) / 0.62,
        }
