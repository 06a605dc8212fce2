"""From boxes as labelled to boxes as written: upright, inside the image, and following its resizing."""

from collections.abc import Callable

from ..images.resizing import Transform
from ..model.dataset import ImageInfo
from ..model.language import N_, tr
from ..model.sample import Box, Corners, Sample, show_corners

_ROUNDING_PX = 0.01
_ROUNDING_FRACTION = 1e-6  # Six decimals, as YOLO files have, are more than 0.01 px of a large photo.
_EMPTY = N_("The box {box} has no area.")
_OUTSIDE = N_("The box {box} lies outside the {width}×{height} image.")
_CROPPED_AWAY = N_("The box {box} lies in the part that is cropped away.")
_SWAPPED = N_("The corners of the box {box} were swapped.")
_CLIPPED = N_("The box {box} was clipped to the {width}×{height} image.")
_CROPPED = N_("The box {box} was clipped by the crop.")
Report = Callable[[str, str, int | None], None]


def _upright(corners: Corners, info: ImageInfo) -> Corners:
    left, top, right, bottom = corners
    if info.orientation > 4:
        left, top, right, bottom = top, left, bottom, right
    if info.orientation in (2, 3, 6, 7):
        left, right = info.width - right, info.width - left
    if info.orientation in (3, 4, 7, 8):
        top, bottom = info.height - bottom, info.height - top
    return left, top, right, bottom


def fit_boxes(
    sample: Sample, info: ImageInfo, transform: Transform, stored_frame: bool, report: Report
) -> tuple[Box, ...]:
    width, height = info.width, info.height
    across, down = transform.scaled_width / width, transform.scaled_height / height
    unit_x, unit_y = (height, width) if stored_frame and info.orientation > 4 else (width, height)
    rounding = max(_ROUNDING_PX, _ROUNDING_FRACTION * max(width, height) * sample.fractions)
    # What is left of the image after cropping, in its own pixels.
    min_x, max_x = max(0, -transform.left / across), min(width, (transform.width - transform.left) / across)
    min_y, max_y = max(0, -transform.top / down), min(height, (transform.height - transform.top) / down)

    def tell(code: str, message: str) -> None:
        report(code, tr(message, box=show_corners(box.corners), width=width, height=height), box.line)

    fitted = []
    for box in sample.boxes:
        left, top, right, bottom = box.corners
        swapped = left > right or top > bottom
        left, right, top, bottom = min(left, right), max(left, right), min(top, bottom), max(top, bottom)
        if sample.fractions:
            left, top, right, bottom = left * unit_x, top * unit_y, right * unit_x, bottom * unit_y
        if stored_frame:
            left, top, right, bottom = _upright((left, top, right, bottom), info)
        if min(right - left, bottom - top) < rounding:
            tell("box-empty", _EMPTY)
            continue
        inside = max(left, min_x), max(top, min_y), min(right, max_x), min(bottom, max_y)
        if min(inside[2] - inside[0], inside[3] - inside[1]) < rounding:
            tell(
                "box-outside",
                _CROPPED_AWAY if left < width and top < height and min(right, bottom) > rounding else _OUTSIDE,
            )
            continue
        if swapped:
            tell("box-swapped", _SWAPPED)
        if max(min_x - left, min_y - top, right - max_x, bottom - max_y) >= rounding:
            tell("box-clipped", _CLIPPED if max(-left, -top, right - width, bottom - height) >= rounding else _CROPPED)
        kept_share = (inside[2] - inside[0]) * (inside[3] - inside[1]) / ((right - left) * (bottom - top))
        fitted.append(
            Box(
                max(0.0, inside[0] * across + transform.left),
                max(0.0, inside[1] * down + transform.top),
                min(transform.width, inside[2] * across + transform.left),
                min(transform.height, inside[3] * down + transform.top),
                box.name, box.id, box.line, box.difficult, box.is_crowd,
                None if box.area is None else box.area * across * down * kept_share,
            )
        )  # fmt: skip
    return tuple(fitted)
