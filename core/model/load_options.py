"""How records are prepared for training. These are plain values, so that no TensorFlow is needed to make them."""

import math
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from .errors import UsageError, wrong_option_value
from .language import N_, Text, tr_lazy, typed_or_shown

NORMALIZATIONS = {
    "unit": N_("0 to 1"),
    "centered": N_("-0.5 to 0.5"),
    "standardize": N_("Standardise each image"),
}
DEFAULT_SHUFFLE = 1000

Size = tuple[int, int]  # Height, width.


def _require(is_valid: bool, option: str, expected: str, given: object) -> None:
    if not is_valid:
        raise wrong_option_value(option, expected, given)


def _is_pair(value: Any) -> bool:
    return hasattr(value, "__len__") and len(value) == 2


def _is_count(value: Any) -> bool:
    return isinstance(value, Integral) and int(value) > 0


def _is_size(value: Any) -> bool:
    return _is_pair(value) and all(map(_is_count, value))


def _show(size: Size) -> Text:
    """A size as it is given: a pair in Python, and width x height in the window."""
    return typed_or_shown(str(size), f"{size[1]}x{size[0]}")


@dataclass(frozen=True)
class Augment:
    """Random changes to each image.

    They are a crop to (height, width), a mirror image half of the time, a brightness shift of up to so many levels of
    255 either way, and a contrast factor between two bounds.
    """

    crop: Size | None = None
    flip: bool = False
    brightness: float = 0
    contrast: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        _require(self.crop is None or _is_size(self.crop), "crop", "(height, width)", self.crop)
        _require(0 <= (self.brightness or 0) <= 255, "brightness", "0…255", self.brightness)
        bounds = self.contrast
        if bounds is not None:
            _require(_is_pair(bounds) and 0 <= bounds[0] <= bounds[1] < math.inf, "contrast", "(low, high)", bounds)


@dataclass(frozen=True)
class LoadOptions:
    """The arguments of `load_dataset` that shape its output."""

    size: Size | None = None
    batch_size: int | None = None
    shuffle: int = 0
    epochs: int | None = 1
    normalize: str | None = None
    augment: Augment = Augment()
    seed: int | None = None

    def __post_init__(self) -> None:
        _require(self.size is None or _is_size(self.size), "size", "(height, width)", self.size)
        _require(self.batch_size is None or _is_count(self.batch_size), "batch_size", "1, 2, 3…", self.batch_size)
        _require(not self.shuffle or _is_count(self.shuffle), "shuffle", "0, 1, 2…", self.shuffle)
        _require(self.epochs is None or _is_count(self.epochs), "epochs", "None, 1, 2…", self.epochs)
        _require(self.normalize in (None, *NORMALIZATIONS), "normalize", ", ".join(NORMALIZATIONS), self.normalize)
        if self.size:
            self.require_room_to_crop(self.size)

    @property
    def augments(self) -> bool:
        return self.augment != Augment()

    def require_room_to_crop(self, size: Size) -> None:
        """Raise UsageError if the crop is larger than an image of this size."""
        crop = self.augment.crop
        if crop and (crop[0] > size[0] or crop[1] > size[1]):
            message = tr_lazy("The crop {crop} is larger than the images, {size}.", crop=_show(crop), size=_show(size))
            raise UsageError(message)
