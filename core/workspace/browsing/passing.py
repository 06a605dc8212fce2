"""How filters combine."""

from collections.abc import Iterable
from functools import cached_property, reduce

import numpy as np

from .column import Mask, Numbers, look_up
from .columns import Columns
from .query import Query


class Passing:
    """The images or boxes that pass a query's filters, or all but one facet's.

    `further` are masks of images, from the filters that are no facet's.
    """

    def __init__(self, columns: Columns, query: Query, further: list[Mask]) -> None:
        self._columns = columns
        self._further = further
        self._image_masks: dict[str, Mask] = {}
        self._box_masks: dict[str, Mask] = {}
        for facet, column in columns.by_facet.items():
            chosen = query.chosen(facet)
            if chosen:
                masks = self._box_masks if column.of_boxes else self._image_masks
                masks[facet] = column.having(chosen)

    def mask(self) -> Mask | None:
        """Whether each image or box passes. None if there is no filter."""
        return self._boxes() if self._columns.boxes else self._images()

    def weights(self, facet: str) -> Numbers | None:
        """How many tiles each item of a facet's column gives under the other facets' filters. None: one each."""
        if self._columns.by_facet[facet].of_boxes:
            return self._boxes(without=facet)
        images = self._images(without=facet)
        if not self._columns.boxes:
            return images
        return self._boxes_per_image if images is None else self._boxes_per_image * images

    def _images(self, without: str = "") -> Mask | None:
        return _all_of([*self._further, *(mask for facet, mask in self._image_masks.items() if facet != without)])

    def _boxes(self, without: str = "") -> Mask | None:
        return _all_of([self._on_passing_image, *(mask for facet, mask in self._box_masks.items() if facet != without)])

    @cached_property
    def _on_passing_image(self) -> Mask | None:
        images = self._images()
        boxes = self._columns.boxes
        return look_up(images, boxes.samples) if boxes and images is not None else None

    @cached_property
    def _boxes_per_image(self) -> Numbers:
        """How many of each image's boxes pass the filters that are about boxes."""
        all_boxes = self._columns.source.sample_index.box_count
        passing = _all_of(self._box_masks.values())
        if passing is None:
            return all_boxes
        passing_before = np.zeros(len(passing) + 1, np.uint32)
        np.cumsum(passing, dtype=np.uint32, out=passing_before[1:])
        return np.diff(look_up(passing_before, all_boxes.cumsum(dtype=np.uint32)), prepend=np.uint32(0))


def _all_of(masks: Iterable[Mask | None]) -> Mask | None:
    """None stands for a mask that lets everything through."""
    given = [mask for mask in masks if mask is not None]
    return reduce(np.logical_and, given) if given else None
