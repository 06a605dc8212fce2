"""Classification: each image has a class, or several."""

from msgspec.structs import replace

from ..layouts import LAYOUTS
from ..model.label_row import LabelRow
from ..model.language import tr_lazy
from ..model.sample import Label, Sample
from .contexts import MergeContext
from .spec import TaskSpec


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
    if not labels and dropped_name:
        context.report("left-out", tr_lazy("The class “{name}” is left out.", name=dropped_name), rows[0])
    elif not labels:
        context.report("label-blank", tr_lazy("The class is blank."), rows[0])
    return tuple(labels)


class Classification(TaskSpec):
    name = "classification"
    layouts = (LAYOUTS["classification"], LAYOUTS["raw"])
    has_classes = True

    def adopt(self, row: LabelRow) -> None:
        if row.classes:
            return
        names = [row.text] if row.text else [box.name or "" for box in row.boxes]
        row.classes = tuple(dict.fromkeys(names))
        row.boxes = ()
        row.text = None

    def merge(self, sample: Sample, rows: list[LabelRow], context: MergeContext) -> Sample:
        classes = (context.new_class,) if context.new_class else _classes(rows, context)
        return replace(sample, classes=classes)
