"""The field with a label that is a measurement, such as an age or a steering angle, and no class."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from msgspec.structs import replace

from ..model.geometry import Size
from ..records.example import Feature, Features
from .field import Attributes, ClassNames, Content, FeatureSpec, Field, FieldOptions, values_of
from .target_code import TargetCode, feature_code

MAX_LABEL_NUMBERS = 1000  # More numbers under one key are a mask or an embedding.
FLOAT32_ERROR = 1e-6
MAX_FLOAT32 = float(np.finfo(np.float32).max)


def as_float32(number: float) -> float:
    """The number as a record holds it, in its fewest digits. Without this, 0.23 would come back as 0.23000000417."""
    return float(str(np.float32(number)))


def decode_values(numbers: list[float]) -> tuple[float, ...]:
    return tuple(map(as_float32, numbers[:MAX_LABEL_NUMBERS]))


class ValueField(Field, frozen=True, kw_only=True):
    """One float or several."""

    label_key: str
    value_count: int | None = None  # Known only for our own records.

    def configured(self, options: FieldOptions) -> Self:
        return replace(self, value_count=len(options.details.target_names) or 1)

    def target_code(self, class_names: ClassNames, records: Sequence[Features]) -> TargetCode:
        return TargetCode(decode=f"target = tf.ensure_shape({feature_code(self.label_key)}, [{self.value_count}])")

    def describe(self) -> list[FeatureSpec]:
        return [FeatureSpec(key=self.label_key, dtype="float32", is_list=True, is_target=True)]

    def encode(self, content: Content, features: Features) -> None:
        features[self.label_key] = Feature("float", list(content.sample.target or ()))

    def decode(self, features: Features, size: Size | None, class_names: ClassNames) -> Attributes:
        return {"target": decode_values(values_of(features, self.label_key, "float", "int64")) or None}
