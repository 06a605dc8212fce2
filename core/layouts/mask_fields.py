"""The fields with masks: one of classes for the whole image, or one for each object."""

from collections.abc import Sequence
from typing import ClassVar, Self

from msgspec.structs import replace

from ..images import png
from ..model.geometry import Size
from ..model.masks import StoredMask
from ..model.sample import Box, Sample
from ..records.example import Feature, Features
from .field import Attributes, ClassNames, Content, FeatureSpec, Field, FieldOptions, values_of, with_keys
from .mask_target import class_mask_target, with_object_masks
from .object_field import ObjectField
from .target_code import TargetCode

# The code for pixels is imported where it is used, since a conversion without masks needs none of it.


def _is_plain_grey(data: bytes) -> bool:
    """Whether TensorFlow decodes the file to the numbers that we do."""
    return data.startswith(png.SIGNATURE) and png.as_plain_grey(data) == data


class ClassMaskField(Field, frozen=True, kw_only=True):
    """Each pixel's class id, as a grey PNG of the image's size."""

    class_mask_key: str
    mask_format_key: str = ""

    is_measurable: ClassVar[bool] = False

    def describe(self) -> list[FeatureSpec]:
        return with_keys(
            FeatureSpec(key=self.class_mask_key, dtype="string", holds="image", channels=1, is_target=True),
            FeatureSpec(key=self.mask_format_key, dtype="string"),
        )

    def encode(self, content: Content, features: Features) -> None:
        from ..images.masks import encoded_class_mask

        features[self.class_mask_key] = Feature("bytes", [encoded_class_mask(content.sample)])
        features[self.mask_format_key] = Feature("bytes", [b"png"])

    def decode(self, features: Features, size: Size | None, class_names: ClassNames) -> Attributes:
        masks = values_of(features, self.class_mask_key, "bytes")
        return {"mask": StoredMask(masks[0]) if masks and masks[0] else None}

    def differing_key(self, features: Features, sample: Sample) -> str | None:
        from ..images.masks import class_mask, copied_class_mask, holds_pixels

        [stored] = values_of(features, self.class_mask_key, "bytes") or [b""]
        if stored == copied_class_mask(sample):
            return None
        is_right = _is_plain_grey(stored) and holds_pixels(stored, class_mask(sample))
        return None if is_right else self.class_mask_key

    def target_code(self, class_names: ClassNames, records: Sequence[Features]) -> TargetCode:
        return class_mask_target(self.class_mask_key, records)


class ObjectMaskField(ObjectField, frozen=True, kw_only=True):
    """A grey PNG of 0 and 1 for each box, of the image's size."""

    instance_masks_key: str

    is_measurable: ClassVar[bool] = False

    def describe(self) -> list[FeatureSpec]:
        key = self.instance_masks_key
        return [FeatureSpec(key=key, dtype="string", is_list=True, holds="image", channels=1, is_target=True)]

    def configured(self, options: FieldOptions) -> Self | None:
        return self if options.details.masks else None

    def encode(self, content: Content, features: Features) -> None:
        from ..images.mask_files import encode_mask
        from ..images.masks import object_mask

        sample = content.sample
        masks = [encode_mask(object_mask(box.mask, sample)) for box in sample.boxes if box.mask]
        features[self.instance_masks_key] = Feature("bytes", masks)

    def attach(self, boxes: tuple[Box, ...], features: Features, size: Size | None) -> tuple[Box, ...]:
        masks = values_of(features, self.instance_masks_key, "bytes")
        with_masks = [replace(box, mask=StoredMask(data)) for box, data in zip(boxes, masks, strict=False)]
        return (*with_masks, *boxes[len(with_masks) :])

    def differing_key(self, features: Features, sample: Sample) -> str | None:
        from ..images.masks import holds_pixels, object_mask

        stored = values_of(features, self.instance_masks_key, "bytes")
        is_right = len(stored) == len(sample.boxes) and all(
            box.mask and _is_plain_grey(data) and holds_pixels(data, object_mask(box.mask, sample))
            for data, box in zip(stored, sample.boxes, strict=True)
        )
        return None if is_right else self.instance_masks_key

    def extend_target(self, target: TargetCode, records: Sequence[Features]) -> TargetCode:
        return with_object_masks(target, self.instance_masks_key, records)
