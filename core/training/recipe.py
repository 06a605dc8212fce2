"""What there is to read, and what to do with it. Plain values, so that no TensorFlow is needed to make them."""

from dataclasses import dataclass
from typing import NamedTuple

from ..layouts.keys import Keys
from ..model.errors import UsageError
from ..model.language import later, tr

NORMALIZATIONS = {
    "unit": later("0 to 1"),
    "centered": later("-0.5 to 0.5"),
    "standardize": later("Standardise each image"),
}
MIN_BOX_SHARE = 0.25  # A box with less of its area left after a crop no longer shows its object.


@dataclass(frozen=True)
class Augment:
    """A random crop to (height, width), a mirror image half of the time, a brightness shift of up to so many
    levels of 255 either way, and a contrast factor between two bounds."""

    crop: tuple[int, int] | None = None
    flip: bool = False
    brightness: float = 0
    contrast: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        wrong_crop = self.crop is not None and (len(self.crop) != 2 or min(self.crop) < 1)
        wrong_contrast = self.contrast is not None and not 0 <= self.contrast[0] <= self.contrast[-1]
        if wrong_crop or wrong_contrast or self.brightness < 0:
            raise UsageError(tr("Augment takes crop=(height, width), a brightness from 0, and contrast=(low, high)."))


@dataclass(frozen=True)
class Treatment:
    """The arguments of `load_dataset` that shape its output."""

    size: tuple[int, int] | None = None
    batch_size: int | None = None
    shuffle: int = 0
    epochs: int | None = 1
    normalize: str | None = None
    augment: Augment = Augment()
    seed: int | None = None

    def __post_init__(self) -> None:
        if self.normalize not in (None, *NORMALIZATIONS):
            form = ", ".join(NORMALIZATIONS)
            raise UsageError(
                tr("{option} takes {form}, not “{typed}”.", option="normalize", form=form, typed=self.normalize)
            )
        if self.size is not None and (len(self.size) != 2 or min(self.size) < 1):
            raise UsageError(
                tr("{option} takes {form}, not “{typed}”.", option="size", form="(height, width)", typed=self.size)
            )
        crop = self.augment.crop
        if self.size and crop and (crop[0] > self.size[0] or crop[1] > self.size[1]):
            raise UsageError(tr("The crop {crop} is larger than the pictures, {size}.", crop=crop, size=self.size))


class Recipe(NamedTuple):
    """`files` are (path, compression, split). Raw pixels without `raw_shape` have their size in each record."""

    files: tuple[tuple[str, str, str | None], ...]
    layout: str
    keys: Keys
    raw_shape: tuple[int, int, int] | None = None
    class_count: int = 0
    multi_label: bool = False
    one_hot: bool = False
    raw_channels: int = 3
    raw_dtype: str = "uint8"
    raw_bgr: bool = False
    raw_planar: bool = False
    wrapper: str = ""
    label_kind: str = "int64"
    sizes_differ: bool = False


def compression_type(compression: str) -> str:
    return "" if compression == "none" else compression.upper()
