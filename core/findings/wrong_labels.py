"""The search for wrong classes, of boxes or of whole images."""

from pathlib import Path

import numpy as np

from ..model.findings import Findings, Suspect
from ..model.language import tr_lazy
from ..model.problem import Problem
from ..model.progress import Progress
from ..processes.child import ChildDied
from ..processes.pool import Workers
from .features import Features, features_of
from .per_image import unsearched_problems
from .ranking import rank_labels
from .source import WHOLE_IMAGE, Regions, Source
from .weights import ModelUnavailable, fetch_weights

_SUSPECT_SHARE = 0.1


def _suspects(source: Source, regions: Regions, features: Features, progress: Progress) -> list[Suspect]:
    # The classes of one whole image are labels of one item.
    starts_item = (regions.boxes != WHOLE_IMAGE) | (np.diff(regions.images, prepend=-1) != 0)
    items = np.cumsum(starts_item) - 1
    doubts = rank_labels(features.values[starts_item], items, regions.classes, progress)
    worst = np.argsort(-doubts.scores, kind="stable")[: max(1, round(len(items) * _SUSPECT_SHARE))]
    worst = worst[np.isfinite(doubts.scores[worst])]
    names = {image: source.name(image) for image in np.unique(regions.images[worst]).tolist()}

    def suspect(row: int) -> Suspect:
        is_box = regions.boxes.item(row) != WHOLE_IMAGE
        return Suspect(
            image=names[regions.images.item(row)],
            box=regions.boxes.item(row) if is_box else None,
            class_name=regions.class_names[regions.classes.item(row)],
            suggestion=regions.class_names[doubts.suggestions.item(row)],
            score=round(min(1.0, max(0.0, doubts.scores.item(row))), 3),
            number=regions.images.item(row),
            key=f"{features.keys.item(row):016x}",
        )

    return [suspect(row) for row in worst.tolist()]


def search_labels(source: Source, model: Path | None, workers: Workers, progress: Progress) -> Findings:
    """Without the model there are no suspects, and a problem says why. The other findings do not depend on it."""
    regions = source.labelled_regions(workers)
    regions = regions.take(regions.written)
    if len(np.unique(regions.classes)) < 2:
        message = tr_lazy("Wrong classes can be found only among images or boxes of two classes or more.")
        return Findings(suspects=[], problems=(Problem("search-incomplete", message),))
    try:
        features = features_of(source, regions, fetch_weights(model, progress), workers, progress)
    except ModelUnavailable as error:
        return Findings(problems=(error.problem,))
    except ChildDied as error:
        return Findings(problems=(Problem("search-incomplete", error.problem.unworded),))
    known = features.known
    problems = unsearched_problems(source, np.unique(regions.images[~known]))
    if not known.any():
        return Findings(problems=problems)
    if not known.all():
        regions = regions.take(known)
        features = Features(features.values[known], features.keys[known])
    return Findings(suspects=_suspects(source, regions, features, progress), problems=problems)
