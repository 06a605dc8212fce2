"""How much each image, or each box, looks like a chosen one."""

from pathlib import Path

import numpy as np

from ..model.errors import StudioError
from ..model.findings import Likeness
from ..model.language import tr_lazy
from ..model.progress import Progress
from .features import features_of, unit_vectors
from .search import search_workers
from .source import NO_IMAGE, WHOLE_IMAGE, Regions, Source
from .weights import fetch_weights

_ROWS_AT_ONCE = 8192


def likeness_to(source: Source, image: int, place: int | None, model: Path | None, progress: Progress) -> Likeness:
    """Compare all images with `image`, or all boxes with the one at `place` in it. Raises StudioError."""
    weights = fetch_weights(model, progress)
    with search_workers(source, None, progress) as workers:
        images = np.flatnonzero(source.keys != NO_IMAGE)
        regions = Regions.whole(images) if place is None else source.labelled_regions(workers)
        is_chosen = (regions.images == image) & (regions.places == (WHOLE_IMAGE if place is None else place))
        values = features_of(source, regions, weights, workers, progress).values if is_chosen.any() else None
    if values is None or not values[is_chosen].any():
        raise StudioError(tr_lazy("This image cannot be searched, so nothing can be compared with it."))
    [chosen] = unit_vectors(values[is_chosen])
    starts = range(0, len(values), _ROWS_AT_ONCE)
    cosines = np.concatenate([unit_vectors(values[start : start + _ROWS_AT_ONCE]) @ chosen for start in starts])
    cosines[is_chosen] = np.inf  # Before its own copies.
    order = np.argsort(-cosines, kind="stable")
    return Likeness(regions.images[order], None if place is None else regions.places[order])
