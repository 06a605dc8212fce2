"""The search for near-duplicates and poor images, which needs no model."""

import tempfile
from collections.abc import Collection, Iterator
from contextlib import closing
from typing import IO

import numpy as np
from numpy.typing import NDArray

from ..model.findings import NEAR_DUPLICATES, QUALITY, Findings, NearDuplicates
from ..model.folders import cache_folder
from ..model.progress import Progress
from ..processes.pool import Workers
from .grouping import Pairs, group_hashes
from .measures import MEASURED, MEASURES, THUMBNAIL, VERSION, measure
from .per_image import per_image, unsearched_problems
from .quality import find_flaws
from .result_cache import ResultCache
from .same_picture import same_pictures
from .source import NO_IMAGE, Source


def _measured(
    source: Source, images: NDArray[np.intp], workers: Workers, progress: Progress
) -> Iterator[tuple[int, bytes]]:
    """The number and the MEASURED of each of `images` that can be drawn."""
    is_new = np.zeros(len(source.keys), bool)
    is_new[images] = True
    with closing(ResultCache(f"measures {VERSION} {source.variant}")) as cache:
        for place, measured in cache.find(source.keys[images], progress):
            is_new[images[place]] = False
            yield images.item(place), measured
        new_images = np.flatnonzero(is_new).tolist()
        results = per_image(measure, source.images(is_new), workers)
        for done, (image, result) in enumerate(zip(new_images, results, strict=True), 1):
            progress.report("measure", done, len(new_images))
            if result:
                cache.add(source.keys.item(image), result)
                yield image, result


def _read_thumbnails(file: IO[bytes], images: NDArray[np.intp]) -> NDArray[np.void]:
    thumbnails = bytearray()
    for image in images.tolist():
        file.seek(image * THUMBNAIL.itemsize)
        thumbnails += file.read(THUMBNAIL.itemsize)
    return np.frombuffer(thumbnails, THUMBNAIL)


def group_measured(measures: NDArray[np.void], thumbnails: IO[bytes], progress: Progress) -> NDArray[np.int64]:
    """For each image, the lowest number in its group."""
    images = np.flatnonzero(measures["has_detail"])

    def are_copies(pairs: Pairs) -> NDArray[np.bool_]:
        later = _read_thumbnails(thumbnails, images[pairs.later])
        earlier = _read_thumbnails(thumbnails, images[pairs.earlier])
        return same_pictures(later, earlier, pairs.mirrored)

    groups = np.arange(len(measures), dtype=np.int64)
    groups[images] = images[group_hashes(measures["hash"][images], are_copies, progress)]
    return groups


def _originals(keys: NDArray[np.uint64]) -> NDArray[np.intp]:
    """For each image, the first with the same bytes."""
    _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return np.where(keys == NO_IMAGE, np.arange(len(keys)), firsts[inverse])


def search_pixels(source: Source, kinds: Collection[str], workers: Workers, progress: Progress) -> Findings:
    has_image = source.keys != NO_IMAGE
    originals = _originals(source.keys)
    distinct = np.flatnonzero(has_image & (originals == np.arange(len(originals))))
    measures = np.zeros(len(originals), MEASURES)
    near_duplicates = None
    progress.report("measure")
    # A million thumbnails would fill the memory, and few are read again.
    with tempfile.TemporaryFile(dir=cache_folder()) as thumbnails:
        for image, data in _measured(source, distinct, workers, progress):
            [measured] = np.frombuffer(data, MEASURED)
            measures[image] = measured["measures"]
            thumbnails.seek(image * THUMBNAIL.itemsize)
            thumbnails.write(measured["thumbnail"].tobytes())
        pixels = measures["size"].prod(axis=1, dtype=np.int64)[originals]
        if NEAR_DUPLICATES in kinds:
            near_duplicates = NearDuplicates(group_measured(measures, thumbnails, progress)[originals], pixels)
    searched = np.flatnonzero(pixels)
    return Findings(
        near_duplicates=near_duplicates,
        flaws=find_flaws(searched, measures[originals[searched]]) if QUALITY in kinds else None,
        problems=unsearched_problems(source, np.flatnonzero(has_image & (pixels == 0))),
    )
