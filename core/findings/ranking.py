"""How doubtful each label is, by what all the other labels say of things that look like it.

A ridge regression is fitted from the features to the classes. What it would predict for one item had that been left out
has a closed form, so no label is judged by a fit that has seen it, and the work grows in step with the items.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model.progress import Progress
from .features import unit_vectors

_RIDGE = 0.5
_INTERCEPT = 0.2
_RIVAL_WEIGHT = 0.2  # An image often shows a second class too, so a rival says less than the lack of the own class.
_TRUST_IN_A_LONE_LABEL = 0.2  # Nothing else can speak for the only one of its class.
_MAX_ITEMS_AT_ONCE = 4096
_MAX_PREDICTIONS_AT_ONCE = 4_000_000


class Doubts(NamedTuple):
    """For each label, a score that is about 0 for a sure one and 1 for a wrong one, and the likeliest other class."""

    scores: NDArray[np.float32]
    suggestions: NDArray[np.intp]


class _Part(NamedTuple):
    """Some items as rows, and their labels. `rows` has the row of each of those labels."""

    vectors: NDArray[np.float32]
    targets: NDArray[np.float32]
    labels: slice
    rows: NDArray[np.intp]


class _Items:
    """Boxes or whole images, which are gone through in parts, so that only their bytes are all in memory."""

    def __init__(self, features: NDArray[np.int8], items: NDArray[np.intp], classes: NDArray[np.int32]) -> None:
        self._features = features
        self._items = items
        self._classes = classes
        self._class_count = int(classes.max()) + 1
        self._step = min(_MAX_ITEMS_AT_ONCE, _MAX_PREDICTIONS_AT_ONCE // self._class_count + 1)
        self._starts = range(0, len(features), self._step)
        self._mean = sum(self._unit_vectors(start).sum(axis=0) for start in self._starts) / len(features)

    def _unit_vectors(self, start: int) -> NDArray[np.float32]:
        return unit_vectors(self._features[start : start + self._step])

    def __iter__(self) -> Iterator[_Part]:
        for start in self._starts:
            # What all the items share tells nothing about their classes.
            centred = self._unit_vectors(start) - self._mean
            centred /= np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-3)
            vectors = np.pad(centred, ((0, 0), (0, 1)), constant_values=_INTERCEPT)
            labels = slice(*np.searchsorted(self._items, (start, start + self._step)))
            rows = self._items[labels] - start
            targets = np.zeros((len(vectors), self._class_count), np.float32)
            targets[rows, self._classes[labels]] = 1
            yield _Part(vectors, targets, labels, rows)


def rank_labels(
    features: NDArray[np.int8], items: NDArray[np.intp], classes: NDArray[np.int32], progress: Progress
) -> Doubts:
    """A label is an item, which is a row of `features`, and a class. `items` ascend, and repeat for several classes.

    The score is minus infinity if the item has every class, so that there is none to suggest.
    """
    parts = _Items(features, items, classes)
    counts = np.bincount(classes)
    width = features.shape[1] + 1
    products = _RIDGE * np.eye(width)
    class_sums = np.zeros((width, len(counts)))
    for part in parts:
        progress.report("rank")
        products += part.vectors.T @ part.vectors
        class_sums += part.vectors.T @ part.targets
    inverse = np.linalg.inv(products)
    coefficients = (inverse @ class_sums).astype(np.float32)

    doubts = Doubts(np.empty(len(items), np.float32), np.empty(len(items), np.intp))
    for part in parts:
        progress.report("rank", part.labels.stop, len(items))
        leverages = ((part.vectors @ inverse) * part.vectors).sum(axis=1, keepdims=True)
        predictions = (part.vectors @ coefficients - leverages * part.targets) / (1 - leverages)
        own_classes = classes[part.labels]
        own = predictions[part.rows, own_classes] + _TRUST_IN_A_LONE_LABEL / counts[own_classes] ** 2
        predictions[(part.targets > 0) | (counts == 0)] = -np.inf
        rival = predictions.max(axis=1)[part.rows]
        doubts.scores[part.labels] = (1 - own + _RIVAL_WEIGHT * rival) / (1 + _RIVAL_WEIGHT)
        doubts.suggestions[part.labels] = predictions.argmax(axis=1)[part.rows]
    return doubts
