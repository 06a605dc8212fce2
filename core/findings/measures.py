"""What is measured in one image, to find its copies and its flaws. It is decoded once for both."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from .source import SourceImage

VERSION = 2  # Raise it when the same image would be measured otherwise, since measures are cached.
THUMBNAIL_SIDE = 28  # A larger one would not fit in a page of the cache, which would then grow fourfold.
_COLOUR_SIDE = 4
_MEASURED_SIDE = 384
_FREQUENCIES = 16
_SHARPEST_SHARE = 0.002
_BACKGROUND_LEVELS = 32

# The levels are of grey, from 0 to 255: `shadows` at the 1st percentile, `light` at the 75th, `highlights` at the 99th.
# `middle_light` is `light` in the middle of the image.
MEASURES = np.dtype(
    [
        ("hash", "<u8", 4),
        ("size", "<i4", 2),
        ("sharpness", "<f4"),
        ("entropy", "<f4"),
        ("shadows", "u1"),
        ("light", "u1"),
        ("middle_light", "u1"),
        ("highlights", "u1"),
        ("is_blank", "?"),
        ("has_detail", "?"),
        ("has_colour", "?"),
        ("is_plain", "?"),
    ]
)
THUMBNAIL = np.dtype(
    [("grey", "u1", (THUMBNAIL_SIDE, THUMBNAIL_SIDE)), ("colours", "i1", (_COLOUR_SIDE, _COLOUR_SIDE, 2))]
)
MEASURED = np.dtype([("measures", MEASURES), ("thumbnail", THUMBNAIL)])

_COSINES = np.cos(np.pi * np.outer(np.arange(_FREQUENCIES), np.arange(THUMBNAIL_SIDE) + 0.5) / THUMBNAIL_SIDE)


def _as_hash(bits: NDArray[np.bool_]) -> NDArray[np.uint64]:
    """A word for each quarter of the frequencies. The first has the lowest, which a copy changes least."""
    half = _FREQUENCIES // 2
    quarters = bits.reshape(2, half, 2, half).swapaxes(1, 2)
    return np.packbits(quarters).view("<u8")


# A hash has the signs of the DCT. Mirroring an image changes just those of the odd horizontal frequencies.
MIRRORED_BITS = _as_hash(np.indices((_FREQUENCIES, _FREQUENCIES))[1] % 2 == 1)


def _edge_strengths(grey: Image.Image) -> NDArray[np.int16]:
    """The size of the Laplacian, at each pixel that has four neighbours."""
    levels = np.asarray(grey, np.int16)
    neighbours = levels[:-2, 1:-1] + levels[2:, 1:-1] + levels[1:-1, :-2] + levels[1:-1, 2:]
    strengths: NDArray[np.int16] = np.abs(4 * levels[1:-1, 1:-1] - neighbours)
    return strengths


def _levels_at(histogram: ArrayLike, *shares: float) -> Iterator[int]:
    counts = np.cumsum(histogram)
    return (int(np.searchsorted(counts, share * counts[-1])) for share in shares)


def _sharpness(grey: Image.Image, contrast: int) -> float:
    """The strongest edges, in percent of the contrast. So neither darkness nor a blurred background lowers it."""
    strengths = _edge_strengths(grey).ravel()
    if not len(strengths):
        return np.inf
    [strongest] = _levels_at(np.bincount(strengths), 1 - _SHARPEST_SHARE)
    return 100 * strongest / (contrast + 1)


def _middle(image: Image.Image) -> Image.Image:
    left = image.width // 4
    top = image.height // 4
    return image.crop((left, top, image.width - left, image.height - top))


def _spread(grey: Image.Image) -> int:
    return int(np.ptp(np.asarray(grey)))


def _colours(image: Image.Image) -> NDArray[np.int16]:
    """The chroma of each of a few cells, which is 0 for grey."""
    cells = image.resize((_COLOUR_SIDE, _COLOUR_SIDE), Image.Resampling.BOX).convert("YCbCr")
    return np.asarray(cells, np.int16)[..., 1:] - 128


def cheapest_side(side: int) -> int:
    """A JPEG is decoded at a half, a quarter or an eighth for nothing, and resizing in grey is quicker than in colour."""
    while side >= 2 * _MEASURED_SIDE:
        side //= 2
    return side


def measure(image: SourceImage) -> bytes:
    """One MEASURED. Raises ImageError and OSError."""
    drawn = image.draw(cheapest_side(max(image.size())))
    grey = drawn.convert("L")
    grey.thumbnail((_MEASURED_SIDE, _MEASURED_SIDE), Image.Resampling.BICUBIC, reducing_gap=None)
    thumbnail = grey.resize((THUMBNAIL_SIDE, THUMBNAIL_SIDE), Image.Resampling.HAMMING)
    colours = _colours(drawn)
    histogram = grey.histogram()
    shadows, light, highlights = _levels_at(histogram, 0.01, 0.75, 0.99)
    [middle_light] = _levels_at(_middle(grey).histogram(), 0.75)

    measured = np.zeros(1, MEASURED)
    measures = measured["measures"]
    measures["hash"] = _as_hash(_COSINES @ np.asarray(thumbnail) @ _COSINES.T > 0)
    measures["size"] = image.size()
    measures["sharpness"] = _sharpness(grey, highlights - shadows)
    measures["entropy"] = drawn.entropy()
    measures["shadows"] = shadows
    measures["light"] = light
    measures["middle_light"] = middle_light
    measures["highlights"] = highlights
    # A sensor's noise vanishes in the thumbnail, and so does a speck, which the second bound is for.
    measures["is_blank"] = _spread(thumbnail) <= 4 and _spread(grey) <= 48
    # Any two gradients are a brightened copy of each other.
    measures["has_detail"] = _edge_strengths(thumbnail).max() > 8
    measures["has_colour"] = np.abs(colours).max() > 1
    # Much of it is one background, as in text and drawings.
    measures["is_plain"] = np.convolve(histogram, np.ones(_BACKGROUND_LEVELS)).max() > sum(histogram) / 2
    measured["thumbnail"]["grey"] = thumbnail
    measured["thumbnail"]["colours"] = colours
    return measured.tobytes()
