"""The geometry that takes a source image, and everything drawn on it, into its record."""

from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from .geometry import Corners, Size
from .image_info import ImageInfo
from .levels import Levels


class Transform(Struct, frozen=True, kw_only=True, array_like=True, gc=False):
    """Where each pixel of a source image lands.

    The stored pixels are turned upright by their EXIF `orientation`, which gives `source_size`. They are then scaled to
    `scaled_size`, and laid at (`left`, `top`) on a canvas of `size`. A negative offset crops, and a positive one pads.
    """

    source_size: Size
    scaled_size: Size
    size: Size
    left: int = 0
    top: int = 0
    orientation: int = 1

    @property
    def scale_x(self) -> float:
        return self.scaled_size[0] / self.source_size[0]

    @property
    def scale_y(self) -> float:
        return self.scaled_size[1] / self.source_size[1]

    @property
    def transposes(self) -> bool:
        """Whether turning upright swaps rows and columns. It does so before it mirrors."""
        return self.orientation > 4

    @property
    def stored_size(self) -> Size:
        """The size of the pixels before they are turned."""
        width, height = self.source_size
        return (height, width) if self.transposes else (width, height)

    @property
    def changes_nothing(self) -> bool:
        return self.orientation == 1 and self.source_size == self.scaled_size == self.size

    @property
    def mirrors_x(self) -> bool:
        return self.orientation in (2, 3, 6, 7)

    @property
    def mirrors_y(self) -> bool:
        return self.orientation in (3, 4, 7, 8)

    @property
    def visible(self) -> Corners:
        """The part of the upright source that is on the canvas, in the source's pixels."""
        return (
            max(0, -self.left / self.scale_x),
            max(0, -self.top / self.scale_y),
            min(self.source_size[0], (self.size[0] - self.left) / self.scale_x),
            min(self.source_size[1], (self.size[1] - self.top) / self.scale_y),
        )

    def upright(self, corners: Corners) -> Corners:
        """A box on the stored pixels, as a box on the upright source."""
        left, top, right, bottom = corners
        width, height = self.source_size
        if self.transposes:
            left, top, right, bottom = top, left, bottom, right
        if self.mirrors_x:
            left, right = width - right, width - left
        if self.mirrors_y:
            top, bottom = height - bottom, height - top
        return left, top, right, bottom

    def to_stored_frame(self, corners: Corners) -> Corners:
        """The reverse of `upright`."""
        orientation = {6: 8, 8: 6}.get(self.orientation, self.orientation)  # The other turns undo themselves.
        return replace(self, source_size=self.stored_size, orientation=orientation).upright(corners)

    def onto_canvas(self, corners: Corners) -> Corners:
        """A box on the visible part of the upright source, as a box on the canvas."""
        left, top, right, bottom = corners
        scale_x = self.scale_x
        scale_y = self.scale_y
        return (
            max(0.0, left * scale_x + self.left),
            max(0.0, top * scale_y + self.top),
            min(self.size[0], right * scale_x + self.left),
            min(self.size[1], bottom * scale_y + self.top),
        )

    def source_fractions(self, corners: Corners) -> Corners:
        """A box on the canvas, as fractions of the upright source."""
        left, top, right, bottom = corners
        width, height = self.scaled_size
        return (
            (left - self.left) / width,
            (top - self.top) / height,
            (right - self.left) / width,
            (bottom - self.top) / height,
        )

    def for_counterpart(self, image: ImageInfo) -> "Transform":
        """The same view of an image that shows the same at another resolution. It stays that much larger or smaller."""
        x_ratio = image.width / self.source_size[0]
        y_ratio = image.height / self.source_size[1]

        def times_ratio(size: Size) -> Size:
            return max(1, round(size[0] * x_ratio)), max(1, round(size[1] * y_ratio))

        return Transform(
            source_size=image.size,
            scaled_size=times_ratio(self.scaled_size),
            size=times_ratio(self.size),
            left=round(self.left * x_ratio),
            top=round(self.top * y_ratio),
            orientation=image.orientation,
        )

    def for_thumbnail(self, max_side: int | None) -> "Transform":
        """The same view on a canvas whose longer side is at most `max_side`."""
        scale = min(1.0, max_side / max(self.size)) if max_side else 1.0
        return _centred(self, _scaled(self.scaled_size, scale), _scaled(self.size, scale))


def _scaled(size: Size, scale: float) -> Size:
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _centred(transform: Transform, scaled_size: Size, size: Size) -> Transform:
    left = (size[0] - scaled_size[0]) // 2
    top = (size[1] - scaled_size[1]) // 2
    return replace(transform, scaled_size=scaled_size, size=size, left=left, top=top)


class ResizeOptions(NamedTuple):
    """The size and form in which images are stored. `resize` is (width, height), and `raw` means bare RGB bytes.

    `levels` are the values of a 16-bit or float image that become 0 and 255.
    """

    resize: Size | None = None
    fit: str = "stretch"
    max_side: int | None = None
    quality: int = 95
    raw: bool = False
    levels: Levels | None = None

    def transform(self, image: ImageInfo) -> Transform:
        source = image.size
        unchanged = Transform(source_size=source, scaled_size=source, size=source, orientation=image.orientation)
        if self.resize is None:
            too_large = self.max_side and max(source) > self.max_side
            return unchanged.for_thumbnail(self.max_side) if too_large else unchanged
        if self.fit == "stretch":
            return _centred(unchanged, self.resize, self.resize)
        scales = (self.resize[0] / image.width, self.resize[1] / image.height)
        scale = min(scales) if self.fit == "pad" else max(scales)
        return _centred(unchanged, _scaled(source, scale), self.resize)

    def keeps_bytes(self, image: ImageInfo) -> bool:
        """Whether the file goes into its record as it is."""
        if self.raw or image.flaw or image.orientation != 1:
            return False
        if not (self.resize or self.max_side):
            return True
        return self.transform(image).changes_nothing

    def stored_format(self, image: ImageInfo) -> str:
        if self.raw:
            return "raw"
        return "jpeg" if image.format == "jpeg" or image.flaw == "lossy" else "png"
