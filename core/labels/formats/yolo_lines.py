"""What the numbers of a YOLO line mean, when there are more than a box has.

After the class comes a polygon, or a box with or without keypoints. A detector adds its confidence, and a tracker the
track's id. Nothing in the line says which it is, so the set's lines are looked at together.
"""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations, pairwise
from typing import NamedTuple

from ..rows import Point
from ..sampling import most
from ..values import BadValue, parse_number

Values = Sequence[float]  # A line's numbers after its class.

BOX_VALUES = 4
MIN_POLYGON_VALUES = 6

_QUADRILATERAL_VALUES = 8
_MAX_FRACTION = 1.5  # A shape may reach past the image's edge.
_EDGE_TOLERANCE = 0.02
_KEYPOINT_REACH = 0.6  # From the box's centre, in its sides: a keypoint may be a little outside.
_VISIBILITIES = {0, 1, 2}
_MAX_POINTS_TRACED = 30
_MIN_AREA = 1e-9
_MIN_TRIANGLES_TO_DOUBT = 4


class KeypointShape(NamedTuple):
    """How many keypoints follow each box, and whether each has 2 values or, with its visibility, 3."""

    points: int
    dimensions: int

    @property
    def values(self) -> int:
        return self.points * self.dimensions


def parse_readable_lines(lines: Sequence[str]) -> list[Values]:
    """The values of those lines that have a class and at least a box."""
    parsed: list[Values] = []
    for text in lines:
        with suppress(BadValue):  # Reading the line will report it.
            parsed.append([parse_number(word) for word in text.split()][1:])
    return [values for values in parsed if len(values) >= BOX_VALUES]


def are_fractions(values: Values) -> bool:
    return max(values) <= _MAX_FRACTION


def count_values_after_polygons(lines: Sequence[Values]) -> int:
    """How many values follow the points in each line: none, one, or a confidence and a track."""
    if not lines or min(map(len, lines)) <= MIN_POLYGON_VALUES:
        return 0
    if all(len(values) % 2 for values in lines):
        return 1
    end_in_tracks = all(_is_track(values[-1]) and are_fractions(values[:-1]) for values in lines)
    return 2 if end_in_tracks and any(values[-1] > 1 for values in lines) else 0


def name_extra_values(extras: Values, keypoint_values: int | None) -> tuple[str, ...]:
    """What follows a shape, as unused fields. `keypoint_values` is how many are keypoints, or None if that is unknown."""
    if keypoint_values is None or not 0 <= len(extras) - keypoint_values <= 2:
        is_detection = len(extras) == 1 or (len(extras) == 2 and _is_track(extras[1]))
        keypoint_values = 0 if is_detection else len(extras)
    names = ("keypoints",) if any(extras[:keypoint_values]) else ()
    last_values = extras[keypoint_values:]
    if len(last_values) == 2:
        return (*names, "confidence", "track")
    if any(last_values):
        return (*names, "track" if last_values[0] > 1 and _is_track(last_values[0]) else "confidence")
    return names


def possible_box_formats(lines: Sequence[Values]) -> list[str]:
    """What the long lines can be: "polygon", "center" for a box and more, or both. Empty if there are none."""
    long_lines = [values for values in lines if len(values) >= MIN_POLYGON_VALUES]
    if not long_lines:
        return []
    extra_count = count_values_after_polygons(lines)
    outlines = [values[: len(values) - extra_count] for values in long_lines]
    have_visibilities = all(map(_has_visibilities, long_lines))
    if all(are_fractions(values[:BOX_VALUES]) for values in long_lines):
        have_visible_keypoints = have_visibilities and not all(map(are_fractions, long_lines))
        if have_visible_keypoints or not most(map(are_fractions, outlines), min_share=0.5):
            return ["center"]

    # A pose set has the same number of keypoints in every line, and a tracker gives most of its boxes an id.
    lengths = set(map(len, lines))
    if lengths <= {MIN_POLYGON_VALUES - 1, MIN_POLYGON_VALUES} and all(map(_is_tracked_box, long_lines)):
        return ["polygon", "center"]
    if len(lengths) > 1 or not all(map(_is_box_with_keypoints, long_lines)):
        return ["polygon"]
    # Any three points make a triangle, so it says nothing that they do.
    are_many_triangles = len(outlines[0]) == MIN_POLYGON_VALUES and len(outlines) >= _MIN_TRIANGLES_TO_DOUBT
    # Polygons that are drawn by hand differ in their number of points, unless they are quadrilaterals.
    are_alike = len(outlines) > 1 and len(outlines[0]) > _QUADRILATERAL_VALUES
    if have_visibilities or are_many_triangles or are_alike or not all(map(_is_outline, outlines)):
        return ["polygon", "center"]
    return ["polygon"]


def guess_keypoint_shape(lines: Sequence[Values]) -> KeypointShape | None:
    """The shape that fits the most lines, if they can be boxes with keypoints. Of equals, it has the most points."""
    counts = Counter(shape for values in lines for shape in _keypoint_shapes(values))
    if not counts:
        return None
    shape = max(counts, key=lambda shape: (counts[shape], shape.points))
    return shape if 2 * counts[shape] > sum(len(values) > BOX_VALUES for values in lines) else None


def _is_track(value: float) -> bool:
    return value >= 1 and value.is_integer()


def _has_visibilities(values: Values) -> bool:
    """Whether the values after a box are triples that each end in 0, 1 or 2."""
    extras = values[BOX_VALUES:]
    return len(extras) % 3 == 0 and _VISIBILITIES.issuperset(extras[2::3])


def _starts_with_box(values: Values) -> bool:
    """Whether the first values make a box within the image, as far as that can be told without its size."""
    centre_x, centre_y, width, height = values[:BOX_VALUES]
    if min(width, height) <= 0 or min(centre_x - width / 2, centre_y - height / 2) < -_EDGE_TOLERANCE:
        return False
    is_in_pixels = not are_fractions(values[:BOX_VALUES])
    return is_in_pixels or max(centre_x + width / 2, centre_y + height / 2) <= 1 + _EDGE_TOLERANCE


def _is_tracked_box(values: Values) -> bool:
    confidence, track = values[BOX_VALUES:]
    return _starts_with_box(values) and confidence <= 1 and _is_track(track)


def _is_box_with_keypoints(values: Values) -> bool:
    return _starts_with_box(values) and bool(_shapes_inside_box(values))


def _keypoint_shapes(values: Values) -> set[KeypointShape]:
    """What the values after a box can be. Visibilities tell triples wherever their points lie."""
    extras = values[BOX_VALUES:]
    if not extras or min(values[2:BOX_VALUES]) <= 0:
        return set()
    if _has_visibilities(values) and any(extras[2::3]):
        return {KeypointShape(len(extras) // 3, 3)}
    return {
        shape
        for shape in _shapes_inside_box(values)
        if shape.dimensions == 2 or _can_be_visibilities(extras[2 : shape.values : 3])
    }


def _can_be_visibilities(values: Values) -> bool:
    return _VISIBILITIES.issuperset(values) or all(0 <= value <= 1 for value in values)


def _shapes_inside_box(values: Values) -> list[KeypointShape]:
    """The ways to take the values after a box as pairs or triples that lie in it. A confidence and a track may follow."""
    centre_x, centre_y, width, height = values[:BOX_VALUES]

    def is_inside(x: float, y: float) -> bool:
        is_unlabelled = x <= 0 and y <= 0
        return is_unlabelled or max(abs(x - centre_x) / width, abs(y - centre_y) / height) <= _KEYPOINT_REACH

    shapes = []
    for last_count in (0, 1, 2) if _is_track(values[-1]) else (0, 1):
        keypoints = values[BOX_VALUES : len(values) - last_count]
        for step in (2, 3):
            if len(keypoints) % step == 0 and most(map(is_inside, keypoints[::step], keypoints[1::step])):
                shapes.append(KeypointShape(len(keypoints) // step, step))
    return shapes


def _is_outline(values: Values) -> bool:
    """Whether the points enclose an area, without crossing their own path on the first part of the way."""
    points = list(zip(values[::2], values[1::2], strict=False))
    edges = list(pairwise([*points, points[0]]))
    area = sum(_turn(points[0], start, end) for start, end in edges) / 2
    crossings = (_cross(*first, *second) for first, second in combinations(edges[:_MAX_POINTS_TRACED], 2))
    return abs(area) > _MIN_AREA and not any(crossings)


def _cross(start: Point, end: Point, other_start: Point, other_end: Point) -> bool:
    """Whether each of two edges has its ends on opposite sides of the other."""
    splits_other = _turn(start, end, other_start) * _turn(start, end, other_end) < 0
    return splits_other and _turn(other_start, other_end, start) * _turn(other_start, other_end, end) < 0


def _turn(first: Point, second: Point, third: Point) -> float:
    """Twice the area of a triangle, with a sign for the direction in which it is drawn."""
    return (second[0] - first[0]) * (third[1] - first[1]) - (second[1] - first[1]) * (third[0] - first[0])
