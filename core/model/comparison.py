"""How the labels in a record differ from those of its source."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from .geometry import show_corners
from .language import Text, join_texts, tr_lazy
from .sample import Box, Label, Sample

_FLOAT32_PRECISION = 1e-6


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


def _box_differences(expected: Sample, found: Sample, by_id: bool, tolerance: float) -> Iterator[Text]:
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
        if match is None:
            yield tr_lazy(
                "The box {box} of {label} is not in the record.", box=show_corners(box.corners), label=_show(box)
            )
            continue
        unmatched.remove(match)
        if not _same_class(box, match[0], by_id):
            yield join_texts(show_corners(box.corners), _other_class([box], [match[0]]), separator=": ")
    for box, _ in unmatched:
        yield tr_lazy(
            "The record's box {box} of {label} is not in the labels.", box=show_corners(box.corners), label=_show(box)
        )


def differences(expected: Sample, found: Sample, by_id: bool = True, tolerance: float = 1e-6) -> Iterator[Text]:
    """Each way in which `found` differs. Boxes match in any order, within `tolerance` of the image's sides."""
    if expected.plain_label is not None:
        if expected.plain_label != found.plain_label:
            yield tr_lazy("The label is “{found}”, not “{wanted}”.", found=found.caption, wanted=expected.caption)
    elif not expected.classes:
        yield from _box_differences(expected, found, by_id, tolerance)
    elif found.target:
        if not _are_same_values(expected.classes, found.target):
            yield tr_lazy("The label is “{found}”, not “{wanted}”.", found=found.caption, wanted=expected.caption)
    elif expected.classes != found.classes:
        shared = all(any(_same_class(ours, theirs, by_id) for theirs in found.classes) for ours in expected.classes)
        if not shared or len(expected.classes) != len(found.classes):
            yield _other_class(expected.classes, found.classes)
