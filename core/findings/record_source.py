"""Audited records, as something to search. Each record's main image is taken as TensorFlow decodes it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..checking.across_samples import name_or_place
from ..images.limits import ImageError
from ..model.geometry import Size
from ..model.language import tr_lazy
from ..model.problem import Problem
from ..model.sample_index import SampleIndex
from ..processes.pool import Workers
from ..recordset.record import Record
from ..recordset.record_set import Batch, RecordSet
from .source import NO_IMAGE, Region, Regions, drawn_otherwise


class _StoredImage(NamedTuple):
    record: Record

    @property
    def number(self) -> int:
        return self.record.index

    @property
    def file_bytes(self) -> int:
        return len(self.record.payload)

    def size(self) -> Size:
        if self.record.image_header is None:
            raise ImageError("image-not-picture")
        return self.record.image_header.size

    def draw(self, max_side: int) -> Image.Image:
        return self.record.image.draw(max_side)


def _regions_of(record: Record) -> Iterator[Region]:
    sample = record.sample
    if record.schema.task.has_boxes:
        for place, box in enumerate(sample.boxes):
            yield Region(record.index, box.title, box=place, place=place, corners=sample.normalised(box))
    elif not sample.mask:  # A mask's classes are of its pixels.
        for label in sample.classes:
            yield Region(record.index, label.title)


def regions_in_batch(batch: Batch) -> list[Region]:
    return [region for record in batch.records() for region in _regions_of(record)]


class RecordSource:
    """A record with several images, such as a film, has no key, and is not searched."""

    def __init__(self, records: RecordSet, sample_index: SampleIndex) -> None:
        self._records = records
        self._sample_index = sample_index
        self.keys = sample_index.image_hash
        if records.schema.image.raw:
            self.keys = drawn_otherwise(self.keys, f"raw {records.schema.chosen_shape}")
        without_image = int(np.count_nonzero(self.keys == NO_IMAGE))
        message = tr_lazy(
            "{count:record has|records have} no image or several, and cannot be searched.", count=without_image
        )
        self.problems: tuple[Problem, ...] = (Problem("search-incomplete", message),) if without_image else ()

    def name(self, number: int) -> str:
        return name_or_place(self._sample_index, number, self._records.problem)

    def images(self, wanted: NDArray[np.bool_]) -> Iterator[_StoredImage]:
        if wanted.any():  # Records are read in their order, since a jump in a compressed file is slow.
            yield from (_StoredImage(record) for record in self._records if wanted[record.index])

    def labelled_regions(self, workers: Workers) -> Regions:
        parts = workers.map(regions_in_batch, self._records.batches())
        return Regions.of(region for part in parts for region in part if self.keys[region.image] != NO_IMAGE)
