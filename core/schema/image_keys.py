"""Telling which features hold images, and whether those are raw pixels."""

import math
import re
from collections.abc import Sequence
from enum import IntEnum, auto
from itertools import islice

from ..images.limits import ImageError
from ..images.pixels import decode_with_pillow
from ..images.raw import VALUE_BYTES, has_rows
from ..layouts.field import values_of
from ..layouts.image_fields import IMAGE_FILE, ShapeField
from ..layouts.stored import StoredImage, stored_image
from ..records.example import Feature, Features
from .roles import SHAPE_KEY, Columns

_IMAGE_NAME = re.compile(r"im(a?g|$)|pixel|pic|photo|frame|rgb|raw|volume|voxel|^(data|x|features?)$", re.IGNORECASE)
_NAME_FOR_NUMBERS = re.compile(r"ima?g|pixel", re.IGNORECASE)
_MASK_NAME = re.compile(r"segmentation|(^|/)([^/]*(mask|segment|annotation)|seg|label|gt)[^/]*$", re.IGNORECASE)
_TUTORIAL_KEYS = ("img_raw", "image_raw")
_VALUES_TRIED = 3  # The first image may be the broken one.
_MIN_NUMBERS = 48
_MIN_RAW_BYTES = 16
_MIN_UNNAMED_RAW_BYTES = 700
_MAX_FLAT_LEVELS = 4
_MIN_FLAT_BYTES = 48
_MAX_MASK_COLOURS = 64
_RGB_CHANNELS = 3
_IMAGE_RANKS = (3, 4, 5)


class _Rank(IntEnum):
    """How likely a feature is to be the record's main image, the least likely first."""

    NO_IMAGE = auto()
    RAW_MASK = auto()
    ENCODED_MASK = auto()
    UNNAMED_RAW = auto()
    NAMED_RAW = auto()
    IMAGE = auto()
    STANDARD_KEY = auto()


def is_text(data: bytes) -> bool:
    """Whether these bytes are words or numbers, rather than pixels."""
    head = data[:2000].decode(errors="replace")[:600]
    if "\ufffd" in head or not "".join(head.split()).isprintable():
        return False
    # Flat grey pixels are letters too, but few different ones.
    return len(set(head)) > _MAX_FLAT_LEVELS or len(data) < _MIN_FLAT_BYTES


def _could_be_pixels(stored: StoredImage, has_image_name: bool) -> bool:
    if stored.dimensions:
        return sum(side > 1 for side in stored.dimensions) > 1 and len(stored.data) >= _MIN_RAW_BYTES
    if len(stored.data) < (_MIN_RAW_BYTES if has_image_name else _MIN_UNNAMED_RAW_BYTES):
        return False
    if not stored.wrapper and is_text(stored.data):
        return False
    return has_image_name or has_rows(stored.data, stored.dtype)


def _stated_value_counts(columns: Columns) -> set[int]:
    """How many values the shapes hold that the records state. Those with two sides may as well be tables."""
    shapes = [feature for key in columns if re.fullmatch(SHAPE_KEY, key, re.IGNORECASE) for feature in columns[key]]
    return {math.prod(shape.values) for shape in shapes if shape.kind == "int64" and len(shape.values) in _IMAGE_RANKS}


def _fills_a_shape(feature: Feature, value_counts: set[int]) -> bool:
    if feature.kind != "bytes":
        return len(feature.values) in value_counts
    return any(len(feature.values[0]) / value_bytes in value_counts for value_bytes in VALUE_BYTES.values())


def _rank(key: str, feature: Feature, stated_value_counts: set[int]) -> _Rank:
    last_part = key.rpartition("/")[2]
    fills_a_shape = _fills_a_shape(feature, stated_value_counts)
    may_be_numbers = len(feature.values) >= _MIN_NUMBERS and (fills_a_shape or _NAME_FOR_NUMBERS.search(last_part))
    if feature.kind != "bytes" and not may_be_numbers:
        return _Rank.NO_IMAGE
    is_mask = bool(_MASK_NAME.search(key))
    has_image_name = bool(_IMAGE_NAME.search(last_part))
    stored = stored_image(feature)
    if stored.form == "encoded":
        return _Rank.ENCODED_MASK if is_mask else _Rank.IMAGE
    if key in _TUTORIAL_KEYS:
        return _Rank.IMAGE
    if not _could_be_pixels(stored, fills_a_shape or (has_image_name and not is_mask)):  # A label may be a vector.
        return _Rank.NO_IMAGE
    if is_mask:
        return _Rank.RAW_MASK
    return _Rank.NAMED_RAW if has_image_name else _Rank.UNNAMED_RAW


def find_image_keys(columns: Columns) -> list[str]:
    """The keys that hold images, the likeliest main image first."""
    ranks = {}
    value_counts = _stated_value_counts(columns)
    for key in sorted(columns):
        if key == IMAGE_FILE.image_key:
            ranks[key] = _Rank.STANDARD_KEY
            continue
        filled = (feature for feature in columns[key] if any(feature.values))
        tried = islice(filled, _VALUES_TRIED)
        ranks[key] = max((_rank(key, feature, value_counts) for feature in tried), default=_Rank.NO_IMAGE)
    keys = [key for key, rank in ranks.items() if rank != _Rank.NO_IMAGE]
    return sorted(keys, key=ranks.__getitem__, reverse=True)


def _is_mask_file(feature: Feature) -> bool:
    """Whether a feature is one image file with few colours. The target of denoising or upscaling has many."""
    stored = stored_image(feature)
    if len(feature.values) != 1 or stored.form != "encoded":
        return False
    try:
        return decode_with_pillow(stored.data).convert("RGB").getcolors(_MAX_MASK_COLOURS) is not None
    except ImageError:
        return False


def _is_raw_mask(feature: Feature, pixel_counts: set[int]) -> bool:
    """Whether a feature has one byte for each pixel of an image, and few different ones."""
    data = feature.values[0] if feature.kind == "bytes" and len(feature.values) == 1 else b""
    return len(data) in pixel_counts and len(set(data)) <= _MAX_MASK_COLOURS


def find_class_mask(columns: Columns, keys: list[str], height_key: str, width_key: str) -> str:
    """The first of these keys of images that holds masks under a name such as label or annotation, or else ""."""
    sides = zip(columns.get(height_key, ()), columns.get(width_key, ()), strict=False)
    pixel_counts = {
        math.prod([*height.values[:1], *width.values[:1]])
        for height, width in sides
        if height.kind == width.kind == "int64"
    }
    for key in filter(_MASK_NAME.search, keys):
        tried = columns[key][:_VALUES_TRIED]
        if 2 * sum(_is_mask_file(one) or _is_raw_mask(one, pixel_counts) for one in tried) > len(tried):
            return key
    return ""


def holds_raw_pixels(records: Sequence[Features], key: str, shape: ShapeField) -> bool:
    """What most of the records say: one of them may be broken, or its pixels may begin like an image file."""
    votes = 0
    for features in records:
        stored = stored_image(features.get(key))
        if key == IMAGE_FILE.image_key:  # There, anything else is a broken image unless the record says "raw".
            stated_format = features.get(IMAGE_FILE.format_key)
            may_be_raw = stated_format is None or stated_format.values[:1] in ([b"raw"], [b"RAW"])
            if stored.form == "encoded" or not may_be_raw:
                return False
        if stored.form == "absent":
            continue
        heights = values_of(features, shape.height_key, "int64")
        widths = values_of(features, shape.width_key, "int64")
        fills_its_size = heights and widths and len(stored.data) == _RGB_CHANNELS * heights[0] * widths[0]
        votes += 1 if stored.form == "raw" or fills_its_size else -1
    return votes > 0
