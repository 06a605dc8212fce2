"""The write pass: workers make the chunks of each planned shard, and read them back."""

import os
from array import array
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice, tee
from pathlib import Path
from typing import cast

from xxhash import xxh3_128

from ..checking.check import CheckOutcome
from ..images.joined_source import images_of
from ..model.image_info import ImageInfo
from ..model.manifest import Shard
from ..model.packed import PackedList
from ..model.progress import Progress
from ..output.background_disk import BackgroundDisk
from ..output.shard_writer import ChunkPlace, ShardWriter
from ..output.stage import Stage
from ..processes.cluster import library_versions
from ..processes.pool import Workers
from .cluster_units import write_shard
from .plan import PlannedShard
from .units import RecordSettings, VerifyUnit, WriteUnit, WrittenChunk, measure_unit, verify_unit, write_unit

_MIN_BYTES_TO_MEASURE = 20_000  # Below this size, copying a record costs less than measuring it.
_SAMPLES_MEASURED_AT_ONCE = 250


def _reserve(path: Path, size: int) -> None:
    """Workers hold a file's lock for less time if its blocks exist. If there is no room, writing will say so."""
    if hasattr(os, "posix_fallocate"):
        with path.open("r+b") as file, suppress(OSError):
            os.posix_fallocate(file.fileno(), 0, size)


def _finished(planned: PlannedShard, size: int, digest: str) -> Shard:
    return Shard(path=planned.name, split=planned.split, records=len(planned.samples), bytes=size, xxh3_128=digest)


class WritePass:
    """Writes planned shards into a stage.

    `on_one_machine`, workers share the chunks of a shard. Two machines that write into one page of a network disk can lose
    each other's bytes, so on a cluster each shard is one worker's.
    """

    def __init__(
        self,
        outcome: CheckOutcome,
        settings: RecordSettings,
        *,
        stage: Stage,
        workers: Workers,
        progress: Progress,
        index_files: bool,
        on_one_machine: bool,
    ) -> None:
        self._source = images_of(outcome.checked.dataset.labels)
        self._samples = outcome.samples.for_random_access()
        # Every sample that is written has a usable image.
        self._images = cast(PackedList[ImageInfo], outcome.checked.images.for_random_access())
        self._settings = settings
        self._stage = stage
        self._workers = workers
        self._progress = progress
        self._index_files = index_files
        self._on_one_machine = on_one_machine
        self._verified = 0
        self._total = 0

    def write(self, planned: list[PlannedShard], kept: dict[str, Shard]) -> list[Shard]:
        """Stage every planned shard that is not `kept` from an earlier run, and return them all."""
        missing = [shard for shard in planned if shard.name not in kept]
        self._total = sum(len(shard.samples) for shard in missing)
        self._progress.report("write", 0, self._total)
        written = self._write_here(missing) if self._on_one_machine else self._write_on_cluster(missing)
        shards = kept | {shard.path: shard for shard in written}
        return [shards[shard.name] for shard in planned]

    def fingerprint(self, shard: PlannedShard) -> str:
        """A digest that is the same only if the shard would get the same bytes."""
        digest = self._new_fingerprint(shard)
        for indices in shard.chunks():
            digest.update(self._samples.take(indices).to_bytes())
            digest.update(self._images.take(indices).to_bytes())
        return digest.hexdigest()

    def _new_fingerprint(self, shard: PlannedShard) -> xxh3_128:
        settings = (self._settings, self._index_files, shard.chunk_samples, library_versions())
        return xxh3_128(repr(settings).encode() + shard.samples.tobytes())

    def _path(self, shard: PlannedShard) -> Path:
        return self._stage.new / shard.name

    def _write_units(self, shard: PlannedShard, places: list[ChunkPlace] | None = None) -> Iterator[WriteUnit]:
        if places:
            _reserve(self._path(shard), places[-1].offset + places[-1].size)
        for number, indices in enumerate(shard.chunks()):
            samples = self._samples.take(indices)
            yield WriteUnit(
                settings=self._settings,
                source=self._source.part(sample.name for sample in samples),
                scratch=str(self._stage.scratch),
                samples=samples,
                images=self._images.take(indices),
                indices=indices,
                place=places[number] if places else None,
            )

    def _chunk_places(self, shard: PlannedShard) -> list[ChunkPlace] | None:
        """Where each chunk will lie, if that can be known and is worth knowing."""
        is_worth_it = shard.estimated_bytes >= _MIN_BYTES_TO_MEASURE * len(shard.samples)
        is_worth_it &= self._settings.encoder.is_measurable
        if not (is_worth_it and self._settings.compression == "none"):
            return None
        record_sizes = array("Q")
        units = self._write_units(shard._replace(chunk_samples=_SAMPLES_MEASURED_AT_ONCE))
        for sizes in self._workers.map(measure_unit, units):
            if sizes is None:
                return None
            record_sizes.extend(sizes)
        places = []
        offset = 0
        for first in range(0, len(record_sizes), shard.chunk_samples):
            size = sum(record_sizes[first : first + shard.chunk_samples])
            places.append(ChunkPlace(str(self._path(shard)), "none", offset, size))
            offset += size
        return places

    def _write_on_cluster(self, planned: list[PlannedShard]) -> Iterator[Shard]:
        units = (list(self._write_units(shard)) for shard in planned)
        for shard, written in zip(planned, self._workers.map(write_shard, units, ahead=2), strict=True):
            os.replace(written.path, self._path(shard))
            if self._index_files:
                self._stage.add(f"{shard.name}.idx", written.index_file)
            finished = _finished(shard, written.size, written.digest)
            self._stage.mark_finished(finished, self.fingerprint(shard))
            self._report(len(shard.samples))
            yield finished

    def _write_here(self, planned: list[PlannedShard]) -> list[Shard]:
        for shard in planned:
            self._path(shard).write_bytes(b"")
        places = {shard.name: self._chunk_places(shard) for shard in planned}
        units, units_again = tee(unit for shard in planned for unit in self._write_units(shard, places[shard.name]))
        chunks = zip(units_again, self._workers.map(write_unit, units), strict=True)
        with BackgroundDisk(self._progress) as disk:
            return [
                self._write_shard(shard, islice(chunks, shard.chunk_count), disk, in_place=bool(places[shard.name]))
                for shard in planned
            ]

    def _write_shard(
        self,
        planned: PlannedShard,
        chunks: Iterator[tuple[WriteUnit, WrittenChunk]],
        disk: BackgroundDisk,
        in_place: bool,
    ) -> Shard:
        """Each chunk is read back as soon as it is in the shard, and goes to the disk while later ones are made.

        A worker that writes a chunk `in_place` has read it back itself.
        """
        path = self._path(planned)
        fingerprint = self._new_fingerprint(planned)

        def taken_in(writer: ShardWriter) -> Iterator[VerifyUnit]:
            for unit, written in chunks:
                place = (
                    writer.append_file(written.path, written.chunk) if written.path else writer.pass_over(written.chunk)
                )
                fingerprint.update(unit.samples.to_bytes())
                fingerprint.update(unit.images.to_bytes())
                yield VerifyUnit(self._settings, place, unit.samples, unit.images, written.image_hashes)

        with ShardWriter(path, self._settings.compression) as writer:
            for unit in taken_in(writer) if in_place else self._verified_by_workers(taken_in(writer)):
                disk.note_read_back(unit.place)
                self._report(len(unit.samples))
            shard = _finished(planned, *writer.finish())
        if self._index_files:
            self._stage.add(f"{planned.name}.idx", writer.index_file())
        disk.sync(path, then=partial(self._stage.mark_finished, shard, fingerprint.hexdigest()))
        return shard

    def _verified_by_workers(self, units: Iterator[VerifyUnit]) -> Iterator[VerifyUnit]:
        to_verify, to_return = tee(units)
        return (unit for _, unit in zip(self._workers.map(verify_unit, to_verify), to_return, strict=True))

    def _report(self, verified: int) -> None:
        self._verified += verified
        self._progress.report("write", self._verified, self._total)
