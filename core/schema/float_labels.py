"""Other people's records whose class ids are floats. No conversion writes these, so their task is not in TASKS."""

import math
from collections.abc import Iterable, Sequence

from ..layouts.box_field import BoxField
from ..layouts.class_field import ClassField
from ..layouts.field import Field, find_field
from ..layouts.layout import Layout
from ..layouts.value_field import ValueField
from ..model.language import N_
from ..model.sample import Sample
from ..model.sample_index import Measurement
from ..tasks.classification import Classification


def _finite_values(sample: Sample) -> Sequence[float]:
    return list(filter(math.isfinite, sample.target)) if sample.target else ()


VALUES = Measurement("values", N_("Label values"), _finite_values)


class FloatClassification(Classification):
    """Classes whose ids are stored as floats. Those of the first records are whole, but a later one may be a value."""

    def csv_columns(self, samples: Iterable[Sample]) -> list[str]:
        count = max(len(self.csv_rows(sample)[0]) for sample in samples)
        return [f"label{number}" for number in range(1, count + 1)] if count > 1 else ["label"]

    def csv_rows(self, sample: Sample) -> list[list[object]]:
        return [[*(sample.target or ()), *(label.title for label in sample.classes)]]


class Regression(FloatClassification):
    """Each image has a value, or several. The records are laid out as those for classification are."""

    label_field = ValueField  # type: ignore[assignment]
    has_classes = False

    def nearest_layout(self, fields: Sequence[Field]) -> Layout | None:
        boxes = find_field(fields, BoxField)
        boxes_have_classes = boxes and (boxes.box_label_key or boxes.box_text_key)
        return super().nearest_layout(fields) if find_field(fields, ValueField) and not boxes_have_classes else None


REGRESSION = Regression()
FLOAT_CLASSIFICATION = FloatClassification()


def has_float_ids(fields: Sequence[Field]) -> bool:
    classes = find_field(fields, ClassField)
    return classes is not None and classes.dtype == "float32"
