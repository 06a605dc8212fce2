"""A second, closer look at likely copies that are mostly background. Two lines of text can share a thumbnail."""

import io
import tempfile
from contextlib import closing

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter, ImageOps
from xxhash import xxh3_64_intdigest

from ..model.folders import cache_folder
from ..model.progress import Progress
from ..processes.pool import Workers
from .grouping import Pairs
from .measures import VERSION, cheapest_side
from .per_image import per_image
from .result_cache import ResultCache
from .same_picture import tone_free_differences
from .source import Source, SourceImage

_MAX_SPOT_DIFFERENCE = 0.25  # Of the image's contrast.
_SMOOTHING = ImageFilter.GaussianBlur(1)  # Resizing and compressing change the finest detail.


def _in_grey(image: SourceImage) -> bytes:
    file = io.BytesIO()
    image.draw(cheapest_side(max(image.size()))).convert("L").save(file, "PPM")
    return file.getvalue()


def spot_difference(one: Image.Image, other: Image.Image) -> float:
    """By how much two grey images differ where they differ most, at the size of the smaller."""
    size = (min(one.width, other.width), min(one.height, other.height))
    first, second = (np.asarray(image.resize(size).filter(_SMOOTHING), np.float64)[None] for image in (one, other))
    difference, brighter = tone_free_differences(first, second)
    return float(np.abs(difference).max() / np.ptp(brighter))


def same_up_close(source: Source, pairs: Pairs, workers: Workers, progress: Progress) -> NDArray[np.bool_]:
    """For each pair of image numbers, whether they are still the same. Only new pairs have their images decoded."""
    both_keys = np.stack([source.keys[pairs.later], source.keys[pairs.earlier]], axis=1)
    keys = np.fromiter(map(xxh3_64_intdigest, map(bytes, both_keys), pairs.mirrored.tolist()), np.uint64)
    same = np.zeros(len(keys), bool)
    is_new = np.ones(len(keys), bool)
    with closing(ResultCache(f"pairs {VERSION}")) as cache, tempfile.TemporaryFile(dir=cache_folder()) as file:
        for place, verdict in cache.find(keys, progress):
            same[place] = verdict[0]
            is_new[place] = False
        wanted = np.zeros(len(source.keys), bool)
        wanted[pairs.later[is_new]] = wanted[pairs.earlier[is_new]] = True
        images = np.flatnonzero(wanted).tolist()
        places: dict[int, tuple[int, int]] = {}
        for image, grey in zip(images, per_image(_in_grey, source.images(wanted), workers), strict=True):
            progress.report("measure", len(places), len(images))
            if grey:
                places[image] = (file.tell(), file.write(grey))

        def read(image: int) -> Image.Image:
            offset, size = places[image]
            file.seek(offset)
            return Image.open(io.BytesIO(file.read(size)))

        new_places = np.flatnonzero(is_new).tolist()
        for done, place in enumerate(new_places):
            progress.report("confirm", done, len(new_places))
            later, earlier, is_mirrored = (column.item(place) for column in pairs)
            if later in places and earlier in places:
                facing = ImageOps.mirror(read(earlier)) if is_mirrored else read(earlier)
                same[place] = spot_difference(read(later), facing) <= _MAX_SPOT_DIFFERENCE
                cache.add(keys.item(place), same[place].tobytes())
    return same
