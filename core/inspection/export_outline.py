"""An object's mask as one outline, which is all that a line of a YOLO file can hold.

A pixel is inside if the outline surrounds it an odd number of times. So a hole is just another ring, and a bridge that
is walked there and back encloses nothing.
"""

from collections.abc import Sequence
from itertools import chain

from ..model.masks import Polygons, Rle

_Ring = Sequence[float]  # x, y, x, y and so on.


def outline_of(mask: Polygons | Rle) -> list[float]:
    """The points as x, y, x, y and so on. There are none if the mask has no pixel."""
    rings = mask.outlines if isinstance(mask, Polygons) else _rings_around_pixels(mask)
    if len(rings) == 1:
        return list(rings[0])
    way_there = ([*ring, *ring[:2]] for ring in rings)
    way_back = (ring[:2] for ring in reversed(rings[1:-1]))
    return list(chain(*way_there, *way_back))


def _rings_around_pixels(mask: Rle) -> Sequence[_Ring]:
    """Rings along the pixels' edges, which pycocotools fills with the very same pixels."""
    import numpy as np

    from ..images.shapes import rasterise

    pixels = np.pad(rasterise(mask, mask.size), 1)
    # An edge turns where an odd number of the four pixels around a point are inside.
    ys, xs = np.nonzero(pixels[:-1, :-1] ^ pixels[:-1, 1:] ^ pixels[1:, :-1] ^ pixels[1:, 1:])
    points = np.column_stack([xs, ys]).tolist()
    # Along each row, and down each column, an edge joins the first such corner to the second, the third to the fourth...
    by_column = np.lexsort((ys, xs)).reshape(-1, 2)
    other_in_column = dict(np.concatenate([by_column, by_column[:, ::-1]]).tolist())
    rings = []
    for corner in range(len(points)):
        ring: list[float] = []
        while corner in other_in_column:
            other_in_row = corner ^ 1
            ring += points[corner] + points[other_in_row]
            del other_in_column[corner]
            corner = other_in_column.pop(other_in_row)
        if ring:
            rings.append(ring)
    return rings
