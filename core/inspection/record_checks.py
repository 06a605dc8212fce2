"""What is wrong with one record, as far as training is concerned."""

import math
from collections.abc import Iterator
from functools import partial

from ..images.probe import digest_of
from ..layouts.box_field import BoxField
from ..layouts.class_field import VECTOR_FORMS
from ..layouts.field import value_count, values_of
from ..layouts.mask_fields import ClassMaskField, ObjectMaskField
from ..model.geometry import Corners, Size, show_corners
from ..model.language import Text, tr_lazy
from ..model.sample import Sample
from ..records.example import Features
from ..recordset.record import Record
from ..schema.roles import mask_roles
from ..schema.schema import Schema
from .image_checks import check_images, not_finite, target_findings
from .keypoint_checks import keypoint_findings
from .mask_checks import Finding, class_mask_findings, instance_mask_count, object_mask_findings

_ROUNDING = 1e-4
# The Object Detection API's further lists with a value for each box, which we do not decode.
_OTHER_BOX_KEYS = [f"image/object/{name}" for name in ("group_of", "weight", "truncated", "view")]


def _box_counts(field: BoxField, features: Features) -> dict[str, float]:
    """How many boxes each of the parallel lists speaks of."""
    length = partial(value_count, features)
    counts: dict[str, float]
    if field.xmin_key:
        counts = {key: length(key) for key in (field.xmin_key, field.ymin_key, field.xmax_key, field.ymax_key)}
    else:
        counts = {field.bbox_key: length(field.bbox_key) / 4}
    if field.box_label_key in features and not length(field.box_text_key):  # Ids or names will do, but not neither.
        counts[field.box_label_key] = length(field.box_label_key)
    may_be_empty = (field.box_label_key, field.box_text_key, field.difficult_key, field.is_crowd_key, field.area_key)
    for key in (*may_be_empty, *_OTHER_BOX_KEYS):
        if length(key):
            counts[key] = length(key)
    return counts


def _is_in_range(box: Corners) -> bool:
    left, top, right, bottom = box
    low = -_ROUNDING
    high = 1 + _ROUNDING
    return low <= left <= high and low <= top <= high and low <= right <= high and low <= bottom <= high


def unequal_lists(field: BoxField, masks: ObjectMaskField | None, features: Features, size: Size | None) -> str | None:
    """The length of each list that has a value for each box; None if they agree."""
    counts = _box_counts(field, features)
    if masks and (mask_count := instance_mask_count(masks, features, size)) is not None:
        counts[masks.instance_masks_key] = mask_count
    if len(set(counts.values())) == 1:
        return None
    return ", ".join(f"{key.removeprefix('image/object/')}: {count:g}" for key, count in counts.items())


def odd_vector(record: Record) -> Text | None:
    """What is wrong with a label that should mark classes with 0 and 1, and does not."""
    field = record.schema.classes
    if field is None or field.form not in VECTOR_FORMS:
        return None
    numbers = values_of(record.packed_features, field.label_key, "int64", "float")
    if not field.is_odd_vector(numbers) or not math.isfinite(sum(numbers)):  # NaN has its own finding.
        return None
    position = next(position for position, number in enumerate(numbers) if number not in (0, 1))
    value = f"{numbers[position]:g}"
    return tr_lazy("“{key}” has {value} at position {position:,}.", key=field.label_key, value=value, position=position)


def _box_findings(
    field: BoxField, masks: ObjectMaskField | None, features: Features, size: Size | None
) -> Iterator[Finding]:
    if lengths := unequal_lists(field, masks, features, size):
        yield "lists-unequal", lengths
    boxes = field.stored_corners(features)
    if boxes and field.are_pixels(boxes):
        largest = show_corners(max(boxes, key=max))
        yield "box-in-pixels", tr_lazy("The box {box} is in pixels, not from 0 to 1.", box=largest)
    elif outside := [box for box in boxes if not _is_in_range(box)]:
        yield "box-out-of-range", tr_lazy("The box {box} leaves the range from 0 to 1.", box=show_corners(outside[0]))
    if backward := [box for box in boxes if box[0] >= box[2] or box[1] >= box[3]]:
        yield "box-reversed", tr_lazy("The box {box} ends where it starts, or before.", box=show_corners(backward[0]))
    # TFDS and ImageNet count from 0 on purpose; only the Object Detection API reserves it.
    if field.box_label_key.endswith("object/class/label") and 0 in values_of(features, field.box_label_key, "int64"):
        yield "class-id-zero", tr_lazy("A box has the class id 0.")


def _mask_findings(schema: Schema, features: Features, size: Size) -> list[Finding]:
    class_mask = schema.class_mask
    object_masks = schema.object_masks
    if not (class_mask or object_masks) and (late_keys := features.keys() - schema.seen_keys):
        keys = mask_roles(frozenset(late_keys))
        class_mask = ClassMaskField(class_mask_key=keys["class_mask"], are_files=False)
        object_masks = ObjectMaskField.from_roles(keys)
    findings = class_mask_findings(class_mask, features, size) if class_mask else []
    return findings + (object_mask_findings(object_masks, features, size) if object_masks else [])


def check_record(record: Record) -> tuple[Sample, bytes, list[Finding]]:
    """A record's sample, the digest of its image if it has exactly one, and all that is wrong with it."""
    schema = record.schema
    slots = record.image_slots()
    size, findings = check_images(record, slots)
    features = record.packed_features
    sample = schema.decode(features, size)
    if schema.boxes:
        findings += _box_findings(schema.boxes, schema.object_masks, features, sample.size)
    if schema.keypoints:
        findings += keypoint_findings(schema.keypoints, features, len(sample.boxes))
    if schema.target_image:
        findings += target_findings(record, size)
    if sample.size:
        findings += _mask_findings(schema, features, sample.size)
    if message := odd_vector(record):
        findings.append(("vector-odd", message))
    for key, feature in features.items():
        # No sum of finite float32 values overflows a Python float.
        if feature.kind == "float" and not math.isfinite(sum(feature.values)):
            findings.append(not_finite(key, feature.values))
    if not record.is_example:
        message = tr_lazy("Its {count:byte is|bytes are} no tf.train.Example.", count=len(record.payload))
        findings.append(("record-not-example", message))
    data = record.image.stored.data
    has_one_image = data and len(slots) == 1  # Episodes that begin with the same frame are no copies.
    digest = digest_of(data) if has_one_image else b""
    return sample, digest, findings
