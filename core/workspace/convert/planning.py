"""The plan of a previewed dataset, held against the earlier result. This runs in a child process."""

from ...conversion.changes import Changes
from ...conversion.plan import Plan, make_plan
from ...growing.matching import Match, match_samples
from ...growing.opening import open_base
from ...model.errors import StudioError
from ...model.job import Job
from ...model.progress import Progress
from ...model.stage_options import TransformOptions, WriteOptions
from ...tasks import TASKS
from .growth import BaseRequest, Earlier, Planned


def _is_worth_keeping(job: Job, dataset: Planned, match: Match) -> bool:
    """Not if the output held another dataset, or if it is being split for the first time."""
    base = match.base
    is_related = len(match.kept) > 0 or not base.ids.classes.keys().isdisjoint(dataset.classes)
    is_first_split = len(base.split_names) == 1 and len(job.split) > 1 and not base.shares
    return base.task == dataset.task and is_related and not is_first_split


def plan_with_earlier(
    job: Job, dataset: Planned, request: BaseRequest | None, progress: Progress
) -> tuple[Plan, Earlier | None]:
    """Raises StudioError if there can be no plan. An earlier result that cannot be used does not prevent one, but a named base does."""

    def plan(match: Match | None) -> Plan:
        options = (TransformOptions.of(job), WriteOptions.of(job))
        return make_plan(TASKS[dataset.task], dataset.sample_index, dataset.moved, *options, match)

    if request is None:
        return plan(None), None
    try:
        base = open_base(request.path, progress)
    except StudioError as error:
        if job.base:
            raise
        return plan(None), Earlier(request, error=error)
    match = match_samples(base, dataset.sample_index, dataset.images, progress)
    is_kept = _is_worth_keeping(job, dataset, match) if request.keep is None else request.keep
    made = plan(match if is_kept else None)
    counts = Changes(match, dataset.sample_index, made, dataset.classes).counts()
    return made, Earlier(
        request, is_kept, base.ids_for(dataset.task), dict(base.shares), counts, base.added_sources, base.grouping
    )
