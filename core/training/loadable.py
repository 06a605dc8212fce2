"""Leaving out of the training target what other people's records hold in a form that it cannot take.

Their images and boxes load all the same, as they would if the records had no masks or keypoints.
"""

from dataclasses import replace

import numpy as np
from PIL import Image

from ..images.limits import ImageError
from ..images.pixels import load, open_with_pillow
from ..layouts.field import Field, values_of
from ..layouts.keypoint_field import KeypointField
from ..layouts.mask_fields import ClassMaskField, ObjectMaskField
from ..layouts.object_field import ObjectField
from ..layouts.stored_masks import stored_mask, stored_object_masks
from ..model.geometry import Size
from ..model.masks import IGNORE, StoredMask
from ..records.example import Features
from ..schema.record_image import RecordImage
from ..schema.schema import Schema

_MAX_FRACTION = 2.0  # A sloppy fraction is a little over 1; a point in pixels is far over.


def _holds_ids(image: Image.Image) -> bool:
    """Whether each pixel has one number up to 255. Raises ImageError."""
    if image.mode in ("1", "L", "LA", "P"):
        return True
    levels = np.atleast_3d(np.asarray(load(image)))[..., :3]
    return bool(levels.max() <= IGNORE and (levels == levels[..., :1]).all())


def _fits(mask: StoredMask | None, size: Size) -> bool:
    """Whether a mask is raw or a PNG, with an id for each of its image's pixels. A JPEG's edges would be other classes."""
    if mask is None:
        return False
    if mask.raw_size:
        return True
    try:
        image = open_with_pillow(mask.data)
        return image.format == "PNG" and image.size == size and _holds_ids(image)
    except ImageError:
        return False


def _has_object_masks(field: ObjectMaskField, features: Features, size: Size, box_count: int) -> bool:
    key = field.instance_masks_key
    if field.dtype == "float32":
        return len(values_of(features, key, "float")) == box_count * size[0] * size[1]
    masks = stored_object_masks(features[key], size) if any(values_of(features, key, "bytes")) else []
    return len(masks) == box_count and all(_fits(mask, size) for mask in masks)


def _has_keypoints(field: KeypointField, features: Features, box_count: int) -> bool:
    lists = [values_of(features, spec.key, "float", "int64") for spec in field.describe() if spec.is_target]
    x_values, y_values, *_ = lists
    if any(value > _MAX_FRACTION for value in (*x_values, *y_values)):
        return False
    return all(len(values) == box_count * len(field.skeleton.names) for values in lists)


def _is_loadable(field: Field, schema: Schema, records: list[Features]) -> bool:
    """One odd record takes away what the boxes can do without. A class mask stays unless no record has a usable one."""
    headers = ((features, RecordImage(schema, features).header()) for features in records)
    sized = ((features, header.size) for features, header in headers if header)
    boxes = schema.boxes
    if isinstance(field, ClassMaskField):
        return any(_fits(stored_mask(one.get(field.class_mask_key), size), size) for one, size in sized)
    if isinstance(field, ObjectMaskField) and boxes:
        return all(_has_object_masks(field, one, size, len(boxes.stored_corners(one))) for one, size in sized)
    if isinstance(field, KeypointField) and boxes:
        return all(_has_keypoints(field, one, len(boxes.stored_corners(one))) for one in records)
    return True


def without_unloadable(schema: Schema, records: list[Features], others: list[Schema]) -> Schema:
    """The schema without those fields of its target that its first records do not fill properly.

    `others` are the schemas of all the files that are loaded together. Their boxes keep only what they all have.
    """
    target_features = schema.target_features()

    def is_kept(field: Field) -> bool:
        if not any(spec in target_features for spec in field.describe()):
            return True
        if isinstance(field, ObjectField) and any(field not in other.fields for other in others if other.boxes):
            return False
        return _is_loadable(field, schema, records)

    return replace(schema, fields=tuple(filter(is_kept, schema.fields)))
