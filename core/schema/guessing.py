"""Fields for the keys of other people's records. What their labels mean is decided here, once for the whole file."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from ..layouts.box_field import BoxField, look_like_pixels
from ..layouts.class_field import CONTROL_BYTE, INTEGER_DTYPES, ClassField, LabelForm, looks_like_integer
from ..layouts.field import Field, values_of
from ..layouts.image_fields import ImageField, NameField, ShapeField
from ..layouts.meta_field import META_PREFIX, MetaField
from ..layouts.pair_field import TargetImageField
from ..layouts.text_fields import TextField
from ..layouts.value_field import ValueField
from ..model.label_details import MetaType
from ..records.example import Features
from .image_keys import holds_raw_pixels
from .mask_guessing import class_mask_field, keypoint_field, object_mask_field
from .roles import VALUES_KEY, kind_under

_MIN_SHARE_OF_ONE_HOT_PAIRS = 0.9
_META_TYPES: dict[str, MetaType] = {"int64": "int64", "float": "float32", "bytes": "string"}
_FLOAT32_ONE = b"\0\0\x80\x3f"


def _number_dtype(records: Sequence[Features], key: str, default: str) -> str:
    kind = kind_under(records, key)
    return {"float": "float32", "int64": "int64"}.get(kind or "", default)


def _holds_values(records: Sequence[Features], key: str) -> bool:
    """Whether the labels are measurements. A NaN says nothing either way."""
    numbers = (number for features in records for number in values_of(features, key, "float") if math.isfinite(number))
    return _number_dtype(records, key, "int64") == "float32" and (
        key == VALUES_KEY or any(number % 1 for number in numbers)
    )


def _are_vectors(vectors: list[list[float]], label_count: int) -> bool:
    """Whether these equally long lists of 0 and 1, out of so many labels, mark classes rather than list their ids."""
    if len(vectors) == label_count:
        return True
    if not vectors:
        return False
    if len(vectors[0]) > 2:  # They repeat a value, as a list of ids would not. Then a few odd records change nothing.
        return 2 * len(vectors) > label_count
    has_both_orders = [0, 1] in vectors and [1, 0] in vectors
    return has_both_orders and len(vectors) >= _MIN_SHARE_OF_ONE_HOT_PAIRS * label_count


def _label_form(records: Sequence[Features], field: ClassField) -> LabelForm:
    """What the numbers mean, from those of each record that has any."""
    labels = []
    names_each_number = True
    for features in records:
        numbers = values_of(features, field.label_key, "int64", "float")
        if numbers and all(map(math.isfinite, numbers)):
            labels.append(numbers)
            names_each_number &= len(values_of(features, field.label_text_key, "bytes")) == len(numbers)
    if all(len(label) == 1 for label in labels):
        return "id"
    [(length, _)] = Counter(map(len, labels)).most_common(1)
    vectors = [label for label in labels if len(label) == length and set(label) <= {0, 1}]
    if names_each_number or not _are_vectors(vectors, len(labels)):
        return "ids"
    return "one-hot" if all(sum(vector) == 1 for vector in vectors) else "multi-hot"


def _are_vector_bytes(texts: list[bytes]) -> bool:
    """Whether these bytes hold only 0 and 1, in several places. As ids they would be 1, 256, 65536 and so on."""
    marks = {text.replace(_FLOAT32_ONE, b"\0\0\0\1") for text in texts}
    return len(marks) > 1 and set(b"".join(marks)) == {0, 1} and any(1 in mark[1:] for mark in marks)


def _with_form_of_texts(field: ClassField, texts: list[bytes]) -> ClassField:
    """The field for labels that are only bytes. They are ids if all have one length, and some cannot be names."""
    if _are_vector_bytes(texts):
        return replace(field, form="vector-bytes")
    if len(set(map(len, texts))) == 1 and any(map(looks_like_integer, texts)):
        return replace(field, form="id-bytes", dtype=INTEGER_DTYPES[len(texts[0])])
    return replace(field, form="names")


def _class_field(records: Sequence[Features], keys: Mapping[str, str]) -> ClassField | None:
    field = ClassField.from_roles(keys)
    texts = [text for features in records for text in values_of(features, field.label_text_key, "bytes") if text]
    if not field.label_key:
        return _with_form_of_texts(field, texts) if field.label_text_key else None
    if texts and all(map(CONTROL_BYTE.search, texts)):
        field = replace(field, label_text_key="")
    return replace(field, form=_label_form(records, field), dtype=_number_dtype(records, field.label_key, "int64"))


def _box_field(records: Sequence[Features], keys: Mapping[str, str], classes: ClassField | None) -> BoxField | None:
    field = BoxField.from_roles(keys)
    if not (field.xmin_key or field.bbox_key):
        return None
    boxes = [corners for features in records for corners in field.stored_corners(features)]
    is_imagenet = field.box_label_key.endswith("bbox/label")
    return replace(
        field,
        in_pixels=look_like_pixels(boxes),
        dtype=_number_dtype(records, field.corner_keys[0], "float32"),
        image_class=classes if is_imagenet else None,
    )


def _meta_field(records: Sequence[Features], taken: Collection[str]) -> MetaField | None:
    """The kept columns of records that have lost their manifest, as a repaired copy has."""
    keys = sorted({key for features in records for key in features if key.startswith(META_PREFIX)}.difference(taken))
    dtypes: dict[str, MetaType] = {}
    for key in keys:
        kind = kind_under(records, key)
        dtypes[key.removeprefix(META_PREFIX)] = _META_TYPES[kind or "bytes"]
    return MetaField.of(dtypes) if dtypes else None


def guess_fields(records: Sequence[Features], keys: Mapping[str, str], image_keys: list[str]) -> list[Field]:
    """The fields for `keys`, which has every role. `image_keys` are all the keys that hold images."""
    shape = ShapeField.from_roles(keys)
    other_images = [key for key in image_keys if key not in keys.values()] if keys["image"] else []
    image = ImageField(
        image_key=keys["image"], raw=holds_raw_pixels(records, keys["image"], shape), other_images=tuple(other_images)
    )
    if not image.raw:
        shape = replace(shape, depth_key="", dtype_key="")
    elif shape.depth_key == shape.channels_key:
        shape = replace(shape, depth_key="")
    values = ValueField.from_roles(keys) if _holds_values(records, keys["label"]) else None
    classes = _class_field(records, {**keys, "label": ""} if values else keys)
    boxes = _box_field(records, keys, classes)
    fields = [
        image,
        shape,
        NameField.from_roles(keys) if keys["name"] else None,
        values,
        classes,
        boxes,
        TextField.from_roles(keys) if keys["text"] else None,
        class_mask_field(records, keys, image, shape),
        object_mask_field(records, keys),
        keypoint_field(records, keys, boxes),
        TargetImageField.from_roles(keys) if keys["target_image"] else None,
        _meta_field(records, taken=[*keys.values(), *image_keys]),
    ]
    return [field for field in fields if field]
