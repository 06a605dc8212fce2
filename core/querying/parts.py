"""What a worker makes of a batch of records: its part of each column, as JSON for DuckDB to read."""

import math
from collections.abc import Collection
from contextlib import suppress
from typing import Any, NamedTuple

import simplejpeg
from msgspec import json

from ..model.geometry import Size
from ..records.columns import Column, decode_columns
from ..records.example import Feature, Kind
from ..recordset.key_shapes import KeyShape
from ..recordset.opening import first_records
from ..recordset.record import Record
from ..recordset.record_set import BatchPlace, RecordSet

MAX_LISTED_VALUES = 1000
_MAX_BINARY_BYTES = 64

# The columns that follow from what the features mean, with their types.
SAMPLE_COLUMNS = {
    "name": "VARCHAR",
    "width": "BIGINT",
    "height": "BIGINT",
    "classes": "VARCHAR[]",
    "boxes": "BIGINT",
    "text": "VARCHAR",
    "min_box_side": "DOUBLE",
}


class Cells(NamedTuple):
    """Names one array of a part. It has the values of one kind under a key, a list for each record if `are_lists`."""

    key: str
    kind: Kind
    are_lists: bool


class Part(NamedTuple):
    place: BatchPlace
    arrays: dict[Cells, bytes]
    shapes: dict[str, KeyShape]


def _is_text(value: bytes) -> bool:
    try:
        return "\0" not in value.decode()
    except UnicodeDecodeError:
        return False


def _is_large(feature: Feature) -> bool:
    if feature.kind != "bytes":
        return len(feature.values) > MAX_LISTED_VALUES
    return any(len(value) > _MAX_BINARY_BYTES and not _is_text(value) for value in feature.values)


def large_keys(records: RecordSet) -> frozenset[str]:
    """The keys of images, other binary data and very long lists, going by the first records. Only their sizes are kept."""
    keys: set[str] = set()
    for file in {id(file.schema): file for file in records.files if file.records}.values():
        image = file.schema.image
        keys.update(filter(None, (image.image_key, *image.other_images)))
        for features in first_records(file.path, file.compression):
            keys.update(key for key, feature in features.items() if _is_large(feature))
    return frozenset(keys)


def _as_text(value: bytes) -> str:
    try:
        return value.decode()
    except UnicodeDecodeError:
        return value[:_MAX_BINARY_BYTES].decode(errors="backslashreplace")


def _for_json(kind: Kind, values: list[Any]) -> list[Any]:
    if kind == "bytes":
        return list(map(_as_text, values))
    if kind == "float" and not math.isfinite(sum(values)):  # JSON has no word for these, and DuckDB casts a text.
        return [value if math.isfinite(value) else str(value) for value in values]
    return list(values)


def _sizes(kind: Kind, values: list[Any]) -> list[int]:
    return list(map(len, values)) if kind == "bytes" else [len(values)]


def _arrays(key: str, column: Column, shape: KeyShape, is_large: bool) -> dict[Cells, bytes]:
    if isinstance(column, Feature):
        kind = shape.usual_kind
        if not is_large:
            return {Cells(key, kind, False): json.encode(_for_json(kind, column.values))}
        sizes = list(map(len, column.values)) if kind == "bytes" else [1] * len(column.values)
        return {Cells(key, kind, False): json.encode(sizes)}
    cell = _sizes if is_large else _for_json
    return {
        Cells(key, kind, True): json.encode(
            [cell(kind, one.values) if one and one.kind == kind else None for one in column]
        )
        for kind in shape.kinds
    }


def feature_part(large: Collection[str], place: BatchPlace) -> Part:
    arrays: dict[Cells, bytes] = {}
    shapes = {}
    for key, column in decode_columns(place.read().payloads()).items():
        shapes[key] = KeyShape.of(column)
        arrays |= _arrays(key, column, shapes[key], key in large)
    return Part(place._replace(data=None), arrays, shapes)


def _size_in_header(record: Record) -> Size | None:
    stored = record.image.stored
    if stored.form == "absent":
        return None
    if stored.form == "encoded":
        with suppress(ValueError):  # It is no plain JPEG. For one that is, this is ten times as quick as Pillow.
            height, width, _, _ = simplejpeg.decode_jpeg_header(stored.data)
            return width, height
    return record.image_header.size if record.image_header else None


def _sample_row(record: Record) -> tuple[object, ...]:
    """The values of the SAMPLE_COLUMNS."""
    features = record.packed_features
    size = record.schema.shape.stated_size(features) or _size_in_header(record)
    sample = record.schema.decode(features, size)
    titles = [label.title for label in (sample.boxes if record.schema.task.has_boxes else sample.classes)]
    sides = [min(box.xmax - box.xmin, box.ymax - box.ymin) for box in sample.boxes if not sample.fractions]
    width, height = size or (None, None)
    return sample.name or None, width, height, titles, len(sample.boxes), sample.text, min(sides, default=None)


def sample_part(place: BatchPlace) -> bytes:
    """A line of JSON."""
    columns = zip(*map(_sample_row, place.read().records()), strict=True)
    return json.encode(
        {"first": place.first_index, "rows": place.size, **dict(zip(SAMPLE_COLUMNS, columns, strict=True))}
    )
