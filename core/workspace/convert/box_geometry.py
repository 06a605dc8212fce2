"""Finding, drawing, moving and resizing boxes. Everything is in pixels of the upright image, with corners in order.

What the user changes lands on whole pixels and inside the image. What they do not change keeps its exact value.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from ...model.geometry import Corners, Size

Point = tuple[float, float]
Span = tuple[float, float]  # A box along one axis.

MIN_SIDE = 1
_ROUNDING = 0.01  # As in the check, less than this is neither an area nor an overhang.
_DECIMALS = 6  # Keeps 0.1 + 1 - 1 from ending as 0.10000000000000009.
_MENDED_SHARE = 0.05  # Of the image's side: what a box gets that has no extent inside the image.
_COPY_OFFSET_SHARE = 0.02


class Grip(NamedTuple):
    """Where a box is held. On each axis, -1 is the low edge, 1 the high edge, and 0 neither."""

    x: int = 0
    y: int = 0


INSIDE = Grip()


class Hit(NamedTuple):
    position: int
    grip: Grip


def fault_of(corners: Corners, size: Size | None) -> str | None:
    """The code of the problem for which the check would drop or repair a box."""
    left, top, right, bottom = corners
    if min(right - left, bottom - top) < _ROUNDING:
        return "box-empty"
    if size and min(right, bottom, size[0] - left, size[1] - top) < _ROUNDING:
        return "box-outside"
    if size and max(-left, -top, right - size[0], bottom - size[1]) >= _ROUNDING:
        return "box-clipped"
    return None


def smallest_at(boxes: Sequence[Corners], selected: Collection[int], point: Point, reach: float) -> Hit | None:
    """The smallest box that is at most `reach` from the point. Among equals, a selected one wins, and then the last."""
    hits = []
    for position, corners in enumerate(boxes):
        grip = _grip_at(corners, point, reach)
        if grip is not None:
            hits.append(Hit(position, grip))

    def rank(hit: Hit) -> tuple[float, bool, int]:
        left, top, right, bottom = boxes[hit.position]
        return round((right - left) * (bottom - top), _DECIMALS), hit.position not in selected, -hit.position

    return min(hits, key=rank, default=None)


def held_at(boxes: Sequence[Corners], selected: Collection[int], point: Point, reach: float) -> Hit | None:
    """What a drag from this point takes hold of: an edge of a selected box, or else the smallest box."""
    for position in selected:
        grip = _grip_at(boxes[position], point, reach)
        if grip is not None and grip != INSIDE:
            return Hit(position, grip)
    return smallest_at(boxes, selected, point, reach)


def drawn(start: Point, end: Point, size: Size) -> Corners | None:
    """The box between two points. None if it has no area inside the image."""
    left, right = sorted(_clamp(round(x), 0, size[0]) for x in (start[0], end[0]))
    top, bottom = sorted(_clamp(round(y), 0, size[1]) for y in (start[1], end[1]))
    return (left, top, right, bottom) if min(right - left, bottom - top) >= MIN_SIDE else None


def moved(boxes: Sequence[Corners], distance: Point, size: Size) -> list[Corners]:
    """The boxes moved together, as far as the image allows. One that sticks out goes no further out."""
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    dx = _clamp(round(distance[0]), min(0, -min(lefts)), max(0, size[0] - max(rights)))
    dy = _clamp(round(distance[1]), min(0, -min(tops)), max(0, size[1] - max(bottoms)))
    return [
        (_shifted(left, dx), _shifted(top, dy), _shifted(right, dx), _shifted(bottom, dy))
        for left, top, right, bottom in boxes
    ]


def resized(corners: Corners, grip: Grip, distance: Point, size: Size) -> Corners:
    """The box with the held edges dragged. An edge that passes the opposite one turns the box over."""
    left, top, right, bottom = corners
    left, right = _dragged((left, right), grip.x, distance[0], size[0])
    top, bottom = _dragged((top, bottom), grip.y, distance[1], size[1])
    return left, top, right, bottom


def with_coordinate(corners: Corners, which: int, value: float, size: Size | None) -> Corners:
    """The box with one of its four coordinates set, as near to `value` as keeps it inside and not empty."""
    limit = size[which % 2] if size else float("inf")
    opposite = corners[(which + 2) % 4]
    if which < 2 and opposite > 0:
        value = min(value, opposite - MIN_SIDE)
    elif which >= 2 and opposite < limit:
        value = max(value, opposite + MIN_SIDE)
    low, high = sorted((_clamp(value, 0, limit), opposite))  # They change places only in a box outside the image.
    left, top, right, bottom = corners
    return (left, low, right, high) if which % 2 else (low, top, high, bottom)


def mended(corners: Corners, size: Size) -> Corners:
    """The nearest box that has no fault."""
    left, top, right, bottom = corners
    left, right = _mended_span((left, right), size[0])
    top, bottom = _mended_span((top, bottom), size[1])
    return left, top, right, bottom


def copied(boxes: Sequence[Corners], size: Size) -> list[Corners]:
    """Copies that lie a little aside, so that both they and their originals are seen."""
    offset = max(MIN_SIDE, _COPY_OFFSET_SHARE * max(size))
    copies = moved(boxes, (offset, offset), size)
    return copies if copies != list(boxes) else moved(boxes, (-offset, -offset), size)


def _clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def _shifted(value: float, distance: float) -> float:
    return round(value + distance, _DECIMALS) if distance else value


def _grip_at(corners: Corners, point: Point, reach: float) -> Grip | None:
    left, top, right, bottom = corners
    x, y = point
    if not (left - reach <= x <= right + reach and top - reach <= y <= bottom + reach):
        return None
    return Grip(_edge_at((left, right), x, reach), _edge_at((top, bottom), y, reach))


def _edge_at(span: Span, value: float, reach: float) -> int:
    low, high = span
    inward = min(reach, (high - low) / 4)  # The middle of a small box is left for moving it.
    if value < low + inward:
        return -1
    return 1 if value >= high - inward else 0


def _dragged(span: Span, edge: int, distance: float, limit: float) -> Span:
    if not edge or not round(distance):
        return span
    held, fixed = span if edge < 0 else span[::-1]
    held = _clamp(round(held + distance), 0, limit)
    if abs(held - fixed) < MIN_SIDE:
        has_room = 0 <= fixed + edge * MIN_SIDE <= limit
        held = _clamp(fixed + (edge if has_room else -edge) * MIN_SIDE, 0, limit)
    return min(held, fixed), max(held, fixed)


def _mended_span(span: Span, limit: float) -> Span:
    low, high = (_clamp(value, 0, limit) for value in span)
    if high - low >= _ROUNDING:
        return low, high
    length = min(limit, max(span[1] - span[0], round(_MENDED_SHARE * limit), MIN_SIDE))
    low = min(low, limit - length)
    return low, low + length
