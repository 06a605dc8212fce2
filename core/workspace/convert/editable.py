"""A sample in the form in which the editor shows and changes it."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from ...model.geometry import Corners, Size
from ...model.status import Status

if TYPE_CHECKING:  # Pillow is imported late, so that the window opens sooner.
    from PIL import Image


class ImageRef(NamedTuple):
    """A sample by its index or, if `is_unlabelled`, an image by its place in `labels.unlabelled`.

    The place of an image stays the same when an edit labels it, whereas its index as a sample changes with later edits.
    """

    number: int
    is_unlabelled: bool = False


class UprightImage(NamedTuple):
    """An image turned upright, and neither resized nor cropped by the job. Without an image, `hint` says why.

    `size` is that of the whole image, of which `image` may be a smaller copy. `orientation` is its EXIF tag.
    """

    image: Image.Image | None = None
    size: Size | None = None
    hint: str = ""
    orientation: int = 1


class EditableBox(Struct, frozen=True):
    """A box in pixels of the upright image. `id` is None if its class is not written, and `source` if the box is new.

    The corners are always in order. `is_reversed` says that the labels have them the wrong way round.
    """

    corners: Corners
    name: str
    id: int | None = None
    source: int | None = None
    is_reversed: bool = False


class EditableSample(Struct, frozen=True, kw_only=True):
    """An image's labels under the edits, with every box, written or not. `status` is None while it is unlabelled."""

    name: str
    size: Size | None = None
    boxes: tuple[EditableBox, ...] = ()
    classes: tuple[str, ...] = ()
    text: str | None = None
    split: str | None = None
    status: Status | None = None
    is_edited: bool = False
    is_left_out: bool = False  # By itself, and not with its class or as a duplicate.
