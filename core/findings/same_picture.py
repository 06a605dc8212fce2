"""Whether two thumbnails show the same picture. A hash cannot tell two words that differ in one letter."""

import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.floating]

_TONE_CURVE_DEGREE = 3
_MAX_EDGE_DIFFERENCE = 0.35
_MAX_SPOT_DIFFERENCE = 0.9
_GREYISH_CHROMA = 3
_MIN_COLOUR_AGREEMENT = 0.7


def _size(values: _Floats) -> _Floats:
    """The root mean square of each image's values."""
    size: _Floats = np.sqrt(np.square(values).reshape(len(values), -1).mean(axis=1))
    return size


def _standardised(images: _Floats) -> _Floats:
    centred: _Floats = images - images.mean(axis=(1, 2), keepdims=True)
    return centred / _size(centred)[:, None, None]


def _in_tones_of(images: _Floats, targets: _Floats) -> _Floats:
    """Each image through the curve of tones that brings it closest to its target."""
    powers = np.polynomial.polynomial.polyvander(images.reshape(len(images), -1), _TONE_CURVE_DEGREE)
    products = powers.mT @ powers + 1e-3 * np.eye(_TONE_CURVE_DEGREE + 1)  # An image may have only two tones.
    curves = np.linalg.solve(products, powers.mT @ targets.reshape(len(images), -1, 1))
    fitted: _Floats = (powers @ curves).reshape(images.shape)
    return fitted


def _edges(images: _Floats) -> _Floats:
    return np.concatenate([np.diff(images, axis=1), np.diff(images, axis=2).mT], axis=1)


def _colours_agree(one: _Floats, other: _Floats) -> NDArray[np.bool_]:
    """A grey copy agrees with any colours."""
    is_grey = np.minimum(_size(one), _size(other)) < _GREYISH_CHROMA
    same_hues = (one * other).mean(axis=(1, 2, 3)) >= _MIN_COLOUR_AGREEMENT * _size(one) * _size(other)
    agree: NDArray[np.bool_] = is_grey | same_hues
    return agree


def _facing(thumbnails: NDArray[np.void], field: str, mirrored: NDArray[np.bool_]) -> _Floats:
    values = thumbnails[field].astype(np.float64)
    values[mirrored] = np.flip(values[mirrored], axis=2)
    return values


def tone_free_differences(ones: _Floats, others: _Floats) -> tuple[_Floats, _Floats]:
    """For each pair of grey images: how they differ apart from their tones, and the brighter one, in its deviations."""
    # Brightening burns out highlights, so only the darker image can be turned into the other.
    is_darker = (ones.sum(axis=(1, 2)) < others.sum(axis=(1, 2)))[:, None, None]
    darker = _standardised(np.where(is_darker, ones, others))
    brighter = _standardised(np.where(is_darker, others, ones))
    return _in_tones_of(darker, brighter) - brighter, brighter


def same_pictures(ones: NDArray[np.void], others: NDArray[np.void], mirrored: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """For each pair of THUMBNAILs, whether they differ only by their tones, by noise, and by being `mirrored`."""
    difference, brighter = tone_free_differences(ones["grey"].astype(np.float64), _facing(others, "grey", mirrored))
    same_edges = _size(_edges(difference)) <= _MAX_EDGE_DIFFERENCE * _size(_edges(brighter))
    no_spot_differs = np.abs(difference).max(axis=(1, 2)) <= _MAX_SPOT_DIFFERENCE
    same_colours = _colours_agree(ones["colours"].astype(np.float64), _facing(others, "colours", mirrored))
    same: NDArray[np.bool_] = same_edges & no_spot_differs & same_colours
    return same
