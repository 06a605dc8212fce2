"""Comparing anyone's records with labels, and naming each difference."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace as replace_job
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from ..checking.check import CheckOutcome, check_dataset
from ..dataset import resolve
from ..labels.parse import parse_labels
from ..model.comparison import differences
from ..model.edits import Edits
from ..model.job import Job
from ..model.job_file import chosen_options, job_from_values
from ..model.language import Text, tr_lazy
from ..model.packed import PackedList
from ..model.problem import Problem
from ..model.problem_list import ProblemList
from ..model.progress import Progress
from ..model.sample import Box, Label, Sample
from ..model.stage_options import ReadOptions, TransformOptions
from ..processes.pool import Workers
from ..recordset.record_set import RecordSet
from .pairing import Pairing

_BOX_TOLERANCE_PX = 0.51  # Some writers round their boxes to whole pixels.
_MAX_BOX_TOLERANCE = 0.02
_MAX_SHOWN = 20


class Difference(Struct, frozen=True, array_like=True):
    """A problem, with the label's and the record's side of it. `problem.index` is the record's."""

    problem: Problem
    source: str
    record: str


class Comparison(NamedTuple):
    """`left_out` has the reasons for which labelled images are not expected in the records."""

    matched: int
    differences: PackedList[Difference]
    left_out: ProblemList


def job_for_comparing(opened: RecordSet, given: Job) -> Job:
    """The options in our manifest, if there is one, under those that the user gives now."""
    file = opened.files[0]
    if not file.manifest:
        return given
    options = {key: value for key, value in file.manifest.options.items() if key not in ("strict", "check")}
    job = job_from_values(options, file.path.parent)
    # A label map that has moved is no loss, since the manifest has the ids that it gave.
    gone: dict[str, Any] = {
        key: None for key in ("label_map", "charset") if (path := getattr(job, key)) and not Path(path).exists()
    }
    labels = given.label_paths or [path for path in job.label_paths if path.exists()]
    chosen = {option.field: value for option, value in chosen_options(given)}
    if "label_map" in gone:
        gone["class_ids"] = file.manifest.classes
    return replace_job(job, images=given.images, labels=labels, **(gone | chosen))


def _summary(sample: Sample) -> str:
    boxes = ("{} {:.6g} {:.6g} {:.6g} {:.6g}".format(box.title, *box.corners) for box in sample.boxes[:_MAX_SHOWN])
    return f"{sample.name}  {'; '.join(boxes) or sample.caption}".strip()


def _in_order(sample: Sample) -> list[Label | Box]:
    return [*sample.classes, *sorted(sample.boxes, key=sample.normalised)]


def _with_names(sample: Sample, names: dict[int | None, str]) -> Sample:
    classes = tuple(Label(label.name or names.get(label.id, label.title), label.id) for label in sample.classes)
    boxes = tuple(replace(box, name=box.name or names.get(box.id, box.title)) for box in sample.boxes)
    return replace(sample, classes=classes, boxes=boxes)


def _mended_as_labels_are(sample: Sample) -> Sample:
    """A writer that copied a reversed or overhanging box agrees with its labels. The audit speaks of the box itself."""
    width, height = (1, 1) if sample.fractions else (sample.width or math.inf, sample.height or math.inf)

    def mended(box: Box) -> Box:
        left, right = sorted(min(max(value, 0), width) for value in (box.xmin, box.xmax))
        top, bottom = sorted(min(max(value, 0), height) for value in (box.ymin, box.ymax))
        return replace(box, xmin=left, ymin=top, xmax=right, ymax=bottom)

    return replace(sample, boxes=tuple(map(mended, sample.boxes)))


class _Comparer:
    def __init__(self, opened: RecordSet, job: Job, outcome: CheckOutcome, progress: Progress) -> None:
        self._opened, self._job, self._dataset, self._progress = opened, job, outcome.checked.dataset, progress
        self._manifest = opened.files[0].manifest
        self._expected = outcome.samples
        self._pairing = Pairing(outcome, self._manifest is not None, progress)
        self._samples = PackedList(Sample)
        self._records_of: dict[int, list[int]] = defaultdict(list)
        self.differences = PackedList(Difference)

    def run(self) -> int:
        """How many labelled images have a record."""
        self._pair_records()
        names = self._names_for_ids()
        for entry, records in self._records_of.items():
            self._progress.stop_if_cancelled()
            for message in self._label_differences(entry, records, names):
                self._report("record-differs", message, entry, records[0])
        if not self._manifest or len(self._opened.files) >= len(self._manifest.shards):  # Else the rest is not open.
            for entry in self._pairing.expected:
                if entry not in self._records_of:
                    self._report("record-missing", tr_lazy("No record holds this image."), entry, None)
        return len(self._records_of)

    def _pair_records(self) -> None:
        for record in self._opened:
            self._samples.append(record.sample)
            if (entry := self._pairing.entry_of(record)) is None:
                self._report("record-extra", tr_lazy("No label belongs to this record."), None, record.index)
            else:
                self._records_of[entry].append(record.index)
                if not self._pairing.same_image(record, entry):
                    self._report("record-differs", tr_lazy("The record holds another image."), entry, record.index)
            self._progress.report("compare", record.index + 1, len(self._opened))

    def _names_for_ids(self) -> dict[int | None, str]:
        """Records with bare ids may number named classes their own way. Each id then means the name it mostly has."""
        if self._job.label_map or any(name.isdecimal() for name in self._dataset.classes):
            return {}
        votes: Counter[tuple[int | None, str]] = Counter()
        for entry, records in self._records_of.items():
            wanted, found = self._expected[entry], self._joined(records)
            for ours, theirs in zip(_in_order(wanted), _in_order(found), strict=False):
                if theirs.name is None and theirs.id is not None:
                    votes[theirs.id, ours.title] += 1
        names: dict[int | None, str] = {}
        for (class_id, name), _ in votes.most_common():
            if class_id not in names and name not in names.values():
                names[class_id] = name
        return names

    def _is_one_per_box(self, records: list[int]) -> bool:
        return self._dataset.task.has_boxes and all(len(self._samples[index].boxes) == 1 for index in records)

    def _joined(self, records: list[int]) -> Sample:
        first = self._samples[records[0]]
        if len(records) == 1 or not self._is_one_per_box(records):
            return first
        return replace(first, boxes=tuple(self._samples[index].boxes[0] for index in records))

    def _label_differences(self, entry: int, records: list[int], names: dict[int | None, str]) -> Iterator[Text]:
        if len(records) > 1 and not self._is_one_per_box(records):
            yield tr_lazy("{count} records hold this image.", count=len(records))
        wanted, found = self._expected[entry], self._joined(records)
        if self._manifest:
            yield from differences(wanted, found)
            return
        found = _mended_as_labels_are(_with_names(found, names) if names else found)
        sides = [side for side in (wanted.width, wanted.height, found.width, found.height) if side]
        tolerance = min(_BOX_TOLERANCE_PX / min(sides), _MAX_BOX_TOLERANCE)
        yield from differences(wanted, found, bool(self._job.label_map), tolerance)

    def _report(self, code: str, message: Text, entry: int | None, record: int | None) -> None:
        problem, source, stored = Problem(code, message), "", ""
        if record is not None:
            found = self._samples[record]
            problem = replace(self._opened.problem(record, code, message), image=found.name or None)
            stored = _summary(found)
        if entry is not None:
            sample = self._dataset[entry].sample
            problem = replace(problem, image=sample.name)
            if sample.file:  # The label's place is the one to mend.
                file = self._dataset.labels.path_of(sample.file)
                problem = replace(problem, file=file, line=sample.line, offset=None)
            lines = (row.source_text for row in self._dataset.labels[entry][:_MAX_SHOWN])
            source = " | ".join(filter(None, lines)) or _summary(sample)
        self.differences.append(Difference(problem, source, stored))


def compare(opened: RecordSet, given: Job, progress: Progress) -> Comparison:
    job = job_for_comparing(opened, given)
    dataset = resolve(parse_labels(ReadOptions.of(job), progress, keep_source_text=True), Edits.of(job))
    with Workers(progress) as workers:
        outcome = check_dataset(dataset, TransformOptions.of(job), workers, progress, worker_count=job.workers)
    comparer = _Comparer(opened, job, outcome._replace(samples=outcome.samples.for_random_access()), progress)
    left_out = ProblemList(problem for problem in outcome.checked.problems if problem.action in ("skipped", "dropped"))
    return Comparison(comparer.run(), comparer.differences, left_out)
