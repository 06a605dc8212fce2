"""What must be known about a set of records to train on it. These are plain values, which need no TensorFlow."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct

from ..layouts.field import FeatureSpec
from ..layouts.image_fields import ImageField, ShapeField
from ..layouts.target_code import TargetCode
from ..model.language import Text, tr_lazy
from ..model.load_options import LoadOptions, Size


class InputFile(NamedTuple):
    """A record file to read. `compression` is none, gzip or zlib."""

    path: str
    compression: str
    split: str | None
    records: int = 0


class PixelFormat(Struct, frozen=True, kw_only=True):
    """How raw pixels are stored. `exceeds_bytes` says that integers go beyond 0 to 255."""

    channels: int = 3
    dtype: str = "uint8"
    bgr: bool = False
    planar: bool = False
    is_volume: bool = False
    exceeds_bytes: bool = False


class ImageSpec(Struct, frozen=True, kw_only=True):
    """How the records hold their images.

    `size` is the height and width of every image, if that is known; raw pixels without it state their own, under the
    keys of `shape`, or at the `size_positions` of its list. `wrapper` is that of `StoredImage`.
    """

    field: ImageField
    shape: ShapeField
    size: Size | None = None
    size_positions: tuple[int, int] = (0, 1)
    wrapper: str = ""
    pixel_format: PixelFormat = PixelFormat()

    @property
    def decoded_dtype(self) -> str:
        """The type of a decoded image. Wide integers mostly hold bytes; all else becomes float32."""
        pixel_format = self.pixel_format
        holds_bytes = pixel_format.dtype in ("uint8", "int32", "int64") and not pixel_format.exceeds_bytes
        return "uint8" if holds_bytes else "float32"

    @property
    def size_keys(self) -> list[str]:
        """The keys that are needed to reshape raw pixels: none, those of height and width, or one with both."""
        if self.size or not self.field.raw:
            return []
        if self.shape.height_key and self.shape.width_key:
            return [self.shape.height_key, self.shape.width_key]
        return [self.shape.shape_key]

    def features(self) -> list[FeatureSpec]:
        """The features that decoding an image takes."""
        is_list = self.wrapper == "numbers"
        dtype = self.pixel_format.dtype if is_list else "string"
        image = FeatureSpec(key=self.field.image_key, dtype=dtype, is_list=is_list)
        return [image, *(spec for spec in self.shape.describe() if spec.key in self.size_keys)]


class DatasetInfo(Struct, frozen=True, kw_only=True):
    """The files of a set, and how their records become images and targets.

    `left_out_keys` would be in the target if the first records filled them properly. `seen_sizes` are the heights and
    widths of the first images. `record_count` is known only from a manifest.
    """

    files: tuple[InputFile, ...]
    image: ImageSpec
    target: TargetCode
    target_features: tuple[FeatureSpec, ...]
    left_out_keys: tuple[str, ...] = ()
    seen_sizes: frozenset[Size] = frozenset()
    record_count: int | None = None
    class_ids: Mapping[str, int] = {}

    def describe_left_out(self) -> Text | None:
        """Why the target lacks the `left_out_keys`; None if there are none."""
        if not self.left_out_keys:
            return None
        return tr_lazy(
            "The target has nothing from {keys}, whose values cannot be used or do not fit their images and boxes.",
            keys=", ".join(self.left_out_keys),
        )

    def has_one_size(self, load_options: LoadOptions) -> bool:
        """Whether all images are sure to have the same size when they are batched."""
        return bool(self.image.size or load_options.size or load_options.augment.crop)


def compression_type(compression: str) -> str:
    """TensorFlow's name for a compression."""
    return "" if compression == "none" else compression.upper()
