"""Sizes and numbers of boxes, divided into a few ranges that are easy to read."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from .column import Column, Numbers, compact, look_up
from .query import UNKNOWN_SIZE, Span

MAX_SIZE_PX = 0xFFFF  # Larger sizes count as this.
_MAX_EXACT_SIZES = 5
_QUANTILES = (0.2, 0.4, 0.6, 0.8)
_ROUND_SIZES = sorted(
    {step * scale // 10 for scale in (1, 10, 100, 1000, 10_000) for step in (10, 15, 20, 30, 40, 50, 60, 80)}
)


def _spans_from(starts: Sequence[int]) -> list[Span]:
    return [*(Span(low, following - 1) for low, following in pairwise(starts)), Span(starts[-1], None)]


BOX_COUNT_SPANS = _spans_from((0, 1, 2, 3, 6, 11, 21, 51, 101))


def size_spans(sizes: Numbers) -> list[Span]:
    """Spans that cover every size, and divide these sizes about evenly. Far smaller and far larger ones are set apart."""
    counts = np.bincount(sizes, minlength=1)
    counts[0] = 0  # Unknown.
    occurring = np.flatnonzero(counts).tolist()
    if len(occurring) <= _MAX_EXACT_SIZES:
        starts = {*occurring, *(size + 1 for size in occurring)}
    else:
        running = counts.cumsum()
        typical = running.searchsorted(running[-1] * np.array(_QUANTILES)).tolist()
        starts = {_rounded_down(size) for size in (typical[0] // 2, *typical, typical[-1] * 2)}
        if sum(start > occurring[0] for start in starts if start <= occurring[-1]) < 2:  # The sizes are much alike.
            starts.update(typical)
    return [*_spans_from(sorted(starts | {1})), UNKNOWN_SIZE]


def _rounded_down(size: int) -> int:
    return _ROUND_SIZES[max(0, bisect_right(_ROUND_SIZES, size) - 1)]


def span_column(numbers: Numbers, spans: Sequence[Span], of_boxes: bool = False) -> Column:
    """The span that each number is in."""
    codes_by_number = np.full(int(numbers.max(initial=0)) + 1, len(spans))
    for code, span in enumerate(spans):
        end = None if span.high is None else span.high + 1
        codes_by_number[span.low : end] = code
    codes = look_up(compact(codes_by_number), numbers)
    return Column(values=spans, size=len(numbers), codes=codes, of_boxes=of_boxes)
