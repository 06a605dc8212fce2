"""Writing and verifying as a worker runs them, on one chunk of a shard."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ..images.limits import ImageError
from ..images.probe import digest_of, probe_image
from ..images.source import ImageSource
from ..images.unchanged import read_checked_image
from ..layouts.encoder import RecordEncoder
from ..layouts.field import Content
from ..model.errors import StudioError
from ..model.image_info import ImageInfo
from ..model.language import tr_lazy
from ..model.packed import PackedList
from ..model.sample import Sample
from ..model.transform import ResizeOptions
from ..output.shard_writer import Chunk, make_chunk, not_read_back, payloads_in, write_in_pieces

_RAW_CHANNELS = 3


class RecordSettings(NamedTuple):
    """Everything besides the samples and their images that decides a shard's bytes."""

    encoder: RecordEncoder
    resizing: ResizeOptions
    compression: str


class WriteUnit(NamedTuple):
    """The samples of one chunk, with their images and their indices. It is the one with this `number` in the file `shard`."""

    settings: RecordSettings
    source: ImageSource
    scratch: str
    samples: PackedList[Sample]
    images: PackedList[ImageInfo]
    indices: list[int]
    shard: str = ""
    number: int = 0


class Payloads(NamedTuple):
    """Each record's payload is its head and then its image. `samples` and `sources` are what they were made from."""

    heads: list[bytes]
    images: list[bytes]
    samples: list[Sample]
    sources: list[ImageInfo]


class WrittenChunk(NamedTuple):
    """A chunk that holds its samples. It is in the file `path`, or else in its place in the shard."""

    chunk: Chunk
    path: str | None = None


def _converted(unit: WriteUnit, name: str, image: ImageInfo, data: bytes) -> bytes:
    """The bytes that go into the record, for a file that cannot go in as it is. Raises StudioError."""
    from ..images.render import stored_bytes

    try:
        return stored_bytes(data, image, unit.settings.resizing)
    except ImageError as error:
        message = tr_lazy("The image cannot be converted. Use the full check, or leave it out.")
        raise StudioError(message, error.code, unit.source.locate(name)) from error


def payloads_of(unit: WriteUnit) -> Payloads:
    encoder, resizing, _ = unit.settings
    samples = list(unit.samples)
    sources = list(unit.images)
    images = []
    for sample, source in zip(samples, sources, strict=True):
        data = read_checked_image(unit.source, sample.name, source.digest, source.file_bytes)
        images.append(data if resizing.keeps_bytes(source) else _converted(unit, sample.name, source, data))
    formats = map(resizing.stored_format, sources)
    source_ids = [index + 1 for index in unit.indices]
    heads = encoder.heads(list(map(Content, samples, images, formats, source_ids)))
    return Payloads(heads, images, samples, sources)


def _is_right_image(stored: bytes, given: bytes, sample: Sample, source: ImageInfo, resizing: ResizeOptions) -> bool:
    """Whether a record holds the checked file, or else the sound image that it was `given` in its place."""
    if resizing.keeps_bytes(source):
        return digest_of(stored) == source.digest
    if stored != given:
        return False
    if resizing.raw:
        return len(stored) == sample.width * sample.height * _RAW_CHANNELS
    found = probe_image(stored)
    return isinstance(found, ImageInfo) and found.size == sample.size and ResizeOptions().keeps_bytes(found)


def _verify(unit: WriteUnit, chunk_bytes: bytes, made: Payloads) -> None:
    """Decode a chunk, and compare each record with its sample. Raises StudioError."""
    encoder, resizing, compression = unit.settings
    payloads = payloads_in(chunk_bytes, compression)
    if payloads is None or len(payloads) != len(made.samples):
        raise not_read_back(unit.shard)
    found = encoder.read_back(payloads, made.samples)
    records = zip(found.images, made.images, made.samples, made.sources, strict=True)
    for place, (stored, given, sample, source) in enumerate(records):
        difference = found.differences.get(place)
        if not difference and not _is_right_image(stored, given, sample, source, resizing):
            difference = tr_lazy("The record holds another image.")
        if difference:
            message = tr_lazy(
                "“{name}” was not read back as written. {difference}", name=sample.name, difference=difference
            )
            raise StudioError(message, "record-differs")


def _save(unit: WriteUnit, chunk_bytes: bytes, offset: int | None) -> str | None:
    """Write a chunk at its offset in the shard. Without one it goes into a file of its own, whose path is returned."""
    if offset is not None:
        with open(unit.shard, "r+b", buffering=0) as file:
            file.seek(offset)
            write_in_pieces(file, chunk_bytes)
        return None
    path = Path(unit.scratch, f"{os.urandom(8).hex()}.part")
    with path.open("wb", buffering=0) as file:
        write_in_pieces(file, chunk_bytes)
    return str(path)


def write_unit(unit: WriteUnit, ask: Callable[[int], int | None]) -> WrittenChunk:
    """`ask` is told the chunk's size, and gives its offset in the shard if that is known."""
    made = payloads_of(unit)
    chunk_bytes, chunk = make_chunk([made.heads, made.images], unit.settings.compression)
    offset = ask(chunk.size)
    _verify(unit, chunk_bytes, made)
    if offset is None:  # The chunks before this one have mostly been made meanwhile.
        offset = ask(chunk.size)
    return WrittenChunk(chunk, _save(unit, chunk_bytes, offset))
