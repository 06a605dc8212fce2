"""A record's masks, boxes and images, as `show` prints them."""

from typing import Any

from ..images.limits import ImageError
from ..images.mask_counts import pixel_counts
from ..model.keypoints import Skeleton
from ..model.masks import BACKGROUND, StoredMask
from ..model.sample import Box
from ..schema.record_image import ImageHeader

_DIGITS = 4


def header_json(header: ImageHeader | None) -> dict[str, Any] | None:
    return {"format": header.format, "width": header.size[0], "height": header.size[1]} if header else None


def mask_json(mask: StoredMask) -> dict[str, Any] | None:
    """The pixels of each value; None for a mask that cannot be decoded."""
    try:
        return {"values": {str(value): count for value, count in pixel_counts(mask).items()}}
    except ImageError:
        return None


def _pixels_inside(mask: StoredMask) -> int | None:
    try:
        return sum(count for value, count in pixel_counts(mask).items() if value != BACKGROUND)
    except ImageError:
        return None


def box_json(box: Box, skeleton: Skeleton | None) -> dict[str, Any]:
    xmin, ymin, xmax, ymax = (round(value, _DIGITS) for value in box.corners)
    result: dict[str, Any] = {"xmin": xmin, "ymin": ymin, "xmax": xmax, "ymax": ymax, "id": box.id, "name": box.name}
    if isinstance(box.mask, StoredMask):
        result["mask_pixels"] = _pixels_inside(box.mask)
    if skeleton and box.keypoints:
        result["keypoints"] = [
            {"name": name, "x": round(point.x, _DIGITS), "y": round(point.y, _DIGITS), "visibility": point.visibility}
            for name, point in zip(skeleton.names, box.keypoints, strict=True)
        ]
    return result
