"""What probing an image file finds: a usable image, or the reason why it is none."""

from msgspec import Struct

from .levels import ValueRange


class ImageInfo(Struct, frozen=True, kw_only=True, array_like=True, gc=False, tag=0):
    """A usable image file.

    `width` and `height` are those of the upright image, and `orientation` is its EXIF tag. `flaw` names the reason why
    the file cannot be stored as it is, and is empty if it can. `digest` is the file's 128-bit XXH3.

    Only a 16-bit or float image has a `value_range`. A TIFF with bands that are neither colour nor alpha has `kept_bands`:
    how many make its colours, and how many it has. The first image of a pair has what probing its `target` found.
    """

    format: str
    width: int
    height: int
    orientation: int = 1
    flaw: str = ""
    file_bytes: int = 0
    digest: bytes = b""
    is_transparent: bool = False
    is_animated: bool = False
    value_range: ValueRange | None = None
    kept_bands: tuple[int, int] | None = None
    has_more_pages: bool = False
    target: "ImageInfo | BadImage | None" = None

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    @property
    def stored_size(self) -> tuple[int, int]:
        """The width and height of the pixels as they lie in the file, before EXIF turns them."""
        return (self.height, self.width) if self.orientation > 4 else self.size


class BadImage(Struct, frozen=True, array_like=True, gc=False, tag=1):
    """An image file that cannot be used.

    `code` is the problem's. `detail` is the system's reason for an unreadable file, or the head of one that is no image.
    `bands` are those of a TIFF.
    """

    code: str
    detail: str = ""
    bands: int = 0


ProbedImage = ImageInfo | BadImage
