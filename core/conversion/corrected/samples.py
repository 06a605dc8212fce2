"""Which samples the saved labels hold, and in what form. Every other one is left out by the user, or is reported."""

import dataclasses
import re
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from msgspec.structs import replace

from ...checking.checked import CheckedDataset
from ...dataset import ResolvedSample
from ...labels.name_index import lookup_key
from ...model.causes import EDIT_CODES
from ...model.files import safe_name
from ...model.labels import Labels
from ...model.language import Text, tr_lazy
from ...model.packed import PackedList
from ...model.problem import Problem
from ...model.problem_list import ProblemList
from ...model.progress import Progress
from ...model.sample import Sample
from ...model.status import Status
from ...model.transform import ResizeOptions
from ...tasks.boxes import without_image
from .formats import SaveFormat
from .parts import cells_to_save, with_parts_in_pixels, with_upright_masks

# Besides a dropped box, these say that a saved box is not the shape that was labelled.
_CHANGED_SHAPES = ("shape-boxed", "shape-ignored", "box-clipped")
_LINE_BREAK = re.compile(r"[\n\r\0]")


def stem_key(name: str) -> str:
    """What a label file of its own is matched with an image by, in whatever folder."""
    return lookup_key(name.replace("\\", "/").rpartition("/")[2])


class _Keys:
    """A set of texts that takes 8 bytes for each, since only their hashes are kept."""

    def __init__(self, hashes: "array[int]") -> None:
        self._hashes = np.sort(np.asarray(hashes, np.int64))

    def __contains__(self, key: object) -> bool:
        position = self._hashes.searchsorted(hash(key))
        return bool(position < len(self._hashes) and self._hashes[position] == hash(key))


def _names(labels: Labels) -> Iterator[tuple[str, bool]]:
    """Each name in the labels or in the image folder, and whether there is such an image."""
    labelled = ((rows[0].name, bool(has_image)) for rows, has_image in zip(labels, labels.has_image, strict=True))
    return chain(labelled, ((name, True) for name in labels.unlabelled))


def shared_stems(labels: Labels) -> set[str]:
    """The `lookup_key` of the names that differ only in their extension or their case."""
    hashes = np.fromiter(((hash(lookup_key(name)), hash(name)) for name, _ in _names(labels)), (np.int64, 2))
    stems, counts = np.unique(np.unique(hashes, axis=0)[:, 0], return_counts=True)
    shared = set(stems[counts > 1].tolist())
    keys = (lookup_key(name) for name, _ in _names(labels))
    return {key for key in keys if hash(key) in shared} if shared else set()


def _as_the_files_are(checked: CheckedDataset) -> CheckedDataset:
    """The dataset without the job's sizes and limits, which are about records."""
    rules = checked.image_check.rules._replace(resizing=ResizeOptions(), charset=None, max_text_length=None)
    return dataclasses.replace(checked, image_check=checked.image_check._replace(rules=rules))


def _as_labelled(unfitted: Sample, fractions: bool) -> Sample | None:
    """A sample without an image, ready to be written in fractions or in pixels. None if that takes an unknown size."""
    sample = without_image(unfitted)
    has_parts = any(box.mask or box.keypoints for box in unfitted.boxes)
    if sample and has_parts and unfitted.fractions and not (sample.fractions and fractions):
        if sample.size is None:
            return None
        sample = replace(sample, boxes=tuple(with_parts_in_pixels(box, sample.size) for box in sample.boxes))
    if sample is None or not sample.boxes or sample.fractions == fractions:
        return sample
    if sample.size is None:
        return None
    if fractions:  # The writer divides by the size.
        return sample
    width, height = sample.size
    boxes = [
        replace(box, xmin=box.xmin * width, ymin=box.ymin * height, xmax=box.xmax * width, ymax=box.ymax * height)
        for box in sample.boxes
    ]
    return replace(sample, boxes=tuple(boxes), fractions=False)


class SavedSamples:
    """The `samples` to save, on their upright image files, with an account of the rest.

    A sample whose image is missing or damaged is saved as it is labelled. One whose labels are at fault is not, since
    saving it would hide the fault. `splits` has each sample's split. `tells_splits_apart` says whether the format can
    hold one image in two of them. `columns` names the kept columns, and after them the group's if that is none of them.
    """

    def __init__(
        self,
        checked: CheckedDataset,
        save_format: SaveFormat,
        splits: Sequence[str | None],
        tells_splits_apart: bool,
        columns: Sequence[str],
    ) -> None:
        self._is_left_out = (checked.sample_index.status == Status.LEFT_OUT).tobytes()
        self._checked = _as_the_files_are(checked)
        self._dataset = checked.dataset
        self._format = save_format
        self._splits = splits
        self._tells_splits_apart = tells_splits_apart
        self._columns = columns
        self._image_stems: _Keys | None = None
        self._indices = array("i")
        self._identities = array("q")
        self.samples = PackedList(Sample, compressed=True)
        self.problems = ProblemList()
        self.left_out = 0
        self.lost_cells: Counter[str] = Counter()  # By column, the samples whose cells fit their boxes no more.

    def collect(self, progress: Progress) -> None:
        total = len(self._checked)
        for index in range(total):
            progress.report("edit", index + 1, total)
            if self._is_left_out[index]:
                self.left_out += 1
            else:
                self._add(index, self._checked[index])
        self._remove_repeats()

    def _add(self, index: int, resolved: ResolvedSample) -> None:
        image_fault = None
        if resolved.problems and resolved.status is not Status.WRITTEN:
            image_fault = next(filter(_is_image_fault, resolved.problems), None)
            if image_fault:
                resolved = self._by_labels_alone(index)
            if resolved.status is Status.LEFT_OUT:
                self.left_out += 1
                return
            if resolved.status is Status.SKIPPED:
                fault = next(problem for problem in resolved.problems if problem.action == "skipped")
                self._report(index, resolved.sample, "label-not-saved", fault.unworded)
                return
        sample = _as_labelled(resolved.sample, self._format.in_fractions) if image_fault else resolved.sample
        if sample is None:
            reason = tr_lazy("This format needs the image's size, which is not known.")
            self._report(index, resolved.sample, "label-not-saved", reason)
        elif obstacle := self._obstacle(sample, image_fault):
            self._report(index, sample, "label-not-saved", obstacle)
        else:
            if image_fault:
                self._report(index, sample, "label-saved-unchecked", image_fault.unworded)
            self.problems.extend(map(self._dataset.with_whole_path, filter(_is_about_shape, resolved.problems)))
            self._keep(index, sample)

    def _by_labels_alone(self, index: int) -> ResolvedSample:
        """The sample as if its image were sound. A fault of the image keeps those of the labels from being reported."""
        rows = [
            replace(row, notes=tuple(note for note in row.notes if not note[0].startswith("image-")))
            for row in self._dataset.rows(index)
        ]
        return self._dataset.merge(index, rows)

    def _obstacle(self, sample: Sample, image_fault: Problem | None) -> Text | None:
        """Why the format cannot hold a sample, if it cannot."""
        if self._format.is_plain_text and ("\t" in sample.name or _LINE_BREAK.search(f"{sample.name}{sample.text}")):
            return tr_lazy("A list cannot hold a line break, or a tab in a name.")
        if image_fault is None:
            return None
        has_own_file = self._format.has_file_per_image
        is_found = image_fault.code not in ("image-missing", "image-outside", "image-ambiguous")
        if has_own_file and not is_found and any(part != safe_name(part) for part in sample.name.split("/")):
            return tr_lazy("No label file can be named after this image.")
        is_matched_by_stem = (has_own_file and not is_found) or image_fault.code == "image-outside"
        if is_matched_by_stem and self._is_stem_of_image(sample.name):
            return tr_lazy("Its image was not found, and its label would be taken for that of a namesake.")
        return None

    def _is_stem_of_image(self, name: str) -> bool:
        if self._image_stems is None:
            stems = (stem_key(name) for name, has_image in _names(self._dataset.labels) if has_image)
            self._image_stems = _Keys(array("q", map(hash, stems)))
        return stem_key(name) in self._image_stems

    def _keep(self, index: int, sample: Sample) -> None:
        split = self._splits[index]
        if self._columns:
            sample = self._with_own_cells(index, sample)
        sample = with_upright_masks(sample)
        self.samples.append(replace(sample, split=split, file=None, line=None))
        self._indices.append(index)
        self._identities.append(hash((sample.name, split if self._tells_splits_apart else None)))

    def _with_own_cells(self, index: int, sample: Sample) -> Sample:
        adds_group = len(self._columns) > len(self._dataset.labels.details.meta)
        is_edited = self._dataset.edit_of(index) is not None
        columns = cells_to_save(sample, self._dataset.rows(index), adds_group, is_edited)
        self.lost_cells.update(name for name, cells in zip(self._columns, columns, strict=False) if cells is None)
        return replace(sample, meta=tuple(cells or () for cells in columns))

    def _remove_repeats(self) -> None:
        """Of samples that a reader would take for one, keep the first."""
        is_first = np.zeros(len(self.samples), bool)
        is_first[np.unique(np.asarray(self._identities, np.int64), return_index=True)[1]] = True
        if is_first.all():
            return
        for position in np.flatnonzero(~is_first).tolist():
            index = self._indices[position]
            reason = tr_lazy("The saved labels can hold this image only once, and have its first label.")
            self._report(index, self._dataset[index].sample, "label-not-saved", reason)
        self.samples = self.samples.take(map(int, np.flatnonzero(is_first)), compressed=True)

    def _report(self, index: int, sample: Sample, code: str, message: Text) -> None:
        problem = Problem(code, message, file=sample.file, line=sample.line, image=sample.name or None, index=index)
        self.problems.append(self._dataset.with_whole_path(problem))


def _is_image_fault(problem: Problem) -> bool:
    return problem.action == "skipped" and problem.code.startswith("image-")


def _is_about_shape(problem: Problem) -> bool:
    return problem.code in _CHANGED_SHAPES or (problem.action == "dropped" and problem.code not in EDIT_CODES)
