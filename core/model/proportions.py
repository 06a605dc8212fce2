"""The shape that most of some images have."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import median_low
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # NumPy is imported late, so that the window opens sooner.
    from numpy.typing import NDArray

PHOTO_PROPORTIONS = 4 / 3
_MAX_SIZES = 2000
_GOLDEN_RATIO = (1 + 5**0.5) / 2


def typical_proportions(widths: Sequence[int] | NDArray[Any], heights: Sequence[int] | NDArray[Any]) -> float:
    """The median width per height. A size of 0 is unknown, and if all are, the proportions are those of a photo."""
    count = len(widths)
    places: Sequence[int] = range(count)
    if count > _MAX_SIZES:  # Even steps could fall in with a pattern, such as a photo and its crop in turns.
        places = [int(step * _GOLDEN_RATIO % 1 * count) for step in range(_MAX_SIZES)]
    known = [int(widths[place]) / int(heights[place]) for place in places if widths[place] and heights[place]]
    return median_low(known) if known else PHOTO_PROPORTIONS
