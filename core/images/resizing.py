"""The size and form in which images are stored, and where a source pixel lands."""

from typing import NamedTuple

from ..model.dataset import ImageInfo
from ..model.job import Job


class Transform(NamedTuple):
    """The image is scaled to `scaled_*` and laid at (left, top) on a canvas of width by height."""

    width: int
    height: int
    scaled_width: int
    scaled_height: int
    left: int = 0
    top: int = 0


class ResizeOptions(NamedTuple):
    resize: tuple[int, int] | None = None
    fit: str = "stretch"
    max_side: int | None = None
    quality: int = 95
    raw: bool = False

    @classmethod
    def of(cls, job: Job) -> "ResizeOptions":
        return cls(job.resize, job.fit, job.max_side, job.quality, job.layout == "raw")

    def place(self, width: int, height: int) -> Transform:
        if self.resize is None:
            if self.max_side and max(width, height) > self.max_side:
                scale = self.max_side / max(width, height)
                width, height = max(1, round(width * scale)), max(1, round(height * scale))
            return Transform(width, height, width, height)
        if self.fit == "stretch":
            return Transform(*self.resize, *self.resize)
        across, down = self.resize
        scale = (min if self.fit == "pad" else max)(across / width, down / height)
        width, height = max(1, round(width * scale)), max(1, round(height * scale))
        return Transform(across, down, width, height, (across - width) // 2, (down - height) // 2)

    def keeps_bytes(self, info: ImageInfo) -> bool:
        if self.raw or info.flaw or info.orientation != 1:
            return False
        size = info.width, info.height
        return not (self.resize or self.max_side) or self.place(*size)[:4] == size * 2

    def stored_format(self, info: ImageInfo) -> str:
        if self.raw:
            return "raw"
        return "jpeg" if info.format == "jpeg" or info.flaw == "lossy" else "png"
