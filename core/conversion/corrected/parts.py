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
_Cells = tuple[str, ...]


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


def cells_to_save(sample: Sample, rows: Sequence[LabelRow], adds_group: bool, is_edited: bool) -> list[_Cells | None]:
    """For each kept column, and then for the group if it `adds_group`, one cell for the image or one for each box.

    A record only lists an image's cells, without the blanks, but a saved box must keep its own. A column gives None if
    it can no longer be told which cell is whose.
    """
    if not rows[0].meta and rows[0].group is None:  # Only an edit labels this image.
        return []
    columns = zip(*((*row.meta, row.group or ()) if adds_group else row.meta for row in rows), strict=True)
    return [_cells_of_column(sample, rows, cells_by_row, is_edited) for cells_by_row in columns]


def _cells_of_column(
    sample: Sample, rows: Sequence[LabelRow], cells_by_row: Sequence[_Cells], is_edited: bool
) -> _Cells | None:
    cells = tuple(chain.from_iterable(cells_by_row))
    is_shared = len(set(cells)) <= 1
    if not sample.boxes or not cells or (is_shared and all(cells_by_row)):
        return cells[:1] if is_shared else cells
    cells_by_line = {row.line: own for row, own in zip(rows, cells_by_row, strict=True)}
    if len(cells_by_line) == len(rows) and all(len(own) <= 1 for own in cells_by_row):
        return tuple("".join(cells_by_line.get(box.line, ())) for box in sample.boxes)
    # A row stands for several objects, so only their order is left to go by.
    has_same_boxes = not is_edited and len(sample.boxes) == sum(len(row.boxes) for row in rows)
    return cells if has_same_boxes and len(cells) == len(sample.boxes) else None
