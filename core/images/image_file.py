"""An image file as a source gives it."""

from typing import NamedTuple

Stamp = tuple[int, int, int]  # It changes whenever a file's content does.


class ImageFile(NamedTuple):
    data: bytes
    stamp: Stamp
