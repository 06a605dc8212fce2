"""What the Viewer tab can do about the problems of records. It never changes them, so each remedy asks something first."""

from collections.abc import Callable

from ...model.language import tr
from ..remedies import Actions
from .records import OpenRecords

_MENDED_BY_REPAIR = {"record-damaged", "file-cut", "raw-length"}
# An export makes images and labels of the records, and converting those checks and mends them.
_MENDED_BY_EXPORT = {
    "picture-undecodable",
    "box-in-pixels",
    "box-reversed",
    "box-out-of-range",
    "class-id-zero",
    "class-id-conflict",
    "class-similar",
    "image-duplicate",
    "duplicate-conflict",
    "split-leak",
    "export-skipped",
}
# These also come from taking a feature for what it is not.
_MENDED_BY_KEYS = {"picture-absent", "lists-unequal", "vector-odd", "export-skipped", "export-default-class"}

_Ask = Callable[[], object]


def remedies_for(
    code: str, records: OpenRecords, *, repair: _Ask, choose_keys: _Ask, export: _Ask, rewrite: _Ask
) -> Actions:
    """The remedies for a cause. There are none until the records are indexed, or if none of them is sound."""
    actions: Actions = {}
    if not records.is_indexed or not records.count:
        return actions
    if code in _MENDED_BY_REPAIR:
        actions[tr("Save a repaired copy…")] = repair
    if code in _MENDED_BY_KEYS:
        actions[tr("Choose keys…")] = choose_keys
    if code == "class-similar":  # Its dialog renames classes.
        actions[tr("Save these records as…")] = rewrite
    if code in _MENDED_BY_EXPORT:
        actions[tr("Export…")] = export
    return actions
