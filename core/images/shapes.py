"""Polygons and run-length encodings as pixels. pycocotools decides each pixel, as it does when COCO is scored."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pycocotools import mask as coco

from ..model.geometry import Size
from ..model.masks import Polygons, Rle

Mask = NDArray[np.uint8]  # Rows of pixels.


def as_coco_rle(shape: Polygons | Rle, size: Size) -> Any:
    """A shape on an image of this size, as pycocotools' functions take it."""
    width, height = size
    if isinstance(shape, Rle):
        return {"size": [height, width], "counts": shape.counts}
    return coco.merge(coco.frPyObjects([list(outline) for outline in shape.outlines], height, width))


def _decode(rle: Any) -> Mask:
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # Its own use of NumPy.
        mask: Mask = coco.decode(rle)
    return mask


def rasterise(shape: Polygons | Rle, size: Size) -> Mask:
    """1 inside the shape and 0 outside. A run-length encoding must have this size."""
    return _decode(as_coco_rle(shape, size))


def paint(pixels: Mask, shape: Polygons | Rle, value: int) -> None:
    """Give this value to the shape's pixels."""
    height, width = pixels.shape
    rle = as_coco_rle(shape, (width, height))
    left, top, box_width, box_height = map(int, coco.toBbox(rle))
    around = np.s_[top : top + box_height, left : left + box_width]  # Most shapes cover little of their image.
    np.copyto(pixels[around], value, where=_decode(rle)[around].view(np.bool_))


def encode_rle(mask: Mask) -> Rle:
    """The pixels that are not 0."""
    height, width = mask.shape
    counts = coco.encode(np.asfortranarray(mask != 0, np.uint8))["counts"]
    return Rle((width, height), counts)
