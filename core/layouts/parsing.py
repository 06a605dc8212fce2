"""From features back to a sample, and how two samples differ."""

import math
from collections.abc import Mapping
from itertools import chain, repeat, zip_longest
from typing import Any

from ..model.sample import Box, Corners, Label, Sample, known_size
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
    return Sample(
        name=name, classes=classes, boxes=tuple(boxes), text=text, size=known_size(width, height), fractions=fractions
    )
