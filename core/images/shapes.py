"""Polygons and run-length encodings as pixels. pycocotools decides each pixel, as it does when COCO is scored."""

import warnings
from typing import Any

import numpy as np
from pycocotools import mask as coco

from ..model.geometry import Size
from ..model.masks import Polygons, Rle
from .mask_files import Mask


def as_coco_rle(shape: Polygons | Rle, size: Size) -> Any:
    """A shape on an image of this size, as pycocotools' functions take it."""
    width, height = size
    if isinstance(shape, Rle):
        return {"size": [height, width], "counts": shape.counts}
    return coco.merge(coco.frPyObjects([list(outline) for outline in shape.outlines], height, width))


def rasterise(shape: Polygons | Rle, size: Size) -> Mask:
    """1 inside the shape and 0 outside. A run-length encoding must have this size."""
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # Its own use of NumPy.
        mask: Mask = coco.decode(as_coco_rle(shape, size))
    return mask


def encode_rle(mask: Mask) -> Rle:
    """The pixels that are not 0."""
    height, width = mask.shape
    counts = coco.encode(np.asfortranarray(mask != 0, np.uint8))["counts"]
    return Rle((width, height), counts)
