"""The fields about a record's image: its bytes, shape, name and masks, and the bookkeeping that some readers want."""

from hashlib import sha256

from ..model.sample import Sample, Size
from ..records.example import Feature, Features
from .field import Attributes, ClassNames, Content, FeatureSpec, Field, text_of, values_of, with_keys

_RGB_CHANNELS = 3
_MAX_SIDE = 2**31 - 1


class ImageField(Field, frozen=True, kw_only=True):
    """The image, as a file or as `raw` pixels. `other_images` are the keys of further images in foreign records."""

    image_key: str = ""
    format_key: str = ""
    raw: bool = False
    other_images: tuple[str, ...] = ()

    def describe(self) -> list[FeatureSpec]:
        return with_keys(
            FeatureSpec(key=self.image_key, dtype="string", holds="pixels" if self.raw else "image"),
            FeatureSpec(key=self.format_key, dtype="string"),
        )

    def encode(self, content: Content, features: Features) -> None:
        features[self.image_key] = Feature("bytes", [content.image])
        if self.format_key:
            features[self.format_key] = Feature("bytes", [content.image_format.encode()])


class ShapeField(Field, frozen=True, kw_only=True):
    """The image's height, width and channels. Foreign records may have them in one list, under `shape_key`."""

    height_key: str = ""
    width_key: str = ""
    channels_key: str = ""
    shape_key: str = ""

    def describe(self) -> list[FeatureSpec]:
        return with_keys(
            FeatureSpec(key=self.height_key, dtype="int64"),
            FeatureSpec(key=self.width_key, dtype="int64"),
            FeatureSpec(key=self.channels_key, dtype="int64"),
            FeatureSpec(key=self.shape_key, dtype="int64", is_list=True),
        )

    def encode(self, content: Content, features: Features) -> None:
        width, height = content.sample.size or (0, 0)
        features[self.height_key] = Feature("int64", [height])
        features[self.width_key] = Feature("int64", [width])
        if self.channels_key:
            features[self.channels_key] = Feature("int64", [_RGB_CHANNELS])

    def decode(self, features: Features, size: Size | None, class_names: ClassNames) -> Attributes:
        return {"size": size or self.stated_size(features)}

    def differing_key(self, features: Features, sample: Sample) -> str | None:
        return None if self.stated_size(features) == sample.size else self.height_key

    def stated_size(self, features: Features) -> Size | None:
        """The width and height that the record states, if an image can have them."""
        heights = values_of(features, self.height_key, "int64")
        widths = values_of(features, self.width_key, "int64")
        if not (heights and widths):
            heights = values_of(features, self.shape_key, "int64")
            widths = heights[1:]
        if widths and 0 < widths[0] <= _MAX_SIDE and 0 < heights[0] <= _MAX_SIDE:
            return widths[0], heights[0]
        return None

    def stated_channels(self, features: Features) -> int | None:
        stated = values_of(features, self.channels_key, "int64") or values_of(features, self.shape_key, "int64")[2:]
        return stated[0] if stated and stated[0] in (1, 3, 4) else None


class NameField(Field, frozen=True, kw_only=True):
    """The image's file name."""

    name_key: str

    def describe(self) -> list[FeatureSpec]:
        return [FeatureSpec(key=self.name_key, dtype="string")]

    def encode(self, content: Content, features: Features) -> None:
        features[self.name_key] = Feature("bytes", [content.sample.name.encode()])

    def decode(self, features: Features, size: Size | None, class_names: ClassNames) -> Attributes:
        return {"name": text_of(features, self.name_key) or ""}


class MaskField(Field, frozen=True, kw_only=True):
    """A class mask, or a mask for each object, which the viewer draws over the image. No layout writes one."""

    class_mask_key: str = ""
    instance_masks_key: str = ""

    def describe(self) -> list[FeatureSpec]:
        return with_keys(
            FeatureSpec(key=self.class_mask_key, dtype="string", holds="image", channels=1),
            FeatureSpec(key=self.instance_masks_key, dtype="string", is_list=True, holds="image", channels=1),
        )


class ConstantField(Field, frozen=True, kw_only=True):
    """A text that is the same in every record."""

    key: str
    value: bytes

    def describe(self) -> list[FeatureSpec]:
        return [FeatureSpec(key=self.key, dtype="string")]

    def encode(self, content: Content, features: Features) -> None:
        features[self.key] = Feature("bytes", [self.value])


class SourceIdField(Field, frozen=True, kw_only=True):
    """The sample's number, in decimal digits, because the Model Garden parses it as a number."""

    key: str

    def describe(self) -> list[FeatureSpec]:
        return [FeatureSpec(key=self.key, dtype="string")]

    def encode(self, content: Content, features: Features) -> None:
        features[self.key] = Feature("bytes", [b"%d" % content.source_id])


class Sha256Field(Field, frozen=True, kw_only=True):
    """The SHA-256 of the stored image, in hexadecimal digits."""

    key: str

    def describe(self) -> list[FeatureSpec]:
        return [FeatureSpec(key=self.key, dtype="string")]

    def encode(self, content: Content, features: Features) -> None:
        features[self.key] = Feature("bytes", [sha256(content.image).hexdigest().encode()])


# What the layouts of all tasks have in common.
FILE_NAME = NameField(name_key="image/filename")
IMAGE_FILE = ImageField(image_key="image/encoded", format_key="image/format")
IMAGE_SIZE = ShapeField(height_key="image/height", width_key="image/width")
IMAGE_SIZE_AND_CHANNELS = ShapeField(height_key="image/height", width_key="image/width", channels_key="image/channels")
