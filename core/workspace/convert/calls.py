"""What the Convert tab has child processes do. Imports are late, so that the window opens fast."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec import structs

from ...conversion.early_start import start_workers_early
from ...model.edits import Edits
from ...model.errors import StudioError
from ...model.job import Job
from ...model.labels import Labels
from ...model.problem_list import ProblemList
from ...model.progress import Progress
from ...model.stage_options import ReadOptions, TransformOptions, WriteOptions
from ...processes.pool import Workers
from .growth import BaseRequest, Earlier, Planned

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from ...checking.checked import CheckedDataset, ImageCheck
    from ...conversion.plan import Plan
    from ...conversion.report import Report
    from ...inspection.statistics import Chart


class ParsedLabels(NamedTuple):
    """Labels, and the problems that they have before any image is opened."""

    labels: Labels
    problems: ProblemList


class SampleSplits(NamedTuple):
    """Each sample's split as it will be written. A number counts into `names`, and is their count if it is not written."""

    numbers: NDArray[np.unsignedinteger]
    names: list[str]


class Summary(NamedTuple):
    """The charts of a checked dataset, and its plan without the shards, or the reason why there can be none."""

    charts: list[Chart]
    plan: Plan | None
    error: StudioError | None = None
    splits: SampleSplits | None = None
    earlier: Earlier | None = None


def parse_and_check(job: Job, edits: Edits, taken_labels: frozenset[Path], progress: Progress) -> ImageCheck:
    """Offers ParsedLabels as soon as there are some to show, and then checks the images."""
    from ...checking.label_problems import label_problems
    from ...dataset import resolve
    from ...labels.parse import parse_labels_for_preview

    def offer(labels: Labels) -> None:
        progress.offer(ParsedLabels(labels, label_problems(resolve(labels, edits))))

    options = ReadOptions.of(job)
    options = structs.replace(options, taken_labels=options.taken_labels | taken_labels)
    labels = parse_labels_for_preview(options, progress, WriteOptions.of(job).output, offer)
    offer(labels)
    return check(job, labels, edits, progress)


def check(job: Job, labels: Labels, edits: Edits, progress: Progress) -> ImageCheck:
    from ...checking.check import check_dataset
    from ...conversion.run import joined_cluster
    from ...dataset import resolve

    dataset = resolve(labels, edits)
    with Workers(progress) as workers, joined_cluster(job, workers):
        outcome = check_dataset(
            dataset, TransformOptions.of(job), workers, progress, worker_count=job.workers, for_editing=True
        )
    return outcome.checked.image_check


def summarise(job: Job, dataset: Planned, request: BaseRequest | None, progress: Progress) -> Summary:
    from ...inspection.statistics import charts_of
    from .planning import plan_with_earlier

    charts = charts_of(dataset.sample_index)
    try:
        plan, earlier = plan_with_earlier(job, dataset, request, progress)
    except StudioError as error:
        return Summary(charts, None, error)
    splits = SampleSplits(plan.split_numbers(len(dataset.sample_index)), [split.name for split in plan.splits])
    return Summary(charts, replace(plan, shards=[]), splits=splits, earlier=earlier)


def convert(job: Job, labels: Labels, edits: Edits, progress: Progress) -> tuple[Report, dict[str, dict[str, int]]]:
    """The report without its problems and changes, which the window has, and the label maps that are now at the output."""
    with Workers(progress) as workers:
        start_workers_early(job, workers, probes_ahead=False)
        from ...conversion.run import run_conversion
        from ...labels.parse import label_maps_near_output

        report = run_conversion(edits.samples.written_into(job, labels), workers, progress, previewed=(labels, edits))
    label_maps = label_maps_near_output(Path(job.output), report.classes) if job.output else {}
    return replace(
        report, problems=ProblemList(), _checked=None, _plan=None, _near_copies=None, changes=None
    ), label_maps


def save_report(path: Path, checked: CheckedDataset, plan: Plan | None, converted: bool, progress: Progress) -> Path:
    from ...inspection.web_page import write_dataset_report

    write_dataset_report(path, checked, plan.sample_counts() if plan else {}, converted)
    return path
