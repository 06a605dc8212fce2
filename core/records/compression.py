"""Compressing a file in pieces that are made, and read back, independently.

A GZIP piece is a whole member. TensorFlow silently drops a second ZLIB stream, so ZLIB pieces are byte-aligned
runs of deflate blocks inside one stream, whose checksum is combined from theirs.
"""

from zlib_ng import zlib_ng as zlib

_LEVEL = 6
_ADLER_BASE = 65521
_WINDOW_BITS = {"gzip": 31, "zlib": -15}


def compress_piece(data: bytes, compression: str) -> bytes:
    compressor = zlib.compressobj(_LEVEL, wbits=_WINDOW_BITS[compression])
    return compressor.compress(data) + compressor.flush(zlib.Z_FINISH if compression == "gzip" else zlib.Z_SYNC_FLUSH)


def decompress_piece(piece: bytes, compression: str) -> bytes:
    """Empty if the piece is damaged."""
    try:
        return piece if compression == "none" else zlib.decompressobj(_WINDOW_BITS[compression]).decompress(piece)
    except zlib.error:  # type: ignore[misc] # Its stub is wrong.
        return b""


def piece_checksum(data: bytes) -> int:
    return zlib.adler32(data)


class Envelope:
    """What stands before the first piece and after the last."""

    def __init__(self, compression: str) -> None:
        self._needed = compression == "zlib"
        self._low, self._high = 1, 0

    def opening(self) -> bytes:
        return b"\x78\x9c" if self._needed else b""

    def add(self, checksum: int, plain_bytes: int) -> None:
        self._high = (self._high + (checksum >> 16) + plain_bytes * (self._low - 1)) % _ADLER_BASE
        self._low = (self._low + (checksum & 0xFFFF) - 1) % _ADLER_BASE

    def closing(self) -> bytes:
        last_empty_block = b"\x03\x00"
        return last_empty_block + (self._high << 16 | self._low).to_bytes(4) if self._needed else b""
