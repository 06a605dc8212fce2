"""The many ways in which a feature holds an image."""

import base64
import binascii
import re
from typing import Any, Literal, NamedTuple

import numpy as np
from google.protobuf import empty_pb2, unknown_fields
from google.protobuf.message import DecodeError

from ..records.example import Feature

_IMAGE_FILE = re.compile(
    rb"\xff\xd8\xff|\x89PNG\r\n|GIF8[79]a|RIFF....WEBP|BM....\0\0\0\0.\0?.?\0\0|II\*\0|MM\0\*|....ftyp", re.DOTALL
)
_BASE64 = re.compile(rb"(data:[\w/+-]+;base64,)?([\w+/\r\n-]{16,}={0,2})\s*")
_TENSOR_TYPES = {
    1: "float32",
    2: "float64",
    3: "int32",
    4: "uint8",
    5: "int16",
    9: "int64",
    17: "uint16",
    19: "float16",
}
_MIN_LETTERS_IN_NOISE = 31


class StoredImage(NamedTuple):
    """An image file or raw pixels, taken out of their `wrapper`. A tensor or a list of numbers tells its `dtype`."""

    form: Literal["encoded", "raw", "absent"]
    data: bytes = b""
    wrapper: Literal["base64", "tensor", "numbers", ""] = ""
    dtype: str | None = None
    dimensions: tuple[int, ...] = ()


def _proto_fields(message: bytes) -> list[tuple[int, Any]]:
    fields: Any = unknown_fields.UnknownFieldSet(empty_pb2.Empty.FromString(message))
    return [(field.field_number, field.data) for field in fields]


def _parse_tensor(data: bytes) -> StoredImage | None:
    """What tf.io.serialize_tensor writes: a type (field 1), a shape (2) and the content (4)."""
    try:
        fields = dict(_proto_fields(data))
        dimensions = tuple(int(dict(_proto_fields(side))[1]) for _, side in _proto_fields(fields[2]))
        content = b"" + fields[4]  # A TypeError, unless it is bytes.
        return StoredImage("raw", content, wrapper="tensor", dtype=_TENSOR_TYPES[fields[1]], dimensions=dimensions)
    except (DecodeError, KeyError, TypeError, ValueError):
        return None


def _decode_base64(data: bytes) -> bytes | None:
    starts_like_base64 = _BASE64.fullmatch(data[:64].rstrip(b"="))
    match = _BASE64.fullmatch(data) if starts_like_base64 else None
    if not match:
        return None
    letters = b"".join(match[2].split())
    try:
        plain = base64.urlsafe_b64decode(letters + b"==")
    except binascii.Error:
        return None
    # Flat grey pixels are letters too, so the text must look like an image's header or like noise.
    if _IMAGE_FILE.match(plain):
        return plain
    is_noise = len(set(letters[:65536])) >= _MIN_LETTERS_IN_NOISE and len(letters) % 4 == 0
    return plain if is_noise else None


def stored_image(feature: Feature | None, number: int = 0) -> StoredImage:
    """The image in a feature, by its content alone. `number` chooses one of a list."""
    if feature is None or not feature.values:
        return StoredImage("absent")
    if feature.kind != "bytes":
        dtype = "float32" if feature.kind == "float" else "int64"
        return StoredImage("raw", np.array(feature.values, dtype).tobytes(), wrapper="numbers", dtype=dtype)
    data = feature.values[min(number, len(feature.values) - 1)]
    if _IMAGE_FILE.match(data):
        return StoredImage("encoded", data)
    if data[:1] == b"\x08" and data[2:3] == b"\x12" and (tensor := _parse_tensor(data)):
        return tensor
    if plain := _decode_base64(data):
        return StoredImage("encoded" if _IMAGE_FILE.match(plain) else "raw", plain, wrapper="base64")
    return StoredImage("raw" if data else "absent", data)
