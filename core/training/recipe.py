"""What there is to read, and what to do with it. Plain values, so that no TensorFlow is needed to make them."""

from typing import Literal, NamedTuple

from ..layouts.class_field import ClassField
from ..layouts.field import FeatureSpec
from ..model.load_options import LoadOptions, Size
from ..schema.schema import Schema

MIN_BOX_SHARE = 0.25  # A box with less of its area left after a crop no longer shows its object.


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
