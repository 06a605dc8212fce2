"""Which of an image's copies is worth keeping."""

import numpy as np
from numpy.typing import NDArray

_MAX_LOST_BITS = 0.15


def merits_of(measures: NDArray[np.void], groups: NDArray[np.int64], flawed: NDArray[np.int32]) -> NDArray[np.int64]:
    """A number for each image, which is highest for the best of its group.

    Pixels count first. Among equals, a file's size would often choose a spoilt copy that was saved generously.
    """
    is_sound = np.ones(len(measures), bool)
    is_sound[flawed] = False
    richest = np.zeros(len(measures), np.float32)
    np.maximum.at(richest, groups, measures["entropy"])
    has_all_tones = measures["entropy"] >= richest[groups] - _MAX_LOST_BITS  # Brightening and darkening merge tones.
    merits: NDArray[np.int64] = measures["size"].prod(axis=1, dtype=np.int64)
    for virtue in (is_sound, measures["has_colour"], has_all_tones):
        merits = 2 * merits + virtue
    return merits
