"""Compressing a file in pieces that are made, and read back, independently.

A GZIP piece is a whole member. TensorFlow silently drops a second ZLIB stream, so ZLIB pieces are byte-aligned
runs of deflate blocks inside one stream, whose checksum is combined from theirs.
"""

from zlib_ng import zlib_ng as zlib

_LEVEL = 6
_ADLER_BASE = 65521
_WINDOW_BITS = {"gzip": 31, "zlib": -15}  # A negative number gives bare deflate blocks.
_ZLIB_HEADER = b"\x78\x9c"
_EMPTY_FINAL_BLOCK = b"\x03\x00"


def compress_piece(data: bytes, compression: str) -> bytes:
    """Compress one piece of a "gzip" or "zlib" file."""
    compressor = zlib.compressobj(_LEVEL, wbits=_WINDOW_BITS[compression])
    flush_mode = zlib.Z_FINISH if compression == "gzip" else zlib.Z_SYNC_FLUSH
    return compressor.compress(data) + compressor.flush(flush_mode)


def decompress_piece(piece: bytes, compression: str) -> bytes:
    """The bytes that a piece holds; none if it is damaged."""
    if compression == "none":
        return piece
    try:
        return zlib.decompressobj(_WINDOW_BITS[compression]).decompress(piece)
    except zlib.error:  # type: ignore[misc] # Its stub is wrong.
        return b""


def piece_checksum(data: bytes) -> int:
    """The Adler-32 of a piece's uncompressed bytes, for `Envelope.add`."""
    return zlib.adler32(data)


class Envelope:
    """What stands before a file's first piece and after its last. Only ZLIB needs anything there."""

    def __init__(self, compression: str) -> None:
        self._is_zlib = compression == "zlib"
        # The two halves of the Adler-32 of all pieces so far.
        self._low = 1
        self._high = 0

    def opening(self) -> bytes:
        return _ZLIB_HEADER if self._is_zlib else b""

    def add(self, checksum: int, plain_bytes: int) -> None:
        """Count the next piece, given its checksum and its uncompressed length, as zlib's `adler32_combine` does."""
        piece_high = checksum >> 16
        piece_low = checksum & 0xFFFF
        self._high = (self._high + piece_high + plain_bytes * (self._low - 1)) % _ADLER_BASE
        self._low = (self._low + piece_low - 1) % _ADLER_BASE

    def closing(self) -> bytes:
        if not self._is_zlib:
            return b""
        checksum = self._high << 16 | self._low
        return _EMPTY_FINAL_BLOCK + checksum.to_bytes(4)
