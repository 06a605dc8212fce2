"""Comparing anyone's records with labels, and naming each difference."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace as replace_job
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from PIL import Image

from ..checking.check import Checked, check_images
from ..images.judge import digest_of
from ..images.render import render, shrunk
from ..images.shaping import Shaping
from ..images.source import read_image
from ..labels.read import read_for_preview
from ..layouts.parsing import differences
from ..model.dataset import Entry, Verdict
from ..model.job import Job
from ..model.job_file import chosen_options, job_from_values
from ..model.language import tr
from ..model.packed import Packed
from ..model.problem import Problem, Problems
from ..model.sample import Label, Sample
from ..model.watch import Watch
from ..processes.pool import Workers
from ..recordset.record import Record
from ..recordset.record_set import RecordSet

_LIKENESS_SIDE = 24
_SAME_WITHIN_LEVELS = 8  # Other programs resize and compress differently.
_BOX_TOLERANCE_PX = 0.51  # And some round their boxes to whole pixels.


class Difference(Struct, frozen=True, array_like=True):
    """A problem, with the label's and the record's side of it. `problem.index` is the record's."""

    problem: Problem
    source: str
    record: str


class Comparison(NamedTuple):
    """`left_out` has the reasons for which labelled images are not expected in the records."""

    matched: int
    differences: Packed[Difference]
    left_out: Problems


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


def _likeness(image: Image.Image) -> "np.ndarray":
    return np.asarray(image.convert("RGB").resize((_LIKENESS_SIDE,) * 2, Image.Resampling.BOX), np.int16).ravel()


def _summary(sample: Sample) -> str:
    boxes = "; ".join(f"{box.title} " + " ".join(f"{value:.6g}" for value in box.corners) for box in sample.boxes[:20])
    return f"{sample.name}  {boxes or sample.caption}".strip()


class _Comparer:
    def __init__(self, opened: RecordSet, job: Job, checked: Checked, watch: Watch) -> None:
        self._opened, self._job, self._dataset, self._watch = opened, job, checked.dataset, watch
        self._ours = opened.files[0].manifest is not None
        self._kept = np.flatnonzero(checked.facts["kept"]).tolist()
        self._by_key: dict[object, list[int]] = defaultdict(list)
        for index in self._kept:
            entry = self._dataset.entries[index]
            name = entry.sample.name
            for key in (name, ("base", name.rpartition("/")[2]), (entry.verdict or Verdict()).digest):
                self._by_key[key].append(index)
        self._likenesses: np.ndarray | None = None
        self._lines: dict[int, list[int]] = defaultdict(list)
        self._seen: set[int] = set()
        self.differences = Packed(Difference)

    def _source_likeness(self, entry: Entry) -> "np.ndarray":
        verdict = entry.verdict or Verdict()
        data = read_image(f"{self._job.images}/{entry.sample.name}")[0]
        return _likeness(render(data, verdict, shrunk(Shaping.of(self._job).place(verdict.width, verdict.height), 256)))

    def _alike(self, record: Record) -> list[int]:
        if not self._kept or not (picture := record.picture(256)):
            return []
        if self._likenesses is None:
            rows = []
            for index in self._kept:
                rows.append(self._source_likeness(self._dataset.entries[index]))
                self._watch.report("compare", len(rows), len(self._kept))
            self._likenesses = np.stack(rows)
        distances = np.abs(self._likenesses - _likeness(picture)).mean(axis=1)
        return [
            self._kept[place] for place in np.flatnonzero(distances <= min(distances.min() + 0.05, _SAME_WITHIN_LEVELS))
        ]

    def _match(self, record: Record) -> int | None:
        sample, name = record.sample, record.sample.name.replace("\\", "/")
        same_bytes = self._by_key.get(digest_of(record.stored.data), [])
        found = self._by_key.get(name) or self._by_key.get(("base", name.rpartition("/")[2]), [])
        if len(found) > 1:
            found = [index for index in found if index in same_bytes] or found
        if not found and not self._ours:
            found = same_bytes or self._alike(record)
        if len(found) > 1:  # Copies of one picture: take one that is still free, and whose labels agree.
            found = sorted(
                found,
                key=lambda index: (
                    index in self._seen,
                    any(differences(self._dataset.entries[index].result, sample, False)),
                ),
            )
        self._seen.update(found[:1])
        return found[0] if found else None

    def _same_picture(self, record: Record, entry: Entry) -> bool:
        verdict = entry.verdict or Verdict()
        if record.stored.form == "absent" or digest_of(record.stored.data) == verdict.digest:
            return True
        if self._ours and Shaping.of(self._job).keeps_bytes(verdict):
            return False
        picture = record.picture(256)
        return (
            picture is not None
            and float(np.abs(_likeness(picture) - self._source_likeness(entry)).mean()) <= _SAME_WITHIN_LEVELS
        )

    def _report(
        self, code: str, message: str, entry_index: int | None, record_index: int | None, found: Sample | None
    ) -> None:
        problem = Problem(code, message) if record_index is None else self._opened.problem(record_index, code, message)
        source = ""
        if entry_index is not None:
            sample = self._dataset.entries[entry_index].sample
            file = sample.file and str(Path(self._dataset.problems.folder, sample.file))
            problem = replace(problem, file=file or problem.file, line=sample.line, image=sample.name, offset=None)
            if not self._lines:
                for place, line in enumerate(self._dataset.lines):
                    self._lines[line.entry].append(place)
            source = " | ".join(
                filter(None, (self._dataset.lines[place].text for place in self._lines[entry_index][:20]))
            ) or _summary(sample)
        elif found:
            problem = replace(problem, image=found.name or None)
        self.differences.append(Difference(problem, source, _summary(found) if found else ""))

    def run(self) -> int:
        found: dict[int, list[int]] = defaultdict(list)
        samples, entries = Packed(Sample), self._dataset.entries
        for record in self._opened:
            samples.append(record.sample)
            if (index := self._match(record)) is None:
                self._report("record-extra", tr("No label belongs to this record."), None, record.index, record.sample)
            else:
                found[index].append(record.index)
                if not self._same_picture(record, entries[index]):
                    self._report(
                        "record-differs", tr("The record holds another picture."), index, record.index, record.sample
                    )
            self._watch.report("compare", record.index + 1, len(self._opened))
        names = self._names_for_ids(found, samples)
        for index, places in found.items():
            for message in self._label_differences(entries[index].result, [samples[place] for place in places], names):
                self._report("record-differs", message, index, places[0], samples[places[0]])
        manifest = self._opened.files[0].manifest
        if not manifest or len(self._opened.files) >= len(
            manifest.shards
        ):  # Else the others may be in the other shards.
            for index in self._kept:
                if index not in found:
                    self._report("record-missing", tr("No record holds this image."), index, None, None)
        return len(found)

    def _names_for_ids(self, found: dict[int, list[int]], samples: Packed[Sample]) -> dict[int | None, str]:
        """Records with bare ids may number named classes their own way. Each id then means the name it mostly has."""
        if self._job.label_map or any(name.isdecimal() for name in self._dataset.classes):
            return {}
        votes: Counter[tuple[int | None, str]] = Counter()
        for index, places in found.items():
            ours, theirs = self._dataset.entries[index].result, samples[places[0]]
            pairs = zip(theirs.labelled, ours.labelled, strict=False)
            votes.update((label.id, mine.title) for label, mine in pairs if label.name is None)
        names: dict[int | None, str] = {}
        for (class_id, name), _ in votes.most_common():
            if class_id not in names and name not in names.values():
                names[class_id] = name
        return names

    def _label_differences(self, wanted: Sample, records: list[Sample], names: dict[int | None, str]) -> Iterator[str]:
        found = records[0]
        if len(records) > 1 and self._dataset.task == "detection" and all(len(one.boxes) == 1 for one in records):
            found = replace(found, boxes=tuple(box for one in records for box in one.boxes))  # A record per box.
        elif len(records) > 1:
            yield tr("{count} records hold this image.", count=len(records))
        if names:
            classes = tuple(Label(label.name or names.get(label.id, label.title), label.id) for label in found.classes)
            boxes = tuple(replace(box, name=box.name or names.get(box.id, box.title)) for box in found.boxes)
            found = replace(found, classes=classes, boxes=boxes)
        tolerance = 1e-6 if self._ours else _BOX_TOLERANCE_PX / min(wanted.width, wanted.height)
        yield from differences(wanted, found, self._ours or bool(self._job.label_map), min(tolerance, 0.02))


def compare(opened: RecordSet, given: Job, watch: Watch) -> Comparison:
    job = job_for_comparing(opened, given)
    with Workers(watch) as workers:
        checked = check_images(job, read_for_preview(job, watch), workers, watch)
    comparer = _Comparer(opened, job, checked, watch)
    left_out = Problems(problem for problem in checked.dataset.problems if problem.action in ("skipped", "dropped"))
    return Comparison(comparer.run(), comparer.differences, left_out)
