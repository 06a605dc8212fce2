"""The line that says what the open records are."""

from typing import TYPE_CHECKING

from ...core.model.files import show_bytes
from ...core.model.language import tr
from ...core.model.options import OPTIONS

if TYPE_CHECKING:
    from ...core.recordset.record_set import RecordSet


def _kind(records: "RecordSet") -> str:
    """The nearest of our layouts is "classification" for any image without boxes or text, which may mislead."""
    if not records.layout:
        return tr("No images")
    schemas = [file.schema for file in records.files if file.records]
    if records.schema.task.label_field and not records.schema.image.raw and not any(one.label for one in schemas):
        has_masks = any(one.masks and one.masks.class_mask_key for one in schemas)
        return tr("Images with masks") if has_masks else tr("Images; no labels recognised")
    return tr(OPTIONS["layout"].choices[records.layout])


def summary_of(records: "RecordSet") -> str:
    compressions = sorted({file.compression.upper() for file in records.files} - {"NONE"})
    size = sum(file.path.stat().st_size for file in records.files if file.path.exists())
    parts = [
        tr("{records:record|records} in {files:file|files}", records=len(records), files=len(records.files)),
        _kind(records),
        ", ".join([show_bytes(size), *compressions]),
    ]
    return "  ·  ".join(parts)
