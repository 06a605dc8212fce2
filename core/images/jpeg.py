"""Telling a sound JPEG from one with a harmless flaw and from a damaged one."""

import re

import simplejpeg

from ..model.image_info import ImageInfo
from .limits import ImageError, memory_for, require_usable_size

SIGNATURE = b"\xff\xd8\xff"
_END = b"\xff\xd9"
_START_OF_SCAN, _APP0, _APP1 = 0xDA, 0xE0, 0xE1
_READ_AHEAD_BYTES = 10
_SEQUENTIAL_FRAMES = (0xC0, 0xC1)
_MARKER = re.compile(rb"\xff[\xc0-\xcf\xda-\xfe]")


def _header_segments(data: bytes) -> tuple[list[bytes], int]:
    """The segments up to the first scan's header, without stray bytes; and where the scan's data starts."""
    segments, position = [], 2
    while found := _MARKER.search(data, position):
        start = found.start()
        position = start + 2 + max(2, int.from_bytes(data[start + 2 : start + 4]))
        segments.append(data[start:position])
        if data[start + 1] == _START_OF_SCAN and position < len(data):
            return segments, position
    raise ImageError("image-cut")


def _orientation(data: bytes) -> int:
    position, last = 2, len(data) - 4
    while position < last and data[position] == 0xFF and (marker := data[position + 1]) != _START_OF_SCAN:
        end = position + 1 if marker == 0xFF else position + 2 + 256 * data[position + 2] + data[position + 3]
        if marker == _APP1 and data.startswith(b"Exif\0\0", position + 4):
            from .pixels import exif_orientation

            return exif_orientation(data[position + 4 : end])
        position = end
    return 1


def _complaint(data: bytes, four_channels: bool) -> str | None:
    """Decoding to grey at an eighth of the size reads all the data and skips most of the arithmetic."""
    try:
        simplejpeg.decode_jpeg(data, "CMYK" if four_channels else "GRAY", min_height=1, min_width=1, strict=True)
    except ValueError as error:
        return str(error)
    return None


def tidied(data: bytes) -> bytes:
    """The same image without the flaws that lose nothing: stray bytes, a strange JFIF version, wrong scan
    parameters and a missing end marker."""
    segments, scan_start = _header_segments(data)
    scan = data[scan_start:]
    if any(segment[1] in _SEQUENTIAL_FRAMES for segment in segments):
        segments[-1] = segments[-1][:-3] + b"\x00\x3f\x00"
        # Only here does the decoder miss absent data: a progressive file may end after any scan.
        scan += b"" if _END in scan else _END
    for place, segment in enumerate(segments):
        if segment[1] == _APP0 and segment[4:9] == b"JFIF\0":
            segments[place] = segment[:9] + b"\1\1" + segment[11:]
    return b"".join([b"\xff\xd8", *segments, scan])


def _second_look(data: bytes, four_channels: bool) -> None:
    """Raise ImageError unless what the strict decoder refused is a whole image."""
    tidy = tidied(data)
    complaint = _complaint(tidy, four_channels)
    if complaint is None:
        return
    scan_start = _header_segments(data)[1]
    end = data.find(_END, scan_start)
    if end < 0:
        raise ImageError("image-cut")
    # Left-over bytes also follow damage that ends the image early. Only zeros are harmless, and only if the
    # decoder took none of them for image data, as it does when a file's tail was wiped.
    padding = re.search(r"(\d+) extraneous bytes before marker 0xd9", complaint)
    if padding and 0 <= end - len(data[:end].rstrip(b"\0")) - int(padding[1]) <= _READ_AHEAD_BYTES:
        return
    if "subsampling" not in complaint:
        raise ImageError("image-damaged")
    from .pixels import decode_with_pillow

    decode_with_pillow(tidy)  # A rare sampling, which only Pillow's decoder takes.


def probe_jpeg(data: bytes, decode: bool) -> ImageInfo:
    try:
        height, width, colours, _ = simplejpeg.decode_jpeg_header(data)
        sound, four_channels, header = True, colours in ("CMYK", "YCCK"), data
    except (ValueError, KeyError):
        segments = _header_segments(data)[0]
        frame = next((part for part in segments if part[1] & 0xF0 == 0xC0 and part[1] not in (0xC4, 0xC8, 0xCC)), b"")
        height, width = int.from_bytes(frame[5:7]), int.from_bytes(frame[7:9])
        sound, four_channels, header = False, frame[9:10] == b"\4", b"".join([b"\xff\xd8", *segments])
    require_usable_size(width, height)
    if decode or not sound or not data.endswith(_END):
        with memory_for(width, height):
            sound = sound and _complaint(data, four_channels) is None
            if not sound:
                _second_look(data, four_channels)
    flaw = "cmyk" if four_channels else "" if sound else "untidy"
    return ImageInfo(format="jpeg", width=width, height=height, orientation=_orientation(header), flaw=flaw)
