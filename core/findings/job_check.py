"""The check of a job's dataset, with the search that the job asks for."""

from dataclasses import replace

from ..checking.check import CheckOutcome, check_dataset
from ..dataset import Dataset
from ..model.job import Job
from ..model.progress import Progress
from ..model.stage_options import FindOptions, TransformOptions
from ..processes.pool import Workers


def check_and_search(
    job: Job,
    dataset: Dataset,
    workers: Workers,
    progress: Progress,
    defers: bool = False,
    ahead: dict[str, bytes] | None = None,
) -> CheckOutcome:
    options = FindOptions.of(job)
    outcome = check_dataset(
        dataset,
        TransformOptions.of(job),
        workers,
        progress,
        worker_count=job.workers,
        defers=defers,
        ahead=ahead,
        for_editing=bool(options.kinds),  # A left-out image may link two others, here as in the window.
    )
    if not options.kinds:
        return outcome
    from .dataset_source import DatasetSource
    from .search import find_bad_data

    findings = find_bad_data(DatasetSource(outcome.checked), options, progress)
    return outcome._replace(checked=replace(outcome.checked, findings=findings))
