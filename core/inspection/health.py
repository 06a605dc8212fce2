"""Charts of a dataset or of records, and the samples behind each bar."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model.facts import Facts, Indices
from ..model.language import tr

MAX_BARS = 200
_BINS = 12
# The findings that a health page counts, from a check and from an audit.
HEALTH_CODES = ("image-duplicate", "duplicate-conflict", "split-leak", "image-unlabelled", "class-similar")


class Chart(NamedTuple):
    """A bar is a class, a character, or the range from one of `edges` up to the next."""

    key: str
    title: str
    labels: list[str]
    counts: list[int]
    edges: list[float] = []  # noqa: RUF012 (never changed)

    def samples(self, facts: Facts, bar: int) -> Indices:
        if self.key == "characters":
            found = np.fromiter((self.labels[bar] in text for _, text in facts.names_and_texts()), bool, len(facts))
            return np.flatnonzero(found & (facts["kept"] > 0))
        if self.key == "classes":
            chosen = facts.with_class(self.labels[bar])
            return chosen[facts["kept"][chosen] > 0]
        values, owners = _values(facts, self.key)
        return np.flatnonzero(np.bincount(owners[(self.edges[bar] <= values) & (values < self.edges[bar + 1])]))


def _values(facts: Facts, key: str) -> tuple[NDArray[Any], NDArray[Any]]:
    """The measured values, and the sample of each."""
    kept = facts["kept"] > 0
    if key == "box_sizes":
        rows = (facts["side"] > 0) & kept[facts["owner"]]
        return np.minimum(facts["side"][rows] * 100, 99.9), facts["owner"][rows]
    column = np.maximum(facts["width"], facts["height"]) if key == "image_sizes" else facts[key]
    owners = np.flatnonzero(kept & (column >= (key == "image_sizes")))
    return column[owners], owners


def _histogram(facts: Facts, key: str, title: str) -> Chart:
    values = _values(facts, key)[0]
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


def charts_of(facts: Facts) -> list[Chart]:
    """Only those that have something to show."""
    has_boxes = bool(facts["boxes"].any())
    charts = [
        _ranking("classes", tr("Boxes per class") if has_boxes else tr("Images per class"), facts.class_counts()),
        _histogram(facts, "image_sizes", tr("Image size (longer side, pixels)")),
        _histogram(facts, "text_length", tr("Text length")),
        _ranking("characters", tr("Characters"), facts.characters),
    ]
    if has_boxes:
        charts += [
            _histogram(facts, "boxes", tr("Boxes per image")),
            _histogram(facts, "box_sizes", tr("Box size (side, share of the image)")),
        ]
    return [chart for chart in charts if chart.counts]


def health_json(facts: Facts) -> dict[str, dict[str, int]]:
    charts = {chart.key: dict(zip(chart.labels, chart.counts, strict=True)) for chart in charts_of(facts)}
    return charts | {"classes": facts.class_counts(), "characters": dict(facts.characters)}
