"""The many ways in which a feature holds an image."""

import base64
import binascii
import re
from typing import Any, NamedTuple

import numpy as np
from google.protobuf import empty_pb2, unknown_fields
from google.protobuf.message import DecodeError

from ..records.example import Feature

_ENCODED = re.compile(
    rb"\xff\xd8\xff|\x89PNG\r\n|GIF8[79]a|RIFF....WEBP|BM....\0\0\0\0.\0?.?\0\0|II\*\0|MM\0\*|....ftyp", re.DOTALL
)
_BASE64 = re.compile(rb"(data:[\w/+-]+;base64,)?([\w+/\r\n-]{16,}={0,2})\s*")
_TENSOR_TYPES = {1: "float32", 2: "float64", 3: "int32", 4: "uint8", 9: "int64", 17: "uint16"}


class Stored(NamedTuple):
    """`form` is encoded, raw, or absent. `wrapper` is base64, tensor, numbers, or "" for plain bytes."""

    form: str
    data: bytes = b""
    wrapper: str = ""
    dtype: str | None = None
    dimensions: tuple[int, ...] = ()


def _fields(message: bytes) -> list[tuple[int, Any]]:
    fields: Any = unknown_fields.UnknownFieldSet(empty_pb2.Empty.FromString(message))
    return [(field.field_number, field.data) for field in fields]


def _tensor(data: bytes) -> Stored | None:
    """What tf.io.serialize_tensor writes: a type (field 1), a shape (2) and the content (4)."""
    try:
        fields = dict(_fields(data))
        dimensions = tuple(int(dict(_fields(side))[1]) for _, side in _fields(fields[2]))
        return Stored("raw", b"" + fields[4], "tensor", _TENSOR_TYPES[fields[1]], dimensions)
    except (DecodeError, KeyError, TypeError, ValueError):
        return None


def _unwrapped(data: bytes) -> bytes | None:
    if not _BASE64.fullmatch(data[:64].rstrip(b"=")) or not (found := _BASE64.fullmatch(data)):
        return None
    letters = b"".join(found[2].split())
    try:
        plain = base64.urlsafe_b64decode(letters + b"==")
    except binascii.Error:
        return None
    # Flat grey pixels are letters too, so the text must look like noise or like an image's header.
    return plain if _ENCODED.match(plain) or (len(set(letters[:65536])) > 30 and len(letters) % 4 == 0) else None


def stored_image(feature: Feature | None, number: int = 0) -> Stored:
    if feature is None or not feature.values:
        return Stored("absent")
    if feature.kind != "bytes":
        dtype = "float32" if feature.kind == "float" else "int64"
        return Stored("raw", np.array(feature.values, dtype).tobytes(), "numbers", dtype)
    data, wrapper = feature.values[min(number, len(feature.values) - 1)], ""
    if _ENCODED.match(data):
        return Stored("encoded", data)
    if data[:1] == b"\x08" and data[2:3] == b"\x12" and (tensor := _tensor(data)):
        return tensor
    if plain := _unwrapped(data):
        data, wrapper = plain, "base64"
    return Stored("encoded" if _ENCODED.match(data) else "raw" if data else "absent", data, wrapper)
