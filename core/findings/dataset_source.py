"""A checked dataset, as something to search. Its images are taken whole and upright, whatever size they are stored in."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..checking.box_positions import numbered_sample
from ..checking.checked import CheckedDataset
from ..checking.sample import check_sample
from ..images.joined_source import images_of
from ..images.limits import ImageError
from ..images.probe import digest_of
from ..images.render import render
from ..images.source import ImageSource
from ..model.geometry import Size
from ..model.image_info import ImageInfo
from ..model.levels import Levels
from ..model.problem import Problem
from ..model.status import Status
from ..model.transform import ResizeOptions
from ..processes.pool import Workers
from .source import NO_IMAGE, Region, Regions, drawn_otherwise


class _FileImage(NamedTuple):
    number: int
    files: ImageSource
    name: str
    info: ImageInfo
    levels: Levels | None

    @property
    def file_bytes(self) -> int:
        return self.info.file_bytes

    def size(self) -> Size:
        return self.info.size

    def draw(self, max_side: int) -> Image.Image:
        data = self.files.read(self.name).data
        if digest_of(data) != self.info.digest:  # Its result would be cached for other bytes.
            raise ImageError("source-changed")
        transform = ResizeOptions().transform(self.info).for_thumbnail(max_side)
        return render(data, self.info, transform, levels=self.levels, quick=True)


class DatasetSource:
    """Every image that the check has opened, also one that is left out, so that no edit changes what is found in it."""

    def __init__(self, checked: CheckedDataset) -> None:
        dataset = checked.dataset
        self._checked = checked
        self._levels = checked.image_check.rules.resizing.levels
        self._numbers = dataset.images_of(np.arange(len(dataset)))
        self.keys = np.full(len(dataset.labels) + len(dataset.labels.unlabelled), NO_IMAGE, np.uint64)
        hashes = checked.image_check.sample_index.image_hash
        keeps_bytes = ResizeOptions(levels=self._levels).keeps_bytes
        is_as_stored = [isinstance(info, ImageInfo) and keeps_bytes(info) for info in checked.images]
        self.keys[self._numbers] = np.where(is_as_stored, hashes, drawn_otherwise(hashes, f"upright {self._levels}"))
        self.problems: tuple[Problem, ...] = ()  # The check has listed each image that cannot be opened.

    def name(self, number: int) -> str:
        return self._checked.dataset.labels.first_row(number).name

    def images(self, wanted: NDArray[np.bool_]) -> Iterator[_FileImage]:
        files = images_of(self._checked.dataset.labels)
        sample_index = self._checked.image_check.sample_index
        for index in np.flatnonzero(wanted[self._numbers]).tolist():
            info = self._checked.images[index]
            assert isinstance(info, ImageInfo)  # It has a key.
            name = sample_index.name(index)
            yield _FileImage(self._numbers.item(index), files.part([name]), name, info, self._levels)

    def labelled_regions(self, workers: Workers) -> Regions:
        usable = np.flatnonzero(self._checked.image_check.sample_index.status == np.uint8(Status.WRITTEN))
        regions_of = self._boxes if self._checked.dataset.task.has_boxes else self._classes
        return Regions.of(region for index in usable.tolist() for region in regions_of(index))

    def _classes(self, index: int) -> Iterator[Region]:
        sample = self._checked.check(index).sample
        is_written = self._checked.sample_index.written.item(index)
        if not sample.mask:  # A mask's classes are of its pixels.
            for label in sample.classes:
                yield Region(self._numbers.item(index), label.title, is_written=is_written)

    def _boxes(self, index: int) -> Iterator[Region]:
        rules = self._checked.image_check.rules
        info = self._checked.images[index]
        assert isinstance(info, ImageInfo)  # It can be written.
        sample = check_sample(index, numbered_sample(self._checked.dataset, index), info, rules).sample
        transform = rules.resizing.transform(info)
        for place, box in enumerate(sample.boxes):
            yield Region(
                image=self._numbers.item(index),
                class_name=box.title,
                box=box.line or 0,
                place=place,
                corners=transform.source_fractions(box.corners),
                is_written=self._checked.sample_index.written.item(index),
            )
