"""Checking a PNG as strictly as TensorFlow's decoder does, which Pillow does not."""

import struct

from msgspec import Struct
from zlib_ng import zlib_ng as zlib

from ..model.image_info import ImageInfo
from .limits import ImageError, memory_for, require_usable_size

SIGNATURE = b"\x89PNG\r\n\x1a\n"
_ENDING = b"IEND\xaeB`\x82"  # The last chunk's type and checksum.
_CHUNK_FRAME_BYTES = 12
_CRITICAL_CHUNKS = (b"IHDR", b"PLTE", b"IDAT", b"IEND")
_PIXEL_CHUNKS = (*_CRITICAL_CHUNKS, b"tRNS")
_BIT_DEPTH_OFFSET = 24
_HEADER = struct.Struct(">IIBBBBB")

# The colour types.
_GREY = 0
_RGB = 2
_PALETTE = 3
_GREY_ALPHA = 4
_RGBA = 6
_CHANNELS = {_GREY: 1, _RGB: 3, _PALETTE: 1, _GREY_ALPHA: 2, _RGBA: 4}
_BIT_DEPTHS = {_GREY: (1, 2, 4, 8, 16), _RGB: (8, 16), _PALETTE: (1, 2, 4, 8), _GREY_ALPHA: (8, 16), _RGBA: (8, 16)}
_PALETTE_LENGTHS = range(3, 3 * 256 + 1, 3)
_LAST_ROW_FILTER = 4

# The passes of each interlace method. A pass is its first column and row, and its steps in x and y.
_PASSES = {
    0: [(0, 0, 1, 1)],
    1: [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)],
}


class _Chunk(Struct, gc=False):
    """One chunk. `raw` is all of it: length (4 bytes), type (4), body and checksum (4)."""

    kind: bytes
    raw: memoryview
    checksum_ok: bool


class _Header(Struct, gc=False):
    """The body of the IHDR chunk."""

    width: int
    height: int
    bit_depth: int
    colour_type: int
    compression_method: int
    filter_method: int
    interlace_method: int


def _read_chunks(data: bytes) -> list[_Chunk]:
    """The chunks up to IEND. Raises ImageError, though not for the checksum of a chunk that a decoder may skip."""
    view = memoryview(data)
    chunks = []
    position = len(SIGNATURE)
    kind = b""
    while kind != b"IEND":
        end = position + _CHUNK_FRAME_BYTES + int.from_bytes(data[position : position + 4])
        if end > len(data):
            raise ImageError("image-damaged" if data.endswith(_ENDING) else "image-cut")
        raw = view[position:end]
        kind = bytes(raw[4:8])
        checksum_ok = zlib.crc32(raw[4:-4]) == int.from_bytes(data[end - 4 : end])
        if not kind.isalpha():
            raise ImageError("image-damaged")
        is_critical = kind[:1].isupper()
        if is_critical and not (checksum_ok and kind in _CRITICAL_CHUNKS):
            raise ImageError("image-damaged")
        chunks.append(_Chunk(kind, raw, checksum_ok))
        position = end
    return chunks


def tidied(data: bytes) -> bytes:
    """The same image with only the chunks that decide its pixels. Pillow refuses some others that are harmless."""
    kept = [chunk.raw for chunk in _read_chunks(data) if chunk.checksum_ok and chunk.kind in _PIXEL_CHUNKS]
    return b"".join([SIGNATURE, *kept])


def is_deep(data: bytes) -> bool:
    """Whether a PNG that has been probed has 16 bits to a value."""
    return data[_BIT_DEPTH_OFFSET] == 16


def as_plain_grey(data: bytes) -> bytes | None:
    """An 8-bit grey or palette PNG as a grey one of the same numbers, without decoding it. None for any other file."""
    try:
        chunks = _read_chunks(data) if data.startswith(SIGNATURE) else []
    except ImageError:
        return None
    kinds = [chunk.kind for chunk in chunks]
    if kinds[:1] != [b"IHDR"] or b"eXIf" in kinds or len(chunks[0].raw) != _CHUNK_FRAME_BYTES + _HEADER.size:
        return None
    width, height, bit_depth, colour_type, *methods = _HEADER.unpack(chunks[0].raw[8:-4])
    if bit_depth != 8 or colour_type not in (_GREY, _PALETTE):
        return None
    header = b"IHDR" + _HEADER.pack(width, height, bit_depth, _GREY, *methods)
    pixels = [chunk.raw for chunk in chunks if chunk.kind in (b"IDAT", b"IEND")]
    return b"".join([SIGNATURE, _HEADER.size.to_bytes(4), header, zlib.crc32(header).to_bytes(4), *pixels])


def _read_header(kinds: list[bytes], bodies: dict[bytes, memoryview]) -> _Header:
    """The header. Raises ImageError if it, the palette or the order of the chunks breaks the format's rules."""
    if kinds[0] != b"IHDR" or kinds.count(b"IHDR") > 1 or len(bodies[b"IHDR"]) != _HEADER.size:
        raise ImageError("image-damaged")
    header = _Header(*_HEADER.unpack(bodies[b"IHDR"]))
    if (
        header.width == 0
        or header.height == 0
        or header.bit_depth not in _BIT_DEPTHS.get(header.colour_type, ())
        or header.compression_method != 0
        or header.filter_method != 0
        or header.interlace_method not in _PASSES
        or b"IDAT" not in bodies
    ):
        raise ImageError("image-damaged")
    data_start = kinds.index(b"IDAT")
    data_end = data_start + kinds.count(b"IDAT")
    if b"IDAT" in kinds[data_end:]:  # Another chunk interrupts the data.
        raise ImageError("image-damaged")
    if header.colour_type == _PALETTE:
        has_palette = kinds.count(b"PLTE") == 1 and kinds.index(b"PLTE") < data_start
        if not has_palette or len(bodies[b"PLTE"]) not in _PALETTE_LENGTHS:
            raise ImageError("image-damaged")
    return header


def _require_whole_rows(compressed: bytes, header: _Header) -> None:
    """Raise ImageError unless the data inflates to exactly the rows that the header promises."""
    pixel_bits = _CHANNELS[header.colour_type] * header.bit_depth
    inflater = zlib.decompressobj()
    try:
        for left, top, step_x, step_y in _PASSES[header.interlace_method]:
            columns = len(range(left, header.width, step_x))
            rows = len(range(top, header.height, step_y))
            if not (columns and rows):
                continue
            row_bytes = 1 + (columns * pixel_bits + 7) // 8  # A row's first byte names its filter.
            inflated = inflater.decompress(compressed, rows * row_bytes)
            compressed = inflater.unconsumed_tail
            if len(inflated) < rows * row_bytes or max(inflated[::row_bytes]) > _LAST_ROW_FILTER:
                raise ImageError("image-damaged")
        if not inflater.eof:
            surplus = inflater.decompress(compressed, 1)
            if surplus or not inflater.eof:
                raise ImageError("image-damaged")
    except zlib.error as error:  # type: ignore[misc] # Its stub is wrong.
        raise ImageError("image-damaged") from error


def probe_png(data: bytes, decode: bool) -> ImageInfo:
    """A PNG's stored size, orientation and flaw. Raises ImageError.

    Without `decode`, the data is inflated only if the image may be transparent.
    """
    chunks = _read_chunks(data)
    kinds = []
    bodies = {}
    flaw = ""
    transparent = False
    for chunk in chunks:
        kinds.append(chunk.kind)
        if chunk.checksum_ok:
            bodies[chunk.kind] = chunk.raw[8:-4]
        else:
            flaw = "untidy"
    header = _read_header(kinds, bodies)
    require_usable_size(header.width, header.height)
    if header.bit_depth == 16:
        flaw = "deep"
    with memory_for(header.width, header.height):
        if decode:
            compressed = b"".join([chunk.raw[8:-4] for chunk in chunks if chunk.kind == b"IDAT"])
            _require_whole_rows(compressed, header)
        if header.colour_type in (_GREY_ALPHA, _RGBA) or b"tRNS" in bodies:
            from .pixels import decode_with_pillow, is_transparent

            transparent = is_transparent(decode_with_pillow(tidied(data)))
    orientation = 1
    if b"eXIf" in bodies:
        from .pixels import exif_orientation

        orientation = exif_orientation(bytes(bodies[b"eXIf"]))
    return ImageInfo(
        format="png",
        width=header.width,
        height=header.height,
        orientation=orientation,
        flaw=flaw or ("transparent" if transparent else ""),
        is_transparent=transparent,
        is_animated=b"acTL" in bodies and int.from_bytes(bodies[b"acTL"][:4]) > 1,  # It starts with the frame count.
    )
