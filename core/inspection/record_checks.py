"""What is wrong with one record, as far as training is concerned."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from ..images.probe import describe_bad_image, digest_of, probe_image
from ..layouts.box_field import BoxField
from ..layouts.class_field import VECTOR_FORMS
from ..layouts.field import values_of
from ..layouts.mask_fields import ClassMaskField, ObjectMaskField
from ..model.geometry import Corners, Size, show_corners, show_size
from ..model.image_info import BadImage, ImageInfo, ProbedImage
from ..model.language import N_, Text, join_texts, tr_lazy
from ..model.sample import Sample
from ..records.example import Features
from ..recordset.record import ImageSlot, Record
from ..schema.record_image import RecordImage
from ..schema.roles import mask_roles
from ..schema.schema import Schema
from .mask_checks import Finding, class_mask_findings, instance_mask_count, object_mask_findings

_ROUNDING = 1e-4
_READ_BY_TENSORFLOW = ("jpeg", "png", "gif", "bmp", "webp")
# The Object Detection API's further lists with a value for each box, which we do not decode.
_OTHER_BOX_KEYS = [f"image/object/{name}" for name in ("group_of", "weight", "truncated", "view")]
_MAX_IMAGE_FINDINGS = 3  # A record may hold a whole film.
_OTHER_CHANNELS = {
    1: N_("The image is grey ({shape})."),
    3: N_("The image is RGB ({shape})."),
    4: N_("The image is RGBA ({shape})."),
}


def wrong_length(image: RecordImage) -> Text | None:
    """How raw pixels differ from the shape that is expected, and why, if that can be told. None if they fill it."""
    shape = image.expected_shape()
    found_bytes = len(image.stored.data)
    if shape is None or shape.size == found_bytes:
        return None
    message = tr_lazy(
        "It has {found:,} bytes of pixels; {shape} needs {needed:,}.", found=found_bytes, shape=shape, needed=shape.size
    )
    if image.shape_before_stripping():
        return join_texts(message, tr_lazy("Its trailing zeros were stripped, as NumPy's string arrays do."))
    if other := image.shape_with_other_channels():
        cause = tr_lazy(_OTHER_CHANNELS[other.channels], shape=other)
        return join_texts(cause, message, tr_lazy("Padding cannot mend that; write the record again."))
    return message


def _raw_findings(key: str, image: RecordImage) -> list[Finding]:
    if message := wrong_length(image):
        return [("raw-length", message)]
    shape = image.expected_shape()
    stored = image.stored
    # A list is checked as every float feature is.
    if shape and shape.dtype.startswith("float") and stored.wrapper != "numbers":
        values = np.frombuffer(stored.data, shape.dtype)
        if not np.isfinite(values).all():
            return [_not_finite(key, values)]
    return []


def _not_finite(key: str, values: ArrayLike) -> Finding:
    numbers = np.asarray(values)
    position = int(np.argmin(np.isfinite(numbers)))
    value = str(numbers[position])
    return "value-not-finite", tr_lazy(
        "“{key}” has {value} at position {position:,}.", key=key, value=value, position=position
    )


def _why_undecodable(key: str, info: ProbedImage) -> Text | None:
    if isinstance(info, BadImage):
        return join_texts(key, describe_bad_image(info), separator=": ")
    if info.format not in _READ_BY_TENSORFLOW:
        return tr_lazy("{key}: TensorFlow has no decoder for {format}.", key=key, format=info.format.upper())
    return None


def _check_images(record: Record, slots: list[ImageSlot]) -> tuple[Size | None, list[Finding]]:
    """The main image's size as TensorFlow decodes it, if it can, and what is wrong with the record's images."""
    main_key = record.schema.image.image_key
    main_image = record.image.stored
    if not main_key or (main_image.form == "absent" and not record.is_example):
        return None, []
    if main_image.form == "absent":
        return None, [("picture-absent", tr_lazy("“{key}” is empty or missing, so the image is absent.", key=main_key))]
    if main_image.form == "raw":
        header = record.image.header()
        return header.size if header else None, _raw_findings(main_key, record.image)

    size = None
    findings: list[Finding] = []
    for key, number in slots:
        is_main = key == main_key and number == 0
        stored = main_image if is_main else record.image_in((key, number)).stored
        if stored.form != "encoded":
            continue
        info = probe_image(stored.data)
        if reason := _why_undecodable(key, info):
            findings.append(("picture-undecodable", reason))
        if is_main and isinstance(info, ImageInfo):
            size = info.stored_size  # TensorFlow does not turn it upright.
    stated = record.schema.shape.stated_size(record.packed_features)
    if size and stated and stated != size:
        message = tr_lazy(
            "The record says {declared}; its image is {real}.", declared=show_size(stated), real=show_size(size)
        )
        findings.append(("size-differs", message))
    return size, findings[:_MAX_IMAGE_FINDINGS]


def _box_counts(field: BoxField, features: Features) -> dict[str, float]:
    """How many boxes each of the parallel lists speaks of."""

    def length(key: str) -> int:
        return len(features[key].values) if key in features else 0

    counts: dict[str, float]
    if field.xmin_key:
        counts = {key: length(key) for key in (field.xmin_key, field.ymin_key, field.xmax_key, field.ymax_key)}
    else:
        counts = {field.bbox_key: length(field.bbox_key) / 4}
    if field.box_label_key in features and not length(field.box_text_key):  # Ids or names will do, but not neither.
        counts[field.box_label_key] = length(field.box_label_key)
    may_be_empty = (field.box_label_key, field.box_text_key, field.difficult_key, field.is_crowd_key, field.area_key)
    for key in (*may_be_empty, *_OTHER_BOX_KEYS):
        if key in features and features[key].values:
            counts[key] = len(features[key].values)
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
    size, findings = _check_images(record, slots)
    features = record.packed_features
    sample = schema.decode(features, size)
    if schema.boxes:
        findings += _box_findings(schema.boxes, schema.object_masks, features, sample.size)
    if sample.size:
        findings += _mask_findings(schema, features, sample.size)
    if message := odd_vector(record):
        findings.append(("vector-odd", message))
    for key, feature in features.items():
        # No sum of finite float32 values overflows a Python float.
        if feature.kind == "float" and not math.isfinite(sum(feature.values)):
            findings.append(_not_finite(key, feature.values))
    if not record.is_example:
        message = tr_lazy("Its {count:byte is|bytes are} no tf.train.Example.", count=len(record.payload))
        findings.append(("record-not-example", message))
    data = record.image.stored.data
    has_one_image = data and len(slots) == 1  # Episodes that begin with the same frame are no copies.
    digest = digest_of(data) if has_one_image else b""
    return sample, digest, findings
