"""A file that goes with an image: its mask, or the target of a pair."""

import os

from msgspec import Struct

from .image_info import ImageInfo
from .transform import ResizeOptions, Transform


class SourceFile(Struct, frozen=True, array_like=True, gc=False):
    """A file by its `name` in the image source at `folder`."""

    folder: str
    name: str

    @property
    def path(self) -> str:
        return os.path.join(self.folder, self.name)


class TargetImage(Struct, frozen=True, kw_only=True, array_like=True, gc=False):
    """The second image of a pair. Its `info`, and how it is stored, are known once the sample is checked."""

    file: SourceFile
    info: ImageInfo | None = None
    transform: Transform | None = None
    resizing: ResizeOptions = ResizeOptions()
