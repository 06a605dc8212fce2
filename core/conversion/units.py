"""Writing and verifying as a worker runs them, on one chunk of a shard."""

import os
from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from ..images.limits import ImageError
from ..images.probe import digest_of, probe_image
from ..images.source import ImageSource
from ..images.spool import take_spooled
from ..images.unchanged import read_checked_image
from ..layouts.encoder import RecordEncoder
from ..layouts.field import Content
from ..model.errors import StudioError
from ..model.image_info import ImageInfo
from ..model.language import tr_lazy
from ..model.packed import PackedList
from ..model.sample import Sample
from ..model.transform import ResizeOptions
from ..output.shard_writer import Chunk, ChunkPlace, make_chunk, read_chunk, write_in_pieces
from ..records.framing import FRAME_BYTES

_RAW_CHANNELS = 3


class RecordSettings(NamedTuple):
    """Everything besides the samples and their images that decides a shard's bytes."""

    encoder: RecordEncoder
    resizing: ResizeOptions
    compression: str


class WriteUnit(NamedTuple):
    """The samples of one chunk, with their images and their indices.

    The chunk goes to its `place` in the shard, if that is known, and else into a file of its own in `scratch`.
    """

    settings: RecordSettings
    source: ImageSource
    scratch: str
    samples: PackedList[Sample]
    images: PackedList[ImageInfo]
    indices: list[int]
    place: ChunkPlace | None = None


class Payloads(NamedTuple):
    """Each record's payload is its head and then its image. `image_hashes` are of the images that were encoded anew."""

    heads: list[bytes]
    images: list[bytes]
    image_hashes: "array[int]"


class WrittenChunk(NamedTuple):
    """A chunk in the file `path`, or else read back in its place. `image_hashes` are of the images that were encoded anew."""

    chunk: Chunk
    path: str | None
    image_hashes: "array[int]"


class VerifyUnit(NamedTuple):
    """A chunk in its shard, and what it should hold."""

    settings: RecordSettings
    place: ChunkPlace
    samples: PackedList[Sample]
    images: PackedList[ImageInfo]
    image_hashes: "array[int]"


def _raw_bytes(sample: Sample) -> int:
    return sample.width * sample.height * _RAW_CHANNELS


def _converted(unit: WriteUnit, name: str, image: ImageInfo, data: bytes) -> bytes:
    """The bytes that go into the record, for a file that cannot go in as it is. Raises StudioError."""
    if unit.scratch and (spooled := take_spooled(unit.scratch, image.digest)):
        return spooled
    from ..images.render import stored_bytes

    try:
        return stored_bytes(data, image, unit.settings.resizing)
    except ImageError as error:
        message = tr_lazy("The image cannot be converted. Use the full check, or leave it out.")
        raise StudioError(message, error.code, unit.source.locate(name)) from error


def _heads(
    unit: WriteUnit, images: list[ImageInfo], samples: list[Sample], stored: list[bytes], sizes: list[int]
) -> list[bytes]:
    formats = map(unit.settings.resizing.stored_format, images)
    source_ids = [index + 1 for index in unit.indices]
    return unit.settings.encoder.heads(list(map(Content, samples, stored, formats, source_ids)), sizes)


def measure_unit(unit: WriteUnit) -> list[int] | None:
    """The size of each of the unit's records, found without reading an image. None if only encoding can tell."""
    resizing = unit.settings.resizing
    samples = list(unit.samples)
    images = list(unit.images)
    if resizing.raw:
        sizes = list(map(_raw_bytes, samples))
    elif all(map(resizing.keeps_bytes, images)):
        sizes = [image.file_bytes for image in images]
    else:
        return None
    heads = _heads(unit, images, samples, [b""] * len(sizes), sizes)
    return [FRAME_BYTES + len(head) + size for head, size in zip(heads, sizes, strict=True)]


def payloads_of(unit: WriteUnit) -> Payloads:
    samples = list(unit.samples)
    images = list(unit.images)
    stored = []
    image_hashes = array("Q")
    for sample, image in zip(samples, images, strict=True):
        data = read_checked_image(unit.source, sample.name, image.digest, image.file_bytes)
        if not unit.settings.resizing.keeps_bytes(image):
            data = _converted(unit, sample.name, image, data)
            image_hashes.append(xxh3_64_intdigest(data))
        stored.append(data)
    return Payloads(_heads(unit, images, samples, stored, list(map(len, stored))), stored, image_hashes)


def encode_unit(unit: WriteUnit) -> tuple[bytes, Chunk, "array[int]"]:
    """A chunk's bytes, its description, and the hashes of the images that were encoded anew."""
    heads, images, image_hashes = payloads_of(unit)
    return *make_chunk([heads, images], unit.settings.compression), image_hashes


def _damaged(place: ChunkPlace) -> StudioError:
    return StudioError(tr_lazy("The record is damaged, or is another image's."), "record-differs", place.path)


def write_unit(unit: WriteUnit) -> WrittenChunk:
    data, chunk, image_hashes = encode_unit(unit)
    if place := unit.place:
        if len(data) != place.size:  # It would run into a chunk that has been read back already, or leave a gap.
            raise _damaged(place)
        with open(place.path, "r+b", buffering=0) as file:
            file.seek(place.offset)
            write_in_pieces(file, data)
        verify_unit(VerifyUnit(unit.settings, place, unit.samples, unit.images, image_hashes))
        return WrittenChunk(chunk, None, image_hashes)
    # Each try has a file of its own, because a worker that was given up for dead may still be writing.
    path = Path(unit.scratch, f"{os.urandom(8).hex()}.part")
    with path.open("wb", buffering=0) as file:
        write_in_pieces(file, data)
    return WrittenChunk(chunk, str(path), image_hashes)


def _is_right_image(
    stored: bytes, sample: Sample, source: ImageInfo, resizing: ResizeOptions, hashes: Iterator[int]
) -> bool:
    if resizing.keeps_bytes(source):
        return digest_of(stored) == source.digest
    if xxh3_64_intdigest(stored) != next(hashes):
        return False
    if resizing.raw:
        return len(stored) == _raw_bytes(sample)
    found = probe_image(stored)
    return isinstance(found, ImageInfo) and found.size == sample.size and ResizeOptions().keeps_bytes(found)


def verify_unit(unit: VerifyUnit) -> None:
    """Read a chunk back from its shard, and compare each record with its sample. Raises StudioError."""
    encoder, resizing, _ = unit.settings
    samples = list(unit.samples)
    payloads = read_chunk(unit.place)
    if payloads is None or len(payloads) != len(samples):
        raise _damaged(unit.place)
    hashes = iter(unit.image_hashes)
    found = encoder.read_back(payloads, samples)
    for place, (sample, image, stored) in enumerate(zip(samples, unit.images, found.images, strict=True)):
        difference = found.differences.get(place)
        if not difference and not _is_right_image(stored, sample, image, resizing, hashes):
            difference = tr_lazy("The record holds another image.")
        if difference:
            message = tr_lazy(
                "“{name}” was not read back as written. {difference}", name=sample.name, difference=difference
            )
            raise StudioError(message, "record-differs")
