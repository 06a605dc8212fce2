"""The images on which rival readings are compared."""

from pathlib import Path

from msgspec.structs import replace

from ...images.limits import ImageError
from ...images.probe import probe_image
from ...images.render import render
from ...images.source import open_images
from ...model.image_info import BadImage
from ...model.language import tr
from ...model.rivals import Tie
from ...model.transform import ResizeOptions
from .drawing import DrawnSample


def draw_rivals(image_folder: Path, tie: Tie, max_side: int) -> list[list[DrawnSample]]:
    """Each rival's samples on the same upright images. Boxes are not fitted, so that one that overshoots is seen to."""
    images = open_images(image_folder)
    rows: list[list[DrawnSample]] = [[] for _ in tie.rivals]
    for samples in zip(*(rival.samples for rival in tie.rivals), strict=True):
        try:
            data = images.read(samples[0].name).data
            info = probe_image(data, decode=False)
            if isinstance(info, BadImage):
                raise ImageError(info.code)
            image = render(data, info, ResizeOptions().transform(info).for_thumbnail(max_side))
            drawn = [DrawnSample(replace(sample, size=info.size), image) for sample in samples]
        except (ImageError, OSError):  # The check says what is wrong with it.
            drawn = [DrawnSample(sample, hint=tr("Image cannot be opened")) for sample in samples]
        for row, drawn_sample in zip(rows, drawn, strict=True):
            row.append(drawn_sample)
    return rows
