"""The write pass: workers make the chunks of each planned shard, and each chunk is read back."""

import os
from collections.abc import Iterator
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
from ..output.chunk_offsets import ChunkOffsets
from ..output.shard_writer import ShardWriter
from ..output.stage import Stage
from ..processes.cluster import library_versions
from ..processes.pool import Workers
from .cluster_units import write_shard
from .plan import PlannedShard
from .units import RecordSettings, WriteUnit, WrittenChunk, write_unit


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

    def _write_units(self, shard: PlannedShard) -> Iterator[WriteUnit]:
        path = str(self._path(shard))
        for number, indices in enumerate(shard.chunks()):
            samples = self._samples.take(indices)
            yield WriteUnit(
                settings=self._settings,
                source=self._source.part(sample.name for sample in samples),
                scratch=str(self._stage.scratch),
                samples=samples,
                images=self._images.take(indices),
                indices=indices,
                shard=path,
                number=number,
            )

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
        compression = self._settings.compression
        offsets = {}
        for shard in planned:
            self._path(shard).write_bytes(b"")
            offsets[str(self._path(shard))] = ChunkOffsets(compression)

        def offset_of(unit: WriteUnit, size: int) -> int | None:
            return offsets[unit.shard].claim(unit.number, size)

        units, units_again = tee(unit for shard in planned for unit in self._write_units(shard))
        chunks = zip(units_again, self._workers.map(write_unit, units, answer=offset_of), strict=True)
        with BackgroundDisk(self._progress) as disk:
            return [self._write_shard(shard, islice(chunks, shard.chunk_count), disk) for shard in planned]

    def _write_shard(
        self, planned: PlannedShard, chunks: Iterator[tuple[WriteUnit, WrittenChunk]], disk: BackgroundDisk
    ) -> Shard:
        """Each chunk is read back as soon as it is in the shard, and goes to the disk while later ones are made."""
        path = self._path(planned)
        fingerprint = self._new_fingerprint(planned)
        with ShardWriter(path, self._settings.compression) as writer:
            for unit, written in chunks:
                if written.path:
                    writer.append_file(written.path, written.chunk)
                else:
                    writer.take_in(written.chunk)
                disk.note_read_back(path, written.chunk.size, end=writer.size)
                fingerprint.update(unit.samples.to_bytes())
                fingerprint.update(unit.images.to_bytes())
                self._report(len(unit.samples))
            shard = _finished(planned, *writer.finish())
        if self._index_files:
            self._stage.add(f"{planned.name}.idx", writer.index_file())
        disk.sync(path, then=partial(self._stage.mark_finished, shard, fingerprint.hexdigest()))
        return shard

    def _report(self, verified: int) -> None:
        self._verified += verified
        self._progress.report("write", self._verified, self._total)
