"""Telling a valid JPEG from one with a harmless flaw, and from a damaged one.

A JPEG is a row of segments. Each starts with 0xFF, a marker byte, and a length of two bytes that counts itself. The
compressed data follows the "start of scan" segment.
"""

import re

import simplejpeg

from ..model.image_info import ImageInfo
from .limits import GIANT_PIXELS, ImageError, memory_for, require_usable_size

SIGNATURE = b"\xff\xd8\xff"
_START_OF_IMAGE = b"\xff\xd8"
_END_OF_IMAGE = b"\xff\xd9"

_START_OF_SCAN = 0xDA
_APP0 = 0xE0
_APP1 = 0xE1
_FRAME_MARKERS = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_SEQUENTIAL_FRAME_MARKERS = (0xC0, 0xC1)
_SEGMENT_START = re.compile(rb"\xff[\xc0-\xcf\xda-\xfe]")

_SEQUENTIAL_SCAN_PARAMETERS = b"\x00\x3f\x00"  # Coefficients 0 to 63, at full precision.
_JFIF_VERSION = b"\1\1"
_DECODER_READ_AHEAD_BYTES = 10


def _header_segments(data: bytes) -> tuple[list[bytes], int]:
    """The segments up to the first scan's header, without stray bytes, and the offset of that scan's data."""
    segments = []
    position = len(_START_OF_IMAGE)
    while match := _SEGMENT_START.search(data, position):
        start = match.start()
        length = int.from_bytes(data[start + 2 : start + 4])
        position = start + 2 + max(2, length)
        segments.append(data[start:position])
        if data[start + 1] == _START_OF_SCAN and position < len(data):
            return segments, position
    raise ImageError("image-cut")


def _orientation(data: bytes) -> int:
    """The EXIF orientation. The walk through the segments ends at the first stray byte."""
    position = 2
    limit = len(data) - 4
    while position < limit and data[position] == 0xFF:
        marker = data[position + 1]
        if marker == _START_OF_SCAN:
            break
        if marker == 0xFF:  # A fill byte.
            position += 1
            continue
        end = position + 2 + 256 * data[position + 2] + data[position + 3]
        if marker == _APP1 and data.startswith(b"Exif\0\0", position + 4):
            from .pixels import exif_orientation

            return exif_orientation(data[position + 4 : end])
        position = end
    return 1


def _decoding_error(data: bytes, is_cmyk: bool) -> str | None:
    """The strict decoder's message, or None if it takes the file."""
    try:
        # Decoding to grey at an eighth of the size reads all the data and skips most of the arithmetic.
        simplejpeg.decode_jpeg(data, "CMYK" if is_cmyk else "GRAY", min_height=1, min_width=1, strict=True)
    except ValueError as error:
        return str(error)
    return None


def _with_known_jfif_version(segment: bytes) -> bytes:
    if segment[1] == _APP0 and segment[4:9] == b"JFIF\0":
        return segment[:9] + _JFIF_VERSION + segment[11:]
    return segment


def tidied(data: bytes) -> bytes:
    """The same image without the flaws that lose nothing.

    Those are stray bytes, a strange JFIF version, wrong scan parameters and a missing end marker.
    """
    segments, scan_start = _header_segments(data)
    scan = data[scan_start:]
    if any(segment[1] in _SEQUENTIAL_FRAME_MARKERS for segment in segments):
        segments[-1] = segments[-1][:-3] + _SEQUENTIAL_SCAN_PARAMETERS
        # Only here does the decoder miss absent data: a progressive file may end after any scan.
        if _END_OF_IMAGE not in scan:
            scan += _END_OF_IMAGE
    return b"".join([_START_OF_IMAGE, *map(_with_known_jfif_version, segments), scan])


def _is_only_zero_padding(data: bytes, end: int, error: str) -> bool:
    """Whether the decoder's `error` is about nothing but zeros before the end marker, which stands at `end`."""
    match = re.search(r"(\d+) extraneous bytes before marker 0xd9", error)
    if not match:
        return False
    # Left-over bytes also follow damage that ends the image early. Only zeros are harmless, and only if the
    # decoder took none of them for image data, as it does when a file's tail was wiped.
    zero_count = end - len(data[:end].rstrip(b"\0"))
    zeros_consumed = zero_count - int(match[1])
    return 0 <= zeros_consumed <= _DECODER_READ_AHEAD_BYTES


def _require_whole_image(data: bytes, is_cmyk: bool) -> None:
    """Raise ImageError unless a file that the strict decoder refused holds a whole image."""
    tidy = tidied(data)
    error = _decoding_error(tidy, is_cmyk)
    if error is None:
        return
    _, scan_start = _header_segments(data)
    end = data.find(_END_OF_IMAGE, scan_start)
    if end < 0:
        raise ImageError("image-cut")
    if _is_only_zero_padding(data, end, error):
        return
    if "subsampling" not in error:
        raise ImageError("image-damaged")
    from .pixels import decode_with_pillow

    decode_with_pillow(tidy)  # A rare sampling, which only Pillow's decoder takes.


def is_quick_to_probe(data: bytes) -> bool:
    """Whether this has the header of a JPEG that is not giant."""
    try:
        height, width, _, _ = simplejpeg.decode_jpeg_header(data)
    except (ValueError, KeyError):
        return False
    return bool(width * height < GIANT_PIXELS)


def probe_jpeg(data: bytes, decode: bool) -> ImageInfo:
    """A JPEG's stored size, orientation and flaw. Raises ImageError.

    Without `decode`, the data is decoded only if the header or the end marker is wrong.
    """
    try:
        height, width, colour_space, _ = simplejpeg.decode_jpeg_header(data)
        is_cmyk = colour_space in ("CMYK", "YCCK")
        header = data
        is_valid = True
    except (ValueError, KeyError):
        segments, _ = _header_segments(data)
        frame = next((segment for segment in segments if segment[1] in _FRAME_MARKERS), b"")
        height = int.from_bytes(frame[5:7])
        width = int.from_bytes(frame[7:9])
        channels = int.from_bytes(frame[9:10])
        is_cmyk = channels == 4
        header = b"".join([_START_OF_IMAGE, *segments])
        is_valid = False
    require_usable_size(width, height)
    if decode or not is_valid or not data.endswith(_END_OF_IMAGE):
        with memory_for(width, height):
            is_valid = is_valid and _decoding_error(data, is_cmyk) is None
            if not is_valid:
                _require_whole_image(data, is_cmyk)
    flaw = ""
    if is_cmyk:
        flaw = "cmyk"
    elif not is_valid:
        flaw = "untidy"
    return ImageInfo(format="jpeg", width=width, height=height, orientation=_orientation(header), flaw=flaw)
