"""Starting a large job's workers first of all, so that they import on one core while we import on another."""

import os
from pathlib import Path

from ..model.disk import on_disk, split_at_archive
from ..model.job import Job
from ..model.progress import Progress
from ..processes.pool import FEW_IMAGES, Workers

_LARGE_ARCHIVE_BYTES = 12_000_000


def _holds_many_files(folder: Path) -> bool:
    if split_at_archive(folder):
        return on_disk(folder).stat().st_size > _LARGE_ARCHIVE_BYTES
    file_count = 0
    for _, _, names in os.walk(folder):
        file_count += len(names)
        if file_count > FEW_IMAGES:
            return True
    return False


def start_workers_early(job: Job, progress: Progress) -> Workers:
    """The workers for a job. Their processes are starting already if the job is large and runs on this machine."""
    workers = Workers(progress)
    takes_many = job.count is None or job.count > FEW_IMAGES
    if takes_many and not job.scheduler and _holds_many_files(job.image_folder):
        workers.start(job.workers, preload=f"{__package__}.units")
    return workers
