"""Decoding all the masks of a set, on threads and only once."""

import os
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path

from msgspec import msgpack

from ..images.cache import cache_of
from ..images.image_file import Stamp
from ..images.limits import ImageError
from ..images.mask_content import BadMask, MaskContent, examine_mask, unusable_mask
from ..images.source import ImageSource, open_images
from ..model.image_info import BadImage
from ..model.progress import Progress

_CACHE_KIND = "masks-1"  # Raise the number when the same bytes can be examined otherwise.
_MAX_THREADS = 4  # Each holds one decoded mask.
_BATCH_FILES = 256
_SHARE_FILES = 8  # What a thread takes at once.
_decode_cached = msgpack.Decoder(tuple[Stamp, MaskContent | BadMask]).decode


def read_masks(folder: Path, names: list[str], progress: Progress) -> Iterator[MaskContent | BadMask]:
    """What each of these files holds, in their order. Raises Cancelled."""
    files = open_images(folder)
    thread_count = min(os.cpu_count() or 1, _MAX_THREADS)

    def read_share(cached: dict[str, bytes], share: list[str]) -> list[tuple[MaskContent | BadMask, bytes | None]]:
        return [_read_mask(files, cached, progress, name) for name in share]

    with closing(cache_of(files, _CACHE_KIND)) as cache, ThreadPoolExecutor(thread_count) as pool:
        for first in range(0, len(names), _BATCH_FILES):
            progress.report("read", first, len(names))
            batch = names[first : first + _BATCH_FILES]
            cached = {} if cache.empty else cache.get(batch)
            shares = [batch[start : start + _SHARE_FILES] for start in range(0, len(batch), _SHARE_FILES)]
            # Threads that silence Pillow's warnings side by side could leave them silenced for good.
            with warnings.catch_warnings(action="ignore"):
                results = list(chain.from_iterable(pool.map(partial(read_share, cached), shares)))
            cache.put([(name, entry) for name, (_, entry) in zip(batch, results, strict=True) if entry])
            yield from (content for content, _ in results)


def _read_mask(
    files: ImageSource, cached: dict[str, bytes], progress: Progress, name: str
) -> tuple[MaskContent | BadMask, bytes | None]:
    """A mask's content, and its new entry for the cache if it needs one."""
    progress.stop_if_cancelled()
    try:
        if name in cached:
            stamp, content = _decode_cached(cached[name])
            if stamp == files.stamp(name):
                return content, None
        file = files.read(name)
    except OSError as error:
        return unusable_mask(BadImage("image-unreadable", error.strerror or "")), None
    except ImageError as error:
        return unusable_mask(BadImage(error.code)), None
    content = examine_mask(file.data)
    return content, msgpack.encode((file.stamp, content))
