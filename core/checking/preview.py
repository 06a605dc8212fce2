"""A dataset's images, drawn as they will be stored."""

from msgspec.structs import replace
from PIL import Image

from ..images.limits import ImageError
from ..images.probe import probe_image
from ..images.render import render, shrunk
from ..images.resizing import ResizeOptions
from ..images.source import read_image
from ..model.dataset import Entry
from ..model.job import Job
from ..model.sample import Sample
from .boxes import fit_boxes


def entry_image(job: Job, entry: Entry, max_side: int | None) -> tuple[Image.Image, Sample]:
    """The image and its labels in the same frame, also before the check. Raises ImageError and OSError."""
    data = read_image(f"{job.images}/{entry.sample.name}")[0]
    info = probe_image(data, decode=False)
    if info.fault:
        raise ImageError(info.fault)
    transform = ResizeOptions.of(job).place(info.width, info.height)
    boxes = fit_boxes(entry.sample, info, transform, job.stored_frame, lambda *_: None)
    sample = replace(entry.sample, boxes=boxes, width=transform.width, height=transform.height, fractions=False)
    return render(data, info, shrunk(transform, max_side)), sample
