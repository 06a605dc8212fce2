"""The images of a report's page, with their labels in the forms that its template draws."""

import base64
import io
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from PIL import Image

from ..images.limits import ImageError
from ..images.render import encode
from ..images.shapes import Mask
from ..model.colours import ClassColours, LegendEntry, text_colour_on
from ..model.keypoints import UNLABELLED, VISIBLE, Skeleton
from ..model.sample import Box, Sample
from ..model.sample_index import SampleIndex
from .mask_layer import COLOUR_TABLE, paint_masks

SIDE_PX = 320
_MAX_THUMBNAILS = 24
_QUALITY = 80
_PERCENT_DIGITS = 2


class Drawn(NamedTuple):
    """A sample with its small image, and with that of its target if it is a pair."""

    image: Image.Image
    sample: Sample
    target: Image.Image | None
    skeleton: Skeleton | None


class _Overlay(NamedTuple):
    """A box on a thumbnail. The template unpacks the fields in this order."""

    corners_percent: list[float]
    title: str
    colour: str
    text_colour: str


class _Point(NamedTuple):
    """A labelled keypoint, in percent of the image."""

    x: float
    y: float
    is_visible: bool


class _Pose(NamedTuple):
    points: list[_Point]
    edges: list[tuple[_Point, _Point]]
    colour: str


class Thumbnail(NamedTuple):
    """An image on the page. The files are in Base64, and empty if the sample has no such thing."""

    jpeg: str
    target_jpeg: str
    mask_png: str
    sample: Sample
    boxes: list[_Overlay]
    poses: list[_Pose]
    legend: tuple[LegendEntry, ...]


def thumbnails_of(sample_index: SampleIndex, draw: Callable[[int], Drawn]) -> list[Thumbnail]:
    """Thumbnails of written samples, taken at even steps. `draw` takes a sample's index."""
    written = np.flatnonzero(sample_index.written)
    step = max(1, len(written) // _MAX_THUMBNAILS)
    chosen = written[::step][:_MAX_THUMBNAILS]
    colours = ClassColours(sample_index.class_ids)
    thumbnails = []
    for index in chosen.tolist():
        with suppress(ImageError, OSError):  # An image that cannot be drawn is among the problems.
            thumbnails.append(_thumbnail(draw(index), colours))
    return thumbnails


def _thumbnail(drawn: Drawn, colours: ClassColours) -> Thumbnail:
    sample = drawn.sample
    layer = paint_masks(sample, drawn.image.size, colours)
    coloured = [(box, colours.of(box.title, box.id)) for box in sample.boxes]
    edges = drawn.skeleton.edges if drawn.skeleton else ()
    return Thumbnail(
        jpeg=_jpeg(drawn.image),
        target_jpeg=_jpeg(drawn.target) if drawn.target else "",
        mask_png="" if layer.pixels is None else _translucent_png(layer.pixels),
        sample=sample,
        boxes=[_overlay(sample, box, colour) for box, colour in coloured],
        poses=[_pose(sample, box, edges, colour) for box, colour in coloured if box.keypoints],
        legend=layer.legend,
    )


def _jpeg(image: Image.Image) -> str:
    return base64.b64encode(encode(image, "jpeg", _QUALITY)).decode()


def _translucent_png(layer: Mask) -> str:
    image = Image.fromarray(layer)
    image.putpalette(b"".join(bytes.fromhex(colour[3:] + colour[1:3]) for colour in COLOUR_TABLE), "RGBA")
    file = io.BytesIO()
    image.save(file, "PNG")
    return base64.b64encode(file.getvalue()).decode()


def _overlay(sample: Sample, box: Box, colour: str) -> _Overlay:
    clipped = [min(1, max(0, fraction)) for fraction in sample.normalised(box)]
    percentages = [100 * fraction for fraction in clipped]
    return _Overlay(corners_percent=percentages, title=box.title, colour=colour, text_colour=text_colour_on(colour))


def _pose(sample: Sample, box: Box, edges: tuple[tuple[int, int], ...], colour: str) -> _Pose:
    width, height = sample.extent
    points = {}
    for place, point in enumerate(box.keypoints):
        x = round(100 * point.x / width, _PERCENT_DIGITS)
        y = round(100 * point.y / height, _PERCENT_DIGITS)
        if point.visibility != UNLABELLED and 0 <= x <= 100 and 0 <= y <= 100:
            points[place] = _Point(x, y, is_visible=point.visibility == VISIBLE)
    joined = [(points[start], points[end]) for start, end in edges if start in points and end in points]
    return _Pose(points=list(points.values()), edges=joined, colour=colour)
