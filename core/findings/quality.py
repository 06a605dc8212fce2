"""Poor images, judged from their measures. docs/finding-bad-data.md gives these bounds too."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..model.findings import Flaws
from ..model.problem_list import CODE_NUMBERS

_MIN_SHARPNESS = 24
_MIN_HIGHLIGHTS = 85
_WHITE = 230
_MAX_SHADOWS = 150
_NEVER_TINY_SIDE = 100
_ALWAYS_TINY_SIDE = 8
_TINY_SHARE = 1 / 3
_FEWEST_TO_BE_USUAL = 3


def _bright(measures: NDArray[np.void]) -> NDArray[np.bool_]:
    """White only around the middle is a backdrop. So it is if most images are pale, as pages and words are."""
    has_content = ~measures["is_blank"]
    is_washed_out = measures["shadows"] > _MAX_SHADOWS
    is_pale = has_content & (is_washed_out | (measures["light"] >= _WHITE))
    bright: NDArray[np.bool_] = is_pale & (is_washed_out | (measures["middle_light"] >= _WHITE))
    is_usual = is_pale.sum() >= _FEWEST_TO_BE_USUAL and is_pale.sum() > has_content.sum() / 2
    return np.zeros_like(bright) if is_usual else bright


def _tiny(sides: NDArray[np.int32]) -> NDArray[np.bool_]:
    """Small beside the others in both directions, since digits are all small, and a short word is only narrow."""
    longer = sides[:, 1]
    is_smaller = (sides < np.median(sides, axis=0) * _TINY_SHARE).all(axis=1)
    tiny: NDArray[np.bool_] = (is_smaller & (longer < _NEVER_TINY_SIDE)) | (longer < _ALWAYS_TINY_SIDE)
    return tiny


def find_flaws(images: NDArray[np.intp], measures: NDArray[np.void]) -> Flaws:
    """`measures` are those of `images`. An image has one flaw at most, the first that explains how it looks."""
    sides = np.sort(measures["size"], axis=1)
    flaws: dict[str, tuple[NDArray[np.bool_], ArrayLike]] = {
        "image-tiny": (_tiny(sides) if len(images) else np.zeros(0, bool), sides[:, 1]),
        "image-blank": (measures["is_blank"], 0),
        "image-dark": (measures["highlights"] < _MIN_HIGHLIGHTS, measures["highlights"]),
        "image-blurry": (measures["sharpness"] < _MIN_SHARPNESS, measures["sharpness"].round()),
        "image-bright": (_bright(measures), measures["light"]),
    }
    conditions = [has_flaw for has_flaw, _ in flaws.values()]
    codes = np.select(conditions, [CODE_NUMBERS[code] for code in flaws])
    values = np.select(conditions, [value for _, value in flaws.values()])
    rows = np.flatnonzero(np.any(conditions, axis=0))
    return Flaws(images[rows].astype(np.int32), codes[rows].astype(np.uint8), values[rows].astype(np.float32))
