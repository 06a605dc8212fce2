"""What is searched: the images of a dataset or of records, and the parts of them that have a class."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from xxhash import xxh3_64_intdigest

from ..model.geometry import Corners, Size
from ..model.problem import Problem
from ..processes.pool import Workers

NO_IMAGE = 0
WHOLE_IMAGE = -1
NO_CLASS = -1
_EVERYTHING = (0.0, 0.0, 1.0, 1.0)


class SourceImage(Protocol):
    """One image, which is sent to a worker to be drawn there."""

    @property
    def number(self) -> int: ...

    @property
    def file_bytes(self) -> int: ...

    def size(self) -> Size:
        """Its whole width and height, as it is drawn. Raises ImageError."""

    def draw(self, max_side: int) -> Image.Image:
        """Grey or RGB, and never enlarged. Raises ImageError and OSError."""


class Region(NamedTuple):
    """One row of `Regions`."""

    image: int
    class_name: str
    box: int = WHOLE_IMAGE
    place: int = WHOLE_IMAGE
    corners: Corners = _EVERYTHING
    is_written: bool = True


class Regions(NamedTuple):
    """Whole images or boxes, as columns that are sorted by image. An image with several classes has a row for each.

    `boxes` has a box's index in its image's labels, and `places` its place among the boxes that are written. `corners` are
    fractions of the image as it is drawn. `classes` count into `class_names`.
    """

    images: NDArray[np.int32]
    boxes: NDArray[np.int32]
    places: NDArray[np.int32]
    corners: NDArray[np.float32]
    classes: NDArray[np.int32]
    class_names: Sequence[str]
    written: NDArray[np.bool_]

    @classmethod
    def of(cls, regions: Iterable[Region]) -> Self:
        class_numbers: dict[str, int] = {}
        row_type = np.dtype([("numbers", np.int32, 4), ("corners", np.float32, 4), ("written", bool)])

        def as_row(region: Region) -> tuple[object, ...]:
            class_number = class_numbers.setdefault(region.class_name, len(class_numbers))
            return (region.image, region.box, region.place, class_number), region.corners, region.is_written

        rows = np.fromiter(map(as_row, regions), row_type)
        images, boxes, places, classes = rows["numbers"].T
        return cls(images, boxes, places, rows["corners"], classes, list(class_numbers), rows["written"])

    def take(self, chosen: NDArray[np.bool_]) -> Self:
        columns = {name: column[chosen] for name, column in self._asdict().items() if name != "class_names"}
        return self._replace(**columns)

    @classmethod
    def whole(cls, images: NDArray[np.intp]) -> Self:
        """These images, without their classes."""
        count = len(images)
        return cls(
            images=images.astype(np.int32),
            boxes=np.full(count, WHOLE_IMAGE, np.int32),
            places=np.full(count, WHOLE_IMAGE, np.int32),
            corners=np.tile(np.array(_EVERYTHING, np.float32), (count, 1)),
            classes=np.full(count, NO_CLASS, np.int32),
            class_names=(),
            written=np.ones(count, bool),
        )


def drawn_otherwise(keys: NDArray[np.uint64], how: str) -> NDArray[np.uint64]:
    """The keys of images that are not simply drawn as TensorFlow decodes their bytes."""
    return np.where(keys == NO_IMAGE, keys, keys ^ np.uint64(xxh3_64_intdigest(how.encode())))


class Source(Protocol):
    """Images by their numbers.

    `keys` has a hash of each one's bytes and of how they are drawn, or NO_IMAGE. Results are cached by it. `problems` tell
    of those without a key, unless something else does.
    """

    keys: NDArray[np.uint64]
    problems: tuple[Problem, ...]

    def name(self, number: int) -> str: ...

    def images(self, wanted: NDArray[np.bool_]) -> Iterator[SourceImage]:
        """Those that are `wanted`, in the order of their numbers. Each must have a key."""

    def labelled_regions(self, workers: Workers) -> Regions:
        """Each box, or else each class of a whole image. There are none if the labels are of another kind."""
