"""A dataset's images, drawn as they will be stored."""

from msgspec.structs import replace
from PIL import Image

from ..images.limits import ImageError
from ..images.probe import probe_image
from ..images.render import render
from ..images.source import read_image
from ..model.dataset import Entry
from ..model.image_info import BadImage
from ..model.job import Job
from ..model.sample import Sample
from ..model.stage_options import resize_options
from .boxes import fit_boxes


def entry_image(job: Job, entry: Entry, max_side: int | None) -> tuple[Image.Image, Sample]:
    """The image and its labels in the same frame, also before the check. Raises ImageError and OSError."""
    data = read_image(f"{job.images}/{entry.sample.name}")[0]
    info = probe_image(data, decode=False)
    if isinstance(info, BadImage):
        raise ImageError(info.code)
    transform = resize_options(job).transform(info)
    boxes = fit_boxes(entry.sample, transform, job.stored_frame, lambda *_: None)
    sample = replace(entry.sample, boxes=boxes, size=transform.size, fractions=False)
    return render(data, info, transform.for_thumbnail(max_side)), sample
