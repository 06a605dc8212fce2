"""A sample's masks, keypoints and further columns, in the form in which they are saved."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain

from msgspec.structs import replace

from ...model.geometry import Size
from ...model.label_row import LabelRow
from ...model.masks import Polygons, Rle
from ...model.sample import Box, Sample
from ...model.transform import Transform

_Point = tuple[float, float]


def _moved(mask: Polygons, move: Callable[[_Point], _Point]) -> Polygons:
    rings = (zip(outline[::2], outline[1::2], strict=True) for outline in mask.outlines)
    return Polygons(tuple(tuple(chain.from_iterable(map(move, points))) for points in rings))


def _upright(transform: Transform, point: _Point) -> _Point:
    x, y, _, _ = transform.upright((*point, *point))
    return x, y


def with_upright_masks(sample: Sample) -> Sample:
    """A fitted sample whose masks lie on the upright image, as its boxes and keypoints do already."""
    transform = sample.transform
    if transform is None or transform.orientation == 1:
        return sample
    from ...images.masks import object_mask
    from ...images.shapes import encode_rle

    boxes = []
    for box in sample.boxes:
        mask = box.mask
        if isinstance(mask, Polygons):
            mask = _moved(mask, partial(_upright, transform))
        elif isinstance(mask, Rle):
            mask = encode_rle(object_mask(mask, sample))
        boxes.append(replace(box, mask=mask))
    return replace(sample, boxes=tuple(boxes), transform=replace(transform, orientation=1))


def with_parts_in_pixels(box: Box, size: Size) -> Box:
    """A box whose polygons and keypoints were fractions of an image of this size."""
    width, height = size
    mask = box.mask
    if isinstance(mask, Polygons):
        mask = _moved(mask, lambda point: (point[0] * width, point[1] * height))
    keypoints = tuple(replace(point, x=point.x * width, y=point.y * height) for point in box.keypoints)
    return replace(box, mask=mask, keypoints=keypoints)


def with_cells_of_rows(sample: Sample, rows: Sequence[LabelRow], adds_group: bool) -> Sample:
    """The sample with the group as its last column if it `adds_group`, and with each box's own cell in each column.

    A record only lists an image's cells, without the blanks, but a saved row must keep what it said.
    """
    if not rows[0].meta and rows[0].group is None:  # Only an edit labels this image.
        return sample
    if not sample.boxes:
        return replace(sample, meta=(*sample.meta, (sample.group or "",))) if adds_group else sample
    cells_by_line = {row.line: (*row.meta, row.group or "") if adds_group else row.meta for row in rows}
    # A box that an edit has drawn gets what all the rows agree on.
    shared = tuple(cells[0] if len(set(cells)) == 1 else "" for cells in zip(*cells_by_line.values(), strict=True))
    return replace(sample, meta=tuple(zip(*(cells_by_line.get(box.line, shared) for box in sample.boxes), strict=True)))
