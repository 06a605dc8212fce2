"""A check and a conversion, from start to end. Here a job is taken apart into each stage's options."""

from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import replace
from pathlib import Path

from ..checking.check import CheckOutcome
from ..checking.checked import CheckedDataset
from ..checking.diagnosis import likely_cause
from ..dataset import Dataset, resolve
from ..findings.job_check import check_and_search
from ..images.cache import cache_of
from ..images.joined_source import images_of
from ..labels.parse import parse_labels
from ..model.causes import CAUSES, EDIT_CODES
from ..model.disk import on_disk
from ..model.edits import Edits
from ..model.errors import StudioError
from ..model.job import Job
from ..model.labels import Labels
from ..model.language import tr_lazy
from ..model.progress import Progress
from ..model.stage_options import ReadOptions, TransformOptions, WriteOptions
from ..output.destination import Destination
from ..output.stage import Stage
from ..processes.cluster import join_cluster
from ..processes.pool import Workers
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


def _dataset(job: Job, progress: Progress) -> Dataset:
    labels = parse_labels(ReadOptions.of(job), progress, output=WriteOptions.of(job).output)
    _require_known_source(job, labels)
    return resolve(labels, Edits.of(job))


def _check(job: Job, dataset: Dataset, workers: Workers, progress: Progress, spool: Path | None = None) -> CheckOutcome:
    outcome = check_and_search(job, dataset, workers, progress, spool)
    return outcome._replace(checked=replace(outcome.checked, keeps_splits=not job.split))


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


def _plan(job: Job, checked: CheckedDataset) -> Plan:
    """Raises Refused if the job must write nothing."""
    dataset = checked.dataset
    plan = make_plan(dataset.task, checked.sample_index, dataset.moved, TransformOptions.of(job), WriteOptions.of(job))
    if refusal := _refusal(job, checked):
        refusal.report = Report.of(checked, plan)
        raise refusal
    return plan


def run_check(job: Job, workers: Workers, progress: Progress) -> Report:
    with joined_cluster(job, workers):
        outcome = _check(job, _dataset(job, progress), workers, progress)
    plan = _plan(job, outcome.checked)
    record_settings(outcome, plan, TransformOptions.of(job), WriteOptions.of(job))  # It refuses what converting would.
    return Report.of(outcome.checked, plan)


def run_conversion(job: Job, workers: Workers, progress: Progress, dataset: Dataset | None = None) -> Report:
    """With a previewed `dataset`, those very labels are written, whatever their files hold by now."""
    destination = Destination.of(WriteOptions.of(job))
    with Stage(destination) as stage, joined_cluster(job, workers, stage.scratch):
        if job.resume and stage.completed_earlier_run:  # What stands there now is this job's own.
            job = replace(job, overwrite=True, backup=False)
        require_room(job, destination, [])
        if dataset is None:
            dataset = _dataset(job, progress)
        dataset.labels.detected.require_one_reading()
        outcome = _check(job, dataset, workers, progress, stage.scratch)
        try:
            return write_output(job, outcome, _plan(job, outcome.checked), stage, workers, progress)
        except StudioError as error:
            if error.problem.code != "source-changed":
                raise
        # The file's times did not show the change, so nothing in the cache can be trusted.
        with closing(cache_of(images_of(dataset.labels))) as cache:
            cache.clear()
        outcome = _check(job, dataset, workers, progress, stage.scratch)
        return write_output(replace(job, resume=True), outcome, _plan(job, outcome.checked), stage, workers, progress)
