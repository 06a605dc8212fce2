"""The forms in which a mask is given. These are plain values; `images/masks.py` turns them into pixels."""

from msgspec import Struct

from .geometry import Corners, Size, show_size
from .language import Text, tr_lazy
from .source_file import SourceFile

IGNORE = 255  # In a class mask, the pixels that a loss must pass over, as VOC and Cityscapes have it.
BACKGROUND = 0
_MAX_SIDES_AWAY = 10
_ALWAYS_NEAR_PX = 1000


class Polygons(Struct, frozen=True, array_like=True, gc=False, tag=0):
    """An object's outlines, each as x, y, x, y and so on. They are in the units of its box until that is fitted."""

    outlines: tuple[tuple[float, ...], ...]  # At least one, each of at least three points.

    @classmethod
    def of_rectangle(cls, corners: Corners) -> "Polygons":
        left, top, right, bottom = corners
        return cls(((left, top, right, top, right, bottom, left, bottom),))

    def why_undrawable(self, size: Size) -> Text | None:
        """pycocotools walks along an outline in fifths of a pixel, so one that goes far away would take all the memory."""
        reach = max(_MAX_SIDES_AWAY * max(size), _ALWAYS_NEAR_PX)
        if all(max(map(abs, outline)) <= reach for outline in self.outlines):
            return None
        return tr_lazy("A polygon reaches far outside the {image} image.", image=show_size(size))


class Rle(Struct, frozen=True, array_like=True, gc=False, tag=1):
    """An object's pixels in COCO's compressed run-length encoding. The runs must add up to `size`."""

    size: Size
    counts: bytes


class StoredMask(Struct, frozen=True, array_like=True, gc=False, tag=2):
    """A mask in a record: an image file or, if it has a `raw_size`, a byte for each pixel."""

    data: bytes
    raw_size: Size | None = None


class MaskFile(Struct, frozen=True, kw_only=True, array_like=True, gc=False, tag=3):
    """An image file whose pixels stand for classes.

    A pixel's *value* is its grey level or palette index. If the file `is_coloured` it is 0xRRGGBB, and with a `threshold`
    it is 1 from that grey level on and 0 below. `values` are those that occur and stand for a class, in the order of the
    row's classes. `ids` are what they are stored as, once the classes have their ids. Any other value is stored as IGNORE.
    `size` is the upright one, and `digest` is the file's 128-bit XXH3.
    """

    file: SourceFile
    digest: bytes
    size: Size
    values: tuple[int, ...]
    ids: tuple[int, ...] = ()
    is_coloured: bool = False
    threshold: int | None = None
    hides_values: bool = False  # Whether any other value than IGNORE itself occurs.


class PaintedMask(Struct, frozen=True, array_like=True, gc=False, tag=4):
    """A class mask that is painted on the background, one shape after the other, each with its value."""

    shapes: tuple[tuple[Polygons | Rle, int], ...]


ObjectMask = Polygons | Rle | StoredMask
ClassMask = MaskFile | PaintedMask | StoredMask
