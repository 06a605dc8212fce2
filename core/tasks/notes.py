"""What is reported about a sample's rows and its edit, whatever the task."""

from ..model.label_row import LabelRow
from ..model.language import Text, tr_lazy
from ..model.sample_edit import SampleEdit
from .box_edits import keeps_unnamed_box
from .contexts import MergeContext


def describe_edit(edit: SampleEdit) -> Text:
    """What an edit does to its sample's labels."""
    if edit.boxes is not None:
        return tr_lazy("You edited its boxes.") if edit.boxes else tr_lazy("You marked it as having no objects.")
    if edit.classes is not None:
        return tr_lazy("You changed the class to “{name}”.", name=", ".join(edit.classes))
    return tr_lazy("You changed the text to “{text}”.", text=edit.text)


def report_notes(row: LabelRow, rows: list[LabelRow], context: MergeContext) -> None:
    """Report what was noted when the row was parsed, unless an edit has mended it."""
    edit = context.edit
    is_relabelled = context.new_class or context.dropped_class
    for code, message in row.notes:
        if code == "name-matched" and row is not rows[0] and (code, message) in rows[0].notes:
            continue
        if code == "label-blank" and (edit or is_relabelled):
            continue
        if code == "class-unknown" and edit and (is_relabelled or not keeps_unnamed_box(rows, edit.boxes or ())):
            continue
        context.report("row-ignored" if edit and code == "row-unreadable" else code, message, row)
