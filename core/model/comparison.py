"""How the labels in a record differ from those of its source."""

import math
from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from .geometry import shared_area, show_corners
from .keypoints import Keypoint
from .language import Text, join_texts, tr_lazy
from .sample import Box, Label, Sample

_FLOAT32_PRECISION = 1e-6
EXACT = 1e-6  # The tolerance that allows for nothing but float32.


class Mismatch(NamedTuple):
    """One way in which a record differs. If it is about a box, it has that box of each side that has one."""

    message: Text
    expected: Box | None = None
    found: Box | None = None


def _same_class(expected: Label | Box, found: Label | Box, by_id: bool) -> bool:
    if found.name == expected.name and found.name is not None:
        return not by_id or found.id in (None, expected.id)
    # Where one side has only a number, that is all there is to compare.
    return found.id == expected.id and (found.name is None or (expected.title.isdecimal() and not by_id))


def _show(label: Label | Box) -> str:
    if label.name and label.id is not None:
        return f"“{label.title}” (id {label.id})"
    return f"“{label.title}”"


def _other_class(expected: Iterable[Label | Box], found: Iterable[Label | Box]) -> Text:
    wanted = ", ".join(map(_show, expected)) or "-"
    stored = ", ".join(map(_show, found)) or "-"
    return tr_lazy("The class is {found}, not {wanted}.", found=stored, wanted=wanted)


def _are_same_values(labels: Sequence[Label], values: Sequence[float]) -> bool:
    """Whether classes, which is how a table's numbers are read, spell these float32 values."""
    try:
        numbers = [float(label.title) for label in labels]
    except ValueError:
        return False
    return len(numbers) == len(values) and all(map(partial(math.isclose, rel_tol=_FLOAT32_PRECISION), numbers, values))


def _other_label(wanted: str, found: str) -> Text:
    return tr_lazy("The label is “{found}”, not “{wanted}”.", found=found, wanted=wanted)


def _value_differences(values: Sequence[float], found: Sample) -> Iterator[Text]:
    """Values are compared as float32 holds them. Another writer may have stored whole ones as class ids."""
    is_same = (
        array("f", values) == array("f", found.target) if found.target else _are_same_values(found.classes, values)
    )
    if not is_same:  # A caption rounds, and might hide the difference.
        yield _other_label(", ".join(map(str, values)), ", ".join(map(str, found.target or ())) or found.caption)


def _mask_class_differences(expected: Sample, found: Sample) -> Iterator[Text]:
    """Pixel values that stand for another class. Which classes occur is a matter of the pixels."""
    names = {label.id: label.name for label in found.classes if label.name}
    for label in expected.classes:
        if names.get(label.id, label.name) != label.name and not label.title.isdecimal():
            yield _other_class([label], [Label(names[label.id], label.id)])


def matched_boxes(
    expected: Sample, found: Sample, by_id: bool, tolerance: float
) -> Iterator[tuple[Box | None, Box | None]]:
    """Each expected box with the found one in its place, if any, and then the found boxes that are left over."""
    unmatched = [(box, found.normalised(box)) for box in found.boxes]
    for box in expected.boxes:
        corners = expected.normalised(box)
        match = None
        for candidate in unmatched:
            if math.dist(candidate[1], corners) > 2 * tolerance:
                continue
            if _same_class(box, candidate[0], by_id):
                match = candidate
                break
            match = match or candidate
        if match:
            unmatched.remove(match)
        yield box, match[0] if match else None
    for box, _ in unmatched:
        yield None, box


def _as_fractions(point: Keypoint, sample: Sample) -> tuple[float, float]:
    width, height = sample.extent
    return point.x / width, point.y / height


def _keypoint_difference(box: Box, expected: Sample, match: Box, found: Sample, tolerance: float) -> Text | None:
    """The first keypoint that differs, counted from 1."""
    if len(box.keypoints) != len(match.keypoints):
        return tr_lazy(
            "It has {found:keypoint|keypoints}, not {wanted}.", found=len(match.keypoints), wanted=len(box.keypoints)
        )
    for number, (ours, theirs) in enumerate(zip(box.keypoints, match.keypoints, strict=True), 1):
        distance = math.dist(_as_fractions(ours, expected), _as_fractions(theirs, found))
        if ours.visibility != theirs.visibility or distance > 2 * tolerance:
            wanted, stored = (f"({point.x:g}, {point.y:g}, {point.visibility})" for point in (ours, theirs))
            return tr_lazy("Keypoint {number} is {found}, not {wanted}.", number=number, found=stored, wanted=wanted)
    return None


def _moved_box(box: Box, expected: Sample, left_over: list[Box], found: Sample, by_id: bool) -> Box | None:
    """The box of the same class that overlaps `box` most, if any does."""
    corners = expected.normalised(box)

    def overlap(other: Box) -> float:
        return shared_area(corners, found.normalised(other))

    candidates = [other for other in left_over if _same_class(box, other, by_id) and overlap(other)]
    return max(candidates, key=overlap, default=None)


def _differences_in_place(
    box: Box, expected: Sample, match: Box, found: Sample, by_id: bool, tolerance: float
) -> Iterator[Text]:
    """How two boxes with the same corners differ."""
    if not _same_class(box, match, by_id):
        yield _other_class([box], [match])
    if box.keypoints and (difference := _keypoint_difference(box, expected, match, found, tolerance)):
        yield difference


def _describe_misplaced(box: Box, moved: Box | None) -> Text:
    wanted = show_corners(box.corners)
    if moved is None:
        return tr_lazy("The box {box} of {label} is not in the record.", box=wanted, label=_show(box))
    stored = show_corners(moved.corners)
    return tr_lazy("The box of {label} is {found}, not {wanted}.", label=_show(box), found=stored, wanted=wanted)


def _box_differences(expected: Sample, found: Sample, by_id: bool, tolerance: float) -> Iterator[Mismatch]:
    pairs = list(matched_boxes(expected, found, by_id, tolerance))
    left_over = [match for box, match in pairs if match and not box]
    for box, match in pairs:
        if box and match:
            for difference in _differences_in_place(box, expected, match, found, by_id, tolerance):
                yield Mismatch(join_texts(show_corners(box.corners), difference, separator=": "), box, match)
        elif box:
            moved = _moved_box(box, expected, left_over, found, by_id)
            if moved:
                left_over.remove(moved)
            yield Mismatch(_describe_misplaced(box, moved), box, moved)
    for extra in left_over:
        stored = show_corners(extra.corners)
        message = tr_lazy("The record's box {box} of {label} is not in the labels.", box=stored, label=_show(extra))
        yield Mismatch(message, found=extra)


def differences(expected: Sample, found: Sample, by_id: bool = True, tolerance: float = EXACT) -> Iterator[Mismatch]:
    """Each way in which `found` differs, short of the pixels of masks and images.

    Boxes match in any order. They and their keypoints must agree within `tolerance` of the image's sides.
    """
    if expected.target:
        yield from map(Mismatch, _value_differences(expected.target, found))
    elif expected.plain_label is not None:
        if expected.plain_label != found.plain_label:
            yield Mismatch(_other_label(expected.caption, found.caption))
    elif expected.mask:
        yield from map(Mismatch, _mask_class_differences(expected, found))
    elif not expected.classes:
        yield from _box_differences(expected, found, by_id, tolerance)
    elif found.target:
        if not _are_same_values(expected.classes, found.target):
            yield Mismatch(_other_label(expected.caption, found.caption))
    elif expected.classes != found.classes:
        shared = all(any(_same_class(ours, theirs, by_id) for theirs in found.classes) for ours in expected.classes)
        if not shared or len(expected.classes) != len(found.classes):
            yield Mismatch(_other_class(expected.classes, found.classes))
