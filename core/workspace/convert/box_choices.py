"""Which boxes of some images a change of class may be meant for."""

from typing import NamedTuple

import numpy as np

from ...model.geometry import show_corners
from ...model.sample_index import Indices
from .dataset_view import DatasetView


class BoxChoice(NamedTuple):
    """Boxes of one class, as `Editing.relabel_boxes` takes them. `detail` tells them from others of that class."""

    name: str
    detail: str
    samples: Indices
    positions: Indices


def box_choices(view: DatasetView, samples: Indices) -> list[BoxChoice]:
    """Each box of one image, or each class of several. Several images must have been checked."""
    if len(samples) == 1:
        boxes = view.sample(int(samples[0])).boxes
        return [
            BoxChoice(box.title, show_corners(box.corners), samples, np.array([position]))
            for position, box in enumerate(boxes)
        ]
    assert view.sample_index is not None
    rows = view.sample_index.classes
    is_chosen = np.zeros(len(view.sample_index), bool)
    is_chosen[samples] = True
    chosen_rows = np.flatnonzero(is_chosen.take(rows.samples))
    chosen_rows = chosen_rows[np.argsort(rows.values[chosen_rows], kind="stable")]
    numbers, starts = np.unique(rows.values[chosen_rows], return_index=True)
    choices = []
    for number, class_rows in zip(numbers.tolist(), np.split(chosen_rows, starts[1:]), strict=False):
        owners = rows.samples[class_rows].astype(np.int64)
        positions = class_rows - rows.samples.searchsorted(owners)
        choices.append(BoxChoice(view.sample_index.class_names[number], f"({len(owners):,})", owners, positions))
    return sorted(choices, key=lambda choice: choice.name)


def together(choices: list[BoxChoice]) -> tuple[Indices, Indices]:
    """The samples and the positions of all these boxes."""
    samples = np.concatenate([choice.samples for choice in choices])
    positions = np.concatenate([choice.positions for choice in choices])
    return samples, positions
