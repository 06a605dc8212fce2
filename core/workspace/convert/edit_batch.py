"""Gathering the changes that make up one edit of the user's, however many samples it is about."""

from collections import defaultdict
from collections.abc import Callable, Iterator

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike, NDArray

from ...model.edits import SampleEdits
from ...model.progress import ProgressEvent
from ...model.sample_edit import BoxEdit, SampleEdit
from ...model.sample_ids import id_of, without_repeats
from .dataset_view import DatasetView
from .editable import ImageRef
from .sample_boxes import SampleBoxes

_NO_EDIT = SampleEdit()
_NAMELESS = id_of("")  # A row that names no image has no key, so no edit can name it.
_MOVES_PER_STEP = 8192
_SAMPLES_PER_STEP = 16


class EditBatch:
    """Changes to `edits`, which must be those of the view. Images are given by their numbers.

    The methods that yield do their work in steps, and yield only between two of them.
    """

    def __init__(self, view: DatasetView, edits: SampleEdits) -> None:
        self._view = view
        self._labels = view.labels
        self._edits = edits
        self._changed: dict[int, SampleEdit] = {}
        self._based_on: dict[int, int] = {}

    def applied(self) -> SampleEdits:
        if self._changed:
            self._edits = self._edits.change(self._changed, self._based_on)
            self._changed = {}
            self._based_on = {}
        return self._edits

    def set_labels(self, image: int, labels: SampleEdit) -> None:
        """Replace the labels in an image's edit, and keep its split."""
        if image >= len(self._labels) and not (labels.boxes is not None or labels.classes or labels.text):
            labels = _NO_EDIT  # It is unlabelled again, rather than a sample with a blank label.
        for edit_id in self._ids([image]):
            self._changed[edit_id] = replace(labels, split=self._edits.changed.get(edit_id, _NO_EDIT).split)
            if labels.has_labels:
                self._based_on[edit_id] = self._labels.summary(image).digest

    def relabel(self, images: NDArray[np.int32], spell: Callable[[], str]) -> None:
        """Put the class that `spell` gives in place of those that the images' edits name, since those come before a relabelling."""
        placed = self._view.dataset.placed.by_image
        for image in np.intersect1d(images, np.fromiter(placed, np.int32, len(placed))).tolist():
            edit = placed[image]
            if edit.classes is not None:
                self.set_labels(image, SampleEdit(classes=(spell(),)))
            elif edit.boxes:
                boxes = tuple(replace(box, name=spell() if box.source is None else None) for box in edit.boxes)
                self.set_labels(image, SampleEdit(boxes=boxes))

    def move(self, images: ArrayLike, move: SampleEdit) -> Iterator[ProgressEvent]:
        images = np.asarray(images, np.int32)
        for first in range(0, len(images), _MOVES_PER_STEP):
            if first:
                yield ProgressEvent("edit", first, len(images))
            for edit_id in self._ids(images[first : first + _MOVES_PER_STEP]):
                earlier = self._edits.changed.get(edit_id)
                self._changed[edit_id] = move if earlier is None else replace(earlier, split=move.split)
            self.applied()

    def label_unlabelled(self, places: ArrayLike, labels: SampleEdit) -> Iterator[ProgressEvent]:
        images = (np.asarray(places, np.int32) + len(self._labels)).tolist()
        for done, image in enumerate(images):
            yield from self._pause(done, len(images))
            self.set_labels(image, labels)

    def change_boxes(
        self, samples: ArrayLike, positions: ArrayLike, change: Callable[[SampleBoxes, set[int]], tuple[BoxEdit, ...]]
    ) -> Iterator[ProgressEvent]:
        """`change` is given a sample's boxes and the positions of the chosen ones among them."""
        chosen: dict[int, list[int]] = defaultdict(list)
        for index, position in zip(np.asarray(samples).tolist(), np.asarray(positions).tolist(), strict=True):
            chosen[index].append(position)
        for done, index in enumerate(sorted(chosen)):
            yield from self._pause(done, len(chosen))
            editable_positions = self._view.editable_positions(index)
            boxes = change(self._view.boxes(ImageRef(index)), {editable_positions[at] for at in chosen[index]})
            self.set_labels(self._view.dataset.image_of(index), SampleEdit(boxes=boxes))

    def restored(self, images: ArrayLike) -> SampleEdits:
        """The edits without any of these images."""
        all_ids = self._labels.ids.all_of(images)
        edits = self._edits.bring_back(all_ids).without_relabelling(all_ids)
        # A bare name may be the key of a namesake that has no split, whose edit must stay.
        own_ids = self._labels.ids.of(images)
        ids = set(edits.changed_among(all_ids))
        others = set(self._labels.ids.of(self._labels.ids.find(list(ids))[0]).tolist())
        others -= set(edits.changed_among(without_repeats(own_ids)))
        return edits.without_changes(ids - others)

    def without_stale(self) -> SampleEdits:
        edits = self._edits.without_stale_changes(self._labels)
        unmatched = without_repeats(self._view.dataset.unmatched_ids if self._labels.is_whole else [])
        return edits.bring_back(unmatched).without_relabelling(unmatched)

    def _pause(self, done: int, total: int) -> Iterator[ProgressEvent]:
        if done and not done % _SAMPLES_PER_STEP:
            if not done % _MOVES_PER_STEP:
                self.applied()
            yield ProgressEvent("edit", done, total)

    def _ids(self, images: ArrayLike) -> list[int]:
        """The ids under which these images' edits are kept."""
        aliases = self._view.dataset.placed.aliases
        return [aliases.get(own_id, own_id) for own_id in self._labels.ids.of(images).tolist() if own_id != _NAMELESS]
