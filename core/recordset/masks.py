"""Class masks and instance masks as one map of numbers, to be drawn over the image."""

from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from ..images.limits import ImageError
from ..images.pixels import decode_with_pillow
from ..layouts.keys import Keys
from ..layouts.parsing import values_of
from ..layouts.stored import stored_image
from ..records.example import Features

_IGNORED = 255  # In VOC's and Cityscapes' masks.


def _plane(features: Features, key: str, number: int, width: int, height: int) -> NDArray[np.uint8] | None:
    stored = stored_image(features[key], number)
    if stored.form == "raw" and len(stored.data) == width * height:
        return np.frombuffer(stored.data, np.uint8).reshape(height, width)
    with suppress(ImageError):  # The image is still worth showing, and the feature list shows the mask's bytes.
        image = decode_with_pillow(stored.data).resize((width, height), 0)
        return np.asarray(image if image.mode in ("L", "P") else image.convert("L"))
    return None


def _instance_planes(features: Features, key: str, width: int, height: int) -> list[NDArray[np.uint8] | None]:
    flat = values_of(features, key, "float")
    if flat and len(flat) % (width * height) == 0:
        return list((np.array(flat, np.float32) > 0.5).astype(np.uint8).reshape(-1, height, width))
    return [_plane(features, key, number, width, height) for number in range(len(values_of(features, key, "bytes")))]


def mask_of(features: Features, keys: Keys, width: int, height: int) -> NDArray[np.uint8] | None:
    """0 is the background; other values are a class, or an object's place counted from 1."""
    if not width * height:
        return None
    has_class_mask = values_of(features, keys.class_mask, "bytes")
    if has_class_mask and (classes := _plane(features, keys.class_mask, 0, width, height)) is not None:
        black_and_white = set(np.unique(classes)) == {0, _IGNORED}
        return classes if black_and_white else np.where(classes == _IGNORED, np.uint8(0), classes)
    if not (planes := _instance_planes(features, keys.instance_masks, width, height)):
        return None
    mask = np.zeros((height, width), np.uint8)
    for number, plane in enumerate(planes):
        if plane is not None:
            mask[plane > 0] = number % 254 + 1
    return mask
