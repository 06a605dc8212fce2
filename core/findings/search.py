"""A search for bad data, from start to end."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from ..model.findings import NEAR_DUPLICATES, NO_FINDINGS, QUALITY, WRONG_LABELS, Findings
from ..model.progress import Progress
from ..model.stage_options import FindOptions
from ..processes.pool import FEW_IMAGES, Workers
from .source import Source


@contextmanager
def search_workers(source: Source, count: int | None, progress: Progress) -> Iterator[Workers]:
    """They are on this machine alone, whatever cluster a job names."""
    with Workers(progress) as workers:
        if np.count_nonzero(source.keys) > FEW_IMAGES or count:
            workers.start(count, __name__)
        yield workers


def find_bad_data(source: Source, options: FindOptions, progress: Progress) -> Findings:
    kinds = options.kinds
    findings = NO_FINDINGS
    if source.problems and not source.keys.any():
        return findings.with_problems(*source.problems)
    with search_workers(source, options.workers, progress) as workers:
        if NEAR_DUPLICATES in kinds or QUALITY in kinds:
            from .pixel_search import search_pixels

            findings = search_pixels(source, kinds, workers, progress)
        if WRONG_LABELS in kinds:
            from .wrong_labels import search_labels

            ranked = search_labels(source, options.model, workers, progress)
            findings = replace(findings, suspects=ranked.suspects).with_problems(*ranked.problems)
    return findings.with_problems(*source.problems)
