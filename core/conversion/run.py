"""A check and a conversion, from start to end."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

from ..checking.cache import VerdictCache
from ..checking.check import FEW_IMAGES, Checked, check_images
from ..labels.read import list_images, read_for_preview, read_labels
from ..model.dataset import Dataset
from ..model.errors import StudioError, from_os_error
from ..model.job import Job
from ..model.language import tr
from ..model.watch import Watch
from ..processes.cluster import join_cluster
from ..processes.pool import Workers
from .destination import Destination
from .output import encoding_for, example_record, write_output
from .plan import Plan, make_plan
from .report import Refused, Report, report_of
from .stage import Stage

_WORKER_CODE = f"{__package__}.units"


@contextmanager
def _workers_for(job: Job, watch: Watch, *shared: Path) -> Iterator[Workers]:
    try:
        with Workers(watch) as workers, ExitStack() as stack:
            if job.scheduler:
                stack.enter_context(join_cluster(workers, job.scheduler, [job.image_folder, *shared]))
            yield workers
    except OSError as error:
        raise from_os_error(error) from error


def _read(job: Job, workers: Workers, watch: Watch) -> Dataset:
    listing = list_images(job, watch)
    if len(listing.images) > FEW_IMAGES and not (job.count and job.count <= FEW_IMAGES):
        workers.start(job.workers, _WORKER_CODE)  # They get ready while the labels are read.
    return read_labels(job, watch, listing)


def _plan(job: Job, checked: Checked) -> Plan:
    """Raises Refused if the job must write nothing."""
    plan, problems = make_plan(job, checked.dataset.task, checked.facts), checked.dataset.problems
    problems.extend(plan.problems)
    report = report_of(checked, plan)
    decided = sum(len(places) for code, places in problems.groups().items() if code in ("left-out", "box-left-out"))
    faults = problems.count("skipped", "dropped", "repaired") - decided
    if not report.written:
        cause = checked.likely_cause() or (
            tr("Everything was left out.")
            if report.total
            else tr("The labels, or the slice taken of them, name no image.")
        )
        refusal = Refused(
            tr("Nothing can be written from {folder}. {cause}", folder=job.images, cause=cause), "nothing-to-write"
        )
    elif job.strict and faults:
        refusal = Refused(
            tr("Strict mode: {count:thing|things} would be skipped, dropped or repaired.", count=faults),
            "strict-tripped",
        )
    else:
        return plan
    refusal.report = report
    raise refusal


def run_check(job: Job, watch: Watch) -> Report:
    with _workers_for(job, watch) as workers:
        checked = check_images(job, _read(job, workers, watch), workers, watch)
    plan = _plan(job, checked)
    example_record(checked, encoding_for(job, checked, plan.layout))  # Refuses the keys that converting would.
    return report_of(checked, plan)


def run_preview(job: Job, watch: Watch) -> Checked:
    """Offers the dataset as soon as its labels are read, for thumbnails, and then checks its images."""
    with _workers_for(job, watch) as workers:
        watch.offer(dataset := read_for_preview(job, watch))
        dataset.lines = dataset.lines.take([])  # The caller has them now.
        return check_images(job, dataset, workers, watch)


def run_conversion(job: Job, dataset: Dataset | None, watch: Watch) -> Report:
    """With a previewed `dataset`, those very labels are written, whatever their files hold by now."""
    destination = Destination(job)
    try:
        with Stage(destination) as stage, _workers_for(job, watch, stage.scratch) as workers:
            destination.require_room()
            checked = check_images(job, dataset or _read(job, workers, watch), workers, watch, stage.scratch)
            try:
                return write_output(job, checked, _plan(job, checked), stage, workers, watch)
            except StudioError as error:
                if error.problem.code != "source-changed":
                    raise
            # The file's times did not show the change, so no remembered verdict can be trusted.
            with closing(VerdictCache(job.image_folder)) as cache:
                cache.forget()
            checked = check_images(job, checked.dataset, workers, watch, stage.scratch)
            return write_output(replace(job, resume=True), checked, _plan(job, checked), stage, workers, watch)
    except OSError as error:
        raise from_os_error(error) from error
