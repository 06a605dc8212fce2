"""An ellipse as a box and an outline."""

import math

from ...model.label_row import LabelRow
from ...model.language import Text
from ...model.masks import Polygons
from ..rows import Point, add_bounding_box

Axes = tuple[Point, Point]  # An ellipse's half axes, each as (dx, dy).

_OUTLINE_POINTS = 96  # The outline is then within half a pixel of a circle that is 1,800 pixels wide.
_ANGLES = [math.tau * step / _OUTLINE_POINTS for step in range(_OUTLINE_POINTS)]
_UNIT_CIRCLE = [(math.cos(angle), math.sin(angle)) for angle in _ANGLES]


def turned_axes(radius_x: float, radius_y: float, radians: float = 0) -> Axes:
    sine = math.sin(radians)
    cosine = math.cos(radians)
    return (radius_x * cosine, radius_x * sine), (-radius_y * sine, radius_y * cosine)


def add_ellipse(row: LabelRow, shape: Text, centre: Point, axes: Axes, class_name: str) -> None:
    """Like `add_bounding_box`. The box of a turned ellipse is narrower than that of its turned frame."""
    centre_x, centre_y = centre
    (first_x, first_y), (second_x, second_y) = axes
    outline = []
    for cosine, sine in _UNIT_CIRCLE:
        outline.append(centre_x + first_x * cosine + second_x * sine)
        outline.append(centre_y + first_y * cosine + second_y * sine)
    half_width = math.hypot(first_x, second_x)
    half_height = math.hypot(first_y, second_y)
    corners = [(centre_x - half_width, centre_y - half_height), (centre_x + half_width, centre_y + half_height)]
    add_bounding_box(row, shape, corners, class_name, Polygons((tuple(outline),)))
