"""A dataset at one moment, in the forms in which the window shows it."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...checking.box_positions import numbered_sample
from ...checking.checked import CheckedDataset
from ...checking.diagnosis import class_folders_to_offer, likely_cause
from ...checking.sample import CheckRules, check_sample
from ...dataset import Dataset, ResolvedSample
from ...images.joined_source import images_of
from ...model.colours import ClassColours
from ...model.image_info import ProbedImage
from ...model.label_row import LabelRow
from ...model.labels import Labels, LabelSet
from ...model.levels import Levels
from ...model.problem_list import ProblemList
from ...model.sample import Sample
from ...model.sample_edit import SampleEdit
from ...model.sample_ids import id_of
from ...model.sample_index import SampleIndex
from ...model.stage_options import TransformOptions
from ...model.stale_edits import StaleEdit
from ...model.status import Status
from ...model.transform import ResizeOptions
from ...tasks.boxes import without_image
from ...tasks.spec import TaskSpec
from ..browsing.found import Found
from .class_uses import class_uses
from .drawing import DrawnSample, drawn_sample, upright_image
from .editable import EditableSample, ImageRef, UprightImage
from .growth import Planned
from .sample_boxes import SampleBoxes


@dataclass(frozen=True, eq=False)
class DatasetView:
    """The labels under the edits, and what the check has found so far. It never changes, so threads may draw from it.

    `checked` is None until the images are checked, and can lag behind `dataset` while a large edit is applied.
    """

    dataset: Dataset
    checked: CheckedDataset | None
    label_problems: ProblemList
    rules: CheckRules

    @classmethod
    def of(cls, dataset: Dataset, options: TransformOptions, label_problems: ProblemList) -> "DatasetView":
        """The view of a dataset that is not checked yet."""
        rules = CheckRules(
            task=dataset.task.name,
            resizing=options.resizing,
            stored_frame=options.stored_frame,
            details=dataset.labels.details,
        )
        return cls(dataset=dataset, checked=None, label_problems=label_problems, rules=rules)

    def __len__(self) -> int:
        return len(self.dataset)

    @property
    def labels(self) -> Labels:
        return self.dataset.labels

    @property
    def task(self) -> TaskSpec:
        return self.dataset.task

    @property
    def classes(self) -> dict[str, int]:
        return self.dataset.classes

    @cached_property
    def colours(self) -> ClassColours:
        """Once the images are checked, only the classes that occur take a colour, as in the side panel."""
        return ClassColours(self.classes if self.sample_index is None else self.sample_index.class_ids)

    @property
    def has_fixed_labels(self) -> bool:
        """Whether samples have labels that no edit changes, such as masks, keypoints or values."""
        details = self.labels.details
        return bool(details.masks or details.skeleton or (self.task.row_labels and not self.task.edited_field))

    @property
    def problems(self) -> ProblemList:
        return self.label_problems if self.checked is None else self.checked.problems

    @property
    def sample_index(self) -> SampleIndex | None:
        return None if self.checked is None else self.checked.sample_index

    @property
    def covering_levels(self) -> Levels | None:
        """The levels that clip no 16-bit or float image. None if there are none, or if they are the chosen ones already."""
        if self.checked is None or self.checked.covering_levels == self.rules.resizing.levels:
            return None
        return self.checked.covering_levels

    @cached_property
    def edited(self) -> NDArray[np.intp]:
        """The sorted indices of the samples that have an edit of their own, which may be that they are left out."""
        indices = self.dataset.indices_of([*self.dataset.placed.by_image, *self.dataset.new_classes])
        is_edited = self.dataset.left_out.copy()
        is_edited[indices[indices >= 0]] = True
        is_edited[self.dataset.moved] = True
        return np.flatnonzero(is_edited)

    @cached_property
    def found(self) -> Found | None:
        checked = self.checked
        if checked is None or not checked.findings.kinds:
            return None
        return Found(
            checked.findings,
            checked.sample_index,
            checked.near_copies,
            checked.dataset.indices_of,
            checked.keeps_splits,
        )

    @cached_property
    def split_names(self) -> list[str]:
        """The splits that the labels or the edits name."""
        placed = self.dataset.placed
        names = {placed.split_names[number] for number in set(placed.splits[placed.splits > 0].tolist())}
        if self.sample_index is not None:
            names.update(self.sample_index.used_split_names)
        return sorted(filter(None, names), key=lambda name: (not name.startswith("train"), name))

    @property
    def still_unlabelled(self) -> NDArray[np.intp]:
        return self.dataset.still_unlabelled

    @property
    def stale_edits(self) -> list[StaleEdit]:
        return self.dataset.stale_edits

    @cached_property
    def class_uses(self) -> Counter[str]:
        return class_uses(self.dataset)

    def for_planning(self) -> Planned | None:
        """None until the images are checked."""
        if self.sample_index is None:
            return None
        return Planned(self.task.name, self.sample_index, self.dataset.moved, self.classes, images_of(self.labels))

    def count(self, status: Status) -> int:
        """How many samples have this status; 0 before the check."""
        return 0 if self.checked is None else self.checked.sample_index.count(status)

    def likely_cause(self) -> str | None:
        """The commonest reason for skipping images, with an example and its remedy."""
        cause = None if self.checked is None else likely_cause(self.checked)
        return str(cause) if cause else None

    def class_folders_to_offer(self, code: str) -> LabelSet | None:
        """The labels to try instead, if images are skipped with this code."""
        return class_folders_to_offer(self.labels.detected, code)

    def status(self, index: int) -> Status:
        if self.checked is not None and self.checked.dataset is self.dataset:
            return Status(self.checked.sample_index.status.item(index))
        return self.dataset[index].status

    def sample(self, index: int) -> Sample:
        """The sample as it is or would be written. It is as it is labelled if its labels or its image rule that out."""
        sample = self._fitted(index, self._merged(index))
        return self.dataset.finished(index, ResolvedSample(sample=without_image(sample) or sample)).sample

    def rows(self, index: int, limit: int) -> list[LabelRow]:
        """The first rows of the label files that make up a sample. An image that an edit has labelled has none."""
        numbers = self.labels.row_numbers(index) if index < len(self.labels) else range(0)
        return [self.labels.rows[number] for number in numbers[:limit]]

    def image_of(self, ref: ImageRef) -> int:
        """The image's number in the labels."""
        return len(self.labels) + ref.number if ref.is_unlabelled else self.dataset.image_of(ref.number)

    def index_of(self, ref: ImageRef) -> int | None:
        """The index of an image's sample. None for one that is still unlabelled."""
        return self.dataset.index_of(self.image_of(ref)) if ref.is_unlabelled else ref.number

    def ref_of(self, index: int) -> ImageRef:
        """The reference to a sample that holds whatever edits follow."""
        place = self.dataset.image_of(index) - len(self.labels)
        return ImageRef(index) if place < 0 else ImageRef(place, is_unlabelled=True)

    def ids_of(self, indices: ArrayLike) -> NDArray[np.uint64]:
        """These samples' ids. A row that names no image has no key, so no edit can name it."""
        ids = self.labels.ids.of(self.dataset.images_of(indices))
        named: NDArray[np.uint64] = ids[ids != np.uint64(id_of(""))]
        return named

    def lags_at(self, indices: ArrayLike) -> bool:
        """Whether `sample_index` still has one of these samples as it was before an edit."""
        if self.checked is None or self.checked.dataset is self.dataset:
            return False
        earlier = self.checked.dataset
        return earlier.added != self.dataset.added or np.isin(indices, self.dataset.changed_since(earlier)).any().item()

    def boxes(self, ref: ImageRef) -> SampleBoxes:
        return SampleBoxes(self.dataset, self.image_of(ref))

    def editable(self, ref: ImageRef, upright: UprightImage) -> EditableSample:
        """This reads no file, and needs nothing of `upright` but its size and orientation."""
        image = self.image_of(ref)
        index = self.index_of(ref)
        edit = self.dataset.placed.by_image.get(image)
        has_edited_labels = edit is not None or image in self.dataset.new_classes
        boxes = self.boxes(ref).editable(upright, self.rules.stored_frame) if self.task.has_boxes else ()
        if index is None:
            edit = edit or SampleEdit()
            sample = Sample(name=self.labels.first_row(image).name, text=edit.text)
            classes = edit.classes or ()
        else:
            sample = self._merged(index).sample
            classes = tuple(label.title for label in sample.classes)
        split = self.dataset.placed.split_of(image)
        is_left_out = index is not None and bool(self.dataset.left_out[index])
        return EditableSample(
            name=sample.name,
            size=upright.size,
            boxes=boxes,
            classes=classes,
            text=sample.text,
            split=split or sample.split,
            status=None if index is None else self.status(index),
            is_edited=bool(is_left_out or split or has_edited_labels),
            is_left_out=is_left_out,
        )

    def editable_positions(self, index: int) -> list[int]:
        """For each of `sample(index).boxes`, its position among the boxes of `editable`."""
        return [box.line or 0 for box in self._fitted(index, numbered_sample(self.dataset, index)).boxes]

    def draw(self, index: int, max_side: int) -> DrawnSample:
        if index >= len(self):  # A filter's result may still have a sample whose edit was undone.
            return DrawnSample(Sample(name=""))
        return drawn_sample(
            images_of(self.labels), self.dataset[index].sample, self._probed(index), self.rules, max_side
        )

    def draw_unlabelled(self, number: int, max_side: int) -> DrawnSample:
        index = self.index_of(ImageRef(number, is_unlabelled=True))
        if index is not None:
            return self.draw(index, max_side)
        sample = Sample(name=self.labels.unlabelled[number])
        return drawn_sample(images_of(self.labels), sample, None, self.rules, max_side)

    def draw_upright(self, ref: ImageRef, max_side: int | None) -> UprightImage:
        index = self.index_of(ref)
        name = self.labels.first_row(self.image_of(ref)).name
        probed = None if index is None else self._probed(index)
        return upright_image(images_of(self.labels), name, probed, self.rules, max_side)

    def draw_upright_labels(self, ref: ImageRef, max_side: int) -> DrawnSample:
        """An image with its labels fitted to it as `draw_upright` gives it, whatever size it will be stored in."""
        index = self.index_of(ref)
        if index is None:
            return DrawnSample(Sample(name=""))
        rules = self.rules._replace(resizing=ResizeOptions(levels=self.rules.resizing.levels))
        return drawn_sample(images_of(self.labels), self.dataset[index].sample, self._probed(index), rules, max_side)

    def _merged(self, index: int) -> ResolvedSample:
        return self.dataset.merge(index, self.dataset.rows(index))

    def _fitted(self, index: int, merged: ResolvedSample) -> Sample:
        return check_sample(index, merged, self._probed(index), self.rules).sample

    def _probed(self, index: int) -> ProbedImage | None:
        if self.checked is None:
            return None
        checked_index = self.checked.dataset.index_of(self.dataset.image_of(index))
        return None if checked_index is None else self.checked.images[checked_index]
