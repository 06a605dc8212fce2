"""A dataset's pictures, drawn as they will be stored."""

from msgspec.structs import replace
from PIL import Image

from ..images.judge import judge
from ..images.limits import Fault
from ..images.render import render, shrunk
from ..images.shaping import Shaping
from ..images.source import read_image
from ..model.dataset import Entry
from ..model.job import Job
from ..model.sample import Sample
from .boxes import fit_boxes


def entry_picture(job: Job, entry: Entry, max_side: int | None) -> tuple[Image.Image, Sample]:
    """The picture and its labels in the same frame, also before the check. Raises Fault and OSError."""
    data = read_image(f"{job.images}/{entry.sample.name}")[0]
    verdict = judge(data, decode=False)
    if verdict.fault:
        raise Fault(verdict.fault)
    placement = Shaping.of(job).place(verdict.width, verdict.height)
    boxes = fit_boxes(entry.sample, verdict, placement, job.stored_frame, lambda *_: None)
    sample = replace(entry.sample, boxes=boxes, width=placement.width, height=placement.height, fractions=False)
    return render(data, verdict, shrunk(placement, max_side)), sample
