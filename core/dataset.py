"""Labels with the user's edits applied. Nothing here reads a file."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import ArrayLike, NDArray

from .model.class_table import ClassTable
from .model.edits import ClassEdits, Edits
from .model.geometry import known_size
from .model.label_details import Colour, LabelDetails
from .model.label_row import LabelRow
from .model.labels import Labels
from .model.language import Text, tr_lazy
from .model.placed_edits import PlacedEdits, place_edits
from .model.problem import Problem
from .model.sample import Sample
from .model.sample_edit import SampleEdit
from .model.stale_edits import StaleEdit, stale_edits
from .model.status import Status, status_of
from .tasks import TASKS
from .tasks.contexts import ALWAYS_REPORTED, MergeContext
from .tasks.kept_columns import with_kept_columns
from .tasks.notes import describe_edit, report_notes
from .tasks.spec import TaskSpec


class ResolvedSample(Struct, frozen=True, kw_only=True, array_like=True, gc=False):
    """A sample with its problems. Their files are relative to the labels' folder, like the sample's."""

    sample: Sample
    declared_size: tuple[int, int] | None = None
    problems: tuple[Problem, ...] = ()

    @property
    def status(self) -> Status:
        return status_of(self.problems)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Labels under their edits, as a sequence of ResolvedSample. A sample is worked out each time that it is asked for.

    The images that edits have labelled are `added` after the labels' own samples. `left_out` is by the samples' indices.
    `placed` and `new_classes` are by the images' numbers, which no edit changes. A new class that has no id in the
    `class_table` is one that is left out.
    """

    labels: Labels
    edits: Edits
    class_table: ClassTable
    placed: PlacedEdits
    added: list[int]
    left_out: NDArray[np.bool_]
    new_classes: Mapping[int, str]
    unmatched_ids: list[int]

    def __len__(self) -> int:
        return len(self.left_out)

    def __getitem__(self, index: int) -> ResolvedSample:
        return self.finished(index, self.merge(index, self.rows(index)))

    def __iter__(self) -> Iterator[ResolvedSample]:
        for index, rows in enumerate(self.all_rows()):
            yield self.finished(index, self.merge(index, rows))

    @property
    def has_moves(self) -> bool:
        """False if no edit has named a split so far."""
        return len(self.placed.split_names) > 1

    @property
    def task(self) -> TaskSpec:
        return TASKS[self.labels.task]

    @property
    def classes(self) -> dict[str, int]:
        """Each class's final name and its id."""
        return self.class_table.ids if self.task.has_classes else {}

    @cached_property
    def details(self) -> LabelDetails:
        """The labels' details, with the classes under their final names."""
        colours: dict[str, tuple[Colour, ...]] = {}
        for spelling, own_colours in self.labels.details.mask_colours.items():
            name = self.edits.classes.renamed.get(spelling, spelling)
            if name in self.classes and not self.edits.classes.drops(spelling):
                colours[name] = colours.get(name, ()) + own_colours
        return replace(self.labels.details, mask_colours=colours)

    @cached_property
    def box_count(self) -> int:
        """The labels' boxes, and those that edits have drawn or copied."""
        count = self.labels.box_count
        for image, edit in self.placed.by_image.items():
            if edit.boxes and self.index_of(image) is not None:
                count += len(edit.boxes) - len({box.source for box in edit.boxes} - {None})
        return count

    @cached_property
    def moved(self) -> NDArray[np.int32]:
        """The indices of the samples whose split an edit names."""
        indices = self.indices_of(np.flatnonzero(self.placed.splits) if self.has_moves else [])
        return indices[indices >= 0]

    @cached_property
    def _has_edited_labels(self) -> bool:
        return bool(self.placed.by_image)

    def image_of(self, index: int) -> int:
        """The number of a sample's image."""
        own = len(self.labels)
        return index if index < own else self.added[index - own]

    def images_of(self, indices: ArrayLike) -> NDArray[np.int32]:
        images = np.array(indices, np.int32)
        is_added = images >= len(self.labels)
        images[is_added] = np.array(self.added, np.int32)[images[is_added] - len(self.labels)]
        return images

    def index_of(self, image: int) -> int | None:
        """The index of an image's sample, if it is one."""
        if image < len(self.labels):
            return image
        place = bisect_left(self.added, image)
        return len(self.labels) + place if self.added[place : place + 1] == [image] else None

    def indices_of(self, images: ArrayLike) -> NDArray[np.int32]:
        """The index of each image's sample, or -1."""
        return _indices_of(images, len(self.labels), self.added)

    def rows(self, index: int) -> list[LabelRow]:
        return self.labels[self.image_of(index)]

    def all_rows(self) -> Iterator[list[LabelRow]]:
        return chain(self.labels, map(self.labels.__getitem__, self.added))

    def edit_of(self, index: int) -> SampleEdit | None:
        """The edit that replaces a sample's labels, if one does."""
        return self.placed.by_image.get(self.image_of(index))

    def merge(self, index: int, rows: list[LabelRow]) -> ResolvedSample:
        """The sample that these rows make, under every edit but leaving it out and moving it."""
        first = rows[0]
        image = self.image_of(index) if self.added else index
        edit = self.placed.by_image.get(image) if self._has_edited_labels else None
        new_name = self.new_classes.get(image)
        if new_name and edit and edit.names_every_class:
            new_name = None
        is_dropped = new_name is not None and new_name not in self.class_table.ids
        context = MergeContext(
            index=index,
            class_table=self.class_table,
            new_class=self.class_table.label(new_name) if new_name and not is_dropped else None,
            dropped_class=new_name if is_dropped else None,
            edit=edit,
            multi_label=self.labels.multi_label,
            rows_add_up=self.labels.rows_add_up,
            problems=[],
        )
        if edit:
            context.report("sample-edited", describe_edit(edit), first)
        for row in rows:
            if row.notes:
                report_notes(row, rows, context)
        size = known_size(*first.declared_size) if first.declared_size else None
        sample = Sample(
            name=first.name,
            split=first.split,
            size=size,
            file=first.file,
            line=first.line,
            stored_frame=first.stored_frame,
        )
        if is_dropped and not edit:
            self._report_dropped_class(rows, context)
        else:
            sample = self.task.merge(sample, rows, context)
        if first.meta or first.group is not None:
            sample = with_kept_columns(sample, rows, context)
        if context.new_class:
            context.report("class-changed", tr_lazy("You changed the class to “{name}”.", name=new_name), first)
        return ResolvedSample(sample=sample, declared_size=first.declared_size, problems=tuple(context.problems))

    def _report_dropped_class(self, rows: list[LabelRow], context: MergeContext) -> None:
        """Leave out a sample, with each of its boxes, because the class that it was given is left out."""
        message = context.why_dropped()
        if self.task.has_boxes:
            for row in rows:
                for _ in row.boxes:
                    context.report("box-left-out", message, row)
        context.report("left-out", message, rows[0])

    def finished(self, index: int, resolved: ResolvedSample) -> ResolvedSample:
        """The sample in the split that the user moved it to. If they left it out, that is all there is to say about it."""
        if self.has_moves and (split := self.placed.split_of(self.image_of(index))):
            resolved = replace(resolved, sample=replace(resolved.sample, split=split))
        if not self.left_out[index]:
            return resolved
        others = [problem for problem in resolved.problems if problem.code == ALWAYS_REPORTED]
        return replace(resolved, problems=(self.left_out_problem(index), *others))

    def left_out_problem(self, index: int) -> Problem:
        return self.problem(index, "left-out", tr_lazy("You left this image out."))

    def problem(self, index: int, code: str, message: Text) -> Problem:
        """A problem about a sample, placed at its first row."""
        row = self.labels.first_row(self.image_of(index))
        file = self.labels.path_of(row.file)
        return Problem(code, message, file=file, line=row.line, image=row.name or None, index=index)

    def with_whole_path(self, problem: Problem) -> Problem:
        return replace(problem, file=self.labels.path_of(problem.file))

    def changed_since(self, earlier: "Dataset") -> NDArray[np.int32]:
        """The sorted indices of the samples that `merge` makes otherwise than in an earlier dataset of the same labels.

        Class ids and splits do not count.
        """
        images = [image for image, _ in self.new_classes.items() ^ earlier.new_classes.items()]
        images += self.placed.by_image.changes_since(earlier.placed.by_image)
        if kept_in_only_one := self.class_table.ids.keys() ^ earlier.class_table.ids.keys():
            images += [image for image, name in self.new_classes.items() if name in kept_in_only_one]
        if spellings := self.class_table.differing_edited(earlier.class_table):
            images += [
                image for image, edit in self.placed.by_image.items() if not spellings.isdisjoint(edit.class_names)
            ]
        images += set(self.added).difference(earlier.added)  # One may have moved into the job's slice.
        indices = self.indices_of(images)
        changed = np.zeros(len(self), bool)
        changed[indices[indices >= 0]] = True
        for spelling in self.class_table.differing_spellings(earlier.class_table):
            changed[self.labels.class_samples[spelling]] = True
        return np.flatnonzero(changed).astype(np.int32)

    @cached_property
    def still_unlabelled(self) -> NDArray[np.intp]:
        """The places in `labels.unlabelled` of the images that are no samples."""
        is_unlabelled = np.ones(len(self.labels.unlabelled), bool)
        is_unlabelled[np.array(self.added, np.intp) - len(self.labels)] = False
        return np.flatnonzero(is_unlabelled)

    @cached_property
    def stale_edits(self) -> list[StaleEdit]:
        return stale_edits(self.labels, self.edits.samples, self.placed, self.unmatched_ids)


def _indices_of(images: ArrayLike, own_count: int, added: list[int]) -> NDArray[np.int32]:
    indices = np.array(images, np.int32)
    is_unlabelled = indices >= own_count
    others = indices[is_unlabelled]
    numbers = np.array([*added, -1], np.int32)  # The last stands for every image after the added ones.
    places = numbers[:-1].searchsorted(others)
    indices[is_unlabelled] = np.where(numbers[places] == others, own_count + places, -1)
    return indices


def _class_table(labels: Labels, edits: ClassEdits, given_names: set[str], edited: set[str]) -> ClassTable:
    """The classes of the labels, and those that samples were given by hand unless they are left out."""
    dropped = {name for name in given_names if edits.drops(name)}
    added = {name for name in given_names - dropped if not edits.is_new_name_of_dropped(name)}
    classes = labels.classes
    if dropped:  # A class that only edits use is a class all the same, so leaving it out is no mistake.
        classes = replace(classes, counts={**dict.fromkeys(dropped, 0), **classes.counts})
    return ClassTable(classes, edits, added, edited, classes.first_id)


def resolve(labels: Labels, edits: Edits, earlier: Dataset | None = None) -> Dataset:
    """Lay the edits over the labels.

    This is a pure function, and its work grows with the edits and the classes, not with the samples. Raises UsageError for
    class ids that cannot be. An `earlier` dataset of the same labels only saves work.
    """
    samples = edits.samples
    placed = place_edits(labels, samples.changed, samples.based_on, None if earlier is None else earlier.placed)
    added = placed.labelled[labels.slice_of_added]
    edited_names = set(placed.class_uses)
    if not labels.is_whole:  # All slices must agree on the classes.
        edited_names.update(name for edit_id in placed.unplaced for name in samples.changed[edit_id].class_names)
    unmatched_ids = {sample_id for sample_id, reason in placed.unplaced.items() if reason is None}

    def find_samples(ids: NDArray[np.uint64]) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.intp]]:
        """The number, the index and the place in `ids` of each sample that answers to one."""
        images, counts = labels.ids.find(ids)
        indices = _indices_of(images, len(labels), added)
        is_sample = indices >= 0
        places = np.repeat(np.arange(len(ids)), counts)[is_sample]
        unmatched_ids.update(np.delete(ids, places).tolist())
        return images[is_sample], indices[is_sample], places

    _, indices, _ = find_samples(np.asarray(samples.left_out, np.uint64))
    left_out = np.zeros(len(labels) + len(added), bool)
    left_out[indices] = True

    images, _, places = find_samples(np.fromiter(samples.relabelled, np.uint64, len(samples.relabelled)))
    names = np.array(list(samples.relabelled.values()), object)[places]
    new_classes = dict(zip(images.tolist(), names.tolist(), strict=True)) if TASKS[labels.task].has_classes else {}

    return Dataset(
        labels=labels,
        edits=edits,
        class_table=_class_table(labels, edits.classes, set(samples.relabelled.values()), edited_names),
        placed=placed,
        added=added,
        left_out=left_out,
        new_classes=new_classes,
        unmatched_ids=list(unmatched_ids),
    )
