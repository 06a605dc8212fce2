"""The images in records, as files."""

import errno
import os
import re
from collections.abc import Iterable
from typing import Self

from xxhash import xxh32_intdigest

from ..images.image_file import ImageFile, Stamp
from ..images.render import encode
from ..model.errors import StudioError
from .record import ImageSlot, Record
from .record_set import RecordSet

_NAME = re.compile(r"(?P<index>\d+)/(?P<key>.*)/(?P<number>\d+)", re.DOTALL)


class RecordImages:
    """An ImageSource over a set of records. An encoded image is given byte for byte, and raw pixels as a PNG.

    A name is the record's index, the key and the position in its list, as in 7/image/encoded/0. Stored file names
    would not do, since they may be absent or repeated.
    """

    def __init__(self, records: RecordSet) -> None:
        self._records = records
        self._last: Record | None = None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_last": None}

    def name_of(self, record: Record, slot: ImageSlot) -> str:
        """The name of one of a record's images. The record is kept, so that reading this name needs no second look."""
        self._last = record
        key, number = slot
        return f"{record.index}/{key}/{number}"

    def read(self, name: str) -> ImageFile:
        record, slot = self._find(name)
        image = record.image_in(slot)
        data = encode(image.draw(), "png") if image.stored.form == "raw" else image.stored.data
        return ImageFile(data, stamp=(len(data), record.offset, xxh32_intdigest(record.payload)))

    def stamp(self, name: str) -> Stamp:
        """This reads the image, because nothing else tells the size of its file."""
        return self.read(name).stamp

    def locate(self, name: str) -> str:
        match = _NAME.fullmatch(name)
        if match and int(match["index"]) < len(self._records):
            return f"{self._records.file_of(int(match['index'])).path}#{name}"
        return os.path.join(self._records.files[0].path.parent, name)

    def part(self, names: Iterable[str]) -> Self:
        return self

    def _find(self, name: str) -> tuple[Record, ImageSlot]:
        match = _NAME.fullmatch(name)
        if match and int(match["index"]) < len(self._records):
            record = self._record(int(match["index"]))
            slot = (match["key"], int(match["number"]))
            if slot in record.image_slots():
                return record, slot
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), name)

    def _record(self, index: int) -> Record:
        record = self._last
        if record is None or record.index != index:
            try:
                record = self._last = self._records[index]
            except StudioError as error:  # The file has changed since it was opened.
                raise OSError(errno.EIO, error.problem.message, error.problem.file) from error
        return record
