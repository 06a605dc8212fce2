"""A check and a conversion, from start to end."""

from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import replace
from pathlib import Path

from ..checking.cache import ImageInfoCache
from ..checking.check import Checked, check_images
from ..labels.read import read_for_preview, read_labels
from ..model.dataset import Dataset
from ..model.errors import StudioError
from ..model.job import Job
from ..model.language import tr_lazy
from ..model.progress import Progress
from ..processes.cluster import join_cluster
from ..processes.pool import Workers
from .destination import Destination
from .output import encoder_for, example_record, write_output
from .plan import Plan, make_plan
from .report import Refused, Report, report_of
from .stage import Stage


def _joined_cluster(job: Job, workers: Workers, *shared: Path) -> AbstractContextManager[None]:
    return join_cluster(workers, job.scheduler, [job.image_folder, *shared]) if job.scheduler else nullcontext()


def _plan(job: Job, checked: Checked) -> Plan:
    """Raises Refused if the job must write nothing."""
    plan, problems = make_plan(job, checked.dataset.task, checked.sample_index), checked.dataset.problems
    problems.extend(plan.problems)
    report = report_of(checked, plan)
    decided = sum(len(places) for code, places in problems.groups().items() if code in ("left-out", "box-left-out"))
    faults = problems.count("skipped", "dropped", "repaired") - decided
    if not report.written:
        cause = checked.likely_cause() or (
            tr_lazy("Everything was left out.")
            if report.total
            else tr_lazy("The labels, or the slice taken of them, name no image.")
        )
        refusal = Refused(
            tr_lazy("Nothing can be written from {folder}. {cause}", folder=job.images, cause=cause), "nothing-to-write"
        )
    elif job.strict and faults:
        refusal = Refused(
            tr_lazy("Strict mode: {count:thing|things} would be skipped, dropped or repaired.", count=faults),
            "strict-tripped",
        )
    else:
        return plan
    refusal.report = report
    raise refusal


def run_check(job: Job, workers: Workers, progress: Progress) -> Report:
    with _joined_cluster(job, workers):
        checked = check_images(job, read_labels(job, progress), workers, progress)
    plan = _plan(job, checked)
    example_record(checked, encoder_for(job, checked, plan.layout))  # Refuses the keys that converting would.
    return report_of(checked, plan)


def run_preview(job: Job, progress: Progress) -> Checked:
    """Offers the dataset as soon as its labels are read, for thumbnails, and then checks its images."""
    progress.offer(dataset := read_for_preview(job, progress))
    dataset.lines = dataset.lines.take([])  # The caller has them now.
    with Workers(progress) as workers, _joined_cluster(job, workers):
        return check_images(job, dataset, workers, progress)


def run_conversion(job: Job, dataset: Dataset | None, workers: Workers, progress: Progress) -> Report:
    """With a previewed `dataset`, those very labels are written, whatever their files hold by now."""
    destination = Destination(job)
    with Stage(destination) as stage, _joined_cluster(job, workers, stage.scratch):
        destination.require_room()
        checked = check_images(job, dataset or read_labels(job, progress), workers, progress, stage.scratch)
        try:
            return write_output(job, checked, _plan(job, checked), stage, workers, progress)
        except StudioError as error:
            if error.problem.code != "source-changed":
                raise
        # The file's times did not show the change, so no remembered verdict can be trusted.
        with closing(ImageInfoCache(job.image_folder)) as cache:
            cache.forget()
        checked = check_images(job, checked.dataset, workers, progress, stage.scratch)
        return write_output(replace(job, resume=True), checked, _plan(job, checked), stage, workers, progress)
