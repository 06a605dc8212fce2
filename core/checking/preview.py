"""A dataset's images, drawn as they will be stored."""

from pathlib import Path

from msgspec.structs import replace
from PIL import Image

from ..images.limits import ImageError
from ..images.probe import probe_image
from ..images.render import render
from ..images.source import ImageSource, open_images
from ..model.image_info import BadImage, ImageInfo, ProbedImage
from ..model.levels import Levels
from ..model.sample import Sample
from ..model.transform import ResizeOptions
from .sample import CheckRules, fit_to_image


def _read(images: ImageSource, name: str) -> tuple[bytes, ImageInfo]:
    data = images.read(name).data
    image = probe_image(data, decode=False)
    if isinstance(image, BadImage):
        raise ImageError(image.code)
    return data, image


def _probe_quickly(images: ImageSource, name: str) -> ProbedImage:
    try:
        return _read(images, name)[1]
    except ImageError as error:
        return BadImage(error.code)
    except OSError as error:
        return BadImage("image-unreadable", error.strerror or "")


def draw_upright(
    images: ImageSource, name: str, levels: Levels | None, max_side: int | None
) -> tuple[Image.Image, ImageInfo]:
    """A whole image, whatever size it will be stored in. Raises ImageError and OSError."""
    data, image = _read(images, name)
    transform = ResizeOptions().transform(image).for_thumbnail(max_side)
    return render(data, image, transform, levels=levels, quick=True), image


def draw_sample(
    images: ImageSource, sample: Sample, rules: CheckRules, max_side: int | None
) -> tuple[Image.Image, Sample]:
    """The image of a sample that is not checked yet, and the sample fitted to it. Raises ImageError and OSError."""
    data, image = _read(images, sample.name)
    if sample.target_image:
        file = sample.target_image.file
        image = replace(image, target=_probe_quickly(open_images(Path(file.folder)), file.name))
    fitted, context = fit_to_image(0, sample, image, rules)
    transform = context.transform.for_thumbnail(max_side)
    return render(data, image, transform, levels=rules.resizing.levels), fitted
