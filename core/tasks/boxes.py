"""From boxes as labelled to boxes as written: upright, inside the image, and following its resizing."""

from collections.abc import Callable

from msgspec.structs import replace

from ..model.geometry import Corners, show_corners
from ..model.language import N_, Text, tr_lazy
from ..model.sample import Box, Sample
from ..model.transform import Transform

_ROUNDING_PX = 0.01
_ROUNDING_FRACTION = 1e-6  # Six decimals, as YOLO files have, are more than 0.01 px of a large photo.
_EMPTY = N_("The box {box} has no area.")
_OUTSIDE = N_("The box {box} lies outside the {width}×{height} image.")
_CROPPED_AWAY = N_("The box {box} lies in the part that is cropped away.")
_SWAPPED = N_("The corners of the box {box} were swapped.")
_CLIPPED = N_("The box {box} was clipped to the {width}×{height} image.")
_CROPPED = N_("The box {box} was clipped by the crop.")
Report = Callable[[str, Text, int | None], None]  # Takes a problem's code, its message and its line.


def round_pixels(value: float) -> float:
    """A coordinate as it is exported. Stored fractions have seven digits, so 174 px comes back as 173.99999."""
    rounded = round(value, 3)
    return int(rounded) if rounded == int(rounded) else rounded


def _with_edited(corners: Corners, box: Box) -> Corners:
    """These corners, but for those that an edit of the box names."""
    if box.edited_corners is None:
        return corners
    left, top, right, bottom = (
        old if new is None else new for old, new in zip(corners, box.edited_corners, strict=True)
    )
    return left, top, right, bottom


def show_box(box: Box) -> str:
    """The corners as the labels and the edit give them."""
    return show_corners(_with_edited(box.corners, box))


def _area(corners: Corners) -> float:
    return abs((corners[2] - corners[0]) * (corners[3] - corners[1]))


def _with_edited_corners(box: Box, fractions: bool, transform: Transform, stored_frame: bool) -> Box:
    """An edited box in pixels of the upright source. Its area keeps its share of the box, as a mask's would."""
    source = _in_source_pixels(box, fractions, transform, stored_frame)
    xmin, ymin, xmax, ymax = corners = _with_edited(source, box)
    area = box.area
    if area is not None:
        area = area * _area(corners) / _area(source) if _area(source) >= _ROUNDING_PX**2 else _area(corners)
    return replace(box, xmin=xmin, ymin=ymin, xmax=xmax, ymax=ymax, area=area, edited_corners=None)


def _in_order(box: Box) -> Corners:
    left, right = (box.xmin, box.xmax) if box.xmin <= box.xmax else (box.xmax, box.xmin)
    top, bottom = (box.ymin, box.ymax) if box.ymin <= box.ymax else (box.ymax, box.ymin)
    return left, top, right, bottom


def upright_corners(box: Box, fractions: bool, transform: Transform, stored_frame: bool) -> Corners:
    """The box on the upright source image, under its edit, with its corners in order."""
    if box.edited_corners is None:
        return _in_source_pixels(box, fractions, transform, stored_frame)
    return _in_order(_with_edited_corners(box, fractions, transform, stored_frame))


def _in_source_pixels(box: Box, fractions: bool, transform: Transform, stored_frame: bool) -> Corners:
    """The box as the labels have it, on the upright source image and with its corners in order."""
    left, top, right, bottom = corners = _in_order(box)
    if fractions:
        width, height = transform.stored_size if stored_frame else transform.source_size
        corners = (left * width, top * height, right * width, bottom * height)
    return transform.upright(corners) if stored_frame else corners


def without_image(sample: Sample) -> Sample | None:
    """The sample with its edited corners in place, for want of its image. None if that takes a size which is not known."""
    if all(box.edited_corners is None for box in sample.boxes):
        return sample
    if sample.fractions and sample.size is None and not all(box.is_redrawn for box in sample.boxes):
        return None
    size = sample.size or (1, 1)
    transform = Transform(source_size=size, scaled_size=size, size=size)
    boxes = tuple(_with_edited_corners(box, sample.fractions, transform, stored_frame=False) for box in sample.boxes)
    return replace(sample, boxes=boxes, fractions=False)


def fit_boxes(
    sample: Sample,
    transform: Transform,
    stored_frame: bool,
    report: Report,
    fit_parts: Callable[[Box], Box] | None = None,
) -> tuple[Box, ...]:
    """The sample's boxes as they are written. Each that is mended or dropped is reported.

    `fit_parts` is given each box that is kept, as it is labelled, to fit its mask and its keypoints.
    """
    width, height = transform.source_size
    min_x, min_y, max_x, max_y = transform.visible
    rounding = _ROUNDING_PX
    if sample.fractions:
        rounding = max(rounding, _ROUNDING_FRACTION * max(width, height))

    def tell(code: str, template: str) -> None:
        report(code, tr_lazy(template, box=show_corners(box.corners), width=width, height=height), box.line)

    def is_sound(box: Box) -> bool:
        """A box on the edge takes the long way, which turns a corner of -0.0 into 0.0."""
        is_inside = box.xmin > 0 and box.ymin > 0 and box.xmax < width and box.ymax < height
        return is_inside and box.xmax - box.xmin >= rounding and box.ymax - box.ymin >= rounding

    keeps_corners = transform.changes_nothing and not (sample.fractions or fit_parts)
    fitted = []
    for box in sample.boxes:
        if keeps_corners and box.edited_corners is None and is_sound(box):  # As most are, so this is spared the rest.
            fitted.append(box)
            continue
        labelled = box
        if box.edited_corners is None:
            left, top, right, bottom = _in_source_pixels(box, sample.fractions, transform, stored_frame)
        else:
            box = _with_edited_corners(box, sample.fractions, transform, stored_frame)
            left, top, right, bottom = _in_order(box)
        if min(right - left, bottom - top) < rounding:
            tell("box-empty", _EMPTY)
            continue
        inside = (max(left, min_x), max(top, min_y), min(right, max_x), min(bottom, max_y))
        inside_width = inside[2] - inside[0]
        inside_height = inside[3] - inside[1]
        if min(inside_width, inside_height) < rounding:
            touches_source = left < width and top < height and min(right, bottom) > rounding
            tell("box-outside", _CROPPED_AWAY if touches_source else _OUTSIDE)
            continue
        if box.xmin > box.xmax or box.ymin > box.ymax:
            tell("box-swapped", _SWAPPED)
        if max(min_x - left, min_y - top, right - max_x, bottom - max_y) >= rounding:
            leaves_source = max(-left, -top, right - width, bottom - height) >= rounding
            tell("box-clipped", _CLIPPED if leaves_source else _CROPPED)
        area = box.area
        if area is not None:
            share_inside = inside_width * inside_height / ((right - left) * (bottom - top))
            area = area * transform.scale_x * transform.scale_y * share_inside
        if fit_parts:
            box = fit_parts(labelled)
        xmin, ymin, xmax, ymax = transform.onto_canvas(inside)
        fitted.append(replace(box, xmin=xmin, ymin=ymin, xmax=xmax, ymax=ymax, area=area, edited_corners=None))
    return tuple(fitted)
