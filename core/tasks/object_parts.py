"""Fitting each object's mask and keypoints to its image, as `boxes.py` fits its box."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ..model.geometry import Size, show_size
from ..model.keypoints import NO_KEYPOINT, UNLABELLED, Keypoint, labelled_count
from ..model.language import tr_lazy
from ..model.masks import ObjectMask, Polygons, Rle
from ..model.sample import Box, Sample
from ..model.transform import Transform
from .boxes import show_box, upright_corners
from .contexts import CheckContext

_ROUNDING_PX = 1.0  # Tools differ in whether the last pixel's far edge is still inside.


class _Frame(NamedTuple):
    """The image as its labels were drawn on it: upright, or as it is stored."""

    transform: Transform
    scale: Size  # From the labels' units to pixels.

    @classmethod
    def of(cls, sample: Sample, context: CheckContext) -> "_Frame":
        transform = context.label_transform
        return cls(transform, transform.stored_size if sample.fractions else (1, 1))

    def in_pixels(self, outline: Sequence[float]) -> tuple[float, ...]:
        return tuple(value * self.scale[place % 2] for place, value in enumerate(outline))


def fit_shape(
    shape: ObjectMask, sample: Sample, context: CheckContext, line: int | None = None
) -> Polygons | Rle | None:
    """A shape in the pixels of the image that it was drawn on. One that cannot be drawn there is reported."""
    frame = _Frame.of(sample, context)
    size = frame.transform.stored_size
    if isinstance(shape, Polygons):
        polygons = Polygons(tuple(map(frame.in_pixels, shape.outlines))) if sample.fractions else shape
        reason = polygons.why_undrawable(size)
        if reason is None:
            return polygons
        context.report("mask-misfit", reason, line)
    elif isinstance(shape, Rle):
        if shape.size == size:
            return shape
        report_mask_size(shape.size, size, context, line)
    return None


def report_mask_size(mask_size: Size, image_size: Size, context: CheckContext, line: int | None = None) -> None:
    message = tr_lazy(
        "The mask is {mask}; the image is {image}.", mask=show_size(mask_size), image=show_size(image_size)
    )
    context.report("mask-misfit", message, line)


def _rectangle_of(box: Box, sample: Sample, context: CheckContext) -> Polygons:
    corners = upright_corners(box, sample.fractions, context.transform, context.stored_frame)
    width, height = context.transform.source_size
    inside = (max(corners[0], 0), max(corners[1], 0), min(corners[2], width), min(corners[3], height))
    return Polygons.of_rectangle(context.label_transform.to_stored_frame(inside))


def _fit_mask(box: Box, sample: Sample, context: CheckContext) -> Polygons | Rle | None:
    if box.mask:
        return fit_shape(box.mask, sample, context, box.line)
    if box.edited_corners:  # The editor draws only boxes.
        context.report("mask-from-box", tr_lazy("The box {box} is its own mask.", box=show_box(box)), box.line)
        return _rectangle_of(box, sample, context)
    context.report("mask-missing", tr_lazy("The box {box} has no mask.", box=show_box(box)), box.line)
    return None


def _fit_keypoint(point: Keypoint, frame: _Frame) -> Keypoint:
    """The point on the canvas. One that is not on it is unlabelled."""
    if point.visibility == UNLABELLED:
        return NO_KEYPOINT
    transform = frame.transform
    x, y = frame.in_pixels((point.x, point.y))
    x, y, _, _ = transform.upright((x, y, x, y))
    left, top, right, bottom = transform.visible
    if max(left - x, top - y, x - right, y - bottom) > _ROUNDING_PX:
        return NO_KEYPOINT
    x = min(max(x, left), right)
    y = min(max(y, top), bottom)
    x, y, _, _ = transform.onto_canvas((x, y, x, y))
    return Keypoint(x, y, point.visibility)


def _fit_keypoints(box: Box, count: int, frame: _Frame, context: CheckContext) -> tuple[Keypoint, ...]:
    fitted = [_fit_keypoint(point, frame) for point in box.keypoints]
    lost = sum(old.visibility != new.visibility for old, new in zip(box.keypoints, fitted, strict=True))
    if lost:
        message = tr_lazy(
            "The box {box} has {count:keypoint|keypoints} outside the stored image.", box=show_box(box), count=lost
        )
        context.report("keypoint-outside", message, box.line)
    return (*fitted, *[NO_KEYPOINT] * (count - len(fitted)))


def fit_object_parts(box: Box, sample: Sample, context: CheckContext) -> Box:
    """A box as it is labelled, with the mask and the keypoints that the dataset's records have."""
    details = context.details
    if box.edited_corners and (box.mask or labelled_count(box.keypoints)):
        message = tr_lazy(
            "You changed the box {box}. Its mask or keypoints stay where they were drawn.", box=show_box(box)
        )
        context.report("box-moved-alone", message, box.line)
    if details.masks:
        box = replace(box, mask=_fit_mask(box, sample, context))
    if details.skeleton:
        count = len(details.skeleton.names)
        box = replace(box, keypoints=_fit_keypoints(box, count, _Frame.of(sample, context), context))
    return box
