"""Cutting out what the model looks at: a box, or a whole image."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .source import SourceImage

CROP_SIDE = 168  # 224 ranks the labels no better, and takes twice as long.
_DRAWN_SIDE = 3 * CROP_SIDE
_DRAWN_SIDE_FOR_BOXES = 2048


class Cutting(NamedTuple):
    """An image, and a row of fractions for each crop of it."""

    image: SourceImage
    corners: NDArray[np.float32]
    has_boxes: bool

    @property
    def file_bytes(self) -> int:
        """What it adds to a unit of work. Its crops weigh more than a small file does."""
        return self.image.file_bytes + len(self.corners) * 3 * CROP_SIDE**2


def _crop(image: Image.Image, corners: NDArray[np.float32]) -> Image.Image:
    """Other people's boxes may be inverted, empty or outside their image. Each still gives a pixel."""
    size = np.array(image.size)
    points = np.sort(np.nan_to_num(corners).clip(0, 1).reshape(2, 2), axis=0) * size
    start = np.minimum(points[0], size - 1)
    end = np.maximum(points[1], start + 1)
    return image.resize((CROP_SIDE, CROP_SIDE), Image.Resampling.BICUBIC, (*start, *end))


def cut(cutting: Cutting) -> NDArray[np.uint8]:
    """The crops in RGB, stretched to squares. Raises ImageError and OSError."""
    image = cutting.image.draw(_DRAWN_SIDE_FOR_BOXES if cutting.has_boxes else _DRAWN_SIDE).convert("RGB")
    return np.stack([np.asarray(_crop(image, corners)) for corners in cutting.corners])
