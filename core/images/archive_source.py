"""Image files in a ZIP archive."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from msgspec import msgpack

from ..model.archive import not_found, open_archive
from ..model.archive_entry import Entry, read_entry
from .image_file import ImageFile, Stamp
from .limits import MAX_FILE_BYTES, ImageError

_decode_state = msgpack.Decoder(tuple[bytes, int, dict[str, Entry | None]]).decode


class _ListedImages:
    """Some of an archive's images, with their places in it."""

    def __init__(self, archive: str, changed_at: int, entries: dict[str, Entry | None]) -> None:
        self.archive = archive
        self.changed_at = changed_at
        self.entries = entries

    def __getstate__(self) -> bytes:
        """Pickling the entries one by one would take several times as long."""
        return msgpack.encode((os.fsencode(self.archive), self.changed_at, self.entries))

    def __setstate__(self, state: bytes) -> None:
        archive, self.changed_at, self.entries = _decode_state(state)
        self.archive = os.fsdecode(archive)

    def read(self, name: str) -> ImageFile:
        entry = self._entry(name)
        if entry.size > MAX_FILE_BYTES:
            raise ImageError("image-too-large")
        return ImageFile(read_entry(self.archive, name, entry), self._stamp_of(entry))

    def read_again(self, name: str, size: int) -> bytes:
        return self.read(name).data

    def stamp(self, name: str) -> Stamp:
        return self._stamp_of(self._entry(name))

    def _stamp_of(self, entry: Entry) -> Stamp:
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
    """The images in a ZIP archive, under a `folder` in it, which may be ""."""

    archive: str
    folder: str

    def read(self, name: str) -> ImageFile:
        return self.part([name]).read(name)

    def read_again(self, name: str, size: int) -> bytes:
        return self.read(name).data

    def stamp(self, name: str) -> Stamp:
        return self.part([name]).stamp(name)

    def locate(self, name: str) -> str:
        return os.path.join(self.archive, self.folder, name)

    def part(self, names: Iterable[str]) -> _ListedImages:
        archive = open_archive(self.archive)
        prefix = f"{archive.own_name(self.folder)}/".removeprefix("/")
        entries = {name: archive.files.get(prefix + name) for name in names}
        return _ListedImages(self.archive, archive.changed_at, entries)
