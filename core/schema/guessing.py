"""Fields for the keys of other people's records. What their labels mean is decided here, once for the whole file."""

from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from ..layouts.box_field import BoxField, look_like_pixels
from ..layouts.class_field import INTEGER_DTYPES, ClassField, LabelForm, looks_like_integer
from ..layouts.field import Field, values_of
from ..layouts.image_fields import ImageField, MaskField, NameField, ShapeField
from ..layouts.text_fields import TextField
from ..records.example import Features
from .image_keys import holds_raw_pixels


def _number_dtype(records: Sequence[Features], key: str, default: str) -> str:
    kinds = {features[key].kind for features in records if key in features}
    if "float" in kinds:
        return "float32"
    return "int64" if "int64" in kinds else default


def _label_form(labels: list[list[float]], has_names: bool) -> LabelForm:
    """What the numbers mean, from those of each record."""
    if not all(float(value).is_integer() for label in labels for value in label):
        return "values"
    if all(len(label) <= 1 for label in labels):
        return "id"
    if has_names:
        return "ids"
    [(length, _)] = Counter(map(len, labels)).most_common(1)
    vectors = [label for label in labels if len(label) == length and set(label) <= {0, 1}]
    # Three or more of 0 and 1 repeat a value, as a list of ids would not. Then a few odd records change nothing.
    most_are_vectors = length > 2 and 2 * len(vectors) > len(labels)
    if len(vectors) < len(labels) and not most_are_vectors:
        return "ids"
    return "one-hot" if all(sum(vector) == 1 for vector in vectors) else "multi-hot"


def _with_form_of_texts(field: ClassField, records: Sequence[Features]) -> ClassField:
    """The field for labels that are only bytes. They are ids if all have one length, and some cannot be names."""
    texts = [text for features in records for text in values_of(features, field.label_text_key, "bytes") if text]
    if len(set(map(len, texts))) == 1 and any(map(looks_like_integer, texts)):
        return replace(field, form="id-bytes", dtype=INTEGER_DTYPES[len(texts[0])])
    return replace(field, form="names")


def _class_field(records: Sequence[Features], keys: Mapping[str, str]) -> ClassField | None:
    field = ClassField.from_roles(keys)
    if not field.label_key:
        return _with_form_of_texts(field, records) if field.label_text_key else None
    labels = [values_of(features, field.label_key, "int64", "float") for features in records]
    form = _label_form(labels, has_names=bool(field.label_text_key))
    return replace(field, form=form, dtype=_number_dtype(records, field.label_key, "int64"))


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


def guess_fields(records: Sequence[Features], keys: Mapping[str, str], image_keys: list[str]) -> list[Field]:
    """The fields for `keys`, which has every role. `image_keys` are all the keys that hold images."""
    shape = ShapeField.from_roles(keys)
    other_images = [key for key in image_keys if key not in keys.values()] if keys["image"] else []
    image = ImageField(
        image_key=keys["image"], raw=holds_raw_pixels(records, keys["image"], shape), other_images=tuple(other_images)
    )
    classes = _class_field(records, keys)
    fields = [
        image,
        shape,
        NameField.from_roles(keys) if keys["name"] else None,
        classes,
        _box_field(records, keys, classes),
        TextField.from_roles(keys) if keys["text"] else None,
        MaskField.from_roles(keys) if keys["class_mask"] or keys["instance_masks"] else None,
    ]
    return [field for field in fields if field]
