"""Masks whose edges were blended, by JPEG or by smoothing: noticing it, and finding the two levels that were meant."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..model.label_details import Colour

_MID_GREYS = range(32, 255)  # Blending black and white gives these. Class ids are seldom among them.
_MIN_BLENDS = 2
_MANY_BLENDS = 16
_MIN_RAMP_SHARE = 0.6
_MIN_SOLID_SHARE = 0.3
_MIN_CONTRAST = 24
_JPEG_NOISE = 8
_SAME_LEVEL = 28
_OTHER_HUE = 80  # JPEG keeps colour at half the resolution, which tints the edges by less than this.
_MAX_PIXELS_JUDGED = 1_000_000
_MIN_THIRD_LEVEL_PIXELS = 4
_MAX_THIRD_LEVEL_SHARE = 0.005
_MAX_NEAR_LEVEL_SHARE = 0.25
_MAX_BLENDED_SHARE = 0.4


class TwoLevels(NamedTuple):
    """A pixel is `bright` from the grey level `threshold` on, and `dark` below."""

    threshold: int
    dark: Colour
    bright: Colour


def _neighbours(pixels: NDArray[Any], reach: int) -> list[NDArray[Any]]:
    """The image moved left, right, up and down, by each distance up to `reach`."""
    height, width = pixels.shape[:2]
    padded = np.pad(pixels, [(reach, reach), (reach, reach), *[(0, 0)] * (pixels.ndim - 2)], mode="edge")
    steps = [step for distance in range(1, reach + 1) for step in (reach - distance, reach + distance)]
    across = [padded[reach : reach + height, step : step + width] for step in steps]
    down = [padded[step : step + height, reach : reach + width] for step in steps]
    return across + down


def is_smoothed(image: Image.Image, pixels: NDArray[Any], values: NDArray[Any], is_coloured: bool) -> bool:
    """Whether many of a lossless mask's `values` fill no area, and only lead from one area to the next."""
    suspects = values if is_coloured else values[np.isin(values, _MID_GREYS)]
    if len(suspects) < _MIN_BLENDS or len(values) <= _MIN_BLENDS + 1:
        return False
    is_inside = np.logical_and.reduce([pixels == other for other in _neighbours(pixels, 1)])
    solid_values = distinct_values(pixels[is_inside])
    blends = np.setdiff1d(values, solid_values)
    if len(np.intersect1d(blends, suspects)) < _MIN_BLENDS or is_inside.mean() < _MIN_SOLID_SHARE:
        return False
    if len(blends) >= _MANY_BLENDS:
        return True
    if len(blends) <= len(solid_values):
        return False
    grey = np.asarray(image.convert("L"), np.int32)
    left, right, above, below = _neighbours(grey, 1)
    is_on_ramp = ((left - grey) * (right - grey) < 0) | ((above - grey) * (below - grey) < 0)
    return bool(is_on_ramp[np.isin(pixels, blends)].mean() >= _MIN_RAMP_SHARE)


def distinct_values(pixels: NDArray[Any]) -> NDArray[Any]:
    """In rising order. Masks have long runs, so only the first pixel of each run is looked at."""
    flat = pixels.ravel()
    run_starts = flat[1:][flat[1:] != flat[:-1]]
    firsts = np.concatenate([flat[:1], run_starts])
    return np.flatnonzero(np.bincount(firsts)) if flat.dtype == np.uint8 else np.unique(firsts)


def _flat_pixels(pixels: NDArray[np.uint8], tolerance: int) -> NDArray[np.bool_]:
    """Which pixels are like all their neighbours, up to two away, in every channel."""
    is_flat = np.ones(pixels.shape, bool)
    for other in _neighbours(pixels, 2):
        is_flat &= np.maximum(pixels, other) - np.minimum(pixels, other) <= tolerance
    return np.asarray(is_flat.all(axis=2))


def two_levels(image: Image.Image, is_lossy: bool) -> TwoLevels | None:
    """The two levels of a blended mask in grey or RGB. None if it has more, or they cannot be told apart."""
    step = math.isqrt(image.width * image.height // _MAX_PIXELS_JUDGED) + 1
    grey = np.asarray(image.convert("L"))[::step, ::step]
    darkest, brightest = int(grey.min()), int(grey.max())
    if brightest - darkest < _MIN_CONTRAST:
        return None
    all_pixels = np.atleast_3d(np.asarray(image))
    is_flat = _flat_pixels(all_pixels, _JPEG_NOISE if is_lossy else 0)[::step, ::step]
    pixels = all_pixels[::step, ::step].astype(np.int16)

    is_bright = grey > (darkest + brightest) // 2
    levels = []
    for side, extreme in ((~is_bright, darkest), (is_bright, brightest)):
        flat = pixels[side & is_flat]
        levels.append(np.median(flat if len(flat) else pixels[grey == extreme], axis=0).astype(np.int16))
    distances = np.abs(pixels - np.where(is_bright[..., None], levels[1], levels[0])).max(axis=2)
    is_blend = distances > _SAME_LEVEL

    smaller_side = min(np.count_nonzero(is_bright), np.count_nonzero(~is_bright))
    strays = np.count_nonzero(is_blend & is_flat) + _count_other_hues(pixels[is_blend], *levels)
    if strays > max(_MIN_THIRD_LEVEL_PIXELS, _MAX_THIRD_LEVEL_SHARE * smaller_side):
        return None
    # Without JPEG's noise, areas of 0, 1 and 2 are classes of their own.
    if not is_lossy and np.count_nonzero(distances[is_flat]) > _MAX_NEAR_LEVEL_SHARE * smaller_side:
        return None
    if is_blend.mean() > _MAX_BLENDED_SHARE:
        return None
    dark, bright = (tuple(np.broadcast_to(level, 3).tolist()) for level in levels)
    return TwoLevels(threshold=(_grey_level(dark) + _grey_level(bright) + 1) // 2, dark=dark, bright=bright)


def _count_other_hues(colours: NDArray[np.int16], dark: NDArray[np.int16], bright: NDArray[np.int16]) -> int:
    """How many of the colours are no mixture of these two. This finds a third class that is too thin to be flat."""
    direction = (bright - dark) / np.linalg.norm(bright - dark)
    offsets = colours - dark
    aside = offsets - np.outer(offsets @ direction, direction)
    return int(np.count_nonzero(np.linalg.norm(aside, axis=1) > _OTHER_HUE))


def _grey_level(colour: Colour) -> int:
    return int(np.asarray(Image.new("RGB", (1, 1), colour).convert("L")).item())


def is_same_level(first: Colour, second: Colour) -> bool:
    """Whether two colours could be one, after JPEG's losses."""
    return all(abs(one - other) <= _SAME_LEVEL for one, other in zip(first, second, strict=True))
