"""The fields about a record's image: its bytes, shape and name, and the bookkeeping that some readers want."""

from collections.abc import Mapping, Sequence
from hashlib import sha256

from ..images.dimensions import CHANNEL_COUNTS, Dimensions, dimensions_of
from ..model.geometry import Size
from ..model.sample import Sample
from ..records.columns import Column, single_values
from ..records.example import Feature, Features
from .field import Attributes, ClassNames, Content, FeatureSpec, Field, text_of, values_of, with_keys

_RGB_CHANNELS = 3
_MAX_SIDE = 2**31 - 1
_MAX_RANK = 8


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

    def encode_all(self, contents: Sequence[Content]) -> Mapping[str, Column]:
        """The image itself is left out, since it follows all other features."""
        formats = [content.image_format.encode() for content in contents]
        return {self.format_key: Feature("bytes", formats)} if self.format_key else {}


class ShapeField(Field, frozen=True, kw_only=True):
    """The image's height, width and channels.

    Foreign records may have them in one list, under `shape_key`, and may state the depth and the type of raw pixels.
    """

    height_key: str = ""
    width_key: str = ""
    channels_key: str = ""
    shape_key: str = ""
    depth_key: str = ""
    dtype_key: str = ""

    def describe(self) -> list[FeatureSpec]:
        return with_keys(
            FeatureSpec(key=self.height_key, dtype="int64"),
            FeatureSpec(key=self.width_key, dtype="int64"),
            FeatureSpec(key=self.channels_key, dtype="int64"),
            FeatureSpec(key=self.shape_key, dtype="int64", is_list=True),
            FeatureSpec(key=self.depth_key, dtype="int64"),
            FeatureSpec(key=self.dtype_key, dtype="string"),
        )

    def encode_all(self, contents: Sequence[Content]) -> Mapping[str, Column]:
        sizes = [content.sample.size or (0, 0) for content in contents]
        columns = {
            self.width_key: Feature("int64", [width for width, _ in sizes]),
            self.height_key: Feature("int64", [height for _, height in sizes]),
        }
        if self.channels_key:
            columns[self.channels_key] = Feature("int64", [_RGB_CHANNELS] * len(contents))
        return columns

    def decode(self, features: Features, size: Size | None, class_names: ClassNames) -> Attributes:
        return {"size": size or self.stated_size(features)}

    def differing_key(self, features: Features, sample: Sample) -> str | None:
        return None if self.stated_size(features) == sample.size else self.height_key

    def surely_holds(self, columns: Mapping[str, Column], samples: Sequence[Sample]) -> bool:
        widths = single_values(columns, self.width_key, "int64") or []
        heights = single_values(columns, self.height_key, "int64") or []
        return list(zip(widths, heights, strict=False)) == [sample.size for sample in samples]

    def stated_size(self, features: Features) -> Size | None:
        """The width and height that the record states, if an image can have them."""
        heights = values_of(features, self.height_key, "int64")
        widths = values_of(features, self.width_key, "int64") if heights else None
        if widths:
            width = widths[0]
            height = heights[0]
        elif self.shape_key and (listed := self._listed_dimensions(features)):
            width = listed.width
            height = listed.height
        else:
            return None
        return (width, height) if 0 < width <= _MAX_SIDE and 0 < height <= _MAX_SIDE else None

    def stated_dimensions(self, features: Features) -> Dimensions | None:
        """All that the record states about the shape of raw pixels; None unless it states their size."""
        size = self.stated_size(features)
        if size is None:
            return None
        width, height = size
        listed = self._listed_dimensions(features) if self.shape_key else None
        if listed and listed.channels and (listed.width, listed.height) == size:
            return listed
        counts = values_of(features, self.channels_key, "int64")
        channels = counts[0] if counts and counts[0] in CHANNEL_COUNTS else None
        depths = values_of(features, self.depth_key, "int64") if self.depth_key else counts
        if depths and depths[0] > 1 and depths[0] != channels:
            return Dimensions(height, width, channels, slices=depths[0], slice_axis=None)
        return Dimensions(height, width, channels)

    def _listed_dimensions(self, features: Features) -> Dimensions | None:
        shape = values_of(features, self.shape_key, "int64")
        return dimensions_of(tuple(shape)) if 0 < len(shape) <= _MAX_RANK else None


class NameField(Field, frozen=True, kw_only=True):
    """The image's file name."""

    name_key: str

    def describe(self) -> list[FeatureSpec]:
        return [FeatureSpec(key=self.name_key, dtype="string")]

    def encode_all(self, contents: Sequence[Content]) -> Mapping[str, Column]:
        return {self.name_key: Feature("bytes", [content.sample.name.encode() for content in contents])}

    def decode(self, features: Features, size: Size | None, class_names: ClassNames) -> Attributes:
        return {"name": text_of(features, self.name_key) or ""}

    def surely_holds(self, columns: Mapping[str, Column], samples: Sequence[Sample]) -> bool:
        return single_values(columns, self.name_key, "bytes") == [sample.name.encode() for sample in samples]


class ConstantField(Field, frozen=True, kw_only=True):
    """A text that is the same in every record."""

    key: str
    value: bytes

    def describe(self) -> list[FeatureSpec]:
        return [FeatureSpec(key=self.key, dtype="string")]

    def encode_all(self, contents: Sequence[Content]) -> Mapping[str, Column]:
        return {self.key: Feature("bytes", [self.value] * len(contents))}


class SourceIdField(Field, frozen=True, kw_only=True):
    """The sample's number, in decimal digits, because the Model Garden parses it as a number."""

    key: str

    def describe(self) -> list[FeatureSpec]:
        return [FeatureSpec(key=self.key, dtype="string")]

    def encode_all(self, contents: Sequence[Content]) -> Mapping[str, Column]:
        return {self.key: Feature("bytes", [b"%d" % content.source_id for content in contents])}


class Sha256Field(Field, frozen=True, kw_only=True):
    """The SHA-256 of the stored image, in hexadecimal digits."""

    key: str

    def describe(self) -> list[FeatureSpec]:
        return [FeatureSpec(key=self.key, dtype="string")]

    def encode_all(self, contents: Sequence[Content]) -> Mapping[str, Column]:
        return {self.key: Feature("bytes", [sha256(content.image).hexdigest().encode() for content in contents])}


# What the layouts of all tasks have in common.
FILE_NAME = NameField(name_key="image/filename")
IMAGE_FILE = ImageField(image_key="image/encoded", format_key="image/format")
IMAGE_SIZE = ShapeField(height_key="image/height", width_key="image/width")
IMAGE_SIZE_AND_CHANNELS = ShapeField(height_key="image/height", width_key="image/width", channels_key="image/channels")
