"""Encoding features as a `tf.train.Example`. The same features always give the same bytes.

An Example holds a map, which is a row of entries. Most entries have one value, and differ from those of the last record in
little else, so what surrounds the value is kept. That takes half the time of filling a message.
"""

from collections.abc import Mapping
from functools import lru_cache

from .example import Feature, encode_feature, field_prefix

_AFTER_ALL_TEXT = b"\xff"


@lru_cache(256)
def _in_order(keys: tuple[str, ...]) -> list[str]:
    """The order of protobuf's deterministic serialisation, in which a key follows the longer ones that start with it."""
    return sorted(keys, key=lambda key: key.encode() + _AFTER_ALL_TEXT)


def _before_feature(key: str, feature_bytes: int) -> bytes:
    """An entry up to its feature."""
    name = key.encode()
    start = field_prefix(1, len(name)) + name + field_prefix(2, feature_bytes)
    return field_prefix(1, len(start) + feature_bytes) + start


@lru_cache(1 << 14)
def _before_value(key: str, value_bytes: int) -> bytes:
    """An entry with one value of bytes, up to that value."""
    bytes_list = field_prefix(1, value_bytes)
    feature = field_prefix(1, len(bytes_list) + value_bytes) + bytes_list
    return _before_feature(key, len(feature) + value_bytes) + feature


def _entry(key: str, feature: Feature) -> bytes:
    serialised = encode_feature(feature)
    return _before_feature(key, len(serialised)) + serialised


@lru_cache(1 << 14)
def _whole_number_entry(key: str, value: int) -> bytes:
    return _entry(key, Feature("int64", [value]))


def _entries(features: Mapping[str, Feature], without_key: str) -> bytes:
    pieces = []
    for key in _in_order(tuple(features)):
        feature = features[key]
        if key == without_key or not feature.kind:
            continue
        values = feature.values
        if len(values) != 1 or feature.kind == "float":
            pieces.append(_entry(key, feature))
        elif feature.kind == "int64":
            pieces.append(_whole_number_entry(key, values[0]))
        else:
            pieces.append(_before_value(key, len(values[0])) + values[0])
    return b"".join(pieces)


def encode_before_image(features: Mapping[str, Feature], image_key: str, image_bytes: int) -> bytes:
    """An Example up to the bytes of its image, which come last and number `image_bytes`.

    So an image is never copied into a message, and a record's size is known without reading one.
    """
    entries = _entries(features, image_key) + _before_value(image_key, image_bytes)
    return field_prefix(1, len(entries) + image_bytes) + entries
