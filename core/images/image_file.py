"""An image file as a source gives it."""

from msgspec import Struct

Stamp = tuple[int, int, int]  # It changes whenever a file's content does.


class ImageFile(Struct, frozen=True, gc=False):
    data: bytes
    stamp: Stamp
