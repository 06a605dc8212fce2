"""`tf.train.Example` and `SequenceExample`, to and from plain values."""

from collections.abc import Mapping
from typing import Any, Literal

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import DecodeError
from msgspec import Struct

Kind = Literal["bytes", "float", "int64"]


class Feature(Struct, frozen=True, gc=False):
    """`kind` is None for a feature that holds no list. A feature list is flattened, and `steps` has its lengths."""

    kind: Kind | None
    values: list[Any]
    steps: tuple[int, ...] | None = None


Features = dict[str, Feature]
_LISTS: dict[Kind, str] = {"bytes": "bytes_list", "float": "float_list", "int64": "int64_list"}
_KINDS: dict[str | None, Kind] = {name: kind for kind, name in _LISTS.items()}


def _message_class() -> Any:
    """SequenceExample, whose first field is an Example's only one. A private pool cannot clash with TensorFlow's."""
    field = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="example.proto", syntax="proto3")
    many = field.LABEL_REPEATED

    feature = file.message_type.add(name="Feature", oneof_decl=[{"name": "kind"}])
    for number, (kind, name) in enumerate(_LISTS.items(), 1):
        values = field(name="value", number=1, label=many, type=getattr(field, f"TYPE_{kind.upper()}"))
        file.message_type.add(name=f"{kind}_values", field=[values])
        feature.field.add(name=name, number=number, type_name=f".{kind}_values", oneof_index=0)
    file.message_type.add(name="Steps").field.add(name="feature", number=1, label=many, type_name=".Feature")

    example = file.message_type.add(name="SequenceExample")
    for number, (name, value) in enumerate((("context", "Feature"), ("lists", "Steps")), 1):
        holder = file.message_type.add(name=f"{value}Map")
        entry = holder.nested_type.add(name="ItemsEntry", options={"map_entry": True})
        entry.field.add(name="key", number=1, type=field.TYPE_STRING)
        entry.field.add(name="value", number=2, type_name=f".{value}")
        holder.field.add(name="items", number=1, label=many, type_name=f".{value}Map.ItemsEntry")
        example.field.add(name=name, number=number, type_name=f".{value}Map")

    pool = descriptor_pool.DescriptorPool()
    pool.AddSerializedFile(file.SerializeToString())
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("SequenceExample"))


_Message = _message_class()


def encode_example(features: Mapping[str, Feature]) -> bytes:
    message = _Message()
    items = message.context.items
    for key, feature in features.items():
        if feature.kind:
            holder = getattr(items[key], _LISTS[feature.kind])
            holder.SetInParent()  # An empty list keeps its kind.
            holder.value.extend(feature.values)
    payload: bytes = message.SerializeToString(deterministic=True)
    return payload


def _field_size(content: int) -> int:
    """A tag, a length in seven bits a byte, and the content."""
    return 1 + max(1, -(-content.bit_length() // 7)) + content


def size_with_picture(features: Mapping[str, Feature], placeholder: bytes, picture_bytes: int) -> int:
    """The encoded size, if the one value that is `placeholder` had so many bytes."""
    key = next(key for key, feature in features.items() if feature.values and feature.values[0] is placeholder)
    others = _Message.FromString(encode_example({name: one for name, one in features.items() if name != key}))
    entry = _field_size(len(key.encode())) + _field_size(_field_size(_field_size(picture_bytes)))
    return _field_size(others.context.ByteSize() + _field_size(entry))


def replace_bytes(payload: bytes, key: str, value: bytes) -> bytes:
    """The same message with another value for one feature; everything else, known to us or not, is kept."""
    message = _Message.FromString(payload)
    message.context.items[key].bytes_list.value[:] = [value]
    changed: bytes = message.SerializeToString(deterministic=True)
    return changed


def _plain(feature: Any) -> Feature:
    name = feature.WhichOneof("kind")
    return Feature(_KINDS[name], getattr(feature, name).value[:]) if name else Feature(None, [])


def decode_example(payload: bytes) -> Features | None:
    """None for a payload that is neither an Example nor a SequenceExample."""
    try:
        message = _Message.FromString(payload)
    except DecodeError:
        return None
    items = message.context.items
    features = {key: _plain(items[key]) for key in items}
    if message.HasField("lists"):
        for key, holder in message.lists.items.items():
            steps = [_plain(step) for step in holder.feature]
            kind = next((step.kind for step in steps if step.kind), None)
            values = [value for step in steps if step.kind == kind for value in step.values]
            name = f"feature_lists/{key}" if key in features else key
            features[name] = Feature(kind, values, tuple(len(step.values) for step in steps))
    # Protobuf takes almost any other message as one with unknown fields.
    return features if features or payload in (b"", b"\n\0", b"\n\0\x12\0") else None
