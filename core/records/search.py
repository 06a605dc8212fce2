"""Searching bytes for record headers, to go on after damage."""

import numpy as np

from .framing import crc32c, mask

# A CRC is linear, so that of a length is put together from one table for each of its four low bytes.
_ZERO_CHECKSUM = crc32c(bytes(8))
_BYTE_CHECKSUMS = {
    shift: np.array([crc32c((byte << shift).to_bytes(8, "little")) ^ _ZERO_CHECKSUM for byte in range(256)], np.uint32)
    for shift in (0, 8, 16, 24)
}


def first_header(block: bytes) -> int | None:
    """Where the first sound header starts. `block` has at least a header's length."""
    if block == bytes(len(block)):  # What a file is full of after a failed download, or as a bomb.
        return None
    words = np.ndarray((len(block) - 3,), "<u4", block, strides=(1,))
    # A header has four zero bytes, the top of its length, and then a checksum that is not zero.
    places = np.flatnonzero((words[4:-4] == 0) & (words[8:] != 0))
    lengths, checksums = words[places], np.full(len(places), _ZERO_CHECKSUM, np.uint32)
    for shift, table in _BYTE_CHECKSUMS.items():
        checksums ^= table[(lengths >> shift) & 0xFF]
    sound = places[mask(checksums) == words[places + 8]]
    return int(sound[0]) if len(sound) else None
