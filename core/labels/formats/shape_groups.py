"""Joining the shapes that a tool has grouped, such as the two visible parts of a car behind a tree, into one object."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace
from pycocotools import mask as coco

from ...images.shapes import as_coco_rle
from ...model.label_row import LabelRow
from ...model.masks import Polygons, Rle
from ..object_parts import NO_OUTLINE, with_final_mask
from ..rows import fill_row
from ..values import BadValue


def join_groups(rows: Iterable[LabelRow], groups: Iterable[str]) -> list[LabelRow]:
    """One image's rows, a shape on each, with those of one class and group made one. A blank group is none."""
    parts_of_objects: dict[object, list[LabelRow]] = {}
    for number, (row, group) in enumerate(zip(rows, groups, strict=True)):
        key = (group, row.boxes[0].name) if group and row.boxes else number
        parts_of_objects.setdefault(key, []).append(row)
    return [fill_row(first, _join, others) if others else first for first, *others in parts_of_objects.values()]


def _join(first: LabelRow, others: list[LabelRow]) -> None:
    for row in others:
        first.boxes += row.boxes
        first.notes += row.notes
        first.unused += row.unused
    boxes = [with_final_mask(box, first) for box in first.boxes]
    joined = replace(
        boxes[0],
        xmin=min(min(box.xmin, box.xmax) for box in boxes),
        ymin=min(min(box.ymin, box.ymax) for box in boxes),
        xmax=max(max(box.xmin, box.xmax) for box in boxes),
        ymax=max(max(box.ymin, box.ymax) for box in boxes),
        difficult=any(box.difficult for box in boxes) or None,
        mask=_union([box.mask for box in boxes if isinstance(box.mask, Polygons | Rle)]),
    )
    first.boxes = (joined,)


def _union(shapes: Sequence[Polygons | Rle]) -> Polygons | Rle:
    """Polygons stay polygons, unless one of the parts is given by its pixels."""
    outlines = tuple(outline for shape in shapes if isinstance(shape, Polygons) for outline in shape.outlines)
    size = next((shape.size for shape in shapes if isinstance(shape, Rle)), None)
    if size is None:
        return Polygons(outlines) if outlines else NO_OUTLINE
    if reason := Polygons(outlines).why_undrawable(size):
        raise BadValue(reason)
    return Rle(size, coco.merge([as_coco_rle(shape, size) for shape in shapes])["counts"])
