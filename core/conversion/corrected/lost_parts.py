"""Which of a sample's masks, keypoints and further columns do not come back from the saved labels."""

import math
from collections.abc import Iterator

from ...inspection.export_labels import all_keypoints
from ...model.geometry import Size
from ...model.keypoints import UNLABELLED, Skeleton
from ...model.label_details import LabelDetails
from ...model.masks import Polygons, Rle
from ...model.sample import Box, Sample
from .parts import with_parts_in_pixels

_TOLERANCE_PX = 0.01


def lost_parts(saved: Sample, details: LabelDetails, found: Sample, found_details: LabelDetails) -> set[str]:
    """The names of what `found` lacks. Shapes are compared only if the image was there to fit them to."""
    lost = set(_lost_columns(saved, details, found))
    size = None if saved.fractions else saved.size
    for box, found_box in zip(saved.boxes, found.boxes, strict=True):
        if size and found.fractions:
            found_box = with_parts_in_pixels(found_box, size)
        if box.mask and not found_box.mask:
            lost.add("masks")
        elif size and saved.transform:
            lost.update(_lost_of_mask(box, found_box, saved, size, has_own_box=not found.fractions))
        if details.skeleton and any(point.visibility != UNLABELLED for point in box.keypoints):
            lost.update(_lost_of_keypoints(box, details.skeleton, found_box, found_details.skeleton, size))
    return lost


def _lost_columns(saved: Sample, details: LabelDetails, found: Sample) -> Iterator[str]:
    """A column after those that were kept is the group's."""
    for number, (name, cells) in enumerate(zip(details.meta, saved.meta, strict=False)):
        filled = set(filter(None, cells))
        if number < len(found.meta):
            if len(filled) != len(set(found.meta[number])):  # JSON spells a number anew, so that 1.50 is 1.5.
                yield name
        elif filled and found.group not in filled:
            yield name


def _lost_of_mask(box: Box, found: Box, sample: Sample, size: Size, has_own_box: bool) -> Iterator[str]:
    if not (isinstance(box.mask, Polygons | Rle) and isinstance(found.mask, Polygons | Rle)):
        return
    from ...images.shapes import as_coco_rle  # Late, since labels without masks need none of this.
    from ...inspection.export_parts import is_box_of_mask

    if box.mask != found.mask and as_coco_rle(box.mask, size) != as_coco_rle(found.mask, size):
        yield "exact masks"
    if not has_own_box and not is_box_of_mask(box, sample):
        yield "boxes that differ from their masks"


def _lost_of_keypoints(
    box: Box, skeleton: Skeleton, found: Box, found_skeleton: Skeleton | None, size: Size | None
) -> Iterator[str]:
    if found_skeleton is None or found_skeleton.names != skeleton.names:
        yield "keypoints"
        return
    for point, found_point in zip(all_keypoints(box, skeleton), all_keypoints(found, skeleton), strict=True):
        has_moved = size and math.dist((point.x, point.y), (found_point.x, found_point.y)) > _TOLERANCE_PX
        if has_moved or point.visibility != found_point.visibility:
            yield "keypoints"
    if not set(skeleton.edges) <= set(found_skeleton.edges):
        yield "skeleton"
    if skeleton.flip and skeleton.flip != found_skeleton.flip:
        yield "flip_idx"
