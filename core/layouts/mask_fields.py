"""The fields with masks: one of classes for the whole image, or one for each object."""

from collections.abc import Sequence
from typing import Literal, Self

from msgspec.structs import replace

from ..images import png
from ..images.limits import ImageError
from ..model.geometry import Size
from ..model.masks import BACKGROUND, IGNORE, StoredMask
from ..model.sample import Box, Label, Sample
from ..records.example import Feature, Features
from .field import Attributes, ClassNames, Content, FeatureSpec, Field, FieldOptions, values_of, with_keys
from .mask_target import class_mask_target, with_object_masks
from .object_field import ObjectField
from .stored_masks import stored_mask, stored_object_masks
from .target_code import TargetCode

# The code for pixels is imported where it is used, since a conversion without masks needs none of it.


def _is_plain_grey(data: bytes) -> bool:
    """Whether TensorFlow decodes the file to the numbers that we do."""
    return data.startswith(png.SIGNATURE) and png.as_plain_grey(data) == data


class ClassMaskField(Field, frozen=True, kw_only=True):
    """Each pixel's class id, as a grey PNG of the image's size.

    Other people's masks may have palettes or be raw, so the first records tell the rest. If most masks `are_files`, any
    other is a broken one. `is_readable` is false if they are something else altogether, such as paths. In a set that
    `is_black_and_white`, 255 is a class and not IGNORE.
    """

    class_mask_key: str
    mask_format_key: str = ""
    are_files: bool = True
    is_readable: bool = True
    is_black_and_white: bool = False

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
        return {"mask": stored_mask(features.get(self.class_mask_key), size) if self.is_readable else None}

    def classes_in(self, mask: StoredMask, class_names: ClassNames) -> tuple[Label, ...]:
        """The classes whose pixels are in a mask; none if it is broken. Where classes have names, a 0 without one is none."""
        from ..images.mask_counts import pixel_counts

        try:
            values = set(pixel_counts(mask))
        except ImageError:  # The audit reports it.
            return ()
        if not self.is_black_and_white:
            values.discard(IGNORE)
        if class_names and BACKGROUND not in class_names:
            values.discard(BACKGROUND)
        return tuple(Label(class_names.get(value), value) for value in sorted(values))

    def differing_key(self, features: Features, sample: Sample) -> str | None:
        from ..images.masks import class_mask, copied_class_mask, holds_pixels

        [stored] = values_of(features, self.class_mask_key, "bytes") or [b""]
        if stored == copied_class_mask(sample):
            return None
        is_right = _is_plain_grey(stored) and holds_pixels(stored, class_mask(sample))
        return None if is_right else self.class_mask_key

    def target_code(self, class_names: ClassNames, records: Sequence[Features]) -> TargetCode:
        return class_mask_target(
            self.class_mask_key, records, padding=BACKGROUND if self.is_black_and_white else IGNORE
        )


class ObjectMaskField(ObjectField, frozen=True, kw_only=True):
    """A grey PNG of 0 and 1 for each box, of the image's size.

    Other people's may be one flat list of floats, as `dtype` says. Some writers add the key to every record and leave it
    empty; `is_filled` is false then.
    """

    instance_masks_key: str
    dtype: str = "string"
    is_filled: bool = True

    def describe(self) -> list[FeatureSpec]:
        key = self.instance_masks_key
        holds: Literal["image"] | None = "image" if self.dtype == "string" else None
        return [FeatureSpec(key=key, dtype=self.dtype, is_list=True, holds=holds, channels=1, is_target=self.is_filled)]

    def configured(self, options: FieldOptions) -> Self | None:
        return self if options.details.masks else None

    def encode(self, content: Content, features: Features) -> None:
        from ..images.mask_files import encode_mask
        from ..images.masks import object_mask

        sample = content.sample
        masks = [encode_mask(object_mask(box.mask, sample)) for box in sample.boxes if box.mask]
        features[self.instance_masks_key] = Feature("bytes", masks)

    def attach(self, boxes: tuple[Box, ...], features: Features, size: Size | None) -> tuple[Box, ...]:
        masks = stored_object_masks(features.get(self.instance_masks_key), size)
        with_masks = [replace(box, mask=mask) for box, mask in zip(boxes, masks, strict=False)]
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
        return with_object_masks(target, self.instance_masks_key, records) if self.is_filled else target
