"""Putting other classes into a record's features, or taking a class or a box out."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from ..layouts.box_field import BoxField
from ..layouts.class_field import ClassField
from ..layouts.field import values_of
from ..layouts.layout import describe_fields
from ..model.errors import UsageError
from ..model.language import tr_lazy
from ..model.sample import Label
from ..records.example import Feature, Features
from ..schema.schema import Schema

_COUNT_KEY = re.compile(r"(.*[/_])?(n|num|count)([/_]?(of_)?(bbox|box|object|obj|instance)(e?s)?)?", re.IGNORECASE)


def _texts(labels: Sequence[Label]) -> Feature:
    return Feature("bytes", [label.title.encode() for label in labels])


def with_classes(field: ClassField, features: Features, labels: Sequence[Label]) -> Features:
    """The features that change if the image has these classes. They keep the form that the record has them in."""
    changed: Features = {}
    ids = [label.id for label in labels if label.id is not None]
    numbers = values_of(features, field.label_key, "int64", "float")
    if len(numbers) > 1 and field.is_vector(numbers):
        if any(class_id >= len(numbers) for class_id in ids):
            raise UsageError(tr_lazy("“{key}” has no place for another class.", key=field.label_key))
        ids = [int(place in ids) for place in range(len(numbers))]
    if numbers:
        changed[field.label_key] = replace(features[field.label_key], values=ids)
    texts = values_of(features, field.label_text_key, "bytes")
    if texts and field.form == "id-bytes":
        changed[field.label_text_key] = Feature("bytes", [one.to_bytes(len(texts[0]), "little") for one in ids])
    elif any(texts):
        changed[field.label_text_key] = _texts(labels)
    return changed


class BoxLists:
    """The keys that have a value, or several, for each box. Some are known only by their lengths in the `first` records."""

    def __init__(self, schema: Schema, field: BoxField, first: Sequence[Features]) -> None:
        self._field = field
        own = {spec.key for spec in describe_fields([field, *schema.object_fields])}
        others = {spec.key for spec in describe_fields(schema.fields)} - own
        corner_key = field.corner_keys[0]
        # The Object Detection API has image/object/bbox/xmin beside image/object/view, and TFDS objects/bbox beside objects/area.
        folder = corner_key.rpartition("/")[0].removesuffix("/bbox") + "/"
        self._folder = folder if re.search("object|box|face|annotation|instance", folder) else None
        box_counts = [len(field.stored_corners(features)) for features in first]
        keys = {key for features in first for key in features} - others if len(set(box_counts)) > 1 else set()
        self._keys = own | {key for key in keys if _grows_with(box_counts, key, first)}
        self._others = others

    def with_boxes(self, features: Features, labels: Sequence[Label | None], before: Sequence[Label]) -> Features:
        """The features that change if the boxes get these labels. None deletes a box."""
        field = self._field
        changed: Features = {}
        ids = [label and label.id for label in labels]
        titles = [label and label.title.encode() for label in labels]
        is_new = [new is not None and new != old for new, old in zip(labels, before, strict=True)]
        for key, new_values in ((field.box_label_key, ids), (field.box_text_key, titles)):
            stored = features.get(key)
            if stored and len(stored.values) == len(labels):
                values = [new_values[place] if is_new[place] else value for place, value in enumerate(stored.values)]
                changed[key] = replace(stored, values=values)
        if None in labels:
            changed |= self._without_boxes(features | changed, [label is not None for label in labels])
        return changed

    def _without_boxes(self, features: Features, stays: list[bool]) -> Features:
        changed = {}
        for key, feature in features.items():
            width, rest = divmod(len(feature.values), len(stays))
            if self._is_count(key, feature, len(stays)):
                changed[key] = replace(feature, values=[sum(stays)])
            elif self._is_per_box(key) and feature.values:
                if rest:
                    message = tr_lazy(
                        "“{key}” has more values for some boxes, so no box can be taken out. Drop that key too[[ (--drop-key)]].",
                        key=key,
                    )
                    raise UsageError(message)
                values = [value for place, value in enumerate(feature.values) if stays[place // width]]
                changed[key] = replace(feature, values=values)
        return changed

    def _is_per_box(self, key: str) -> bool:
        return key in self._keys or bool(self._folder and key.startswith(self._folder) and key not in self._others)

    def _is_count(self, key: str, feature: Feature, box_count: int) -> bool:
        return (
            key not in self._keys
            and bool(_COUNT_KEY.fullmatch(key))
            and feature.kind == "int64"
            and feature.values == [box_count]
        )


def _grows_with(box_counts: list[int], key: str, records: Sequence[Features]) -> bool:
    """Whether a key has the same number of values for each box in all the records."""
    lengths = [len(features[key].values) if key in features else 0 for features in records]
    width = sum(lengths) // sum(box_counts)
    return width > 0 and lengths == [width * count for count in box_counts]
