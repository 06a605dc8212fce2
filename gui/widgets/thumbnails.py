"""An image with its labels, in the form in which Qt draws it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtGui import QColor, QImage, QPainter

from ...core.model.colours import ClassColours
from ...core.model.geometry import Size
from ...core.model.sample import Box, Sample

if TYPE_CHECKING:  # These are imported late, so that the window opens sooner.
    import numpy as np
    from numpy.typing import NDArray
    from PIL import Image

PLACEHOLDER_SIZE = (4, 3)
_STRIP_ROWS = 256
_SAMPLE_BYTES = 2000
_BOX_BYTES = 200
_MAX_MASK_VALUE = 255
_MASK_ARGB = 0x88FFFFFF  # Keeps a colour, and makes it about half transparent.
_TRANSPARENT = 0


@dataclass
class Thumbnail:
    """A sample with its decoded image, at the size that was asked for.

    `hint` says why there is no image, and `badge` why the sample is not written, such as "Left out". `focus` is the
    place of the box to stress among the sample's boxes. `payload` is whatever else a detail pane needs.
    """

    sample: Sample
    image: QImage | None = None
    mask: QImage | None = None
    hint: str = ""
    badge: str = ""
    is_edited: bool = False
    has_problem: bool = False
    focus: int | None = None
    colours: ClassColours = field(default_factory=ClassColours)
    payload: Any = None

    @property
    def size(self) -> Size:
        """The size of the frame to draw. Boxes without an image are drawn on an empty frame of the sample's size."""
        if self.image:
            return self.image.width(), self.image.height()
        if self.sample.boxes and self.sample.size:
            return self.sample.size
        return PLACEHOLDER_SIZE

    @property
    def memory_bytes(self) -> int:
        """An estimate of the memory that it takes."""
        pixel_bytes = sum(image.sizeInBytes() for image in (self.image, self.mask) if image)
        return pixel_bytes + _SAMPLE_BYTES + _BOX_BYTES * len(self.sample.boxes)


class ThumbnailSource(NamedTuple):
    """The `size` images that a grid can show. `thumbnail(index, max_side_px)` is called on a background thread."""

    size: int = 0
    thumbnail: Callable[[int, int], Thumbnail] = lambda index, max_side_px: Thumbnail(Sample(name=""))


def to_qimage(image: "Image.Image") -> QImage:
    """A copy in the format that is the fastest to draw.

    It is made in strips. All of a large photo at once would need two more copies, and hold the GIL for up to 100 ms.
    """
    copy = QImage(image.width, image.height, QImage.Format.Format_RGB32)
    with QPainter(copy) as painter:
        for top in range(0, image.height, _STRIP_ROWS):
            strip = image.crop((0, top, image.width, min(image.height, top + _STRIP_ROWS))).convert("RGB")
            data = strip.tobytes()
            bytes_per_line = 3 * strip.width
            painter.drawImage(0, top, QImage(data, *strip.size, bytes_per_line, QImage.Format.Format_RGB888))
    return copy


def mask_image(mask: "NDArray[np.uint8]", objects: Sequence[Box] = (), colours: ClassColours | None = None) -> QImage:
    """A translucent image of a mask, in the colours of its classes.

    A value of 0 is clear. Any other is a class id or, given `objects`, the number of one of them, counted from 1.
    """
    colours = colours or ClassColours()
    table = [colours.of(box.title, box.id) for box in objects[:_MAX_MASK_VALUE]]
    table += [colours.of("", class_id) for class_id in range(len(table) + 1, _MAX_MASK_VALUE + 1)]
    height, width = mask.shape
    data = mask.tobytes()
    view = QImage(data, width, height, width, QImage.Format.Format_Indexed8)
    view.setColorTable([_TRANSPARENT] + [QColor(colour).rgb() & _MASK_ARGB for colour in table])
    return view.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
