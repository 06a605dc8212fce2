"""The many ways in which a feature holds masks."""

import numpy as np

from ..model.geometry import Size
from ..model.masks import IGNORE, StoredMask
from ..records.example import Feature
from .stored import StoredImage, stored_image

# What the values of a raw mask may be, by the bytes that each takes.
_RAW_DTYPES = {1: ("uint8",), 2: ("uint16",), 4: ("int32", "float32"), 8: ("int64", "float64")}
_INSIDE_ABOVE = 0.5  # Of an object's mask in floats.


def _raw_mask(stored: StoredImage, size: Size) -> StoredMask | None:
    """None unless each pixel has one value, which is a whole number that a byte can hold."""
    width, height = size
    value_bytes, left_over = divmod(len(stored.data), width * height)
    sides = [side for side in stored.dimensions if side != 1]
    if left_over or (len(sides) > 1 and sides != [height, width]):
        return None
    for dtype in _RAW_DTYPES.get(value_bytes, ()):
        if stored.dtype not in (None, dtype):
            continue
        values = np.frombuffer(stored.data, dtype)
        if values.min() >= 0 and values.max() <= IGNORE and np.array_equal(values, values.astype(np.uint8)):
            return StoredMask(values.astype(np.uint8).tobytes(), size)
    return None


def stored_mask(feature: Feature | None, size: Size | None, number: int = 0) -> StoredMask | None:
    """A mask of an image of this size; None if there is none. Bytes that fit no raw mask count as a broken file."""
    stored = stored_image(feature, number)
    if stored.form == "absent":
        return None
    raw = _raw_mask(stored, size) if stored.form == "raw" and size else None
    return raw or StoredMask(stored.data)


def stored_object_masks(feature: Feature | None, size: Size | None) -> list[StoredMask | None]:
    """Each object's mask: from a value of its own, or from one stack of floats or of bytes."""
    if feature is None or not feature.values:
        return []
    if size and (feature.kind == "float" or len(feature.values) == 1):
        stored = stored_image(feature)
        pixel_count = size[0] * size[1]
        data = stored.data
        if feature.kind == "float":
            data = (np.frombuffer(data, np.float32) > _INSIDE_ABOVE).tobytes()
        is_stack = feature.kind == "float" or (stored.form == "raw" and stored.dtype in (None, "uint8"))
        if is_stack and len(data) % pixel_count == 0 and stored.dimensions[-2:] in ((), size[::-1]):
            return [StoredMask(data[start : start + pixel_count], size) for start in range(0, len(data), pixel_count)]
    if feature.kind != "bytes":
        return []
    return [stored_mask(feature, size, number) for number in range(len(feature.values))]
