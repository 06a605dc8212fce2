"""Regression: each image has a number, or several."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from ..layouts.box_field import BoxField
from ..layouts.field import Field, find_field
from ..layouts.image_fields import FILE_NAME, IMAGE_FILE, IMAGE_SIZE, ImageField
from ..layouts.layout import Layout
from ..layouts.value_field import ValueField
from ..model.label_row import LabelRow
from ..model.language import N_, Text, tr_lazy
from ..model.sample import Sample
from ..model.sample_index import Measurement
from .contexts import MergeContext
from .spec import TaskSpec
from .value_text import decimal_mark, set_values

_LAYOUT = Layout(name="regression", fields=(FILE_NAME, IMAGE_FILE, IMAGE_SIZE, ValueField(label_key="image/target")))


def _values(sample: Sample) -> Sequence[float]:
    return sample.target or ()


VALUES = Measurement("values", N_("Label values"), _values)


def default_value_names(count: int) -> tuple[str, ...]:
    """What values are called whose source gives them no names."""
    return tuple(f"value{number}" for number in range(1, count + 1)) if count > 1 else ("value",)


class Regression(TaskSpec):
    name = "regression"
    layouts = (_LAYOUT,)
    label_field = ValueField
    row_labels = frozenset({"target"})
    measurements = (VALUES,)

    def why_unfit(self, parsed_as: TaskSpec) -> Text | None:
        may_be_numbers = parsed_as.row_labels in ({"target"}, {"classes"}, {"text"})
        return None if may_be_numbers else tr_lazy("These labels give no number to a whole image.")

    def adopt(self, row: LabelRow) -> None:
        """A class or a text becomes the value, as with folders named by age or with a label pattern."""
        if row.text is None and not row.classes:
            return
        texts = list(row.classes) or [row.text or ""]
        row.classes = ()
        row.text = None
        row.target = None
        if len(texts) > 1:
            row.note("value-odd", tr_lazy("“{value}” is not a number.", value=", ".join(texts)))
        else:
            set_values(row, texts, decimal_mark(texts))

    def merge(self, sample: Sample, rows: list[LabelRow], context: MergeContext) -> Sample:
        filled_rows = [row for row in rows if row.target]  # A blank row says nothing.
        if not filled_rows:
            context.report("label-blank", tr_lazy("The value is blank."), rows[0])
            return sample
        if len(filled_rows) > 1:
            context.require_agreement(filled_rows, [", ".join(map(str, row.target or ())) for row in filled_rows])
        return replace(sample, target=filled_rows[0].target)

    def nearest_layout(self, fields: Sequence[Field]) -> Layout | None:
        image = find_field(fields, ImageField)
        boxes = find_field(fields, BoxField)
        has_image = image and image.image_key
        boxes_have_classes = boxes and (boxes.box_label_key or boxes.box_text_key)
        return _LAYOUT if has_image and find_field(fields, ValueField) and not boxes_have_classes else None

    def csv_columns(self, samples: Iterable[Sample]) -> list[str]:
        return list(default_value_names(max(len(_values(sample)) for sample in samples)))

    def csv_rows(self, sample: Sample) -> list[list[object]]:
        return [list(_values(sample))]
