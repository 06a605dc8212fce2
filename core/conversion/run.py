"""A check and a conversion, from start to end. Here a job is taken apart into each stage's options."""

import logging
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import replace
from pathlib import Path

from ..checking.ahead import ProbesAhead
from ..checking.check import CheckOutcome
from ..checking.checked import CheckedDataset
from ..checking.diagnosis import likely_cause
from ..dataset import Dataset, resolve
from ..findings.job_check import check_and_search
from ..growing.base import Base
from ..growing.matching import match_samples
from ..images.cache import cache_of
from ..images.joined_source import images_of
from ..labels.parse import parse_labels
from ..model.causes import CAUSES, EDIT_CODES
from ..model.disk import on_disk
from ..model.edits import Edits
from ..model.errors import StudioError
from ..model.job import Job
from ..model.labels import EarlierIds, Labels
from ..model.language import tr_lazy
from ..model.problem import Problem
from ..model.progress import Progress
from ..model.stage_options import ReadOptions, TransformOptions, WriteOptions
from ..output.destination import Destination
from ..output.stage import Stage
from ..processes.cluster import join_cluster
from ..processes.pool import Workers
from .changes import Changes
from .early_start import may_check_by_resizing
from .output import record_settings, require_room, write_output
from .plan import Plan, make_plan
from .report import Refused, Report


def joined_cluster(job: Job, workers: Workers, *shared: Path) -> AbstractContextManager[None]:
    """Inside it, `workers` are those of the job's cluster, if it names one."""
    folders = [job.images, *(source["images"] for source in job.added_sources)]
    return join_cluster(workers, job.scheduler, [*map(on_disk, folders), *shared]) if job.scheduler else nullcontext()


def _require_known_source(job: Job, labels: Labels) -> None:
    """Raises StudioError if edits count the boxes of labels that the job does not name, and several sets fit."""
    counts_boxes = any("source" in box for edit in job.edits.values() for box in edit.get("boxes", ()))
    rivals = [other for other in labels.detected.alternatives if other.paths and other.format not in ("masks", "pairs")]
    if counts_boxes and rivals and labels.detected.labels.paths and not job.label_paths:
        message = tr_lazy(
            "The edits count the boxes of one set of labels, but both {first} and {second} fit. Name the labels in the job.",
            first=labels.detected.labels.paths[0].name,
            second=rivals[0].paths[0].name,
        )
        raise StudioError(message, "labels-ambiguous")


def _labels(job: Job, progress: Progress) -> Labels:
    labels = parse_labels(ReadOptions.of(job), progress, output=WriteOptions.of(job).output)
    _require_known_source(job, labels)
    return labels


def _base(job: Job, progress: Progress) -> Base | None:
    return _open_base(Path(job.base), progress) if job.base else None


def _open_base(path: Path, progress: Progress) -> Base:
    from ..growing.opening import open_base  # Late, since the code that reads records takes long to import.

    return open_base(path, progress)


def _resolve(labels: Labels, edits: Edits, base: Base | None) -> Dataset:
    return resolve(labels.with_earlier_ids(base.ids_for(labels.task) if base else EarlierIds()), edits)


def _check(
    job: Job,
    dataset: Dataset,
    base: Base | None,
    workers: Workers,
    progress: Progress,
    ahead: dict[str, bytes],
    defers: bool = False,
) -> CheckOutcome:
    outcome = check_and_search(job, dataset, workers, progress, defers, ahead)
    is_dealt = job.split or (base and base.shares)
    return outcome._replace(checked=replace(outcome.checked, keeps_splits=not is_dealt))


def _refusal(job: Job, checked: CheckedDataset) -> Refused | None:
    if not checked.written:
        cause = likely_cause(checked)
        if not cause and len(checked):
            cause = tr_lazy("Everything was left out.")
        cause = cause or tr_lazy("The labels, or the slice taken of them, name no image.")
        message = tr_lazy("Nothing can be written from {folder}. {cause}", folder=job.images, cause=cause)
        return Refused(message, "nothing-to-write")
    if not job.strict:
        return None
    groups = checked.problems.groups().items()
    unwanted = sum(len(group) for code, group in groups if CAUSES[code].action != "noted" and code not in EDIT_CODES)
    unwanted += sum(edit.id in checked.dataset.edits.samples.changed for edit in checked.dataset.stale_edits)
    if not unwanted:
        return None
    message = tr_lazy("Strict mode: {count:thing|things} would be skipped, dropped or repaired.", count=unwanted)
    return Refused(message, "strict-tripped")


def _plan(
    job: Job, outcome: CheckOutcome, base: Base | None, workers: Workers, progress: Progress
) -> tuple[Plan, Report]:
    """The plan, and the report of what it will write. Raises Refused if the job must write nothing."""
    checked = outcome.checked
    dataset = checked.dataset
    options = (TransformOptions.of(job), WriteOptions.of(job))
    match = match_samples(base, checked.sample_index, images_of(dataset.labels), progress) if base else None
    plan = make_plan(dataset.task, checked.sample_index, dataset.moved, *options, match)
    report = Report.of(checked, plan)
    if refusal := _refusal(job, checked):
        refusal.report = report
        raise refusal
    settings = record_settings(outcome, plan, *options)  # A check refuses what converting would.
    if match:
        from .changed_keys import diff_with_base

        changes = Changes(match, checked.sample_index, plan, dataset.classes)
        report.problems.extend([*match.base.problems, *changes.problems()])
        report.changes = diff_with_base(changes, outcome, settings, workers, progress)
    return plan, report


def _lost_by_replacing(
    destination: Destination, checked: CheckedDataset, plan: Plan, progress: Progress
) -> list[Problem]:
    """How an output without a base differs from the one that it replaces."""
    try:
        replaced = _open_base(destination.output, progress)
    except StudioError as error:
        progress.stop_if_cancelled()
        logging.getLogger(__name__).info("Replacing output that cannot be compared: %s", error)
        return []
    match = match_samples(replaced, checked.sample_index, None, progress)
    return list(Changes(match, checked.sample_index, plan, checked.dataset.classes).problems())


def run_check(job: Job, workers: Workers, progress: Progress, ahead: ProbesAhead | None) -> Report:
    base = _base(job, progress)
    with joined_cluster(job, workers):
        dataset = _resolve(_labels(job, progress), Edits.of(job), base)
        outcome = _check(job, dataset, base, workers, progress, ahead.stop() if ahead else {})
        _, report = _plan(job, outcome, base, workers, progress)
    return report


def run_conversion(
    job: Job,
    workers: Workers,
    progress: Progress,
    ahead: ProbesAhead | None = None,
    previewed: tuple[Labels, Edits] | None = None,
) -> Report:
    """With `previewed` labels, those very ones are written, whatever their files hold by now."""
    destination = Destination.of(WriteOptions.of(job))
    with Stage(destination) as stage, joined_cluster(job, workers, stage.scratch):
        if job.resume and stage.completed_earlier_run:  # What stands there now is this job's own.
            job = replace(job, overwrite=True, backup=False)
        is_replacing = bool(require_room(job, destination, []))
        base = _base(job, progress)
        dataset = _resolve(*(previewed or (_labels(job, progress), Edits.of(job))), base)
        dataset.labels.detected.require_one_reading()
        probed = ahead.stop() if ahead else {}

        def check_and_write(job: Job, defers: bool = False) -> Report:
            outcome = _check(job, dataset, base, workers, progress, probed, defers)
            plan, report = _plan(job, outcome, base, workers, progress)
            if is_replacing and base is None:
                report.problems.extend(_lost_by_replacing(destination, outcome.checked, plan, progress))
            return write_output(job, outcome, plan, report, stage, workers, progress)

        if may_check_by_resizing(job):
            try:
                return check_and_write(job, defers=True)
            except StudioError as error:  # A damaged image changes the plan, and may be the cause of any other error.
                progress.stop_if_cancelled()
                logging.getLogger(__name__).info("Starting again, with every image decoded first: %s", error)
        try:
            return check_and_write(job)
        except StudioError as error:
            if error.problem.code != "source-changed":
                raise
        # The file's times did not show the change, so nothing in the cache can be trusted.
        with closing(cache_of(images_of(dataset.labels))) as cache:
            cache.clear()
        report = check_and_write(replace(job, resume=True))
        return report if job.resume else replace(report, resumed_shards=0)  # No earlier run left those.
