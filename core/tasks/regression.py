"""Regression: each image has a number, or several."""

from msgspec.structs import replace

from ..layouts.image_fields import FILE_NAME, IMAGE_FILE, IMAGE_SIZE
from ..layouts.layout import Layout
from ..layouts.value_field import ValueField
from ..model.label_row import LabelRow
from ..model.language import tr_lazy
from ..model.sample import Sample
from .contexts import MergeContext
from .spec import TaskSpec

_LAYOUT = Layout(name="regression", fields=(FILE_NAME, IMAGE_FILE, IMAGE_SIZE, ValueField(label_key="image/target")))


class Regression(TaskSpec):
    name = "regression"
    layouts = (_LAYOUT,)
    label_field = ValueField
    row_labels = frozenset({"target"})

    def merge(self, sample: Sample, rows: list[LabelRow], context: MergeContext) -> Sample:
        context.require_agreement(rows, [str(row.target) for row in rows])
        if not rows[0].target:
            context.report("label-blank", tr_lazy("The value is blank."), rows[0])
        return replace(sample, target=rows[0].target)
