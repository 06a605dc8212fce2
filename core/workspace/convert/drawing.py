"""A dataset's images for the window. One that cannot be drawn gets a hint, and raises nothing."""

from typing import NamedTuple

from msgspec.structs import replace
from PIL import Image

from ...checking.preview import draw_sample, draw_upright
from ...checking.sample import CheckRules
from ...images.limits import ImageError
from ...images.source import ImageSource
from ...images.targets import draw_target
from ...model.causes import CAUSES
from ...model.errors import StudioError
from ...model.image_info import BadImage, ImageInfo, ProbedImage
from ...model.keypoints import Skeleton
from ...model.language import tr
from ...model.sample import Sample
from .editable import UprightImage

_DRAWING_ERRORS = (ImageError, OSError, ValueError)  # The last is for a null character in a name.


class DrawnSample(NamedTuple):
    """A sample with its image as that will be stored. `hint` says why there is none, or no `target` in a pair."""

    sample: Sample
    image: Image.Image | None = None
    hint: str = ""
    target: Image.Image | None = None
    skeleton: Skeleton | None = None


def drawn_sample(
    images: ImageSource, sample: Sample, probed: ProbedImage | None, rules: CheckRules, max_side: int
) -> DrawnSample:
    if isinstance(probed, ImageInfo) and isinstance(
        probed.target, BadImage
    ):  # Like a bad image, it is not opened again.
        sample = replace(sample, target_image=None)
    try:
        _require_usable(probed)
        image, fitted = draw_sample(images, sample, rules, max_side)
    except _DRAWING_ERRORS as error:
        return DrawnSample(sample, hint=_hint(error))
    try:
        target = draw_target(fitted.target_image, max_side) if fitted.target_image else None
    except (StudioError, *_DRAWING_ERRORS):
        return DrawnSample(fitted, image, hint=tr(CAUSES["target-unusable"].title))
    return DrawnSample(fitted, image, target=target, skeleton=rules.details.skeleton)


def upright_image(
    images: ImageSource, name: str, probed: ProbedImage | None, rules: CheckRules, max_side: int | None
) -> UprightImage:
    try:
        _require_usable(probed)
        image, info = draw_upright(images, name, rules.resizing.levels, max_side)
    except _DRAWING_ERRORS as error:
        return UprightImage(hint=_hint(error))
    return UprightImage(image, info.size, orientation=info.orientation)


def _require_usable(probed: ProbedImage | None) -> None:
    """A bad image is not opened again, since it may be one that crashes the decoder."""
    if isinstance(probed, BadImage):
        raise ImageError(probed.code)


def _hint(error: Exception) -> str:
    if isinstance(error, ImageError):
        return tr(CAUSES[error.code].title)
    is_missing = isinstance(error, FileNotFoundError | NotADirectoryError | IsADirectoryError | ValueError)
    return tr(CAUSES["image-missing" if is_missing else "image-unreadable"].title)
