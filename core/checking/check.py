"""The check pass: a verdict for every image of a dataset, and what follows from it."""

import os
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from msgspec.structs import replace as replace_struct

from ..labels.label_map import read_charset
from ..model.dataset import Dataset, Entry
from ..model.job import Job
from ..model.language import tr, tr_lazy
from ..model.packed import PackedList
from ..model.problem import Problem
from ..model.problem_list import ProblemList
from ..model.progress import Progress
from ..model.sample_index import SampleIndex
from ..model.stage_options import resize_options
from ..processes.pool import FEW_IMAGES, Workers
from .cache import ImageInfoCache
from .findings import class_problems, copy_problems
from .unit import CheckResult, CheckUnit, Rules, check_unit

_FEW_BYTES = 12_000_000
_UNIT_BYTES = 3_000_000
_MAX_UNIT_IMAGES = 500


@dataclass
class Checked:
    """`facts["kept"]` says which of the dataset's entries will be written."""

    dataset: Dataset
    sample_index: SampleIndex

    @property
    def written(self) -> int:
        return int(self.sample_index["kept"].sum())

    def likely_cause(self) -> str | None:
        """The commonest reason for skipping that is not the user's own decision, with an example and its remedy."""
        problems, detected = self.dataset.problems, self.dataset.detected
        groups = [group for code, group in problems.groups().items() if code != "left-out"]
        if not groups or (places := groups[0])[0].action != "skipped":
            return None
        if places[0].code == "boxes-lost":  # Then the reason is why its boxes were dropped.
            places = next((more for more in groups if more[0].action == "dropped"), places)
        example = places[0]
        remedy = example.remedy
        if detected.better_folder and example.code in ("image-missing", "image-outside"):
            remedy = tr("Choose {folder} as the image folder.", folder=detected.better_folder)
        return tr(
            "{cause} ({count:,}). {example} {remedy}",
            cause=example.cause,
            count=len(places),
            example=example.describe(),
            remedy=remedy,
        )


def _mean_file_size(job: Job, entries: PackedList[Entry]) -> float:
    sizes = []
    for index in range(0, len(entries), len(entries) // FEW_IMAGES + 1):
        if not (entry := entries[index]).ruled_out:
            with suppress(OSError):  # The check itself will report it.
                sizes.append(os.path.getsize(job.image_folder / entry.sample.name))
    return sum(sizes) / len(sizes) if sizes else 0


def check_images(
    job: Job, dataset: Dataset, workers: Workers, progress: Progress, spool: Path | None = None
) -> Checked:
    """A dataset that was checked before can be checked again; only changed files are decoded."""
    entries, total = dataset.entries, len(dataset.entries)
    mean_size = _mean_file_size(job, entries)
    if total > FEW_IMAGES or total * mean_size > _FEW_BYTES or job.workers:
        workers.start(job.workers, check_unit.__module__)
    step = max(1, min(int(_UNIT_BYTES // (mean_size + 1)), _MAX_UNIT_IMAGES, total // 8))
    charset = frozenset(read_charset(Path(job.charset))) if job.charset else None
    spooling = str(spool) if spool and (job.resize or job.max_side) else None
    rules = Rules(
        str(job.images), job.check == "full", resize_options(job), job.stored_frame, charset, job.pad_text, spooling
    )

    def located(problem: Problem) -> Problem:
        return replace_struct(problem, file=problem.file and os.path.join(dataset.folder, problem.file))

    def units() -> Iterator[CheckUnit]:
        for first in range(0, total, step):
            some = entries.take(range(first, min(first + step, total)))
            yield CheckUnit(rules, first, some, {} if cache.empty else cache.get([entry.sample.name for entry in some]))

    def rescue(unit: CheckUnit) -> CheckResult:
        """Find the image that kills its worker, by trying them one at a time."""
        if len(unit.entries) == 1:
            return check_unit(unit._replace(crashed=True))
        whole = CheckResult(PackedList(Entry), SampleIndex(), [], [])
        singles = (
            unit._replace(first=unit.first + at, entries=unit.entries.take([at])) for at in range(len(unit.entries))
        )
        for result in workers.map(check_unit, singles, rescue):
            whole.entries.extend(result.entries)
            whole.sample_index.extend(result.sample_index)
            whole.problems.extend(result.problems)
            whole.learnt.extend(result.learnt)
        return whole

    checked, sample_index = PackedList(Entry, compressed=True), SampleIndex()
    problems = ProblemList(islice(dataset.problems, dataset.label_problem_count))
    with closing(ImageInfoCache(job.image_folder)) as cache:
        progress.report("check", 0, total)
        for result in workers.map(check_unit, units(), rescue):
            checked.extend(result.entries)
            sample_index.extend(result.sample_index)
            problems.extend(map(located, result.problems))
            cache.put(result.learnt)
            progress.report("check", len(checked), total)

    for problem in copy_problems(sample_index, lambda index: checked[index].sample, job.drop_duplicates, not job.split):
        problems.append(located(problem))
        progress.stop_if_cancelled()
    problems.extend(class_problems(sample_index, [name for name in sample_index.titles if name in dataset.classes]))
    if job.check == "quick":
        problems.append(Problem("check-quick", tr_lazy("Only the images' headers and end markers were checked.")))
    return Checked(replace(dataset, entries=checked, problems=problems), sample_index)
