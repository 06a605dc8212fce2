"""Comparing anyone's records with labels, and naming each difference."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from ..checking.check import CheckOutcome
from ..dataset import resolve
from ..findings.job_check import check_and_search
from ..labels.parse import parse_labels
from ..layouts.mask_fields import ClassMaskField
from ..model.comparison import EXACT, Mismatch, differences
from ..model.edits import Edits
from ..model.job import Job
from ..model.labels import EarlierIds
from ..model.language import Text, tr_lazy
from ..model.packed import PackedList
from ..model.problem import Problem, describe_place
from ..model.problem_list import ProblemList
from ..model.progress import Progress
from ..model.sample import Box, Label, Sample
from ..model.stage_options import ReadOptions
from ..processes.pool import Workers
from ..recordset.record import Record
from ..recordset.record_set import RecordSet
from .compare_job import job_for_comparing
from .compare_parts import column_differences, mask_differences
from .pairing import Pairing

_BOX_TOLERANCE_PX = 0.51  # Some writers round their boxes to whole pixels.
_MAX_BOX_TOLERANCE = 0.02  # As a fraction of the image's side.
_MAX_BOXES_SHOWN = 20
_MAX_ROWS_SHOWN = 20

_ClassNames = dict[int | None, str]  # The name that each class id stands for.


class Difference(Struct, frozen=True, array_like=True):
    """A problem, with the label's and the record's side of it as text, and where each stands. `problem.index` is the record's."""

    problem: Problem
    source: str
    record: str
    source_place: Text
    record_place: Text


class Comparison(NamedTuple):
    """How records differ from labels.

    `matched` counts the labelled images that have a record. `left_out` has the reasons for which labelled images are not
    expected in the records. `with_edits` says that edits were applied to the labels first.
    """

    matched: int
    differences: PackedList[Difference]
    left_out: ProblemList
    with_edits: bool


def compare(record_set: RecordSet, given: Job, progress: Progress) -> Comparison:
    """Read and check the labels as a conversion would, and compare what it would write with the records."""
    job = job_for_comparing(record_set, given)
    labels = parse_labels(ReadOptions.of(job), progress, keep_source_text=True)
    if job.base and (manifest := record_set.files[0].manifest):  # The base may be gone, but these are its ids.
        labels = labels.with_earlier_ids(EarlierIds(classes=manifest.classes))
    edits = Edits.of(job)
    dataset = resolve(labels, edits)
    with Workers(progress) as workers:
        outcome = check_and_search(job, dataset, workers, progress)
    outcome = outcome._replace(samples=outcome.samples.for_random_access())
    comparer = _Comparer(record_set, job, outcome, progress)
    left_out = ProblemList(problem for problem in outcome.checked.problems if problem.action in ("skipped", "dropped"))
    matched = comparer.run()
    return Comparison(matched, comparer.differences, left_out, with_edits=edits.changes_labels)


def _summary(sample: Sample) -> str:
    """A sample's name and labels in one line."""
    boxes = [
        "{} {:.6g} {:.6g} {:.6g} {:.6g}".format(box.title, *box.corners) for box in sample.boxes[:_MAX_BOXES_SHOWN]
    ]
    labels = "; ".join(boxes) or sample.caption
    return f"{sample.name}  {labels}".strip()


def _sorted_labels(sample: Sample) -> list[Label | Box]:
    """A sample's classes, and then its boxes by position, so that those of two samples line up."""
    return [*sample.classes, *sorted(sample.boxes, key=sample.normalised)]


def _with_names(sample: Sample, names: _ClassNames) -> Sample:
    """The sample with a name for each class that has only an id."""
    classes = tuple(Label(label.name or names.get(label.id, label.title), label.id) for label in sample.classes)
    boxes = tuple(replace(box, name=box.name or names.get(box.id, box.title)) for box in sample.boxes)
    return replace(sample, classes=classes, boxes=boxes)


def _with_repaired_boxes(sample: Sample) -> Sample:
    """The sample with its boxes clipped to the image and their corners in order, as those of labels are.

    A writer that copied a reversed or overhanging box agrees with its labels. The audit reports the box itself.
    """
    max_x = 1 if sample.fractions else sample.width or math.inf
    max_y = 1 if sample.fractions else sample.height or math.inf
    boxes = []
    for box in sample.boxes:
        xmin, xmax = sorted(min(max(x, 0), max_x) for x in (box.xmin, box.xmax))
        ymin, ymax = sorted(min(max(y, 0), max_y) for y in (box.ymin, box.ymax))
        boxes.append(replace(box, xmin=xmin, ymin=ymin, xmax=xmax, ymax=ymax))
    return replace(sample, boxes=tuple(boxes))


def _without_masks(sample: Sample) -> Sample:
    """Every record's sample is kept, and their masks would not fit in memory."""
    boxes = tuple(replace(box, mask=None) if box.mask else box for box in sample.boxes)
    return replace(sample, mask=None, boxes=boxes)


class _Comparer:
    """Pairs each record with a sample of the dataset, and collects their `differences`.

    A `sample_index` counts the dataset's samples, and a `record_index` the records. `expected` is a sample as a
    conversion would write it, and `found` is what the records hold.
    """

    def __init__(self, record_set: RecordSet, job: Job, outcome: CheckOutcome, progress: Progress) -> None:
        self._record_set = record_set
        self._job = job
        self._progress = progress
        self._dataset = outcome.checked.dataset
        self._manifest = record_set.files[0].manifest
        self._pairing = Pairing(outcome, self._manifest is not None, progress)
        self._expected_samples = outcome.samples
        self._record_samples = PackedList(Sample)
        self._records_of_sample: dict[int, list[int]] = defaultdict(list)
        self.differences = PackedList(Difference)

    def run(self) -> int:
        """Find every difference. Returns how many labelled images have a record."""
        self._pair_records()
        self._compare_labels()
        has_every_shard = not self._manifest or len(self._record_set.files) >= len(self._manifest.shards)
        if has_every_shard:  # Otherwise an image may be in a shard that is not open.
            self._report_missing_records()
        return len(self._records_of_sample)

    def _pair_records(self) -> None:
        """Find each record's sample. Reports the records that have none, or that hold another image."""
        for record in self._record_set:
            self._record_samples.append(_without_masks(record.sample))
            sample_index = self._pairing.entry_of(record)
            if sample_index is None:
                message = tr_lazy("No label belongs to this record.")
                self._report("record-extra", Mismatch(message), record_index=record.index)
            else:
                self._records_of_sample[sample_index].append(record.index)
                if not self._pairing.same_image(record, sample_index):
                    mismatch = Mismatch(tr_lazy("The record holds another image."))
                    self._report("record-differs", mismatch, sample_index=sample_index, record_index=record.index)
            self._progress.report("compare", record.index + 1, len(self._record_set))

    def _compare_labels(self) -> None:
        names = self._guess_class_names()
        for sample_index, record_indices in self._records_of_sample.items():
            self._progress.stop_if_cancelled()
            for mismatch in self._label_differences(sample_index, record_indices, names):
                self._report("record-differs", mismatch, sample_index=sample_index, record_index=record_indices[0])

    def _report_missing_records(self) -> None:
        for sample_index in self._pairing.expected:
            if sample_index not in self._records_of_sample:
                message = tr_lazy("No record holds this image.")
                self._report("record-missing", Mismatch(message), sample_index=sample_index)

    def _guess_class_names(self) -> _ClassNames:
        """The name for each bare class id in the records, which may number named classes their own way.

        An id means the name that it is most often paired with. Nothing is guessed if the labels give the ids themselves,
        as masks do.
        """
        if (
            self._job.label_map
            or isinstance(self._record_set.schema.label, ClassMaskField)
            or any(name.isdecimal() for name in self._dataset.classes)
        ):
            return {}
        votes: Counter[tuple[int | None, str]] = Counter()
        for sample_index, record_indices in self._records_of_sample.items():
            expected_labels = _sorted_labels(self._expected_samples[sample_index])
            found_labels = _sorted_labels(self._joined_sample(record_indices))
            for expected, found in zip(expected_labels, found_labels, strict=False):
                if found.name is None and found.id is not None:
                    votes[found.id, expected.title] += 1
        names: _ClassNames = {}
        for (class_id, name), _ in votes.most_common():
            if class_id not in names and name not in names.values():
                names[class_id] = name
        return names

    def _has_one_box_each(self, record_indices: list[int]) -> bool:
        """Whether these records of one image are from a writer that makes a record for each box."""
        if not self._dataset.task.has_boxes:
            return False
        return all(len(self._record_samples[index].boxes) == 1 for index in record_indices)

    def _joined_sample(self, record_indices: list[int]) -> Sample:
        """What the records of one image hold: the first one's sample, with all their boxes if each has one."""
        first = self._record_samples[record_indices[0]]
        if len(record_indices) == 1 or not self._has_one_box_each(record_indices):
            return first
        boxes = tuple(self._record_samples[index].boxes[0] for index in record_indices)
        return replace(first, boxes=boxes)

    def _label_differences(
        self, sample_index: int, record_indices: list[int], names: _ClassNames
    ) -> Iterator[Mismatch]:
        """Each way in which a sample's records differ from it. Other writers' records get some leeway; ours get none."""
        if len(record_indices) > 1 and not self._has_one_box_each(record_indices):
            yield Mismatch(tr_lazy("{count} records hold this image.", count=len(record_indices)))
        expected = self._expected_samples[sample_index]
        found = self._joined_sample(record_indices)
        by_id = True
        tolerance = EXACT
        if not self._manifest:
            found = _with_repaired_boxes(_with_names(found, names) if names else found)
            known_sides_px = [side for side in (expected.width, expected.height, found.width, found.height) if side]
            by_id = bool(self._job.label_map)
            tolerance = min(_BOX_TOLERANCE_PX / min(known_sides_px), _MAX_BOX_TOLERANCE)
        yield from differences(expected, found, by_id, tolerance)
        if expected.mask or expected.target_image or expected.meta or self._dataset.labels.details.masks:
            for index in record_indices:
                yield from self._part_differences(expected, self._record_set[index], tolerance)

    def _part_differences(self, expected: Sample, record: Record, tolerance: float) -> Iterator[Mismatch]:
        """The differences for which the record must be read again."""
        found = record.sample if self._manifest else _with_repaired_boxes(record.sample)
        yield from mask_differences(expected, found, self._manifest is not None, tolerance)
        columns = self._dataset.labels.details.meta
        yield from map(Mismatch, column_differences(expected, record, columns, self._job.rename_keys))
        if expected.target_image and not self._pairing.same_target(record, expected.target_image):
            yield Mismatch(tr_lazy("The record holds another target image."))

    def _report(
        self, code: str, mismatch: Mismatch, sample_index: int | None = None, record_index: int | None = None
    ) -> None:
        """Add a difference that is about a sample, a record, or both."""
        problem = Problem(code, mismatch.message)
        source_text = ""
        record_text = ""
        source_place = record_place = describe_place(None)
        if record_index is not None:
            found = self._record_samples[record_index]
            problem = self._record_set.problem(record_index, code, mismatch.message)
            problem = replace(problem, image=found.name or None)
            record_text = _summary(replace(found, boxes=(mismatch.found,)) if mismatch.found else found)
            record_place = describe_place(problem.file, record=problem.record)
        if sample_index is not None:
            labels = self._dataset.labels
            sample = self._dataset[sample_index].sample
            problem = replace(problem, image=sample.name)
            box_line = mismatch.expected.line if mismatch.expected else None
            is_in_record_alone = mismatch.found and not mismatch.expected  # The image's line may be another box's.
            line = None if is_in_record_alone else box_line or sample.line
            if sample.file:  # Point to the label rather than the record, since the label is what can be corrected.
                problem = replace(problem, file=labels.path_of(sample.file), line=line, offset=None)
                source_place = describe_place(problem.file, problem.line)
            rows = self._dataset.rows(sample_index)
            rows_of_box = [row for row in rows if box_line and row.line == box_line]
            lines = [row.source_text for row in (rows_of_box or rows)[:_MAX_ROWS_SHOWN] if row.source_text]
            source_text = " | ".join(lines) or _summary(sample)
        self.differences.append(Difference(problem, source_text, record_text, source_place, record_place))
