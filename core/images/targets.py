"""The second image of a pair, as its record has it."""

from typing import NamedTuple

from PIL import Image

from ..model.errors import StudioError
from ..model.geometry import Size
from ..model.image_info import ImageInfo
from ..model.language import tr_lazy
from ..model.source_file import TargetImage
from ..model.transform import Transform
from .limits import ImageError
from .render import encode, render
from .unchanged import read_unchanged


class StoredTarget(NamedTuple):
    data: bytes
    format: str
    size: Size


def _checked(target: TargetImage) -> tuple[bytes, ImageInfo, Transform]:
    if target.info is None or target.transform is None:
        raise ValueError(f"{target.file.name} has not been checked.")
    return read_unchanged(target.file, target.info.digest), target.info, target.transform


def draw_target(target: TargetImage, max_side: int | None) -> Image.Image:
    """A checked target image. Raises ImageError, and StudioError if its file has changed."""
    data, info, transform = _checked(target)
    return render(data, info, transform.for_thumbnail(max_side), levels=target.resizing.levels)


def stored_target(target: TargetImage) -> StoredTarget:
    """A checked target image as it goes into a record. Raises StudioError."""
    data, info, transform = _checked(target)
    image_format = target.resizing.stored_format(info)
    if info.flaw or not transform.changes_nothing:
        try:
            image = render(data, info, transform, levels=target.resizing.levels)
            data = encode(image, image_format, target.resizing.quality)
        except ImageError as error:
            message = tr_lazy("The image cannot be converted. Use the full check, or leave it out.")
            raise StudioError(message, error.code, target.file.path) from error
    return StoredTarget(data, image_format, transform.size)
