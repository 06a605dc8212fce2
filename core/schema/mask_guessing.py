"""Fields for the masks and keypoints of other people's records."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress

from msgspec.structs import replace

from ..images.limits import ImageError
from ..images.mask_counts import pixel_counts
from ..layouts.box_field import BoxField
from ..layouts.field import values_of
from ..layouts.image_fields import ImageField, ShapeField
from ..layouts.keypoint_field import KeypointField
from ..layouts.mask_fields import ClassMaskField, ObjectMaskField
from ..layouts.stored import stored_image
from ..layouts.stored_masks import stored_mask
from ..model.known_skeletons import skeleton_named
from ..model.masks import BACKGROUND, IGNORE
from ..records.example import Features
from ..tasks import DEFAULT_TASK
from .record_image import RecordImage
from .roles import kind_under
from .schema import Schema

_MASKS_DECODED = 10


def _mask_values(records: Sequence[Features], key: str, image: ImageField, shape: ShapeField) -> set[int]:
    """The values in the first class masks that can be read."""
    images_alone = Schema(task=DEFAULT_TASK, layout=None, fields=(image, shape))
    with_masks = [features for features in records if any(values_of(features, key, "bytes"))]
    values: set[int] = set()
    for features in with_masks[:_MASKS_DECODED]:
        header = RecordImage(images_alone, features).header()
        mask = stored_mask(features[key], header.size if header else shape.stated_size(features))
        with suppress(ImageError):  # The audit reports it.
            values.update(pixel_counts(mask) if mask else ())
    return values


def class_mask_field(
    records: Sequence[Features], keys: Mapping[str, str], image: ImageField, shape: ShapeField
) -> ClassMaskField | None:
    key = keys["class_mask"]
    if not key:
        return None
    forms = Counter(stored_image(features.get(key)).form for features in records)
    values = _mask_values(records, key, image, shape)
    return ClassMaskField(
        class_mask_key=key,
        are_files=forms["encoded"] > forms["raw"],
        is_readable=bool(values),
        is_black_and_white=values == {BACKGROUND, IGNORE},
    )


def object_mask_field(records: Sequence[Features], keys: Mapping[str, str]) -> ObjectMaskField | None:
    key = keys["instance_masks"]
    if not key:
        return None
    kind = kind_under(records, key)
    return ObjectMaskField(
        instance_masks_key=key,
        dtype="float32" if kind == "float" else "string",
        is_filled=any(any(values_of(features, key, "bytes", "float")) for features in records),
    )


def keypoint_field(
    records: Sequence[Features], keys: Mapping[str, str], boxes: BoxField | None
) -> KeypointField | None:
    """The field with the skeleton that most records have: as many points as there are to a box, named by their texts."""
    field = KeypointField.from_roles(keys)
    if not (boxes and field.keypoint_x_key and field.keypoint_y_key):
        return None
    skeletons: Counter[tuple[str, ...]] = Counter()
    for features in records:
        box_count = len(boxes.stored_corners(features))
        point_count = len(values_of(features, field.keypoint_x_key, "float"))
        if not (box_count and point_count) or point_count % box_count:
            continue
        count = point_count // box_count
        names = [
            text.decode(errors="replace") for text in values_of(features, field.keypoint_text_key, "bytes")[:count]
        ]
        skeletons[tuple(names if len(set(names)) == count else map(str, range(count)))] += 1
    if not skeletons:
        return field
    [(usual_names, _)] = skeletons.most_common(1)
    return replace(field, skeleton=skeleton_named(usual_names))
