"""Many Examples at once, as a column for each key. It gives what `decode_example` would, several times as fast.

Protobuf merges messages that are joined end to end. So with a declaration in which a map's entry is one message with
repeated fields, one call parses all keys and values of a batch into two flat lists.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from google.protobuf import descriptor_pb2
from google.protobuf.message import DecodeError

from .example import (
    KINDS,
    LONG_BYTES,
    Feature,
    Features,
    Kind,
    decode_feature,
    decode_values,
    features_or_payload,
    message_classes,
)

# One value for each record, or else each record's feature, which is None where it lacks the key.
Column = Feature | list[Feature | None]

_Field = descriptor_pb2.FieldDescriptorProto
_END_KEY = b"\xff"  # No text, and so no record's own key.
_END_OF_RECORD = b"\n\x07\n\x05\n\x01\xff\x12\x00"  # An Example with just that key.
_EMPTY_LISTS = (b"", b"\n\0")  # For bytes the second is one empty value, which just takes the slow way.


def _flat_classes() -> dict[str, Any]:
    file = descriptor_pb2.FileDescriptorProto(name="flat.proto", syntax="proto3")

    def declare_lists(name: str, *fields: str) -> None:
        message = file.message_type.add(name=name)
        for number, field in enumerate(fields, 1):
            message.field.add(name=field, number=number, label=_Field.LABEL_REPEATED, type=_Field.TYPE_BYTES)

    declare_lists("Entries", "keys", "features")
    declare_lists("Lists", *(f"{kind}_lists" for kind in KINDS))
    file.message_type.add(name="Context").field.add(name="entries", number=1, type_name=".Entries")
    examples = file.message_type.add(name="Examples")
    examples.field.add(name="context", number=1, type_name=".Context")
    examples.field.add(name="feature_lists", number=2, label=_Field.LABEL_REPEATED, type=_Field.TYPE_BYTES)
    return message_classes(file)


_FLAT = _flat_classes()


def _column(features: Sequence[Any]) -> Column:
    """From each record's serialised Feature, or None. Raises DecodeError."""
    if features[0] and features.count(features[0]) == len(features):  # As with a format, or a count of channels.
        common = decode_feature(features[0])
        if len(common.values) == 1:
            return Feature(common.kind, common.values * len(features))
    if all(features):
        merged = _FLAT["Lists"].FromString(b"".join(features))
        for kind in KINDS:
            lists = getattr(merged, f"{kind}_lists")[:]
            if len(lists) == len(features) and not any(one in lists for one in _EMPTY_LISTS):
                values = decode_values(kind, b"".join(lists))
                if len(values) == len(features):  # None is empty, so each has one.
                    return Feature(kind, values)
    return [None if feature is None else decode_feature(feature) for feature in features]


def _by_key(keys: list[bytes], features: list[bytes], count: int) -> Mapping[bytes, Sequence[bytes | None]] | None:
    """The features of `count` records by their keys, with None for a record that lacks one. None if one lacks all."""
    step = len(keys) // count
    if step > 1 and keys == keys[:step] * count:  # All have the same keys in the same order, as is usual.
        return {key: features[place::step] for place, key in enumerate(keys[: step - 1])}
    by_key: dict[bytes, list[bytes | None]] = defaultdict(lambda: [None] * count)
    row = 0
    has_keys = False
    for key, feature in zip(keys, features, strict=True):
        if key != _END_KEY:
            by_key[key][row] = feature
            has_keys = True
        elif has_keys:
            row += 1
            has_keys = False
        else:  # It may be some other message.
            return None
    return by_key


def _merge(payloads: Sequence[bytes | memoryview]) -> dict[str, Column] | None:
    """None unless all are plain Examples. Raises DecodeError and UnicodeDecodeError."""
    merged = _FLAT["Examples"].FromString(_END_OF_RECORD.join([*payloads, b""]))
    keys = merged.context.entries.keys[:]
    features = merged.context.entries.features[:]
    if merged.feature_lists or len(keys) != len(features) or keys.count(_END_KEY) != len(payloads):
        return None
    by_key = _by_key(keys, features, len(payloads))
    return None if by_key is None else {key.decode(): _column(column) for key, column in by_key.items()}


def _merged_columns(payloads: Sequence[bytes | memoryview]) -> dict[str, Column] | None:
    """None if each payload has to be decoded by itself."""
    if not payloads or max(map(len, payloads)) > LONG_BYTES:
        return None
    try:
        return _merge(payloads)
    except (DecodeError, UnicodeDecodeError):
        return None


def decode_columns(payloads: Sequence[bytes | memoryview]) -> dict[str, Column]:
    """A payload that is no Example counts as one with the single key "(payload)"."""
    columns = _merged_columns(payloads)
    if columns is not None:
        return columns
    return as_columns([features_or_payload(bytes(payload)) for payload in payloads])


def as_columns(records: Sequence[Features]) -> dict[str, Column]:
    keys = dict.fromkeys(key for features in records for key in features)
    return {key: [features.get(key) for features in records] for key in keys}


def as_records(columns: Mapping[str, Column], count: int) -> list[Features]:
    """The features of each of the `count` records that these columns hold."""
    records: list[Features] = [{} for _ in range(count)]
    for key, column in columns.items():
        if isinstance(column, Feature):
            column = [Feature(column.kind, [value]) for value in column.values]
        for features, feature in zip(records, column, strict=True):
            if feature is not None:
                features[key] = feature
    return records


def joined_values(columns: Mapping[str, Column], key: str, kind: Kind, counts: list[int]) -> list[Any] | None:
    """All the records' values under a key, end to end. None unless they are of this kind, and as many as `counts` say."""
    column = columns.get(key, [])
    if isinstance(column, Feature):
        return column.values if column.kind == kind and counts.count(1) == len(counts) else None
    lists = [feature.values for feature in column if feature and feature.kind == kind]
    return list(chain.from_iterable(lists)) if list(map(len, lists)) == counts else None


def single_values(columns: Mapping[str, Column], key: str, kind: Kind) -> list[Any] | None:
    """Each record's value under a key. None unless each has just one, of this kind."""
    column = columns.get(key)
    if isinstance(column, Feature):
        return column.values if column.kind == kind else None
    return None if column is None else joined_values(columns, key, kind, [1] * len(column))
