"""A record on disk: length (8 bytes), its masked CRC32C (4), the payload, and its masked CRC32C (4)."""

import struct
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, repeat
from typing import Any

import google_crc32c

LENGTH_BYTES = 8
CHECKSUM_BYTES = 4
HEADER_BYTES = LENGTH_BYTES + CHECKSUM_BYTES
FRAME_BYTES = HEADER_BYTES + CHECKSUM_BYTES  # All of a record but its payload.
MAX_PAYLOAD_BYTES = 2**31  # Protobuf, and so TensorFlow, parses nothing larger.
_HEADER = struct.Struct("<QI")
_FOOTER = struct.Struct("<I")
crc32c = google_crc32c.value


def mask(crc: Any) -> Any:
    """A checksum as TFRecord stores it. Takes a number, or an array of uint32."""
    return (((crc >> 15) | (crc << 17)) + 0xA282EAD8) & 0xFFFFFFFF


@lru_cache(1 << 14)  # The lengths of small records repeat.
def _header(length: int) -> bytes:
    return _HEADER.pack(length, mask(crc32c(length.to_bytes(LENGTH_BYTES, "little"))))


def payload_lengths(*parts: Sequence[bytes]) -> list[int]:
    return list(map(sum, zip(*(map(len, part) for part in parts), strict=True)))


def framed(*parts: Sequence[bytes]) -> bytes:
    """Records end to end. Each payload is one piece from each of the `parts`, so that a large piece is copied only once."""
    checksums: Iterable[int] = repeat(0)
    for part in parts:
        checksums = map(google_crc32c.extend, checksums, part)
    headers = map(_header, payload_lengths(*parts))
    footers = map(_FOOTER.pack, map(mask, checksums))
    return b"".join(chain.from_iterable(zip(headers, *parts, footers, strict=True)))


@lru_cache(1 << 14)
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
    return payload if data[end : end + CHECKSUM_BYTES] == _FOOTER.pack(mask(crc32c(payload))) else None
