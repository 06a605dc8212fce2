"""Charts of a dataset or of records, and the samples behind each bar."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..model.language import N_, Text, join_texts, tr_lazy
from ..model.ragged import Ragged
from ..model.sample_index import Indices, SampleIndex
from ..tasks import MEASUREMENTS
from ..tasks.regression import VALUES, default_value_names

MAX_BARS = 200
_BINS = 12
_MAX_VALUE_CHARTS = 12
_MIN_DIGITS = 4
_MAX_DIGITS = 9  # They tell any two float32 apart.
_IMAGE_SIZES = N_("Image size (longer side, pixels)")


class Chart(NamedTuple):
    """A bar chart. A bar is a class, a character, or the range from one of `edges` up to the next.

    `place` says which of each sample's values it counts, in a regression.
    """

    key: str
    heading: Text
    labels: list[str]
    counts: list[int]
    edges: Sequence[float] = ()
    place: int | None = None

    @property
    def title(self) -> str:
        return str(self.heading)

    def samples(self, sample_index: SampleIndex, bar: int) -> Indices:
        """The written samples that a bar counts."""
        if self.key == "characters":
            has_it = np.fromiter((self.labels[bar] in text for text in sample_index.texts()), bool, len(sample_index))
            return np.flatnonzero(has_it & sample_index.written)
        if self.key == "classes":
            samples = sample_index.with_any_class({self.labels[bar]})
            return samples[sample_index.written[samples]]
        rows = _written_values(sample_index, self.key) if self.place is None else _values_at(sample_index, self.place)
        in_bar = (self.edges[bar] <= rows.values) & (rows.values < self.edges[bar + 1])
        return np.flatnonzero(np.bincount(rows.samples[in_bar]))


def _written_values(sample_index: SampleIndex, key: str) -> Ragged:
    if key == "image_sizes":
        longer_sides = np.maximum(sample_index.width, sample_index.height)
        samples = np.flatnonzero(sample_index.written & (longer_sides > 0)).astype(np.int32)
        return Ragged(samples, longer_sides[samples])
    rows = sample_index.measured[key]
    is_written = sample_index.written[rows.samples]
    return Ragged(rows.samples[is_written], rows.values[is_written])


def _histogram(sample_index: SampleIndex, key: str, title: str, edges: Sequence[int] = (), unit: str = "") -> Chart:
    values = _written_values(sample_index, key).values
    if not values.any():  # Such as the boxes per image of a set without boxes.
        return Chart(key, tr_lazy(title), [], [])
    if edges:
        labels = [f"{low}–{high}{unit}" for low, high in pairwise(edges)]
    else:
        low = math.floor(values.min())
        high = math.floor(values.max())
        step = math.ceil((high - low + 1) / _BINS)
        edges = range(low, high + step + 1, step)
        labels = [str(start) if step == 1 else f"{start}–{start + step - 1}" for start in edges[:-1]]
    counts = np.histogram(values, edges)[0].tolist()
    return Chart(key=key, heading=tr_lazy(title), labels=labels, counts=counts, edges=edges)


def _values_at(sample_index: SampleIndex, place: int) -> Ragged:
    """The value in this place of each written sample's list, if it is finite."""
    rows = _written_values(sample_index, VALUES.key)
    places = np.arange(len(rows.samples)) - rows.samples.searchsorted(rows.samples)
    chosen = (places == place) & np.isfinite(rows.values)
    return Ragged(rows.samples[chosen], rows.values[chosen])


def _value_histograms(sample_index: SampleIndex) -> Iterator[Chart]:
    """A chart for each of a regression's first values, since an angle and a speed have no scale in common."""
    count = int(np.bincount(sample_index.measured[VALUES.key].samples).max(initial=0))
    names = sample_index.value_names
    for place in range(min(count, _MAX_VALUE_CHARTS)):
        heading: Text = tr_lazy(VALUES.title)
        if count > 1 or names not in ((), default_value_names(1)):
            heading = join_texts(heading, names[place] if place < len(names) else str(place + 1), separator=": ")
        key = f"{VALUES.key}_{place + 1}" if count > 1 else VALUES.key
        yield _value_histogram(sample_index, key, heading, place)


def _value_histogram(sample_index: SampleIndex, key: str, heading: Text, place: int) -> Chart:
    """Bars of equal width from the lowest value to the highest."""
    values = _values_at(sample_index, place).values
    if not len(values):
        return Chart(key, heading, [], [])
    evenly_spaced = np.linspace(float(values.min()), float(values.max()), _BINS + 1)
    *starts, highest = np.unique(evenly_spaced.astype(values.dtype)).tolist()
    starts = starts or [highest]
    labels = [f"{low} – {high}" for low, high in pairwise(_show_edges([*starts, highest]))]
    counts = np.bincount(np.searchsorted(starts, values, side="right") - 1, minlength=len(starts)).tolist()
    return Chart(key=key, heading=heading, labels=labels, counts=counts, edges=[*starts, math.inf], place=place)


def _show_edges(edges: list[float]) -> list[str]:
    """With four digits, or as many as it takes to tell them apart and to spell out a price."""
    whole_digits = len(str(int(max(map(abs, edges)))))
    fewest = max(_MIN_DIGITS, whole_digits) if whole_digits <= _MAX_DIGITS else _MIN_DIGITS
    for digits in range(fewest, _MAX_DIGITS + 1):
        shown = [f"{edge:.{digits}g}" for edge in edges]
        if len(set(shown)) == len(set(edges)):
            break
    return shown


def _ranking(key: str, heading: Text, counts: Mapping[str, int]) -> Chart:
    labels = sorted((label for label, count in counts.items() if count), key=lambda label: (-counts[label], label))
    if len(labels) > MAX_BARS:  # Trouble is among the commonest and the rarest.
        note = tr_lazy(" (the commonest and rarest {shown} of {count:,})", shown=MAX_BARS, count=len(labels))
        heading = join_texts(heading, note, separator="")
        labels = labels[: MAX_BARS // 2] + labels[-MAX_BARS // 2 :]
    return Chart(key, heading, labels, [counts[label] for label in labels])


def charts_of(sample_index: SampleIndex) -> list[Chart]:
    """The charts that have something to show: of classes, image sizes and characters, and the task's own."""
    has_boxes = sample_index.box_count.any()
    class_heading = tr_lazy("Boxes per class") if has_boxes else tr_lazy("Images per class")
    charts = [
        _ranking("classes", class_heading, sample_index.class_counts),
        _histogram(sample_index, "image_sizes", _IMAGE_SIZES),
    ]
    for kind in MEASUREMENTS:
        if kind is not VALUES and kind.key in sample_index.measured:
            charts.append(_histogram(sample_index, kind.key, kind.title, kind.edges, kind.unit))
    if VALUES.key in sample_index.measured:
        charts[:0] = _value_histograms(sample_index)
    charts.append(_ranking("characters", tr_lazy("Characters"), sample_index.characters))
    return [chart for chart in charts if chart.counts]


def statistics_json(sample_index: SampleIndex) -> dict[str, dict[str, int]]:
    """Every chart's counts. Those of classes and characters are whole, however many there are."""
    charts = {chart.key: dict(zip(chart.labels, chart.counts, strict=True)) for chart in charts_of(sample_index)}
    return charts | {"classes": sample_index.class_counts, "characters": dict(sample_index.characters)}
