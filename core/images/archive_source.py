"""Image files in a ZIP archive."""

import os
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ..model.archive import not_found, open_archive
from ..model.archive_entry import Entry, read_entry
from .image_file import ImageFile, Stamp
from .limits import MAX_FILE_BYTES, ImageError


class _ListedImages(NamedTuple):
    """Some of an archive's images, with their places in it."""

    archive: str
    changed_at: int
    entries: Mapping[str, Entry | None]

    def read(self, name: str) -> ImageFile:
        entry = self._entry(name)
        if entry.size > MAX_FILE_BYTES:
            raise ImageError("image-too-large")
        return ImageFile(read_entry(self.archive, name, entry), (entry.size, self.changed_at, entry.crc))

    def stamp(self, name: str) -> Stamp:
        entry = self._entry(name)
        return entry.size, self.changed_at, entry.crc

    def locate(self, name: str) -> str:
        return os.path.join(self.archive, name)

    def part(self, names: Iterable[str]) -> "_ListedImages":
        return self

    def _entry(self, name: str) -> Entry:
        if entry := self.entries.get(name):
            return entry
        raise not_found(self.locate(name))


class ArchiveImages(NamedTuple):
    """The images in a ZIP archive, under its folder `prefix`, which is "" or ends in "/"."""

    archive: str
    prefix: str

    def read(self, name: str) -> ImageFile:
        return self.part([name]).read(name)

    def stamp(self, name: str) -> Stamp:
        return self.part([name]).stamp(name)

    def locate(self, name: str) -> str:
        return os.path.join(self.archive, self.prefix + name)

    def part(self, names: Iterable[str]) -> _ListedImages:
        archive = open_archive(self.archive)
        entries = {name: archive.files.get(archive.own_name(self.prefix + name)) for name in names}
        return _ListedImages(self.archive, archive.changed_at, entries)
