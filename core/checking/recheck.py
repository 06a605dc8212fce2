"""Bringing a checked dataset up to other edits, without reading the label files."""

import time
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..dataset import Dataset
from ..images.joined_source import images_of
from ..model.image_info import ProbedImage
from ..model.index_changes import replace_samples, replace_tail, take_samples
from ..model.sample_index import SampleIndex
from .checked import CheckedDataset
from .sample import check_sample, index_entry
from .unit import CheckUnit, probe_file

_SAMPLES_PER_PART = 256
_SAMPLES_PER_UPDATE = 4096
_IMAGES_PER_PROBE = 16
_SECONDS_TO_WAIT = 0.005


class Recheck:
    """Checks again only the samples that the edits change, and opens only the images that they label for the first time.

    The work comes in steps, since merging two large classes changes many samples. The check must have been `for_editing`.
    """

    def __init__(self, earlier: CheckedDataset, dataset: Dataset) -> None:
        self._earlier = earlier
        self._dataset = dataset
        self._images = earlier.images
        self._sample_index = earlier.image_check.sample_index
        self._changed = dataset.changed_since(earlier.dataset)
        self._steps = self._run()
        self.done = 0
        self.total = len(self._changed)

    def advance(self, seconds: float) -> CheckedDataset | None:
        """Work for about this long. Returns the new checked dataset, or None if more is to be done."""
        # This thread's own time would not count the wait for an image.
        deadline = time.monotonic() + seconds
        for may_pause in self._steps:
            if may_pause and time.monotonic() >= deadline:
                return None
        image_check = self._earlier.image_check._replace(images=self._images, sample_index=self._sample_index)
        return replace(self._earlier, dataset=self._dataset, image_check=image_check)

    def _run(self) -> Iterator[bool]:
        """Yields whether it is worth pausing. A small edit is applied in one go, however busy the machine is."""
        changed = self._changed
        if self._dataset.added != self._earlier.dataset.added:
            new = yield from self._follow_added()
            changed = np.setdiff1d(changed, new, assume_unique=True)
        if self._dataset.task.has_text:
            yield from self._follow_texts(changed)
        for first in range(0, len(changed), _SAMPLES_PER_UPDATE):
            indices = changed[first : first + _SAMPLES_PER_UPDATE]
            parts = yield from self._index_parts(indices)
            self._sample_index = replace_samples(self._sample_index, indices, SampleIndex.joined(parts))

    @property
    def _is_large(self) -> bool:
        return self.total > _IMAGES_PER_PROBE

    def _index_parts(self, indices: NDArray[np.int32]) -> Generator[bool, None, list[SampleIndex]]:
        dataset = self._dataset
        rules = self._earlier.image_check.rules
        parts = []
        for first in range(0, len(indices), _SAMPLES_PER_PART):
            entries = []
            for index in indices[first : first + _SAMPLES_PER_PART].tolist():
                yield self._is_large
                image = self._images[index]
                checked = check_sample(index, dataset.merge(index, dataset.rows(index)), image, rules)
                entries.append(index_entry(checked, image))
            parts.append(SampleIndex.of(entries, dataset.task.measurements))
            self.done += len(entries)
        yield self._is_large
        return parts

    def _follow_texts(self, indices: NDArray[np.int32]) -> Iterator[bool]:
        old = self._sample_index.names_and_texts
        texts = old
        for index in indices.tolist():
            yield self._is_large
            edit = self._dataset.edit_of(index)
            text = edit.text if edit and edit.text is not None else self._dataset.rows(index)[0].text or ""
            name, old_text = old[index]
            if text != old_text:
                texts = old.head(len(old)) if texts is old else texts
                texts[index] = (name, text)
        if texts is not old:
            self._sample_index = replace(self._sample_index, names_and_texts=texts)

    def _follow_added(self) -> Generator[bool, None, NDArray[np.int32]]:
        """Lay out anew the samples that edits have made of unlabelled images. Returns the indices of the new ones."""
        before = np.array(self._earlier.dataset.added, np.int32)
        after = np.array(self._dataset.added, np.int32)
        unmoved = int(after.searchsorted(np.setxor1d(before, after, assume_unique=True)[0]))
        first = len(self._dataset.labels) + unmoved
        is_new = ~np.isin(after[unmoved:], before)
        new = np.flatnonzero(is_new).astype(np.int32) + first
        # The samples that stay come first, and then the new ones. `order` puts them where they belong.
        staying = np.flatnonzero(np.isin(before[unmoved:], after)) + first
        order = np.argsort(np.argsort(is_new, kind="stable"))

        images = self._images.take(staying.tolist())
        for start in range(0, len(new), _IMAGES_PER_PROBE):
            names = [self._dataset.rows(index)[0].name for index in new[start : start + _IMAGES_PER_PROBE].tolist()]
            thread = ThreadPoolExecutor(1)  # Decoding one large photo would hold up the window.
            probing = thread.submit(self._probe, names)
            thread.shutdown(wait=False)
            while wait([probing], _SECONDS_TO_WAIT).not_done:
                yield True
            for image in probing.result():
                images.append(image)
            yield self._is_large
        self._images = self._images.head(first)
        self._images.extend(images.take(order.tolist()))

        parts = yield from self._index_parts(new)
        tail = SampleIndex.joined([take_samples(self._sample_index, staying), *parts])
        yield self._is_large
        tail = take_samples(tail, order)
        yield self._is_large
        self._sample_index = replace_tail(self._sample_index, first, tail)
        return new

    def _probe(self, names: list[str]) -> list[ProbedImage]:
        check = self._earlier.image_check
        unit = CheckUnit(images=images_of(self._dataset.labels), rules=check.rules, decode=check.decoded)
        return [probe_file(unit, name, to_cache=[]) for name in names]
