"""What is wrong with a record's masks."""

from collections.abc import Iterator
from itertools import pairwise

from ..images import png
from ..images.limits import ImageError
from ..images.pixels import open_with_pillow
from ..images.probe import describe_bad_image, probe_image
from ..layouts.field import values_of
from ..layouts.mask_fields import ClassMaskField, ObjectMaskField
from ..layouts.stored import StoredImage, stored_image
from ..model.geometry import Size, show_size
from ..model.image_info import BadImage
from ..model.language import Text, join_texts, tr_lazy
from ..records.example import Feature, Features
from ..schema.image_keys import is_text

Finding = tuple[str, Text]  # A problem's code and its message.
_PNG_START = png.SIGNATURE + b"\0\0\0\rIHDR"
_PNG_COLOUR_TYPE_OFFSET = 25
_PNG_MODES = {2: "RGB", 3: "P", 6: "RGBA"}  # Pillow's names for the colour types that are not grey.
_GREY_MODES = ("1", "L", "LA", "I", "I;16", "I;16B", "F")
_RGB_CHANNELS = 3
_MAX_RAW_CLASSES = 64  # Bytes with more different values are compressed, or are no mask.


def _size_and_mode(data: bytes) -> tuple[Size, str]:
    """A mask file's size, and Pillow's name for what its pixels are. Raises ImageError, wherever the file is damaged."""
    info = probe_image(data)
    if isinstance(info, BadImage):
        raise ImageError(info.code)
    if data.startswith(_PNG_START):  # Pillow takes longer to open one than the audit does for a small record.
        return info.stored_size, _PNG_MODES.get(data[_PNG_COLOUR_TYPE_OFFSET], "L")
    return info.stored_size, open_with_pillow(data).mode


def _other_size(key: str, mask_size: str, size: Size) -> Finding:
    return "mask-size", tr_lazy(
        "“{key}” is {mask}; the image is {image}.", key=key, mask=mask_size, image=show_size(size)
    )


def _other_length(key: str, count: int, size: Size) -> Finding:
    message = tr_lazy(
        "“{key}” has {count:value|values}, which make no masks of {image}.", key=key, count=count, image=show_size(size)
    )
    return "mask-size", message


def _in_colours(key: str, mode: str) -> Finding:
    if mode == "P":
        return "mask-colour", tr_lazy("“{key}” has a palette.", key=key)
    return "mask-colour", tr_lazy("“{key}” is in {mode}, not in grey.", key=key, mode=mode)


def _file_findings(key: str, data: bytes, size: Size, holds_classes: bool) -> list[Finding]:
    try:
        mask_size, mode = _size_and_mode(data)
    except ImageError as error:
        return [("picture-undecodable", join_texts(key, describe_bad_image(BadImage(error.code)), separator=": "))]
    findings = []
    if mask_size != size:
        findings.append(_other_size(key, show_size(mask_size), size))
    if holds_classes and mode not in _GREY_MODES:  # An object's mask only has to differ from black.
        findings.append(_in_colours(key, mode))
    return findings


def _raw_findings(key: str, stored: StoredImage, size: Size, holds_classes: bool) -> Iterator[Finding]:
    """Raw masks may have wide values or a plane for each class, so any whole number of bytes for each pixel fits."""
    width, height = size
    pixel_count = width * height
    data = stored.data
    if len(stored.dimensions) > 1:
        if (height, width) not in pairwise(stored.dimensions):
            yield _other_size(key, str(list(stored.dimensions)), size)
    elif len(data) % pixel_count:
        is_packed_bits = len(data) in (-(-pixel_count // 8), height * -(-width // 8))
        if not (is_packed_bits or is_text(data) or len(set(data)) > _MAX_RAW_CLASSES):
            yield _other_length(key, len(data), size)
    if holds_classes and len(data) == _RGB_CHANNELS * pixel_count and data.strip(b"\0\1"):  # 0 and 1 are one-hot.
        yield _in_colours(key, "RGB")


def _first_findings(
    key: str, feature: Feature | None, size: Size, holds_classes: bool, are_files: bool = False
) -> list[Finding]:
    """The findings about the first mask under a key that has any. If masks `are_files`, none is taken for raw."""
    if feature is None or feature.kind != "bytes":
        return []
    for number, data in enumerate(feature.values):
        if data.startswith(_PNG_START):
            findings = _file_findings(key, data, size, holds_classes)
        elif (stored := stored_image(feature, number)).form == "encoded" or (are_files and data):
            findings = _file_findings(key, stored.data, size, holds_classes)
        else:
            findings = list(_raw_findings(key, stored, size, holds_classes))
        if findings:
            return findings
    return []


def class_mask_findings(field: ClassMaskField, features: Features, size: Size) -> list[Finding]:
    """What is wrong with the class mask of an image of this size."""
    key = field.class_mask_key
    return _first_findings(key, features.get(key), size, holds_classes=True, are_files=field.are_files)


def object_mask_findings(field: ObjectMaskField, features: Features, size: Size) -> list[Finding]:
    """What is wrong with the masks of the objects in an image of this size."""
    key = field.instance_masks_key
    findings = _first_findings(key, features.get(key), size, holds_classes=False)
    float_count = len(values_of(features, key, "float"))
    if float_count % (size[0] * size[1]):
        findings.append(_other_length(key, float_count, size))
    return findings


def instance_mask_count(field: ObjectMaskField, features: Features, size: Size | None) -> int | None:
    """How many objects have a mask; None if that cannot be told, or if the file's objects have none."""
    feature = features.get(field.instance_masks_key)
    if feature is None or not feature.values:
        return 0 if field.is_filled else None
    if feature.kind == "bytes":
        is_one_stack = len(feature.values) == 1 and stored_image(feature).form != "encoded"
        return None if is_one_stack else len(feature.values)
    if size is None:
        return None
    count, left_over = divmod(len(feature.values), size[0] * size[1])
    return None if left_over else count
