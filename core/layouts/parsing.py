"""From features back to a sample, and how two samples differ."""

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, repeat, zip_longest
from typing import Any

from ..model.language import tr
from ..model.sample import Box, Corners, Label, Sample, show_corners
from ..records.example import Features
from .keys import Keys

_PIXELS_ABOVE = 2.0  # A sloppy fraction is a little over 1; a box in pixels is far over.
_MAX_CLASSES = 1000  # More values under "label" are a mask or an embedding.


def values_of(features: Features, key: str, *kinds: str) -> list[Any]:
    feature = features.get(key)
    return feature.values if feature and feature.kind in kinds else []


def _text(features: Features, key: str) -> str | None:
    values: list[bytes] = values_of(features, key, "bytes")
    return values[0].decode(errors="replace") if values else None


def stated_size(features: Features, keys: Keys) -> tuple[int, int]:
    """The width and height that the record states; 0 where it does not."""
    sides = values_of(features, keys.height, "int64")[:1] + values_of(features, keys.width, "int64")[:1]
    sides = sides if len(sides) == 2 else values_of(features, keys.shape, "int64")[:2]
    return (sides[1], sides[0]) if len(sides) == 2 and 0 < min(sides) <= max(sides) < 2**31 else (0, 0)


def stored_corners(features: Features, keys: Keys) -> list[Corners]:
    if keys.xmin:
        lists = [values_of(features, key, "float", "int64") for key in (keys.xmin, keys.ymin, keys.xmax, keys.ymax)]
        return list(zip(*lists, strict=False))
    flat = values_of(features, keys.bbox, "float")
    return list(zip(flat[1::4], flat[::4], flat[3::4], flat[2::4], strict=False))


def in_pixels(corners: list[Corners]) -> bool:
    """Whether most boxes are far from being fractions, both across and down."""
    large = sum(min(max(left, right), max(top, bottom)) > _PIXELS_ABOVE for left, top, right, bottom in corners)
    return 2 * large > len(corners)


def _label(number: float | None, text: bytes | None, names: Mapping[int, str]) -> Label:
    if number is None and text and len(text) in (1, 4, 8) and text[-1] < 9:  # What label.tobytes() gives.
        number, text = int.from_bytes(text, "little"), None
    name = text.decode(errors="replace") if text else None
    if number is None:
        return Label(name)
    if number % 1 or not abs(number) < 2**63:  # A regression target is no class id.
        return Label(name or f"{number:.6g}")
    return Label(name or names.get(int(number)), int(number))


def _classes(features: Features, keys: Keys, names: Mapping[int, str]) -> tuple[Label, ...]:
    ids = values_of(features, keys.label, "int64", "float")
    if len(ids) > 2 and set(ids) == {0, 1} and not keys.label_text:  # One-hot.
        ids = [place for place, mark in enumerate(ids) if mark]
    pairs = zip_longest(ids[:_MAX_CLASSES], values_of(features, keys.label_text, "bytes")[:_MAX_CLASSES])
    return tuple([_label(number, text, names) for number, text in pairs])


def _box_labels(features: Features, keys: Keys, names: Mapping[int, str], classes: tuple[Label, ...]) -> list[Label]:
    if keys.box_label.endswith("bbox/label") and len(classes) == 1 and classes[0].id is not None:
        names = {classes[0].id: classes[0].name} if classes[0].name else names  # ImageNet names only the image's class.
    pairs = zip_longest(
        values_of(features, keys.box_label, "int64", "float"), values_of(features, keys.box_text, "bytes")
    )
    return [_label(number, text, names) for number, text in pairs]


def to_sample(features: Features, keys: Keys, names: Mapping[int, str], size: tuple[int, int] | None = None) -> Sample:
    """`size` is the image's real one; without it, the stated one is believed."""
    width, height = size or stated_size(features, keys)
    classes = _classes(features, keys, names) if keys.label or keys.label_text else ()
    boxes, fractions = [], False
    if keys.has_boxes and (corners := stored_corners(features, keys)):
        pixels = in_pixels(corners)
        across, down = (1, 1) if pixels or not width else (width, height)
        fractions = not (pixels or width)
        labels = chain(_box_labels(features, keys, names, classes), repeat(Label(None)))
        for box, label in zip(corners, labels, strict=False):
            left, top, right, bottom = [float(value) if math.isfinite(value) else 0 for value in box]
            boxes.append(Box(left * across, top * down, right * across, bottom * down, label.name, label.id))
    name, text = _text(features, keys.name) or "", _text(features, keys.text)
    return Sample(name, classes, tuple(boxes), text, None, width, height, fractions)


def _same_class(labelled: Label | Box, found: Label | Box, by_id: bool) -> bool:
    if found.name == labelled.name and found.name is not None:
        return not by_id or found.id in (None, labelled.id)
    # Where one side has only a number, that is all there is to compare.
    return found.id == labelled.id and (found.name is None or (labelled.title.isdecimal() and not by_id))


def _show(label: Label | Box) -> str:
    return f"“{label.title}”" + (f" (id {label.id})" if label.name and label.id is not None else "")


def _other_class(labelled: Iterable[Label | Box], found: Iterable[Label | Box]) -> str:
    ours, theirs = (", ".join(map(_show, labels)) or "-" for labels in (labelled, found))
    return tr("The class is {found}, not {wanted}.", found=theirs, wanted=ours)


def _box_differences(labelled: Sample, found: Sample, by_id: bool, tolerance: float) -> Iterator[str]:
    spare = [(box, found.normalised(box)) for box in found.boxes]
    for box in labelled.boxes:
        wanted, match = labelled.normalised(box), None
        for pair in spare:
            if math.dist(pair[1], wanted) <= 2 * tolerance:
                if _same_class(box, pair[0], by_id):
                    match = pair
                    break
                match = match or pair
        if match is None:
            yield tr("The box {box} of {label} is not in the record.", box=show_corners(box.corners), label=_show(box))
            continue
        spare.remove(match)
        if not _same_class(box, match[0], by_id):
            yield f"{show_corners(box.corners)}: {_other_class([box], [match[0]])}"
    for box, _ in spare:
        corners = show_corners(box.corners)
        yield tr("The record's box {box} of {label} is not in the labels.", box=corners, label=_show(box))


def differences(labelled: Sample, found: Sample, by_id: bool = True, tolerance: float = 1e-6) -> Iterator[str]:
    """How a record's labels differ from its source's. Boxes match in any order, within `tolerance` of the image."""
    if labelled.text is not None:
        if labelled.text != found.text:
            yield tr("The text is “{found}”, not “{wanted}”.", found=found.text or "", wanted=labelled.text)
    elif not labelled.classes:
        yield from _box_differences(labelled, found, by_id, tolerance)
    elif labelled.classes != found.classes:
        shared = all(any(_same_class(ours, theirs, by_id) for theirs in found.classes) for ours in labelled.classes)
        if not shared or len(labelled.classes) != len(found.classes):
            yield _other_class(labelled.classes, found.classes)
