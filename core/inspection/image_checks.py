"""What is wrong with a record's images: the main one, further ones, and the target of a pair."""

import numpy as np
from numpy.typing import ArrayLike

from ..images.probe import describe_bad_image, probe_image
from ..layouts.image_fields import ShapeField
from ..model.geometry import Size, have_same_proportions, show_size
from ..model.image_info import BadImage, ImageInfo, ProbedImage
from ..model.language import N_, Text, join_texts, tr_lazy
from ..recordset.record import ImageSlot, Record
from ..schema.record_image import RecordImage
from .mask_checks import Finding

_READ_BY_TENSORFLOW = ("jpeg", "png", "gif", "bmp", "webp")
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
            return [not_finite(key, values)]
    return []


def not_finite(key: str, values: ArrayLike) -> Finding:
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


def _absent(key: str) -> Finding:
    return "picture-absent", tr_lazy("“{key}” is empty or missing, so the image is absent.", key=key)


def _other_size(stated: Size | None, size: Size | None) -> Text | None:
    if not (size and stated) or stated == size:
        return None
    return tr_lazy("The record says {declared}; its image is {real}.", declared=show_size(stated), real=show_size(size))


def check_images(record: Record, slots: list[ImageSlot]) -> tuple[Size | None, list[Finding]]:
    """The main image's size as TensorFlow decodes it, if it can, and what is wrong with the record's images."""
    main_key = record.schema.image.image_key
    main_image = record.image.stored
    if not main_key or (main_image.form == "absent" and not record.is_example):
        return None, []
    if main_image.form == "absent":
        return None, [_absent(main_key)]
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
    if message := _other_size(record.schema.shape.stated_size(record.packed_features), size):
        findings.append(("size-differs", message))
    return size, findings[:_MAX_IMAGE_FINDINGS]


def target_findings(record: Record, image_size: Size | None) -> list[Finding]:
    """What is wrong with the second image of a pair, if the record is one."""
    field = record.schema.target_image
    if field is None or record.target_image is None:
        return []
    key = field.target_image_key
    stored = record.target_image.stored
    if stored.form == "absent":
        return [_absent(key)]
    if stored.form == "raw" and record.schema.image.raw:  # Nothing tells how long these pixels should be.
        return []
    info = probe_image(stored.data)
    reason = _why_undecodable(key, info)
    findings: list[Finding] = [("picture-undecodable", reason)] if reason else []
    if isinstance(info, BadImage):
        return findings
    size = info.stored_size
    shape = ShapeField(height_key=field.target_height_key, width_key=field.target_width_key)
    if message := _other_size(shape.stated_size(record.packed_features), size):
        findings.append(("size-differs", join_texts(key, message, separator=": ")))
    if image_size and not have_same_proportions(image_size, size):
        message = tr_lazy(
            "“{key}” is {mask}; the image is {image}.", key=key, mask=show_size(size), image=show_size(image_size)
        )
        findings.append(("target-proportions", message))
    return findings
