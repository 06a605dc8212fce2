"""A set of records, in the forms in which the window shows it."""

from ...layouts.mask_fields import ClassMaskField
from ...layouts.value_field import ValueField
from ...model.errors import StudioError
from ...model.files import show_bytes
from ...model.language import tr
from ...model.options import FORMATS, OPTIONS
from ...model.sample import Sample
from ...recordset.record_set import RecordSet
from .record_view import DrawnRecord, RecordView


class RecordSetView:
    """The records that have been indexed so far. They only ever grow in number, so threads may draw from it."""

    def __init__(self) -> None:
        self.record_set = RecordSet()

    def draw(self, index: int, max_side: int) -> DrawnRecord:
        """Read a record from the disk, and draw its main image."""
        try:
            return RecordView(self.record_set, index).draw(max_side)
        except (StudioError, OSError):
            return DrawnRecord(sample=Sample(name=""), hint=tr("The file has changed since it was opened."))

    def describe(self) -> str:
        """One line with the number of records, what they hold, their size and their compression."""
        files = self.record_set.files
        counts = tr("{records:record|records} in {files:file|files}", records=len(self.record_set), files=len(files))
        size = sum(file.path.stat().st_size for file in files if file.path.exists())
        compressions = sorted({file.compression.upper() for file in files} - {"NONE"})
        storage = ", ".join([show_bytes(size), *compressions])
        return "  ·  ".join([counts, self._describe_content(), storage])

    def export_formats(self) -> dict[str, str]:
        """The title of each format that can hold these records' labels, by the format's name."""
        from ...inspection.export_formats import formats_for

        return {name: tr(FORMATS.get(name, "CSV")) for name in formats_for(self.record_set)}

    def _describe_content(self) -> str:
        layout = self.record_set.layout
        if not layout:
            return tr("No images")
        schema = self.record_set.schema
        if isinstance(schema.label, ValueField):
            return tr("Images with values")
        if isinstance(schema.label, ClassMaskField):
            return tr("Images with masks")
        file_schemas = [file.schema for file in self.record_set.files if file.records]
        has_labels = any(file_schema.label for file_schema in file_schemas)
        # The nearest of our layouts is "classification" for any image without boxes or text, which may mislead.
        if schema.task.label_field and not schema.image.raw and not has_labels:
            return tr("Images; no labels recognised")
        return tr(OPTIONS["layout"].choices[layout])
