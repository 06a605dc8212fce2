"""The sizes of a few images, as evidence for how their labels are meant."""

from collections.abc import Iterable
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

from ..images.size import read_size
from ..model.geometry import Size
from .context import ParseContext
from .sampling import most

_MAX_IMAGES_MEASURED = 60
_MAX_PHOTO_ASPECT = 1.8  # 16:9, and a little more.
_MAX_SQUARE_ASPECT = 1.15
_MIN_PHOTO_HEIGHT_PX = 100
_MIN_SURE_PHOTO_HEIGHT_PX = 200


class ImageSizes:
    """The upright sizes of the first images that are asked for, so that every reading is judged on the same ones."""

    def __init__(self, context: ParseContext, label_path: Path) -> None:
        self._matcher = context.matcher
        self._root = context.listing.root
        self._label_folder = str(label_path.parent)
        self._sizes: dict[int, Size | None] = {}

    @classmethod
    def shared(cls, context: ParseContext, label_path: Path) -> "ImageSizes":
        return context.remember((cls, label_path), partial(cls, context, label_path))

    def of(self, name: str) -> Size | None:
        """The size of the image that a label's name means. None if it is not found, unreadable, or one too many."""
        image = self._matcher.find(name, self._label_folder).image if self._matcher.knows(name) else -1
        if image >= 0 and image not in self._sizes and len(self._sizes) < _MAX_IMAGES_MEASURED:
            self._sizes[image] = read_size(self._root / self._matcher.names[image])
        return self._sizes.get(image)

    def are_photos(self, names: Iterable[str]) -> bool:
        """Whether the images are too large, and too nearly square, to be crops of a word."""
        sizes = self._first_sizes(names)
        return most(
            height >= _MIN_SURE_PHOTO_HEIGHT_PX and width <= _MAX_PHOTO_ASPECT * height for width, height in sizes
        )

    def _first_sizes(self, names: Iterable[str]) -> list[Size]:
        return list(filter(None, map(self.of, islice(names, _MAX_IMAGES_MEASURED))))

    def are_word_crops(self, names: Iterable[str]) -> bool | None:
        """Whether the images are shaped like lines of text rather than photos. None if their sizes do not tell."""
        sizes = self._first_sizes(names)
        if not sizes:
            return None
        aspect = median(width / height for width, height in sizes)
        if aspect > _MAX_PHOTO_ASPECT:
            return True
        # A small image that is a little wider than high may be a thumbnail as well as a short word.
        is_small = median(height for _, height in sizes) < _MIN_PHOTO_HEIGHT_PX
        return None if is_small and aspect > _MAX_SQUARE_ASPECT else False
