"""The boxes of an index, as the items of the Objects view."""

import numpy as np

from ...model.sample_index import Indices, SampleIndex
from .column import Numbers, look_up, steps
from .spans import MAX_SIZE_PX


class Boxes:
    """The rows of `SampleIndex.classes` that are boxes, with the sample and the class of each."""

    def __init__(self, sample_index: SampleIndex) -> None:
        self._index = sample_index
        self._rows: Indices | None = None
        self.samples, self.classes = sample_index.classes
        if sample_index.box_count.sum() < len(self.samples):
            # Other people's records may have classes of the whole image too. Those come before its boxes.
            ends = np.bincount(self.samples, minlength=len(sample_index)).cumsum()
            first_boxes = ends - sample_index.box_count
            self._rows = np.flatnonzero(np.arange(len(self.samples)) >= first_boxes[self.samples])
            self.samples = self.samples[self._rows]
            self.classes = self.classes[self._rows]

    def rows(self, boxes: Indices) -> Indices:
        return boxes if self._rows is None else self._rows[boxes]

    def sizes(self) -> Numbers:
        """The side of a square of each box's area, in pixels of the stored image. It is 0 where unknown."""
        index = self._index
        percents = self._percents()
        image_sides = np.sqrt(index.width.astype(np.float32) * index.height.astype(np.float32))
        sizes = np.empty(len(percents), np.uint16)
        for step in steps(len(percents)):
            pixels = percents[step] * image_sides.take(self.samples[step]) / 100
            sizes[step] = np.where(pixels > 0, pixels.round().clip(1, MAX_SIZE_PX), 0)
        return sizes

    def _percents(self) -> Numbers:
        measured = self._index.measured.get("box_sizes")
        if measured is not None and len(measured.values) == len(self.samples):
            return measured.values
        percents = np.zeros(len(self.samples), np.float32)
        if measured is not None:
            # A box without area is not measured, and then the sizes of its image's boxes cannot be told apart.
            is_complete = np.bincount(measured.samples, minlength=len(self._index)) == self._index.box_count
            percents[look_up(is_complete, self.samples)] = measured.values[look_up(is_complete, measured.samples)]
        return percents
