"""The write pass: workers make the chunks of each planned shard, and then read them back."""

import os
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import cast

from xxhash import xxh3_128

from ..checking.check import CheckOutcome
from ..images.joined_source import images_of
from ..model.image_info import ImageInfo
from ..model.manifest import Shard
from ..model.packed import PackedList
from ..model.progress import Progress
from ..output.shard_writer import ShardWriter, sync_to_disk
from ..output.stage import Stage
from ..processes.cluster import library_versions
from ..processes.pool import Workers
from .plan import PlannedShard
from .units import RecordSettings, VerifyUnit, WriteUnit, WrittenChunk, measure_unit, verify_unit, write_unit

_MIN_BYTES_TO_MEASURE = 20_000  # Below this size, copying a record costs less than measuring it.
_WRITING_SHARE = 0.8  # Of the progress bar; the rest is verifying.


def _reserve(path: Path, size: int) -> None:
    """Workers hold a file's lock for less time if its blocks exist. If there is no room, writing will say so."""
    if hasattr(os, "posix_fallocate"):
        with path.open("r+b") as file, suppress(OSError):
            os.posix_fallocate(file.fileno(), 0, size)


class WritePass:
    """Writes planned shards into a stage.

    `on_one_machine` lets workers write into a shard themselves. Two machines that write into one page of a network
    disk can lose each other's bytes, so on a cluster each chunk is a file of its own first.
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
        self._written = 0
        self._verified = 0
        self._total = 0
        self._disk_work: list[Future[None]] = []

    def write(self, planned: list[PlannedShard], kept: dict[str, Shard]) -> list[Shard]:
        """Stage every planned shard that is not `kept` from an earlier run, and return them all."""
        shards = dict(kept)
        missing = [shard for shard in planned if shard.name not in kept]
        self._total = sum(len(shard.samples) for shard in missing)
        self._report()
        for shard in missing:
            self._path(shard).write_bytes(b"")
        offsets = {shard.name: self._chunk_offsets(shard) for shard in missing}
        units = (unit for shard in missing for unit in self._write_units(shard, offsets[shard.name]))
        chunks = self._workers.map(write_unit, units)
        with ThreadPoolExecutor(1) as disk:  # It waits for the disk, while this thread keeps the workers busy.
            for shard in missing:
                shards[shard.name] = self._write_shard(shard, chunks, disk)
            while wait(self._disk_work, timeout=0.1).not_done:
                self._progress.stop_if_cancelled()
            for future in self._disk_work:
                future.result()
        return [shards[shard.name] for shard in planned]

    def fingerprint(self, shard: PlannedShard) -> str:
        """A digest that is the same only if the shard would get the same bytes."""
        digest = self._new_fingerprint(shard)
        for indices in shard.chunks():
            digest.update(self._samples.take(indices).to_bytes())
            digest.update(self._images.take(indices).to_bytes())
        return digest.hexdigest()

    def _new_fingerprint(self, shard: PlannedShard) -> xxh3_128:
        settings = (self._settings, self._index_files, shard.chunk_samples, self._library_versions)
        return xxh3_128(repr(settings).encode() + shard.samples.tobytes())

    @cached_property
    def _library_versions(self) -> dict[str, str]:
        return library_versions()

    def _path(self, shard: PlannedShard) -> Path:
        return self._stage.new / shard.name

    def _write_units(self, shard: PlannedShard, offsets: list[int] | None = None) -> Iterator[WriteUnit]:
        if offsets:
            _reserve(self._path(shard), offsets[-1])
        for number, indices in enumerate(shard.chunks()):
            samples = self._samples.take(indices)
            yield WriteUnit(
                settings=self._settings,
                source=self._source.part(sample.name for sample in samples),
                scratch=str(self._stage.scratch),
                samples=samples,
                images=self._images.take(indices),
                indices=indices,
                shard=str(self._path(shard)),
                offset=offsets[number] if offsets else None,
            )

    def _chunk_offsets(self, shard: PlannedShard) -> list[int] | None:
        """Where each chunk starts and the last one ends, if that can be known and is worth knowing."""
        is_worth_it = shard.estimated_bytes >= _MIN_BYTES_TO_MEASURE * len(shard.samples)
        is_worth_it &= self._settings.encoder.is_measurable
        if not (is_worth_it and self._on_one_machine and self._settings.compression == "none"):
            return None
        offsets = [0]
        for size in self._workers.map(measure_unit, self._write_units(shard)):
            if size is None:
                return None
            offsets.append(offsets[-1] + size)
        return offsets

    def _write_shard(self, planned: PlannedShard, chunks: Iterator[WrittenChunk], disk: ThreadPoolExecutor) -> Shard:
        path = self._path(planned)
        placed = []
        with ShardWriter(path, self._settings.compression) as writer:
            for written in islice(chunks, planned.chunk_count):
                place = (
                    writer.append_file(written.path, written.chunk) if written.path else writer.pass_over(written.chunk)
                )
                placed.append((place, written.image_hashes))
                self._written += len(written.chunk.record_sizes)
                self._report()
            size, digest = writer.finish()
        synced = disk.submit(sync_to_disk, path)
        self._disk_work.append(synced)

        fingerprint = self._new_fingerprint(planned)

        def verify_units() -> Iterator[VerifyUnit]:
            for (place, image_hashes), indices in zip(placed, planned.chunks(), strict=True):
                samples = self._samples.take(indices)
                images = self._images.take(indices)
                fingerprint.update(samples.to_bytes())
                fingerprint.update(images.to_bytes())
                yield VerifyUnit(self._settings, place, samples, images, image_hashes)

        for count in self._workers.map(verify_unit, verify_units()):
            self._verified += count
            self._report()
        if self._index_files:
            self._stage.add(f"{planned.name}.idx", writer.index_file())
        shard = Shard(path=planned.name, split=planned.split, records=len(planned.samples), bytes=size, xxh3_128=digest)

        def mark_finished() -> None:
            synced.result()
            self._stage.mark_finished(shard, fingerprint.hexdigest())

        self._disk_work.append(disk.submit(mark_finished))
        return shard

    def _report(self) -> None:
        done = _WRITING_SHARE * self._written + (1 - _WRITING_SHARE) * self._verified
        self._progress.report("write", round(done), self._total)
