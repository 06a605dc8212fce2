"""What the model sees in each image or box, as a vector. Those that look alike have vectors that point the same way."""

from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from ..model.progress import Progress
from ..processes.child import Child
from ..processes.pool import Workers
from .crops import Cutting, cut
from .per_image import per_image
from .result_cache import ResultCache
from .source import WHOLE_IMAGE, Regions, Source
from .weights import WIDTH

_VERSION = 1  # Raise it when the same region would get other features, since they are cached.
_CROPS_PER_BATCH = 8
_CORNER_STEPS = 10_000  # A box that has been through a label file and back is still the same box.


class Features(NamedTuple):
    """A row for each region, which is all zeros if its image could not be drawn. `keys` are hashes of the regions.

    A row has two halves, the model's class token and a mean of its patches. Only the direction of each counts, so
    bytes are precise enough.
    """

    values: NDArray[np.int8]
    keys: NDArray[np.uint64]

    @property
    def known(self) -> NDArray[np.bool_]:
        return np.asarray(self.values.any(axis=1))


def unit_vectors(values: NDArray[np.int8]) -> NDArray[np.float32]:
    """Rows of features as vectors of length 1, to which both halves add equally."""
    halves = values.reshape(len(values), 2, WIDTH).astype(np.float32)
    halves /= np.maximum(np.linalg.norm(halves, axis=2, keepdims=True), 1) * np.sqrt(np.float32(2))
    return halves.reshape(len(values), -1)


def _run_model(weights: Path, crops: NDArray[np.uint8]) -> NDArray[np.int8]:
    from .dinov2 import features_of_crops  # TensorFlow is imported in the child alone.

    halves = features_of_crops(weights, crops)
    scaled = halves * (127 / np.abs(halves).max(axis=2, keepdims=True))
    values: NDArray[np.int8] = scaled.round().astype(np.int8).reshape(len(crops), -1)
    return values


def _keys(source: Source, regions: Regions) -> NDArray[np.uint64]:
    steps = (np.nan_to_num(regions.corners).clip(0, 1) * _CORNER_STEPS).round().astype("<i2")
    hashes = map(xxh3_64_intdigest, map(bytes, steps), source.keys[regions.images].tolist())
    return np.fromiter(hashes, np.uint64, len(steps))


def _crops(
    source: Source, regions: Regions, rows: NDArray[np.intp], workers: Workers
) -> Iterator[tuple[int, NDArray[np.uint8]]]:
    """Each of `rows` whose image can be drawn, with its crop. `rows` ascend, and there is at least one."""
    images, starts = np.unique(regions.images[rows], return_index=True)
    rows_by_image = np.split(rows, starts[1:])
    wanted = np.zeros(len(source.keys), bool)
    wanted[images] = True
    cuttings = (
        Cutting(image, regions.corners[its_rows], has_boxes=regions.boxes.item(its_rows[0]) != WHOLE_IMAGE)
        for image, its_rows in zip(source.images(wanted), rows_by_image, strict=True)
    )
    for its_rows, crops in zip(rows_by_image, per_image(cut, cuttings, workers), strict=True):
        if crops is not None:
            yield from zip(its_rows.tolist(), crops, strict=True)


def features_of(source: Source, regions: Regions, weights: Path, workers: Workers, progress: Progress) -> Features:
    """TensorFlow is started only if some region has never been seen."""
    progress.report("load")  # A stage of its own, so that the time left is worked out without it.
    keys = _keys(source, regions)
    values = np.zeros((len(keys), 2 * WIDTH), np.int8)
    features = Features(values, keys)
    distinct_keys, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    identity = f"features {_VERSION} {xxh3_64_hexdigest(weights.read_bytes())}"
    with closing(ResultCache(identity)) as cached:
        for place, found in cached.find(distinct_keys, progress):
            values[firsts[place]] = np.frombuffer(found, np.int8)
        new_rows = np.sort(firsts[~features.known[firsts]])
        for done, (row, computed) in enumerate(_computed(source, regions, new_rows, weights, workers), 1):
            values[row] = computed
            cached.add(keys.item(row), computed.tobytes())
            progress.report("features", done, len(new_rows))
    repeats = np.flatnonzero(firsts[inverse] != np.arange(len(keys)))
    values[repeats] = values[firsts[inverse[repeats]]]
    return features


def _computed(
    source: Source, regions: Regions, rows: NDArray[np.intp], weights: Path, workers: Workers
) -> Iterator[tuple[int, NDArray[np.int8]]]:
    if not len(rows):
        return
    crops = _crops(source, regions, rows, workers)
    with closing(Child()) as model:
        while batch := dict(islice(crops, _CROPS_PER_BATCH)):
            yield from zip(batch, model.call(_run_model, weights, np.stack(list(batch.values()))), strict=True)
