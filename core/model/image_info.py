"""What probing an image file finds: a usable image, or the reason why it is none."""

from msgspec import Struct


class ImageInfo(Struct, frozen=True, kw_only=True, array_like=True, gc=False, tag=0):
    """A usable image file.

    `width` and `height` are those of the upright image, and `orientation` is its EXIF tag. `flaw` names the reason why
    the file cannot be stored as it is, and is empty if it can. `digest` is the file's 128-bit XXH3.
    """

    format: str
    width: int
    height: int
    orientation: int = 1
    flaw: str = ""
    file_bytes: int = 0
    digest: bytes = b""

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
    """

    code: str
    detail: str = ""


ProbedImage = ImageInfo | BadImage
