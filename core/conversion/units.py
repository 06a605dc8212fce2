"""Writing and verifying as a worker runs them, on a few megabytes of one shard."""

import os
from array import array
from collections.abc import Mapping
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from ..images.judge import digest_of, judge
from ..images.limits import Fault
from ..images.shaping import Shaping
from ..images.source import read_image
from ..layouts import LAYOUTS
from ..layouts.keys import Keys, recognise_keys
from ..layouts.layout import Content
from ..layouts.parsing import differences, to_sample, values_of
from ..model.dataset import Entry, Verdict
from ..model.errors import StudioError
from ..model.language import tr
from ..model.packed import Packed
from ..records.compression import compress_piece, decompress_piece, piece_checksum
from ..records.example import Features, decode_example, encode_before_picture
from ..records.framing import FRAME_BYTES, frame, payload_at


class Encoding(NamedTuple):
    """Everything but the entries that decides a record's bytes."""

    layout: str
    shaping: Shaping
    compression: str
    rename_keys: Mapping[str, str]
    charset: Mapping[str, int]
    pad_text: int | None

    def features(self, entry: Entry, picture: bytes, source_id: int) -> Features:
        kind = self.shaping.stored_format(entry.verdict or Verdict())
        features = LAYOUTS[self.layout].features(
            Content(entry.result, picture, kind, source_id, self.charset, self.pad_text)
        )
        return (
            {self.rename_keys.get(key, key): value for key, value in features.items()} if self.rename_keys else features
        )

    def head(self, entry: Entry, picture: bytes, picture_bytes: int, source_id: int) -> bytes:
        """A record's payload up to its picture."""
        key = LAYOUTS[self.layout].picture_key
        return encode_before_picture(
            self.features(entry, picture, source_id), self.rename_keys.get(key, key), picture_bytes
        )


class WriteUnit(NamedTuple):
    encoding: Encoding
    images: str
    scratch: str
    entries: Packed[Entry]
    indices: list[int]
    place: tuple[str, int] | None = None  # A file and an offset; without, the unit writes a part of its own.


class Part(NamedTuple):
    """A piece of a shard, at `path` or else in its place. `pictures` has a hash of each picture that was encoded anew."""

    path: str | None
    frame_sizes: "array[int]"
    pictures: "array[int]"
    checksum: int


class VerifyUnit(NamedTuple):
    encoding: Encoding
    path: str
    offset: int
    size: int
    entries: Packed[Entry]
    pictures: "array[int]"


def _picture(unit: WriteUnit, name: str, verdict: Verdict) -> bytes:
    shaping, path = unit.encoding.shaping, f"{unit.images}/{name}"
    try:
        data = read_image(path)[0]
    except (FileNotFoundError, Fault):
        data = b""
    if digest_of(data) != verdict.digest:
        raise StudioError(tr("The image has changed since it was checked."), "source-changed", path)
    if shaping.keeps_bytes(verdict):
        return data
    if os.path.exists(spooled := f"{unit.scratch}/{verdict.digest.hex()}"):
        return read_image(spooled)[0]
    from ..images.render import stored_bytes

    try:
        return stored_bytes(data, verdict, shaping)
    except Fault as fault:
        raise StudioError(
            tr("The image cannot be converted. Use the full check, or leave it out."), fault.args[0], path
        ) from fault


def measure_unit(unit: WriteUnit) -> int | None:
    """The bytes that the unit will write, without reading an image; None if only encoding can tell."""
    shaping, total = unit.encoding.shaping, 0
    for index, entry in zip(unit.indices, unit.entries, strict=True):
        verdict = entry.verdict or Verdict()
        if not (shaping.raw or shaping.keeps_bytes(verdict)):
            return None
        picture_bytes = entry.width * entry.height * 3 if shaping.raw else verdict.size
        total += FRAME_BYTES + len(unit.encoding.head(entry, b"", picture_bytes, index + 1)) + picture_bytes
    return total


def write_unit(unit: WriteUnit) -> Part:
    encoding = unit.encoding
    pieces: list[bytes] = []
    frame_sizes, pictures, checksum = array("I"), array("Q"), 0
    for index, entry in zip(unit.indices, unit.entries, strict=True):
        verdict = entry.verdict or Verdict()
        picture = _picture(unit, entry.sample.name, verdict)
        head = encoding.head(entry, picture, len(picture), index + 1)
        pieces += frame(head, picture)
        frame_sizes.append(len(head) + len(picture) + FRAME_BYTES)
        if not encoding.shaping.keeps_bytes(verdict):
            pictures.append(xxh3_64_intdigest(picture))
    data = b"".join(pieces)
    if encoding.compression != "none":
        data, checksum = compress_piece(data, encoding.compression), piece_checksum(data)
    # A part has a name of its own for each try, because a worker that was given up for dead may still be writing.
    path, offset = unit.place or (f"{unit.scratch}/{os.urandom(8).hex()}.part", 0)
    with open(path, "r+b" if unit.place else "wb") as file:
        file.seek(offset)
        file.write(data)
    return Part(None if unit.place else path, frame_sizes, pictures, checksum)


def _picture_is_right(picture: bytes, entry: Entry, shaping: Shaping, hashes: list[int]) -> bool:
    source = entry.verdict or Verdict()
    if shaping.keeps_bytes(source):
        return digest_of(picture) == source.digest
    if xxh3_64_intdigest(picture) != hashes.pop():
        return False
    if shaping.raw:
        return len(picture) == entry.width * entry.height * 3
    stored = judge(picture)
    return shaping._replace(resize=None, max_side=None).keeps_bytes(stored) and (stored.width, stored.height) == (
        entry.width,
        entry.height,
    )


def verify_unit(unit: VerifyUnit) -> int:
    """Read records back from their shard, as the viewer would, and compare them with their entries."""
    with open(unit.path, "rb", buffering=0) as file:
        file.seek(unit.offset)
        data = decompress_piece(file.read(unit.size), unit.encoding.compression)
    position, hashes = 0, unit.pictures.tolist()[::-1]
    keys: Keys | None = None
    for entry in unit.entries:
        payload = payload_at(data, position) or b""
        position += len(payload) + FRAME_BYTES
        features, wanted = decode_example(payload) or {}, entry.result
        keys = keys or recognise_keys([features], unit.encoding.rename_keys)
        found = to_sample(features, keys, {})
        pictures = values_of(features, keys.image, "bytes")
        difference = next(differences(wanted, found), None)
        if (found.name, found.width, found.height) != (wanted.name, wanted.width, wanted.height):
            difference = tr("The record is damaged, or is another image's.")
        elif not (pictures and _picture_is_right(pictures[0], entry, unit.encoding.shaping, hashes)):
            difference = tr("The record holds another picture.")
        if difference:
            raise StudioError(
                tr("“{name}” was not read back as written. {difference}", name=wanted.name, difference=difference),
                "record-differs",
            )
    if position != len(data):
        raise StudioError(tr("The record is damaged, or is another image's."), "record-differs", unit.path)
    return len(unit.entries)
