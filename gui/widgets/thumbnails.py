"""An image with its labels, in the form in which Qt draws it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from PySide6.QtGui import QImage, QPainter

from ...core.model.colours import ClassColours, LegendEntry
from ...core.model.geometry import Size
from ...core.model.keypoints import Skeleton
from ...core.model.sample import Sample

if TYPE_CHECKING:  # Pillow is imported late, so that the window opens sooner.
    from PIL import Image

PLACEHOLDER_SIZE = (4, 3)
_STRIP_ROWS = 256
_SAMPLE_BYTES = 2000
_BOX_BYTES = 200
_KEYPOINT_BYTES = 100


@dataclass
class Thumbnail:
    """A sample with its decoded image, at the size that was asked for.

    `hint` says why there is no image, and `badge` why the sample is not written, such as "Left out". `focus` is the
    place of the box to stress among the sample's boxes. `payload` is whatever else a detail pane needs.

    A source leaves the masks in the sample, and gives a pair's second image as `target`. From those, `composed` makes the
    `mask` with its `legend`, or an image that `is_pair`.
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
    skeleton: Skeleton | None = None
    target: QImage | None = None
    legend: tuple[LegendEntry, ...] = ()
    is_pair: bool = False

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
        box_bytes = sum(_BOX_BYTES + _KEYPOINT_BYTES * len(box.keypoints) for box in self.sample.boxes)
        return pixel_bytes + _SAMPLE_BYTES + box_bytes


class ThumbnailSource(NamedTuple):
    """The `size` images that a grid can show. `thumbnail(index, max_side_px)` is called on a background thread."""

    size: int = 0
    thumbnail: Callable[[int, int], Thumbnail] = lambda index, max_side_px: Thumbnail(Sample(name=""))


class Drawn(Protocol):
    """A sample as either workspace draws it."""

    @property
    def sample(self) -> Sample: ...
    @property
    def image(self) -> "Image.Image | None": ...
    @property
    def hint(self) -> str: ...
    @property
    def target(self) -> "Image.Image | None": ...
    @property
    def skeleton(self) -> Skeleton | None: ...


def thumbnail_of(drawn: Drawn, colours: ClassColours) -> Thumbnail:
    return Thumbnail(
        sample=drawn.sample,
        image=to_qimage(drawn.image) if drawn.image else None,
        hint=drawn.hint,
        colours=colours,
        skeleton=drawn.skeleton,
        target=to_qimage(drawn.target) if drawn.target else None,
    )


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
