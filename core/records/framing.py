"""A record on disk: length (8 bytes), its masked CRC32C (4), the payload, and its masked CRC32C (4)."""

import struct
from functools import lru_cache, reduce
from typing import Any

import google_crc32c

LENGTH_BYTES = 8
CHECKSUM_BYTES = 4
HEADER_BYTES = LENGTH_BYTES + CHECKSUM_BYTES
FRAME_BYTES = HEADER_BYTES + CHECKSUM_BYTES  # All of a record but its payload.
MAX_PAYLOAD_BYTES = 2**31  # Protobuf, and so TensorFlow, parses nothing larger.
_HEADER = struct.Struct("<QI")
crc32c = google_crc32c.value


def mask(crc: Any) -> Any:
    """A checksum as TFRecord stores it. Takes a number, or an array of uint32."""
    return (((crc >> 15) | (crc << 17)) + 0xA282EAD8) & 0xFFFFFFFF


@lru_cache(1 << 14)  # The lengths of small records repeat.
def _header(length: int) -> bytes:
    return _HEADER.pack(length, mask(crc32c(length.to_bytes(LENGTH_BYTES, "little"))))


def frame(*payload: bytes) -> tuple[bytes, ...]:
    """The pieces of a record around those of its payload, left apart so that a large one is not copied."""
    payload_checksum = reduce(google_crc32c.extend, payload, 0)
    footer = mask(payload_checksum).to_bytes(CHECKSUM_BYTES, "little")
    return _header(sum(map(len, payload))), *payload, footer


def payload_length(header: bytes) -> int | None:
    """The length that a record's header states; None if the header is cut short or fails its checksum."""
    if len(header) < HEADER_BYTES:
        return None
    length, checksum = _HEADER.unpack_from(header)
    return int(length) if checksum == mask(crc32c(header[:LENGTH_BYTES])) else None


def payload_at(data: bytes, offset: int = 0) -> bytes | None:
    """The payload of the record at `offset`, if it is whole and both checksums hold."""
    start = offset + HEADER_BYTES
    length = payload_length(data[offset:start])
    if length is None:
        return None
    end = start + length
    payload = data[start:end]
    footer = mask(crc32c(payload)).to_bytes(CHECKSUM_BYTES, "little")
    return payload if data[end : end + CHECKSUM_BYTES] == footer else None
