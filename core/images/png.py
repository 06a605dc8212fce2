"""Checking a PNG as strictly as TensorFlow's decoder does, which Pillow does not."""

import struct
from collections.abc import Iterator

from zlib_ng import zlib_ng as zlib

from ..model.image_info import ImageInfo
from .limits import ImageError, memory_for, require_usable_size

SIGNATURE = b"\x89PNG\r\n\x1a\n"
_CRITICAL = (b"IHDR", b"PLTE", b"IDAT", b"IEND")
# Channels and allowed bit depths, by colour type.
_COLOUR_TYPES = {0: (1, (1, 2, 4, 8, 16)), 2: (3, (8, 16)), 3: (1, (1, 2, 4, 8)), 4: (2, (8, 16)), 6: (4, (8, 16))}
# The first column and row of each interlacing pass, and its steps.
_ADAM7 = (0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)


def _chunks(data: bytes) -> Iterator[tuple[bytes, memoryview, bool]]:
    """Each chunk's type, its bytes with length and checksum, and whether the checksum holds."""
    view, position, kind = memoryview(data), len(SIGNATURE), b""
    while kind != b"IEND":
        end = position + 12 + int.from_bytes(view[position : position + 4])
        if end > len(data):
            raise ImageError("image-damaged" if data.endswith(b"IEND\xaeB`\x82") else "image-cut")
        chunk, position = view[position:end], end
        kind = bytes(chunk[4:8])
        sound = zlib.crc32(chunk[4:-4]) == int.from_bytes(chunk[-4:])
        if not kind.isalpha() or (kind[:1].isupper() and not (sound and kind in _CRITICAL)):
            raise ImageError("image-damaged")
        yield kind, chunk, sound


def tidied(data: bytes) -> bytes:
    """Only the chunks that decide the pixels: Pillow refuses some others that are harmless."""
    wanted = (*_CRITICAL, b"tRNS")
    return b"".join([SIGNATURE, *(chunk for kind, chunk, sound in _chunks(data) if sound and kind in wanted)])


def _require_whole_rows(compressed: bytes, width: int, height: int, pixel_bits: int, interlaced: bool) -> None:
    inflater = zlib.decompressobj()
    try:
        for left, top, across, down in _ADAM7 if interlaced else [(0, 0, 1, 1)]:
            columns, rows = len(range(left, width, across)), len(range(top, height, down))
            if columns and rows:
                row_bytes = 1 + (columns * pixel_bits + 7) // 8
                plain = inflater.decompress(compressed, rows * row_bytes)
                compressed = inflater.unconsumed_tail
                if len(plain) < rows * row_bytes or max(plain[::row_bytes]) > 4:  # Each row names its filter.
                    raise ImageError("image-damaged")
        if not inflater.eof and (inflater.decompress(compressed, 1) or not inflater.eof):
            raise ImageError("image-damaged")
    except zlib.error as error:  # type: ignore[misc] # Its stub is wrong.
        raise ImageError("image-damaged") from error


def probe_png(data: bytes, decode: bool) -> ImageInfo:
    chunks = list(_chunks(data))
    kinds = [kind for kind, _, _ in chunks]
    bodies = {kind: chunk[8:-4] for kind, chunk, sound in chunks if sound}
    if kinds[0] != b"IHDR" or kinds.count(b"IHDR") > 1 or len(bodies[b"IHDR"]) != 13 or b"IDAT" not in kinds:
        raise ImageError("image-damaged")
    width, height, depth, colour_type, method, filtering, interlace = struct.unpack(">IIBBBBB", bodies[b"IHDR"])
    channels, depths = _COLOUR_TYPES.get(colour_type, (0, ()))
    first, count = kinds.index(b"IDAT"), kinds.count(b"IDAT")
    palette_bytes = len(bodies[b"PLTE"]) if b"PLTE" in kinds[:first] and kinds.count(b"PLTE") == 1 else 0
    if (
        not (width and height and depth in depths and method == filtering == 0 and interlace < 2)
        or set(kinds[first : first + count]) != {b"IDAT"}
        or (colour_type == 3 and palette_bytes not in range(3, 769, 3))
    ):
        raise ImageError("image-damaged")
    require_usable_size(width, height)
    flaw = "deep" if depth == 16 else "" if all(sound for _, _, sound in chunks) else "untidy"
    with memory_for(width, height):
        if decode:
            compressed = b"".join(chunk[8:-4] for _, chunk, _ in chunks[first : first + count])
            _require_whole_rows(compressed, width, height, channels * depth, bool(interlace))
        if colour_type in (4, 6) or b"tRNS" in bodies:
            from .pixels import decode_with_pillow, is_transparent

            flaw = "transparent" if is_transparent(decode_with_pillow(tidied(data))) else flaw
    orientation = 1
    if b"eXIf" in bodies:
        from .pixels import exif_orientation

        orientation = exif_orientation(bytes(bodies[b"eXIf"]))
    return ImageInfo(format="png", width=width, height=height, orientation=orientation, flaw=flaw)
