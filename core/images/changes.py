"""How a stored image differs from its file."""

from collections.abc import Iterator

from ..model.image_info import ImageInfo
from ..model.label_row import Note
from ..model.language import tr_lazy
from ..model.levels import Levels
from .probe import describe_dropped_parts, describe_flaw


def image_changes(image: ImageInfo, levels: Levels | None) -> Iterator[Note]:
    if image.flaw:
        yield "image-converted", describe_flaw(image, levels)
    if image.orientation != 1:
        yield "image-turned", tr_lazy("Stored upright (EXIF orientation {orientation}).", orientation=image.orientation)
    if image.value_range and (loss := image.value_range.describe_loss(levels)):
        yield "depth-lost", loss
    if dropped := describe_dropped_parts(image):
        yield "image-partial", dropped
