"""Searching bytes for record headers, to go on after damage."""

import numpy as np
from numpy.typing import NDArray

from .framing import LENGTH_BYTES, crc32c, mask

_ZERO_CHECKSUM = crc32c(bytes(LENGTH_BYTES))


def _checksum_table(shift: int) -> NDArray[np.uint32]:
    """What each value of the byte at bit `shift` of a length changes in that length's checksum."""
    lengths = [(byte << shift).to_bytes(LENGTH_BYTES, "little") for byte in range(256)]
    return np.array([crc32c(length) ^ _ZERO_CHECKSUM for length in lengths], np.uint32)


# A CRC is linear, so that of a length is put together from one table for each of its four low bytes.
_CHECKSUM_TABLES = {shift: _checksum_table(shift) for shift in (0, 8, 16, 24)}


def first_header(block: bytes) -> int | None:
    """The offset of the first valid header in `block`, which has at least a header's length."""
    if block == bytes(len(block)):  # What a file is full of after a failed download, or as a bomb.
        return None
    # The 32-bit number that starts at each byte.
    words = np.ndarray(shape=(len(block) - 3,), dtype="<u4", buffer=block, strides=(1,))
    # A header has four zero bytes, the top of its length, and then a checksum that is not zero.
    candidates = np.flatnonzero((words[4:-4] == 0) & (words[LENGTH_BYTES:] != 0))
    lengths = words[candidates]
    checksums = np.full(len(candidates), _ZERO_CHECKSUM, np.uint32)
    for shift, table in _CHECKSUM_TABLES.items():
        checksums ^= table[(lengths >> shift) & 0xFF]
    headers = candidates[mask(checksums) == words[candidates + LENGTH_BYTES]]
    return int(headers[0]) if len(headers) else None
