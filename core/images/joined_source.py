"""The image files of a dataset that may have several sources."""

from collections.abc import Iterable
from typing import NamedTuple

from ..model.added_sources import ImageOrigins
from ..model.labels import Labels
from ..model.sample_ids import id_of
from .image_file import ImageFile, Stamp
from .source import ImageSource, open_images


class _JoinedImages(NamedTuple):
    """`sources` has one for each of the origins."""

    origins: ImageOrigins
    sources: list[ImageSource]

    def read(self, name: str) -> ImageFile:
        number, own_name = self.origins.find(name)
        return self.sources[number].read(own_name)

    def read_again(self, name: str, size: int) -> bytes:
        number, own_name = self.origins.find(name)
        return self.sources[number].read_again(own_name, size)

    def stamp(self, name: str) -> Stamp:
        number, own_name = self.origins.find(name)
        return self.sources[number].stamp(own_name)

    def locate(self, name: str) -> str:
        number, own_name = self.origins.find(name)
        return self.sources[number].locate(own_name)

    def part(self, names: Iterable[str]) -> "_JoinedImages":
        numbers_by_id = {}
        own_names: list[list[str]] = [[] for _ in self.sources]
        for name in names:
            number, own_name = self.origins.find(name)
            numbers_by_id[id_of(name)] = number
            own_names[number].append(own_name)
        parts = [source.part(names) for source, names in zip(self.sources, own_names, strict=True)]
        return _JoinedImages(ImageOrigins.of(self.origins.origins, numbers_by_id), parts)


def images_of(labels: Labels) -> ImageSource:
    """The images by the names that these labels give them."""
    if labels.origins is None:
        return open_images(labels.image_folder)
    return _JoinedImages(labels.origins, [open_images(origin.folder) for origin in labels.origins.origins])
