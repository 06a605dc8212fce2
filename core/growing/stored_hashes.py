"""The hashes that images would have in earlier records. Only those show whether a resized record was made from one."""

from collections.abc import Sequence
from contextlib import closing, suppress
from typing import NamedTuple

from ..images.cache import cache_of
from ..images.limits import ImageError
from ..images.probe import digest_of, probe_image
from ..images.source import ImageSource
from ..model.image_info import ImageInfo
from ..model.progress import Progress
from ..model.sample_index import image_hash_of
from ..model.transform import ResizeOptions
from ..processes.pool import FEW_IMAGES, Workers

_IMAGES_PER_UNIT = 100


class _Unit(NamedTuple):
    images: ImageSource
    storing: ResizeOptions
    names: list[str]


def _stored_digest(images: ImageSource, name: str, storing: ResizeOptions) -> bytes:
    """Empty if it cannot be had. The image is then known by its name alone, and writing it will say what is wrong."""
    with suppress(OSError, ImageError):
        data = images.read(name).data
        image = probe_image(data, decode=False)
        if isinstance(image, ImageInfo) and storing.keeps_bytes(image):
            return image.digest
        if isinstance(image, ImageInfo):
            from ..images.render import stored_bytes

            return digest_of(stored_bytes(data, image, storing))
    return b""


def _stored_digests(unit: _Unit) -> list[bytes]:
    return [_stored_digest(unit.images, name, unit.storing) for name in unit.names]


def stored_hashes(
    files: Sequence[tuple[str, int]], images: ImageSource, storing: ResizeOptions, progress: Progress
) -> list[int]:
    """For each file's name and hash. They are cached, since the window asks again after each edit."""
    names = {str(file_hash): name for name, file_hash in files}
    keys = list(names)
    digests: dict[str, bytes] = {}
    with closing(cache_of(images, f"stored {storing}")) as cache, Workers(progress) as workers:
        for first in range(0, len(keys), _IMAGES_PER_UNIT):
            digests |= cache.get(keys[first : first + _IMAGES_PER_UNIT])
        missing = [key for key in keys if not digests.get(key)]
        if len(missing) > FEW_IMAGES and storing != ResizeOptions():  # Otherwise most files are only read.
            workers.start(None, __name__)
        parts = [missing[first : first + _IMAGES_PER_UNIT] for first in range(0, len(missing), _IMAGES_PER_UNIT)]
        units = (
            _Unit(images.part(map(names.__getitem__, part)), storing, [names[key] for key in part]) for part in parts
        )
        for part, found in zip(parts, workers.map(_stored_digests, units), strict=True):
            entries = list(zip(part, found, strict=True))
            cache.put(entries)
            digests.update(entries)
            progress.report("base", len(digests), len(keys))
    return [image_hash_of(digests[str(file_hash)]) or file_hash for _, file_hash in files]
