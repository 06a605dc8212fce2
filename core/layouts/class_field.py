"""The field with an image's classes."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import chain, zip_longest
from typing import Literal, Self

from msgspec.structs import replace

from ..model.geometry import Size
from ..model.sample import Box, Label, Sample
from ..records.columns import Column, joined_values
from ..records.example import Feature, Features
from .class_target import AT_MOST_ONE_ID, FIRST_ID, ids_of_vector_or_list, multi_hot, require_whole
from .field import (
    Attributes,
    ClassNames,
    Content,
    FeatureSpec,
    Field,
    FieldOptions,
    values_of,
    with_keys,
)
from .target_code import TargetCode, feature_code
from .value_field import MAX_LABEL_NUMBERS, decode_values

# One id, a list of ids, a vector with one 1 or with several, only names, an id that was written with
# label.tobytes(), and so is where a name would be, or a vector that was written so, whose type cannot be told.
LabelForm = Literal["id", "ids", "one-hot", "multi-hot", "names", "id-bytes", "vector-bytes"]
VECTOR_FORMS = ("one-hot", "multi-hot")
CONTROL_BYTE = re.compile(rb"[\x00-\x08]")  # No text has one.

INTEGER_DTYPES = {1: "uint8", 4: "int32", 8: "int64"}  # By their length in bytes.
_FIRST_TEXT_BYTE = 9  # A tab. No text ends in a lower byte, and a small integer does.


def looks_like_integer(text: bytes) -> bool:
    """Whether these bytes are a small number from label.tobytes(), rather than a name."""
    return len(text) in INTEGER_DTYPES and text[-1] < _FIRST_TEXT_BYTE


def decode_label(number: float | None, text: bytes | None, class_names: ClassNames) -> Label:
    """The class for a stored number and a stored name, either of which may be absent."""
    if number is None and text and CONTROL_BYTE.search(text):
        number = int.from_bytes(text, "little") if looks_like_integer(text) else None
        text = None
    name = text.decode(errors="replace") if text else None
    if number is None:
        return Label(name)
    if number % 1 or not abs(number) < 2**63:  # A regression target is no class id.
        return Label(name or f"{number:.6g}")
    return Label(name or class_names.get(int(number)), int(number))


def holds_classes(
    columns: Mapping[str, Column], label_key: str, text_key: str, labelled: Sequence[Sequence[Label | Box]]
) -> bool:
    """Whether each record has the ids and the names of what is `labelled` in it."""
    counts = list(map(len, labelled))
    labels = list(chain.from_iterable(labelled))
    ids = joined_values(columns, label_key, "int64", counts)
    names = joined_values(columns, text_key, "bytes", counts)
    return ids == [label.id for label in labels] and names == [label.name and label.name.encode() for label in labels]


class ClassField(Field, frozen=True, kw_only=True):
    """The image's classes: numbers of `dtype` under `label_key`, which mean what `form` says, and their names."""

    label_key: str = ""
    label_text_key: str = ""
    form: LabelForm = "id"
    dtype: str = "int64"

    def describe(self) -> list[FeatureSpec]:
        is_list = self.form not in ("id", "names", "id-bytes", "vector-bytes")
        holds_ids = self.form in ("id", "ids")
        return with_keys(
            FeatureSpec(
                key=self.label_key,
                dtype=self.dtype,
                is_list=is_list,
                holds="class-ids" if holds_ids else None,
                is_target=True,
            ),
            FeatureSpec(key=self.label_text_key, dtype="string", is_list=is_list, is_target=not self.label_key),
        )

    def configured(self, options: FieldOptions) -> Self:
        return replace(self, form="ids") if options.multi_label else self

    def encode(self, content: Content, features: Features) -> None:
        classes = content.sample.classes
        features[self.label_key] = Feature("int64", [label.id for label in classes])
        features[self.label_text_key] = Feature("bytes", [label.title.encode() for label in classes])

    def decode(self, features: Features, size: Size | None, class_names: ClassNames) -> Attributes:
        numbers = values_of(features, self.label_key, "int64", "float")
        texts = values_of(features, self.label_text_key, "bytes")
        if self.dtype == "float32" and any(number % 1 for number in numbers):  # NaN and infinity leave NaN.
            return {"target": decode_values(numbers)}
        if len(numbers) > 1 and self.is_vector(numbers):
            numbers = [class_id for class_id, mark in enumerate(numbers) if mark]
        elif self.form == "vector-bytes":
            texts = []
        elif self.is_odd_vector(numbers):
            numbers = []
        elif self.form == "id-bytes" and texts and INTEGER_DTYPES.get(len(texts[0])) == self.dtype:
            numbers = [int.from_bytes(texts[0], "little", signed=self.dtype != "uint8")]
            texts = []
        pairs = zip_longest(numbers[:MAX_LABEL_NUMBERS], texts[:MAX_LABEL_NUMBERS])
        labels = [decode_label(number, text, class_names) for number, text in pairs]
        return {"classes": tuple([label for label in labels if label.name or label.id is not None])}

    def surely_holds(self, columns: Mapping[str, Column], samples: Sequence[Sample]) -> bool:
        return holds_classes(columns, self.label_key, self.label_text_key, [sample.classes for sample in samples])

    def is_odd_vector(self, numbers: list[float]) -> bool:
        """Whether a record's numbers stand among vectors of 0 and 1, and are neither such a vector nor one id."""
        return self.form in VECTOR_FORMS and len(numbers) > 1 and not self.is_vector(numbers)

    def target_code(self, class_names: ClassNames, records: Sequence[Features]) -> TargetCode:
        """An id for one class, and a multi-hot vector for several. Names stay as they are stored."""
        stored = feature_code(self.label_key or self.label_text_key)
        as_int64 = stored if self.dtype == "int64" else f"tf.cast({stored}, tf.int64)"
        labels = [values_of(features, self.label_key, "int64", "float") for features in records]
        match self.form:
            case "id":
                lines = [f"target = {as_int64}"]
            case "id-bytes":
                lines = [f"ids = tf.cast(tf.io.decode_raw({stored}, tf.{self.dtype}), tf.int64)", FIRST_ID]
            case "ids":
                lines = [f"ids = {as_int64}", multi_hot(self._class_count(class_names, labels))]
            case "one-hot":
                lines = [ids_of_vector_or_list(as_int64), AT_MOST_ONE_ID, FIRST_ID]
            case "multi-hot" if not self._are_all_vectors(labels):
                lines = [ids_of_vector_or_list(as_int64), multi_hot(self._class_count(class_names, labels))]
            case _:
                lines = [f"target = {stored}"]
        if self.dtype == "float32":
            lines.insert(0, require_whole(stored))
        return TargetCode(decode="\n".join(lines))

    def _class_count(self, class_names: ClassNames, labels: list[list[float]]) -> int:
        """One more than the highest id that is named, or that these labels hold or have room for."""
        ids = list(class_names)
        for numbers in labels:
            if len(numbers) > 1 and self.is_vector(numbers):
                ids.append(len(numbers) - 1)
            elif not self.is_odd_vector(numbers):
                ids += map(int, filter(math.isfinite, numbers))
        return max(ids, default=-1) + 1

    def _are_all_vectors(self, labels: list[list[float]]) -> bool:
        return len(set(map(len, labels))) <= 1 and all(map(self.is_vector, labels))

    def is_vector(self, numbers: list[float]) -> bool:
        """Whether a record's numbers mark classes. One that does not fit the form is taken for what it looks like."""
        if self.form in VECTOR_FORMS:
            return set(numbers) <= {0, 1}
        return self.form == "id" and not self.label_text_key and len(numbers) > 2 and set(numbers) == {0, 1}
