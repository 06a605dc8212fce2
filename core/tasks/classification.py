"""Classification: each image has a class, or several."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from ..layouts.class_field import ClassField
from ..layouts.field import Field, find_field
from ..layouts.image_fields import FILE_NAME, IMAGE_FILE, IMAGE_SIZE, IMAGE_SIZE_AND_CHANNELS, ImageField
from ..layouts.layout import Layout
from ..model.label_row import LabelRow
from ..model.language import Text, tr_lazy
from ..model.sample import Label, Sample
from .contexts import MergeContext
from .spec import TaskSpec

# An image file and its classes, under the keys of ImageNet's records.
_ENCODED_LAYOUT = Layout(
    name="classification",
    fields=(
        FILE_NAME,
        IMAGE_FILE,
        IMAGE_SIZE,
        ClassField(label_key="image/class/label", label_text_key="image/class/text"),
    ),
)
# RGB bytes and a class, under the keys that tutorials read.
_RAW_LAYOUT = Layout(
    name="raw",
    fields=(
        FILE_NAME,
        ImageField(image_key="img_raw", raw=True),
        IMAGE_SIZE_AND_CHANNELS,
        ClassField(label_key="label", label_text_key="image/class/text"),
    ),
)


def _require_agreement(rows: list[LabelRow], context: MergeContext) -> None:
    """Rows agree if their classes have the same final names. A blank row says nothing."""
    labels = context.class_table.labels
    filled_rows = []
    titles = []
    for row in rows:
        title = ", ".join(labels[name].title if name in labels else name for name in row.classes)
        if title:
            filled_rows.append(row)
            titles.append(title)
    context.require_agreement(filled_rows, titles)


def _classes(rows: list[LabelRow], context: MergeContext) -> tuple[Label, ...]:
    table = context.class_table
    labels: dict[Label, None] = {}
    dropped_name = None
    for row in rows:
        for name in row.classes:
            if name in table.labels:
                labels[table.labels[name]] = None
            elif name in table.refusals:
                context.report(*table.refusals[name], row)
            elif name:
                dropped_name = name
    lost_all_of_several = context.multi_label and not labels
    if len(rows) > 1 and not context.rows_add_up and not lost_all_of_several:
        _require_agreement(rows, context)
    if not labels:
        _report_classless(dropped_name, rows[0], context)
    return tuple(labels)


def _edited_classes(names: Sequence[str], row: LabelRow, context: MergeContext) -> tuple[Label, ...]:
    labels = dict.fromkeys(filter(None, (context.class_table.edited_labels[name] for name in names)))
    if not labels:
        _report_classless(names[0] if names else None, row, context)
    return tuple(labels)


def _report_classless(dropped_name: str | None, row: LabelRow, context: MergeContext) -> None:
    if dropped_name:
        context.report("left-out", tr_lazy("The class “{name}” is left out.", name=dropped_name), row)
    else:
        context.report("label-blank", tr_lazy("The class is blank."), row)


class Classification(TaskSpec):
    name = "classification"
    layouts = (_ENCODED_LAYOUT, _RAW_LAYOUT)
    label_field = ClassField
    row_labels = frozenset({"classes"})
    edited_field = "classes"
    has_classes = True

    def why_unfit(self, parsed_as: TaskSpec) -> Text | None:
        has_names = parsed_as.row_labels in ({"classes"}, {"text"}, {"boxes"})
        return None if has_names else tr_lazy("These labels give no class to a whole image.")

    def adopt(self, row: LabelRow) -> None:
        if row.classes:
            return
        names = [row.text] if row.text else [box.name or "" for box in row.boxes]
        row.classes = tuple(dict.fromkeys(names))
        row.text = None

    def merge(self, sample: Sample, rows: list[LabelRow], context: MergeContext) -> Sample:
        if context.edit and context.edit.classes is not None:
            return replace(sample, classes=_edited_classes(context.edit.classes, rows[0], context))
        classes = (context.new_class,) if context.new_class else _classes(rows, context)
        return replace(sample, classes=classes)

    def nearest_layout(self, fields: Sequence[Field]) -> Layout | None:
        image = find_field(fields, ImageField)
        if not (image and image.image_key):
            return None
        return _RAW_LAYOUT if image.raw else _ENCODED_LAYOUT

    def csv_columns(self, samples: Iterable[Sample]) -> list[str]:
        count = max(len(sample.classes) for sample in samples)
        return [f"label{number}" for number in range(1, count + 1)] if count > 1 else ["label"]

    def csv_rows(self, sample: Sample) -> list[list[object]]:
        return [[label.title for label in sample.classes]]
