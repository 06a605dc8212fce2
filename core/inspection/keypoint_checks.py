"""What is wrong with a record's keypoints."""

from collections.abc import Iterator
from functools import partial

from ..layouts.field import value_count
from ..layouts.keypoint_field import KeypointField
from ..model.language import tr_lazy
from ..records.example import Features
from .mask_checks import Finding

_ROUNDING = 1e-4


def _unfit_lengths(field: KeypointField, features: Features, box_count: int) -> dict[str, int]:
    """The length of each list that does not give every box the skeleton's points. Optional lists may be empty."""
    length = partial(value_count, features)
    # Where the first records told no skeleton, this record's own x values do.
    points_per_box = len(field.skeleton.names) or length(field.keypoint_x_key) // max(1, box_count)
    point_count = box_count * points_per_box
    needed = dict.fromkeys((field.keypoint_x_key, field.keypoint_y_key), point_count)
    optional = {
        field.keypoint_visibility_key: point_count,
        field.keypoint_text_key: point_count,
        field.keypoint_count_key: box_count,
    }
    needed |= {key: count for key, count in optional.items() if length(key)}
    return {key: length(key) for key, count in needed.items() if length(key) != count}


def keypoint_findings(field: KeypointField, features: Features, box_count: int) -> Iterator[Finding]:
    if unfit := _unfit_lengths(field, features, box_count):
        lengths = ", ".join(f"{key.removeprefix('image/object/')}: {count}" for key, count in unfit.items())
        message = tr_lazy("The keypoints do not fit {count:box|boxes} ({lengths}).", count=box_count, lengths=lengths)
        yield "lists-unequal", message
    for point in field.stored_points(features, size=None):
        if min(point.x, point.y) < -_ROUNDING or max(point.x, point.y) > 1 + _ROUNDING:
            place = f"({point.x:.6g}, {point.y:.6g})"
            yield "keypoint-out-of-range", tr_lazy("The keypoint {point} leaves the range from 0 to 1.", point=place)
            break
