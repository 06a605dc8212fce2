"""How large the tiles of a grid are."""

from math import sqrt
from typing import NamedTuple

from ...core.model.geometry import Size
from ...core.model.proportions import PHOTO_PROPORTIONS, typical_proportions
from .thumbnails import Thumbnail

INSET_PX = 6  # Between a cell's edge and what it shows. The outline of a selected tile is drawn in it.
_MIN_PROPORTIONS = 1 / 3
_MAX_PROPORTIONS = 16
_MIN_WIDTH_PER_SIDE = 0.75  # A narrower tile would have no room for its name.
_TEXT_SCALE = 0.7  # A word or a line of text is legible in less room than a panorama needs.
_MAX_STRETCH = 1.5
_MIN_IMAGE_SIDE_PX = 16
_THUMBNAILS_PER_ESTIMATE = 9


class TileLayout(NamedTuple):
    """Tiles in a grid of some width. `image_size` is the room that a cell has for its image."""

    columns: int
    cell_size: Size
    image_size: Size


def lay_out_tiles(width_px: int, side_px: int, proportions: float, lines_px: int, has_texts: bool) -> TileLayout:
    """Fill the width with tiles for images of these proportions, which have `lines_px` of text below them.

    A photo's tile is at least `side_px` wide, and an image of another shape gets the same area.
    """
    proportions = max(_MIN_PROPORTIONS, min(_MAX_PROPORTIONS, proportions))
    width_per_side = max(_MIN_WIDTH_PER_SIDE, sqrt(proportions / PHOTO_PROPORTIONS))
    if has_texts:
        width_per_side = max(1, width_per_side * _TEXT_SCALE)
    min_width = round(side_px * width_per_side)
    columns = max(1, width_px // min_width)
    cell_width = max(_MIN_IMAGE_SIDE_PX + 2 * INSET_PX, width_px // columns)
    image_width = cell_width - 2 * INSET_PX
    image_height = max(_MIN_IMAGE_SIDE_PX, round(min(image_width, min_width * _MAX_STRETCH) / proportions))
    cell_height = image_height + lines_px + 2 * INSET_PX
    return TileLayout(columns=columns, cell_size=(cell_width, cell_height), image_size=(image_width, image_height))


class ProportionsEstimate:
    """The typical proportions of the first thumbnails that arrive."""

    def __init__(self) -> None:
        self._arrived = 0
        self._widths: list[int] = []
        self._heights: list[int] = []

    def add(self, thumbnail: Thumbnail, tiles_in_sight: int) -> float | None:
        """The estimate, or None while there is too little to go by."""
        self._arrived += 1
        if thumbnail.image:
            self._widths.append(thumbnail.image.width() // (2 if thumbnail.is_pair else 1))
            self._heights.append(thumbnail.image.height())
        if not self._widths or self._arrived < min(tiles_in_sight, _THUMBNAILS_PER_ESTIMATE):
            return None
        return typical_proportions(self._widths, self._heights)
