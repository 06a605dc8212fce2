"""Starting a large job's workers first of all, so that they import on one core while we import on another."""

import os
from itertools import islice

from ..model.job import Job
from ..model.progress import Progress
from ..processes.pool import FEW_IMAGES, Workers


def start_workers_early(job: Job, progress: Progress) -> Workers:
    workers = Workers(progress)
    files = (name for _, _, names in os.walk(job.images) for name in names)
    wanted = job.count is None or job.count > FEW_IMAGES
    if wanted and not job.scheduler and any(islice(files, FEW_IMAGES, None)):
        workers.start(job.workers, f"{__package__}.units")
    return workers
