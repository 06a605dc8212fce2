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
from .best import merits_of
from .close_look import same_up_close
from .grouping import Pairs, confirmed_pairs, linked_groups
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
    with closing(ResultCache(f"measures {VERSION}")) as cache:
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


def alike_pairs(
    measures: NDArray[np.void], keys: NDArray[np.uint64], thumbnails: IO[bytes], progress: Progress
) -> Pairs:
    """Pairs of images whose hashes and thumbnails agree."""
    images = np.flatnonzero(measures["has_detail"])
    images = images[np.argsort(keys[images])]  # So the same images give the same pairs, in whatever order they come.

    def are_copies(places: Pairs) -> NDArray[np.bool_]:
        later, earlier, mirrored = places.among(images)
        return same_pictures(_read_thumbnails(thumbnails, later), _read_thumbnails(thumbnails, earlier), mirrored)

    return confirmed_pairs(measures["hash"][images], are_copies, progress).among(images)


def _groups(
    source: Source, measures: NDArray[np.void], pairs: Pairs, workers: Workers, progress: Progress
) -> NDArray[np.int64]:
    """For each image, the lowest number in its group."""
    are_plain = measures["is_plain"][pairs.later] & measures["is_plain"][pairs.earlier]
    are_same = ~are_plain
    are_same[are_plain] = same_up_close(source, pairs.take(are_plain), workers, progress)
    return linked_groups(len(measures), pairs.take(are_same))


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
        pairs = alike_pairs(measures, source.keys, thumbnails, progress) if NEAR_DUPLICATES in kinds else None
    measures = measures[originals]
    is_measured = measures["size"][:, 0] > 0
    flaws = find_flaws(np.flatnonzero(is_measured), measures[is_measured])
    if pairs:
        groups = _groups(source, measures, pairs, workers, progress)[originals]
        near_duplicates = NearDuplicates(groups, merits_of(measures, groups, flaws.images))
    return Findings(
        near_duplicates=near_duplicates,
        flaws=flaws if QUALITY in kinds else None,
        problems=unsearched_problems(source, np.flatnonzero(has_image & ~is_measured)),
    )
