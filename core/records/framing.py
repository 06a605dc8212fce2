"""A record on disk: length (8 bytes), its masked CRC32C (4), the payload, and its masked CRC32C (4)."""

import struct
from functools import reduce
from typing import Any

import google_crc32c

HEADER_BYTES = 12
FRAME_BYTES = 16
MAX_PAYLOAD_BYTES = 2**31  # Protobuf, and so TensorFlow, parses nothing larger.
HEADER = struct.Struct("<QI")
crc32c = google_crc32c.value


def mask(crc: Any) -> Any:
    """Works on a number and on an array of uint32."""
    return (((crc >> 15) | (crc << 17)) + 0xA282EAD8) & 0xFFFFFFFF


def frame(*payload: bytes) -> tuple[bytes, ...]:
    """The pieces of a record around those of its payload, left apart so that a large one is not copied."""
    length = sum(map(len, payload))
    header = HEADER.pack(length, mask(crc32c(length.to_bytes(8, "little"))))
    return header, *payload, mask(reduce(google_crc32c.extend, payload, 0)).to_bytes(4, "little")


def payload_length(header: bytes) -> int | None:
    """None unless these 12 bytes are a sound header."""
    if len(header) < HEADER_BYTES:
        return None
    length, checksum = HEADER.unpack_from(header)
    return int(length) if checksum == mask(crc32c(header[:8])) else None


def payload_at(data: bytes, offset: int = 0) -> bytes | None:
    """The payload of the record at `offset`, if it is whole and both checksums hold."""
    length = payload_length(data[offset : offset + HEADER_BYTES])
    if length is None:
        return None
    end = offset + HEADER_BYTES + length
    payload = data[offset + HEADER_BYTES : end]
    return payload if data[end : end + 4] == mask(crc32c(payload)).to_bytes(4, "little") else None
