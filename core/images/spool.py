"""Resized images that the check leaves for the writer, so that each is decoded once."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from ..model.image_info import ImageInfo, ProbedImage
from ..model.transform import ResizeOptions
from .limits import ImageError
from .probe import probe_image

_MIN_SOURCE_BYTES_PER_PIXEL = 1.5  # A smaller file is decoded again sooner than its record is saved and read.
_MIN_FREE_BYTES = 2_000_000_000  # Whether the records fit is known only after the check.


def has_room(spool: str) -> bool:
    return shutil.disk_usage(spool).free > _MIN_FREE_BYTES


def probe_by_resizing(data: bytes, resizing: ResizeOptions, spool: str) -> ProbedImage:
    """The full check of a JPEG. If it is worth it, that is done by resizing it, which fails in just the same cases."""
    image = probe_image(data, decode=False)
    if not isinstance(image, ImageInfo) or image.flaw or resizing.keeps_bytes(image):
        return probe_image(data)
    width, height = resizing.transform(image).size
    if len(data) <= _MIN_SOURCE_BYTES_PER_PIXEL * width * height:
        return probe_image(data)
    from .render import stored_bytes

    try:
        resized = stored_bytes(data, image, resizing)
    except ImageError:
        return probe_image(data)
    partial = os.path.join(spool, os.urandom(8).hex())
    with open(partial, "wb") as file:
        file.write(resized)
    os.replace(partial, os.path.join(spool, image.digest.hex()))
    return image


def take_spooled(spool: str, digest: bytes) -> bytes | None:
    """The resized image of the file with this digest, if it is there. It is removed, to make room for its record."""
    path = os.path.join(spool, digest.hex())
    try:
        with open(path, "rb", buffering=0) as file:
            resized = file.read()
    except (FileNotFoundError, PermissionError):  # On Windows, the second comes while a copy's worker removes it.
        return None
    with suppress(OSError):  # The stage removes it then.
        os.unlink(path)
    return resized


def spooled_bytes(spool: Path) -> int:
    with os.scandir(spool) as entries:
        return sum(entry.stat().st_size for entry in entries)
