"""Starting a large job's workers first of all, so that they import on one core while we import on another."""

import os
from contextlib import closing
from pathlib import Path

from ..checking.ahead import ProbesAhead
from ..images.cache import cache_of
from ..images.source import FolderImages
from ..model.disk import on_disk, split_at_archive
from ..model.job import Job
from ..model.stage_options import FindOptions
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


def may_check_by_resizing(job: Job) -> bool:
    """Whether a conversion finds damage in JPEGs while it resizes and writes them, so that each is decoded only once.

    A search, a strict job and a resumed one must know of all damage before anything is written.
    """
    resizes = bool(job.resize or job.max_side)
    return resizes and job.check == "full" and not (FindOptions.of(job).kinds or job.strict or job.resume)


def _decodes_whole_folder(job: Job) -> bool:
    """Whether the check will probably decode all the images in one folder."""
    if job.check != "full" or job.added_sources or job.start or job.count or not job.image_folder.is_dir():
        return False
    with closing(cache_of(FolderImages(str(job.image_folder)))) as cache:
        return cache.empty


def start_workers_early(job: Job, workers: Workers, probes_ahead: bool) -> ProbesAhead | None:
    """Start the workers' processes if the job is large and runs on this machine. If it helps, they probe ahead."""
    takes_many = job.count is None or job.count > FEW_IMAGES
    if not takes_many or job.scheduler or not _holds_many_files(job.image_folder):
        return None
    workers.start(job.workers)
    is_useful = probes_ahead and _decodes_whole_folder(job)
    ahead = ProbesAhead(FolderImages(str(job.image_folder)), workers) if is_useful else None
    workers.preload(f"{__package__}.units")
    return ahead
