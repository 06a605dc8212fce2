"""Encoding features as a `tf.train.Example`. The same features always give the same bytes.

An Example holds a map, which is a row of entries. Most entries have one value, and differ from those of the last record in
little else, so what surrounds the value is kept. That takes half the time of filling a message.
"""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from .columns import Column
from .example import KINDS, Feature, Kind, encode_feature, field_prefix

_AFTER_ALL_TEXT = b"\xff"
_FLOAT_BYTES = 4


def _in_order(keys: Iterable[str]) -> list[str]:
    """The order of protobuf's deterministic serialisation, in which a key follows the longer ones that start with it."""
    return sorted(keys, key=lambda key: key.encode() + _AFTER_ALL_TEXT)


@lru_cache(1 << 14)
def _before_feature(key: str, feature_bytes: int) -> bytes:
    """An entry up to its feature."""
    name = key.encode()
    start = field_prefix(1, len(name)) + name + field_prefix(2, feature_bytes)
    return field_prefix(1, len(start) + feature_bytes) + start


@lru_cache(1 << 14)
def _before_value(key: str, value_bytes: int, kind: Kind = "bytes") -> bytes:
    """An entry with one value of bytes or one packed run of numbers, up to that."""
    value_list = field_prefix(1, value_bytes)
    feature = field_prefix(KINDS.index(kind) + 1, len(value_list) + value_bytes) + value_list
    return _before_feature(key, len(feature) + value_bytes) + feature


def _entry(key: str, feature: Feature) -> bytes:
    serialised = encode_feature(feature)
    return _before_feature(key, len(serialised)) + serialised


@lru_cache(1 << 14)
def _whole_number_entry(key: str, value: int) -> bytes:
    return _entry(key, Feature("int64", [value]))


def _own_entry(key: str, feature: Feature | None) -> bytes:
    """The entry for one record's feature, or nothing if it lacks the key."""
    if feature is None or not feature.kind:
        return b""
    values = feature.values
    if feature.kind == "float" and values:
        return _before_value(key, _FLOAT_BYTES * len(values), "float") + array("f", values).tobytes()
    if len(values) != 1:
        return _entry(key, feature)
    if feature.kind == "int64":
        return _whole_number_entry(key, values[0])
    value: bytes = values[0]
    return _before_value(key, len(value)) + value


def _entries(key: str, column: Column) -> list[bytes]:
    if not isinstance(column, Feature):
        return [_own_entry(key, feature) for feature in column]
    if column.kind == "bytes":
        return [_before_value(key, len(value)) + value for value in column.values]
    if column.kind == "int64":
        return [_whole_number_entry(key, value) for value in column.values]
    return [_own_entry(key, Feature(column.kind, [value])) for value in column.values]


def encode_before_images(columns: Mapping[str, Column], image_key: str, image_sizes: Sequence[int]) -> list[bytes]:
    """Each Example up to the bytes of its image, which come last and number as `image_sizes` says.

    So an image is never copied into a message.
    """
    entries = [_entries(key, columns[key]) for key in _in_order(columns)]
    entries.append([_before_value(image_key, size) for size in image_sizes])
    maps = map(b"".join, zip(*entries, strict=True))
    return [field_prefix(1, len(start) + size) + start for start, size in zip(maps, image_sizes, strict=True)]
