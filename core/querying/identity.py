"""Telling whether a set of records is still the one from which something was made."""

from xxhash import xxh3_128_hexdigest

from ..model.files import file_state
from ..recordset.record_set import RecordSet


def identity_of(records: RecordSet) -> str:
    """The same for as long as no file changes, and its keys are taken for the same things. Raises OSError."""
    parts: list[object] = []
    for file in records.files:
        schema = file.schema
        parts += [*file_state(file.path), file.records, file.split]
        parts += [schema.task.name, schema.fields, schema.class_names, schema.chosen_shape]
    return xxh3_128_hexdigest(ascii(parts).encode())
