"""Writing and verifying as a worker runs them, on a few megabytes of one shard."""

import os
from array import array
from collections.abc import Mapping
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from ..images.limits import ImageError
from ..images.probe import digest_of, probe_image
from ..images.source import read_image
from ..layouts import LAYOUTS
from ..layouts.keys import Keys, recognise_keys
from ..layouts.layout import Content
from ..layouts.parsing import to_sample, values_of
from ..model.comparison import differences
from ..model.dataset import Entry
from ..model.errors import StudioError
from ..model.image_info import ImageInfo
from ..model.language import tr_lazy
from ..model.packed import PackedList
from ..model.transform import ResizeOptions
from ..records.compression import compress_piece, decompress_piece, piece_checksum
from ..records.example import Features, decode_example, encode_before_image
from ..records.framing import FRAME_BYTES, frame, payload_at


class RecordEncoder(NamedTuple):
    """Everything but the entries that decides a record's bytes."""

    layout: str
    resize_options: ResizeOptions
    compression: str
    rename_keys: Mapping[str, str]
    charset: Mapping[str, int]
    pad_text: int | None

    def features(self, entry: Entry, image: bytes, source_id: int) -> Features:
        kind = self.resize_options.stored_format(entry.image)
        features = LAYOUTS[self.layout].features(
            Content(entry.result, image, kind, source_id, self.charset, self.pad_text)
        )
        return (
            {self.rename_keys.get(key, key): value for key, value in features.items()} if self.rename_keys else features
        )

    def head(self, entry: Entry, image: bytes, image_bytes: int, source_id: int) -> bytes:
        """A record's payload up to its image."""
        key = LAYOUTS[self.layout].image_key
        return encode_before_image(self.features(entry, image, source_id), self.rename_keys.get(key, key), image_bytes)


class WriteUnit(NamedTuple):
    encoder: RecordEncoder
    images: str
    scratch: str
    entries: PackedList[Entry]
    indices: list[int]
    place: tuple[str, int] | None = None  # A file and an offset; without, the unit writes a part of its own.


class Part(NamedTuple):
    """A piece of a shard, at `path` or else in its place. `images` has a hash of each image that was encoded anew."""

    path: str | None
    frame_sizes: "array[int]"
    images: "array[int]"
    checksum: int


class VerifyUnit(NamedTuple):
    encoder: RecordEncoder
    path: str
    offset: int
    size: int
    entries: PackedList[Entry]
    images: "array[int]"


def _image(unit: WriteUnit, name: str, info: ImageInfo) -> bytes:
    resize_options, path = unit.encoder.resize_options, f"{unit.images}/{name}"
    try:
        data = read_image(path)[0]
    except (FileNotFoundError, ImageError):
        data = b""
    if digest_of(data) != info.digest:
        raise StudioError(tr_lazy("The image has changed since it was checked."), "source-changed", path)
    if resize_options.keeps_bytes(info):
        return data
    if os.path.exists(spooled := f"{unit.scratch}/{info.digest.hex()}"):
        return read_image(spooled)[0]
    from ..images.render import stored_bytes

    try:
        return stored_bytes(data, info, resize_options)
    except ImageError as fault:
        raise StudioError(
            tr_lazy("The image cannot be converted. Use the full check, or leave it out."), fault.args[0], path
        ) from fault


def measure_unit(unit: WriteUnit) -> int | None:
    """The bytes that the unit will write, without reading an image; None if only encoding can tell."""
    resize_options, total = unit.encoder.resize_options, 0
    for index, entry in zip(unit.indices, unit.entries, strict=True):
        info = entry.image
        if not (resize_options.raw or resize_options.keeps_bytes(info)):
            return None
        image_bytes = entry.width * entry.height * 3 if resize_options.raw else info.file_bytes
        total += FRAME_BYTES + len(unit.encoder.head(entry, b"", image_bytes, index + 1)) + image_bytes
    return total


def write_unit(unit: WriteUnit) -> Part:
    encoder = unit.encoder
    pieces: list[bytes] = []
    frame_sizes, images, checksum = array("I"), array("Q"), 0
    for index, entry in zip(unit.indices, unit.entries, strict=True):
        info = entry.image
        image = _image(unit, entry.sample.name, info)
        head = encoder.head(entry, image, len(image), index + 1)
        pieces += frame(head, image)
        frame_sizes.append(len(head) + len(image) + FRAME_BYTES)
        if not encoder.resize_options.keeps_bytes(info):
            images.append(xxh3_64_intdigest(image))
    data = b"".join(pieces)
    if encoder.compression != "none":
        data, checksum = compress_piece(data, encoder.compression), piece_checksum(data)
    # A part has a name of its own for each try, because a worker that was given up for dead may still be writing.
    path, offset = unit.place or (f"{unit.scratch}/{os.urandom(8).hex()}.part", 0)
    with open(path, "r+b" if unit.place else "wb") as file:
        file.seek(offset)
        file.write(data)
    return Part(None if unit.place else path, frame_sizes, images, checksum)


def _image_is_right(image: bytes, entry: Entry, resize_options: ResizeOptions, hashes: list[int]) -> bool:
    source = entry.image
    if resize_options.keeps_bytes(source):
        return digest_of(image) == source.digest
    if xxh3_64_intdigest(image) != hashes.pop():
        return False
    if resize_options.raw:
        return len(image) == entry.width * entry.height * 3
    stored = probe_image(image)
    return (
        isinstance(stored, ImageInfo)
        and resize_options._replace(resize=None, max_side=None).keeps_bytes(stored)
        and (
            stored.width,
            stored.height,
        )
        == (
            entry.width,
            entry.height,
        )
    )


def verify_unit(unit: VerifyUnit) -> int:
    """Read records back from their shard, as the viewer would, and compare them with their entries."""
    with open(unit.path, "rb", buffering=0) as file:
        file.seek(unit.offset)
        data = decompress_piece(file.read(unit.size), unit.encoder.compression)
    position, hashes = 0, unit.images.tolist()[::-1]
    keys: Keys | None = None
    for entry in unit.entries:
        payload = payload_at(data, position) or b""
        position += len(payload) + FRAME_BYTES
        features, wanted = decode_example(payload) or {}, entry.result
        keys = keys or recognise_keys([features], unit.encoder.rename_keys)
        found = to_sample(features, keys, {})
        images = values_of(features, keys.image, "bytes")
        difference = next(differences(wanted, found), None)
        if (found.name, found.width, found.height) != (wanted.name, wanted.width, wanted.height):
            difference = tr_lazy("The record is damaged, or is another image's.")
        elif not (images and _image_is_right(images[0], entry, unit.encoder.resize_options, hashes)):
            difference = tr_lazy("The record holds another image.")
        if difference:
            raise StudioError(
                tr_lazy("“{name}” was not read back as written. {difference}", name=wanted.name, difference=difference),
                "record-differs",
            )
    if position != len(data):
        raise StudioError(tr_lazy("The record is damaged, or is another image's."), "record-differs", unit.path)
    return len(unit.entries)
