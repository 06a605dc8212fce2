"""Other people's records whose class ids are floats. No conversion writes these, so their task is not in TASKS."""

from collections.abc import Iterable, Sequence

from ..layouts.class_field import ClassField
from ..layouts.field import Field, find_field
from ..model.sample import Sample
from ..tasks.classification import Classification


class FloatClassification(Classification):
    """Classes whose ids are stored as floats. Those of the first records are whole, but a later one may be a value."""

    def csv_columns(self, samples: Iterable[Sample]) -> list[str]:
        count = max(len(self.csv_rows(sample)[0]) for sample in samples)
        return [f"label{number}" for number in range(1, count + 1)] if count > 1 else ["label"]

    def csv_rows(self, sample: Sample) -> list[list[object]]:
        return [[*(sample.target or ()), *(label.title for label in sample.classes)]]


FLOAT_CLASSIFICATION = FloatClassification()


def has_float_ids(fields: Sequence[Field]) -> bool:
    classes = find_field(fields, ClassField)
    return classes is not None and classes.dtype == "float32"
