"""`tf.train.Example` and `SequenceExample`, to and from plain values."""

from collections.abc import Iterable, Mapping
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


def _filled(features: Iterable[tuple[str, Feature]]) -> Any:
    message = _Message()
    items = message.context.items
    for key, feature in features:
        if feature.kind:
            holder = getattr(items[key], _LISTS[feature.kind])
            if feature.values:
                holder.value.extend(feature.values)
            else:
                holder.SetInParent()  # An empty list keeps its kind.
    return message


def encode_example(features: Mapping[str, Feature]) -> bytes:
    payload: bytes = _filled(features.items()).SerializeToString(deterministic=True)
    return payload


def _opening(field: int, size: int) -> bytes:
    """A field's tag, and its length in seven bits a byte."""
    opening = bytearray([field << 3 | 2])
    while size > 0x7F:
        opening.append(size & 0x7F | 0x80)
        size >>= 7
    opening.append(size)
    return bytes(opening)


def encode_before_image(features: Mapping[str, Feature], image_key: str, image_bytes: int) -> bytes:
    """An Example up to the bytes of its image, which come last. So protobuf never copies an image, and a
    record's size is known without reading one."""
    others = _filled(pair for pair in features.items() if pair[0] != image_key).context
    other_entries: bytes = others.SerializeToString(deterministic=True)
    key = image_key.encode()
    head = _opening(1, image_bytes)  # The value, in its list, in its feature, in the map's entry.
    head = _opening(1, len(head) + image_bytes) + head
    head = _opening(1, len(key)) + key + _opening(2, len(head) + image_bytes) + head
    head = other_entries + _opening(1, len(head) + image_bytes) + head
    return _opening(1, len(head) + image_bytes) + head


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
