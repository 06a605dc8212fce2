"""The boxes of the shapes that the VGG Image Annotator draws."""

from collections.abc import Mapping
from typing import Any

from ...model.label_row import LabelRow
from ...model.language import tr_lazy
from ...model.sample import Box
from ..rows import Point, add_bounding_box, note_ignored_shape
from ..values import BadValue, parse_name, parse_number
from .ellipses import add_ellipse, turned_axes


def add_shape(row: LabelRow, shape: Mapping[str, Any], class_name: str) -> None:
    """Add the box of a region's `shape_attributes`, or a note if it has none. Raises one of the MALFORMED_ERRORS."""
    kind = parse_name(shape["name"])
    if kind == "rect":
        left, top, width, height = _numbers(shape, "x", "y", "width", "height")
        row.boxes += (Box(xmin=left, ymin=top, xmax=left + width, ymax=top + height, name=class_name, line=row.line),)
    elif kind == "extreme rectangle":  # The object's leftmost, topmost, rightmost and lowest points.
        xs, ys = zip(*_points(shape), strict=True)
        row.boxes += (Box(xmin=min(xs), ymin=min(ys), xmax=max(xs), ymax=max(ys), name=class_name, line=row.line),)
    elif kind == "polygon":
        add_bounding_box(row, tr_lazy("polygon"), _points(shape), class_name)
    elif kind == "circle":
        centre_x, centre_y, radius = _numbers(shape, "cx", "cy", "r")
        add_ellipse(row, tr_lazy("circle"), (centre_x, centre_y), turned_axes(radius, radius), class_name)
    elif kind == "extreme circle":
        centre, radius = _circle_through(*_points(shape))
        add_ellipse(row, tr_lazy("circle"), centre, turned_axes(radius, radius), class_name)
    elif kind == "ellipse":
        centre_x, centre_y, radius_x, radius_y = _numbers(shape, "cx", "cy", "rx", "ry")
        axes = turned_axes(radius_x, radius_y, radians=parse_number(shape.get("theta") or 0))
        add_ellipse(row, tr_lazy("ellipse"), (centre_x, centre_y), axes, class_name)
    else:
        note_ignored_shape(row, kind)


def _numbers(shape: Mapping[str, Any], *names: str) -> list[float]:
    return [parse_number(shape[name]) for name in names]


def _points(shape: Mapping[str, Any]) -> list[Point]:
    xs = map(parse_number, shape["all_points_x"])
    ys = map(parse_number, shape["all_points_y"])
    return list(zip(xs, ys, strict=True))


def _circle_through(first: Point, second: Point, third: Point) -> tuple[Point, float]:
    """Its centre and its radius."""
    origin = complex(*first)
    a = complex(*second) - origin
    b = complex(*third) - origin
    cross_product = (a.conjugate() * b).imag
    if not cross_product:
        raise BadValue(tr_lazy("The three points of a circle lie on one line."))
    to_centre = (abs(a) ** 2 * b - abs(b) ** 2 * a) / (2j * cross_product)
    centre = origin + to_centre
    return (centre.real, centre.imag), abs(to_centre)
