"""Telling which features hold images, and whether those are raw pixels."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import islice

from ..records.example import Feature, Features
from .stored import Stored, stored_image

_IMAGE_NAME = re.compile(r"im(a?g|$)|pixel|pic|photo|frame|rgb|raw|^(data|x|features?)$", re.IGNORECASE)
_NAME_FOR_NUMBERS = re.compile(r"ima?g|pixel", re.IGNORECASE)
_MASK_NAME = re.compile(r"segmentation|(^|/)([^/]*(mask|segment|annotation)|seg|label|gt)[^/]*$", re.IGNORECASE)
_VALUES_TRIED = 3  # The first image may be the broken one.
_MIN_NUMBERS = 48
_MIN_RAW_BYTES = 16
_MIN_UNNAMED_RAW_BYTES = 700
_NONE, _RAW_MASK, _ENCODED_MASK, _UNNAMED_RAW, _NAMED_RAW, _SURE, _STANDARD = range(7)


def _is_text(data: bytes) -> bool:
    """Flat grey pixels are letters too, but few different ones."""
    head = data[:2000].decode(errors="replace")[:600]
    return "\ufffd" not in head and "".join(head.split()).isprintable() and (len(set(head)) > 4 or len(data) < 48)


def _could_be_pixels(stored: Stored, named: bool) -> bool:
    if stored.dimensions:
        return sum(side > 1 for side in stored.dimensions) > 1 and len(stored.data) >= _MIN_RAW_BYTES
    if len(stored.data) < (_MIN_RAW_BYTES if named else _MIN_UNNAMED_RAW_BYTES):
        return False
    if not stored.wrapper and _is_text(stored.data):
        return False
    from ..images.raw import has_rows  # Not above, as a conversion's workers can do without Pillow.

    return named or has_rows(stored.data, stored.dtype)


def _merit(key: str, feature: Feature) -> int:
    """How good a claim the feature has to be the record's image."""
    last_part, is_mask = key.rpartition("/")[2], bool(_MASK_NAME.search(key))
    if feature.kind != "bytes" and (len(feature.values) < _MIN_NUMBERS or not _NAME_FOR_NUMBERS.search(last_part)):
        return _NONE
    stored, named = stored_image(feature), bool(_IMAGE_NAME.search(last_part))
    if stored.form == "encoded":
        return _ENCODED_MASK if is_mask else _SURE
    if key in ("img_raw", "image_raw"):
        return _SURE
    if not _could_be_pixels(stored, named or is_mask):
        return _NONE
    return _RAW_MASK if is_mask else _NAMED_RAW if named else _UNNAMED_RAW


def image_keys(columns: Mapping[str, list[Feature]], usual: Mapping[str, str]) -> list[str]:
    """The likeliest main image first. `usual` has our own names for renamed keys."""
    merits = {}
    for key in sorted(columns):
        filled = islice((feature for feature in columns[key] if any(feature.values)), _VALUES_TRIED)
        name = usual.get(key, key)
        merits[key] = (
            _STANDARD if name == "image/encoded" else max((_merit(name, one) for one in filled), default=_NONE)
        )
    return sorted(filter(merits.__getitem__, merits), key=merits.__getitem__, reverse=True)


def holds_raw_pixels(records: Sequence[Features], key: str, usual_key: str, size_keys: tuple[str, str]) -> bool:
    """What most of the records say: one of them may be broken, or its pixels may begin like an image file."""
    votes = 0
    for features in records:
        stored = stored_image(features.get(key))
        if usual_key == "image/encoded":  # There, anything else is a broken image unless the record says "raw".
            formats = features["image/format"].values if "image/format" in features else [b"raw"]
            if stored.form == "encoded" or formats[:1] not in ([b"raw"], [b"RAW"]):
                return False
        sides = [
            side
            for name in size_keys
            if name in features and features[name].kind == "int64"
            for side in features[name].values[:1]
        ]
        fills_its_size = len(sides) == 2 and len(stored.data) == 3 * math.prod(sides)
        if stored.form != "absent":
            votes += 1 if stored.form == "raw" or fills_its_size else -1
    return votes > 0
