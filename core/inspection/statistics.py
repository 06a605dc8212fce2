"""Charts of a dataset or of records, and the samples behind each bar."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model.language import tr
from ..model.sample_index import Indices, SampleIndex

MAX_BARS = 200
_BINS = 12
# The findings that a health page counts, from a check and from an audit.
FINDING_CODES = ("image-duplicate", "duplicate-conflict", "split-leak", "image-unlabelled", "class-similar")


class Chart(NamedTuple):
    """A bar is a class, a character, or the range from one of `edges` up to the next."""

    key: str
    title: str
    labels: list[str]
    counts: list[int]
    edges: list[float] = []  # noqa: RUF012 (never changed)

    def samples(self, sample_index: SampleIndex, bar: int) -> Indices:
        if self.key == "characters":
            found = np.fromiter(
                (self.labels[bar] in text for _, text in sample_index.names_and_texts()), bool, len(sample_index)
            )
            return np.flatnonzero(found & (sample_index["kept"] > 0))
        if self.key == "classes":
            chosen = sample_index.with_class(self.labels[bar])
            return chosen[sample_index["kept"][chosen] > 0]
        values, owners = _values(sample_index, self.key)
        return np.flatnonzero(np.bincount(owners[(self.edges[bar] <= values) & (values < self.edges[bar + 1])]))


def _values(sample_index: SampleIndex, key: str) -> tuple[NDArray[Any], NDArray[Any]]:
    """The measured values, and the sample of each."""
    kept = sample_index["kept"] > 0
    if key == "box_sizes":
        rows = (sample_index["side"] > 0) & kept[sample_index["owner"]]
        return np.minimum(sample_index["side"][rows] * 100, 99.9), sample_index["owner"][rows]
    column = np.maximum(sample_index["width"], sample_index["height"]) if key == "image_sizes" else sample_index[key]
    owners = np.flatnonzero(kept & (column >= (key == "image_sizes")))
    return column[owners], owners


def _histogram(sample_index: SampleIndex, key: str, title: str) -> Chart:
    values = _values(sample_index, key)[0]
    if not len(values):
        return Chart(key, title, [], [])
    if key == "box_sizes":
        edges = [0, 2, 5, 10, 20, 30, 40, 60, 80, 100]
        labels = [f"{low}–{high}%" for low, high in pairwise(edges)]
    else:
        low, high = int(values.min()), int(values.max())
        step = -(-(high - low + 1) // _BINS)
        edges = list(range(low, high + step + 1, step))
        labels = [str(start) if step == 1 else f"{start}–{start + step - 1}" for start in edges[:-1]]
    return Chart(key, title, labels, np.histogram(values, edges)[0].tolist(), list(map(float, edges)))


def _ranking(key: str, title: str, counts: dict[str, int]) -> Chart:
    ranked = sorted(((label, count) for label, count in counts.items() if count), key=lambda pair: (-pair[1], pair[0]))
    if len(ranked) > MAX_BARS:  # Trouble is among the commonest and the rarest.
        title += tr(" (the commonest and rarest {shown} of {count:,})", shown=MAX_BARS, count=len(ranked))
        ranked = ranked[: MAX_BARS // 2] + ranked[-MAX_BARS // 2 :]
    return Chart(key, title, [label for label, _ in ranked], [count for _, count in ranked])


def charts_of(sample_index: SampleIndex) -> list[Chart]:
    """Only those that have something to show."""
    has_boxes = bool(sample_index["boxes"].any())
    charts = [
        _ranking(
            "classes", tr("Boxes per class") if has_boxes else tr("Images per class"), sample_index.class_counts()
        ),
        _histogram(sample_index, "image_sizes", tr("Image size (longer side, pixels)")),
        _histogram(sample_index, "text_length", tr("Text length")),
        _ranking("characters", tr("Characters"), sample_index.characters),
    ]
    if has_boxes:
        charts += [
            _histogram(sample_index, "boxes", tr("Boxes per image")),
            _histogram(sample_index, "box_sizes", tr("Box size (side, share of the image)")),
        ]
    return [chart for chart in charts if chart.counts]


def statistics_json(sample_index: SampleIndex) -> dict[str, dict[str, int]]:
    charts = {chart.key: dict(zip(chart.labels, chart.counts, strict=True)) for chart in charts_of(sample_index)}
    return charts | {"classes": sample_index.class_counts(), "characters": dict(sample_index.characters)}
