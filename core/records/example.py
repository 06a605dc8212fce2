"""The messages `tf.train.Example` and `SequenceExample`, and decoding them to plain values."""

from collections.abc import Container, Iterator
from functools import lru_cache
from typing import Any, Literal, cast

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import DecodeError
from msgspec import Struct

from .long_list import LongList

Kind = Literal["bytes", "float", "int64"]


class Feature(Struct, frozen=True, gc=False):
    """The values under one key of a record.

    `kind` is None for a feature that holds no list. A SequenceExample's feature list is flattened, and `steps` has the
    number of values in each step. Numbers that take more than 64 kB of their record come as a LongList, which reads
    like a list.
    """

    kind: Kind | None
    values: list[Any]
    steps: tuple[int, ...] | None = None


Features = dict[str, Feature]
# The field of a Feature message that holds each kind of list, in the order of the fields' numbers.
_LIST_FIELDS: dict[Kind, str] = {"bytes": "bytes_list", "float": "float_list", "int64": "int64_list"}
_KINDS: dict[str | None, Kind] = {name: kind for kind, name in _LIST_FIELDS.items()}
KINDS = tuple(_LIST_FIELDS)
PAYLOAD_KEY = "(payload)"
LIST_PREFIX = "feature_lists/"
_EMPTY_EXAMPLES = (b"", b"\n\0", b"\n\0\x12\0")
_LENGTH_DELIMITED = 2  # Protobuf's wire type for bytes and messages.
LONG_BYTES = 64 << 10
_MAX_VARINT_BYTES = 10
_VARINT_GOES_ON = 0x80
_Field = descriptor_pb2.FieldDescriptorProto


def _declare_feature(file: descriptor_pb2.FileDescriptorProto, parse_numbers: bool) -> None:
    """Declare Feature, which holds one of three lists, and FeatureList."""
    feature = file.message_type.add(name="Feature", oneof_decl=[{"name": "kind"}])
    for number, (kind, field_name) in enumerate(_LIST_FIELDS.items(), 1):
        value_type = getattr(_Field, f"TYPE_{kind.upper()}")
        value_list = file.message_type.add(name=f"{kind}_values")
        value_list.field.add(name="value", number=1, label=_Field.LABEL_REPEATED, type=value_type)
        if parse_numbers or kind == "bytes":
            feature.field.add(name=field_name, number=number, type_name=f".{kind}_values", oneof_index=0)
        else:
            feature.field.add(name=field_name, number=number, type=_Field.TYPE_BYTES, oneof_index=0)
    feature_list = file.message_type.add(name="FeatureList")
    feature_list.field.add(name="feature", number=1, label=_Field.LABEL_REPEATED, type_name=".Feature")


def _declare_map(file: descriptor_pb2.FileDescriptorProto, name: str, value_type: str) -> None:
    """Declare a message whose one field is `map<string, value_type> items`."""
    message = file.message_type.add(name=name)
    entry = message.nested_type.add(name="ItemsEntry", options={"map_entry": True})
    entry.field.add(name="key", number=1, type=_Field.TYPE_STRING)
    entry.field.add(name="value", number=2, type_name=f".{value_type}")
    message.field.add(name="items", number=1, label=_Field.LABEL_REPEATED, type_name=f".{name}.ItemsEntry")


def _build_classes(parse_numbers: bool) -> dict[str, Any]:
    """The message classes by name. SequenceExample serves for Example too, whose only field is the same as its first.

    Without `parse_numbers`, a feature holds its list of numbers as the bytes of that message.
    """
    file = descriptor_pb2.FileDescriptorProto(name="example.proto", syntax="proto3")
    _declare_feature(file, parse_numbers)
    _declare_map(file, "Features", value_type="Feature")
    _declare_map(file, "FeatureLists", value_type="FeatureList")
    example = file.message_type.add(name="SequenceExample")
    example.field.add(name="context", number=1, type_name=".Features")
    example.field.add(name="feature_lists", number=2, type_name=".FeatureLists")
    return message_classes(file)


def message_classes(file: descriptor_pb2.FileDescriptorProto) -> dict[str, Any]:
    pool = descriptor_pool.DescriptorPool()  # A private pool cannot clash with TensorFlow's.
    pool.AddSerializedFile(file.SerializeToString())
    names = [message.name for message in file.message_type]
    return {name: message_factory.GetMessageClass(pool.FindMessageTypeByName(name)) for name in names}


_CLASSES = _build_classes(parse_numbers=True)
_LIST_CLASSES = {kind: _CLASSES[f"{kind}_values"] for kind in KINDS}
SequenceExample = _CLASSES["SequenceExample"]
_LargeExample = _build_classes(parse_numbers=False)["SequenceExample"]


def fill_feature(message: Any, feature: Feature) -> None:
    """Give a Feature message these values, in place of any that it had."""
    message.Clear()
    if feature.kind:
        value_list = getattr(message, _LIST_FIELDS[feature.kind])
        value_list.SetInParent()  # An empty list keeps its kind.
        value_list.value.extend(feature.values)


@lru_cache(1 << 16)  # Lengths repeat.
def field_prefix(field_number: int, length: int) -> bytes:
    """What stands before a field's `length` bytes: its tag, and that length as a varint of seven bits a byte."""
    prefix = bytearray([field_number << 3 | _LENGTH_DELIMITED])
    while length > 0x7F:
        prefix.append(length & 0x7F | 0x80)
        length >>= 7
    prefix.append(length)
    return bytes(prefix)


def encode_feature(feature: Feature) -> bytes:
    message = _CLASSES["Feature"]()
    fill_feature(message, feature)
    serialised: bytes = message.SerializeToString()
    return serialised


def _decode_feature(message: Any) -> Feature:
    field_name = message.WhichOneof("kind")
    if not field_name:
        return Feature(None, [])
    return Feature(_KINDS[field_name], getattr(message, field_name).value[:])


def decode_feature(serialised: bytes) -> Feature:
    """Raises DecodeError."""
    return _decode_feature(_CLASSES["Feature"].FromString(serialised))


def decode_values(kind: Kind, serialised_list: bytes) -> list[Any]:
    """Raises DecodeError."""
    values: list[Any] = _LIST_CLASSES[kind].FromString(serialised_list).value[:]
    return values


def _start_of_packed_run(message: bytes) -> int | None:
    """Where the numbers of a long serialised list start. None unless they are one packed run, as is usual."""
    for start in range(2, _MAX_VARINT_BYTES):
        if message[:start] == field_prefix(1, len(message) - start):
            return start
    return None


def _split_numbers(kind: Kind, message: bytes) -> Iterator[bytes]:
    """A serialised list of numbers as several short ones, if it is long and can be split."""
    start = _start_of_packed_run(message) if len(message) > LONG_BYTES else None
    if start is None:
        yield message
        return
    while start < len(message):
        end = min(start + LONG_BYTES, len(message))  # A multiple of a float's size.
        latest_end = min(end + _MAX_VARINT_BYTES, len(message))
        while kind == "int64" and end < latest_end and message[end - 1] & _VARINT_GOES_ON:
            end += 1
        yield field_prefix(1, end - start) + message[start:end]
        start = end


def _decode_numbers(kind: Kind, messages: list[bytes]) -> list[Any]:
    """The numbers of some serialised lists, one after another. Raises DecodeError."""
    if sum(map(len, messages)) <= LONG_BYTES:
        return decode_values(kind, b"".join(messages))
    parts = (part for message in messages for part in _split_numbers(kind, message))
    return cast(list[Any], LongList(_LIST_CLASSES[kind], parts, dtype="int64" if kind == "int64" else "float64"))


def _decode_large_feature(message: Any) -> Feature:
    """Like `_decode_feature`, for a feature whose numbers have not been parsed."""
    field_name = message.WhichOneof("kind")
    if not field_name or field_name == "bytes_list":
        return _decode_feature(message)
    kind = _KINDS[field_name]
    return Feature(kind, _decode_numbers(kind, [getattr(message, field_name)]))


def _decode_feature_list(message: Any, is_large: bool) -> Feature:
    """A feature list as one flat feature. It takes the kind of the first step that has one."""
    decode = _decode_large_feature if is_large else _decode_feature
    kind = None
    values = []
    counts = []
    for step in map(decode, message.feature):
        kind = kind or step.kind
        counts.append(len(step.values))
        if step.kind == kind and (kind == "bytes" or not is_large):
            values += step.values
    if is_large and kind and kind != "bytes":
        values = _decode_numbers(kind, [getattr(step, _LIST_FIELDS[kind]) for step in message.feature])
    return Feature(kind, values, steps=tuple(counts))


def list_key(key: str, context: Container[str]) -> str:
    """A feature list's key among all features. The context may have the same."""
    return LIST_PREFIX + key if key in context else key


def is_empty_example(payload: bytes) -> bool:
    return payload in _EMPTY_EXAMPLES


def _decode_features(payload: bytes) -> Features:
    is_large = len(payload) > LONG_BYTES
    message = (_LargeExample if is_large else SequenceExample).FromString(payload)
    decode = _decode_large_feature if is_large else _decode_feature
    items = message.context.items
    features = {key: decode(items[key]) for key in items}
    if message.HasField("feature_lists"):
        for key, feature_list in message.feature_lists.items.items():
            features[list_key(key, items)] = _decode_feature_list(feature_list, is_large)
    return features


def decode_example(payload: bytes) -> Features | None:
    """The features of an Example or a SequenceExample; None for any other payload."""
    try:
        features = _decode_features(payload)
    except DecodeError:
        return None
    # Protobuf takes almost any other message as one with unknown fields.
    return features if features or is_empty_example(payload) else None


def features_or_payload(payload: bytes) -> Features:
    """A payload that is no Example is the one feature PAYLOAD_KEY."""
    features = decode_example(payload)
    return {PAYLOAD_KEY: Feature("bytes", [payload])} if features is None else features
