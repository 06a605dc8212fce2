"""From features back to a sample, and how two samples differ."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from ..model.language import tr
from ..model.sample import Box, Corners, Label, Sample, show_corners
from ..records.example import Features
from .keys import Keys

_PIXELS_ABOVE = 2.0  # A sloppy fraction is a little over 1; a box in pixels is far over.


def values_of(features: Features, key: str, *kinds: str) -> list[Any]:
    feature = features.get(key)
    return feature.values if feature and feature.kind in kinds else []


def _texts(features: Features, key: str) -> list[str]:
    return [value.decode(errors="replace") for value in values_of(features, key, "bytes")] if key else []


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
    return 2 * sum(min(box[2], box[3]) > _PIXELS_ABOVE or min(box[0], box[1]) > _PIXELS_ABOVE for box in corners) > len(
        corners
    )


def _labels(ids: list[Any], texts: list[str], names: Mapping[int, str]) -> list[Label]:
    labels = []
    for place in range(max(len(ids), len(texts))):
        class_id = int(ids[place]) if place < len(ids) and abs(ids[place]) < 2**63 else None
        name = texts[place] if place < len(texts) else None
        labels.append(Label(name or (None if class_id is None else names.get(class_id)), class_id))
    return labels


def to_sample(features: Features, keys: Keys, names: Mapping[int, str], size: tuple[int, int] | None = None) -> Sample:
    """`size` is the picture's real one; without it, the stated one is believed."""
    width, height = size or stated_size(features, keys)
    classes: list[Label] = []
    if keys.label or keys.label_text:
        ids = values_of(features, keys.label, "int64", "float")
        if len(ids) > 2 and set(ids) == {0, 1} and not keys.label_text:  # One-hot.
            ids = [place for place, mark in enumerate(ids) if mark]
        classes = _labels(ids[:1000], _texts(features, keys.label_text), names)
    boxes, fractions = [], False
    if (keys.xmin or keys.bbox) and (corners := stored_corners(features, keys)):
        labels = _labels(values_of(features, keys.box_label, "int64"), _texts(features, keys.box_text), names)
        if keys.box_label.endswith("bbox/label") and not keys.box_text and len(classes) == 1:
            labels = [classes[0] if label.id == classes[0].id else label for label in labels]
        labels += [Label(None)] * (len(corners) - len(labels))
        pixels = in_pixels(corners)
        across, down = (1, 1) if pixels or not width else (width, height)
        fractions = not (pixels or width)
        for box, label in zip(corners, labels, strict=False):
            left, top, right, bottom = (value if math.isfinite(value) else 0 for value in box)
            boxes.append(Box(left * across, top * down, right * across, bottom * down, label.name, label.id))
    name, text = _texts(features, keys.name), _texts(features, keys.text)
    return Sample(
        name[0] if name else "", tuple(classes), tuple(boxes), text[0] if text else None, None, width, height, fractions
    )


def _same_class(labelled: Label | Box, found: Label | Box, by_id: bool) -> bool:
    if found.name is None:
        return found.id == labelled.id
    return found.name == labelled.name and not (by_id and found.id not in (None, labelled.id))


def _show(label: Label | Box) -> str:
    return f"“{label.title}”" + (f" (id {label.id})" if label.name and label.id is not None else "")


def differences(labelled: Sample, found: Sample, by_id: bool = True, tolerance: float = 1e-6) -> Iterator[str]:
    """How a record's labels differ from its source's. Boxes match in any order, within `tolerance` of the picture."""
    if labelled.text != found.text and labelled.text is not None:
        yield tr("The text is “{found}”, not “{wanted}”.", found=found.text or "", wanted=labelled.text)
    if labelled.classes and labelled.classes != found.classes:
        shared = all(any(_same_class(ours, theirs, by_id) for theirs in found.classes) for ours in labelled.classes)
        if not shared or len(labelled.classes) != len(found.classes):
            theirs, ours = (", ".join(map(_show, sample.classes)) or "-" for sample in (found, labelled))
            yield tr("The class is {found}, not {wanted}.", found=theirs, wanted=ours)
    if labelled.classes or labelled.text is not None:
        return
    spare = [(box, found.normalised(box)) for box in found.boxes]
    for box in labelled.boxes:
        wanted = labelled.normalised(box)
        near = (pair for pair in spare if math.dist(pair[1], wanted) <= 2 * tolerance)
        first = next(near, None)
        match = (
            first
            if first and _same_class(box, first[0], by_id)
            else next((pair for pair in near if _same_class(box, pair[0], by_id)), first)
        )
        if match is None:
            yield tr("The box {box} of {label} is not in the record.", box=show_corners(box.corners), label=_show(box))
            continue
        spare.remove(match)
        if not _same_class(box, match[0], by_id):
            yield (
                show_corners(box.corners)
                + ": "
                + tr("The class is {found}, not {wanted}.", found=_show(match[0]), wanted=_show(box))
            )
    for box, _ in spare:
        yield tr(
            "The record's box {box} of {label} is not in the labels.", box=show_corners(box.corners), label=_show(box)
        )
