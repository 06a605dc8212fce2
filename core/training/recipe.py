"""What there is to read, and what to do with it. Plain values, so that no TensorFlow is needed to make them."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any, Literal, NamedTuple

from ..layouts.class_field import ClassField
from ..layouts.field import FeatureSpec
from ..model.errors import UsageError
from ..model.language import N_, tr_lazy
from ..schema.schema import Schema

NORMALIZATIONS = {
    "unit": N_("0 to 1"),
    "centered": N_("-0.5 to 0.5"),
    "standardize": N_("Standardise each image"),
}
USUAL_SHUFFLE = 1000
MIN_BOX_SHARE = 0.25  # A box with less of its area left after a crop no longer shows its object.

Size = tuple[int, int]  # Height, width.


def _require(holds: bool, option: str, form: str, typed: object) -> None:
    if not holds:
        raise UsageError(tr_lazy("{option} takes {form}, not “{typed}”.", option=option, form=form, typed=typed))


def _is_pair(value: Any) -> bool:
    return hasattr(value, "__len__") and len(value) == 2


def _is_count(value: Any) -> bool:
    return isinstance(value, Integral) and int(value) > 0


def _is_size(value: Any) -> bool:
    return _is_pair(value) and all(map(_is_count, value))


@dataclass(frozen=True)
class Augment:
    """A random crop to (height, width), a mirror image half of the time, a brightness shift of up to so many
    levels of 255 either way, and a contrast factor between two bounds."""

    crop: Size | None = None
    flip: bool = False
    brightness: float = 0
    contrast: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        _require(self.crop is None or _is_size(self.crop), "crop", "(height, width)", self.crop)
        _require(0 <= (self.brightness or 0) <= 255, "brightness", "0…255", self.brightness)
        if (bounds := self.contrast) is not None:
            _require(_is_pair(bounds) and 0 <= bounds[0] <= bounds[1], "contrast", "(low, high)", bounds)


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

    def require_room_to_crop(self, size: Size) -> None:
        if (crop := self.augment.crop) and (crop[0] > size[0] or crop[1] > size[1]):
            raise UsageError(tr_lazy("The crop {crop} is larger than the images, {size}.", crop=crop, size=size))


class Pixels(NamedTuple):
    """How raw pixels are stored."""

    channels: int = 3
    dtype: str = "uint8"
    bgr: bool = False
    planar: bool = False

    @property
    def decoded_dtype(self) -> str:
        """Lists of integers hold bytes in practice; what bytes cannot hold becomes float32."""
        return "uint8" if self.dtype in ("uint8", "int32", "int64") else "float32"


# "ids" become multi-hot; "values" are handed over as stored.
Target = Literal["id", "ids", "one-hot", "values", "text", "boxes", "pixel-boxes", "none"]
_CLASS_TARGETS: dict[str, Target] = {
    "id": "id",
    "ids": "ids",
    "one-hot": "one-hot",
    "multi-hot": "values",
    "values": "values",
    "names": "text",
}


class Recipe(NamedTuple):
    """How to read one set of records."""

    files: tuple[tuple[str, str, str | None], ...]  # Path, compression, split.
    schema: Schema
    class_count: int = 0
    size: Size | None = None  # Known to be every image's. Raw pixels without it state their own.
    seen_sizes: frozenset[Size] = frozenset()
    pixels: Pixels = Pixels()
    wrapper: str = ""
    record_count: int | None = None
    has_target: bool = True  # Without one, only the image's features are parsed.

    @property
    def target_specs(self) -> list[FeatureSpec]:
        """The features that make the target. Of boxes, the corners come first."""
        label = self.schema.label
        return [spec for spec in label.describe() if spec.is_target] if label and self.has_target else []

    @property
    def target(self) -> Target:
        schema = self.schema
        if schema.boxes and self.has_boxes:
            return "pixel-boxes" if schema.boxes.in_pixels else "boxes"
        if isinstance(schema.label, ClassField):
            return _CLASS_TARGETS[schema.label.form]
        if not self.target_specs:
            return "none"
        return "text" if schema.task.has_text else "values"

    @property
    def target_dtype(self) -> str:
        """Of the stored labels or corners."""
        return self.target_specs[0].dtype if self.target_specs else "int64"

    @property
    def has_boxes(self) -> bool:
        return self.schema.task.has_boxes

    @property
    def pads_images(self) -> bool:
        """Whether a batch may hold images of different sizes."""
        return self.schema.task.has_boxes or self.schema.task.has_text

    @property
    def may_flip(self) -> bool:
        return not self.schema.task.has_text

    @property
    def sizes_differ(self) -> bool:
        return len(self.seen_sizes) > 1

    @property
    def raw_shape(self) -> tuple[int, int, int] | None:
        return (*self.size, self.pixels.channels) if self.schema.image.raw and self.size else None

    @property
    def corner_keys(self) -> list[str]:
        """In the target's order, or the one key that holds all four."""
        return self.schema.boxes.corner_keys if self.schema.boxes and self.has_boxes else []

    @property
    def label_key(self) -> str:
        """The key of the text, or of the class ids, or failing that of the class names; "" if there is none."""
        after_corners = self.target_specs[len(self.corner_keys) :]
        return after_corners[0].key if after_corners else ""

    def features(self) -> dict[str, FeatureSpec]:
        """The features to parse, by key."""
        image, shape = self.schema.image, self.schema.shape
        is_list = self.wrapper == "numbers"
        specs = [FeatureSpec(key=image.image_key, dtype=self.pixels.dtype if is_list else "string", is_list=is_list)]
        if image.raw and not self.size:
            sides = [shape.height_key, shape.width_key] if shape.height_key and shape.width_key else [shape.shape_key]
            specs += [spec for spec in shape.describe() if spec.key in sides]
        return {spec.key: spec for spec in specs + self.target_specs}

    def needs_padding(self, load_options: LoadOptions) -> bool:
        """Whether the images of a batch may differ in size."""
        return self.pads_images and not (self.size or load_options.size or load_options.augment.crop)


def compression_type(compression: str) -> str:
    return "" if compression == "none" else compression.upper()
