"""The write pass: workers make the chunks of each planned shard, and then read them back."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cached_property
from itertools import islice
from typing import cast

from xxhash import xxh3_128

from ..checking.check import CheckOutcome
from ..images.source import open_images
from ..model.image_info import ImageInfo
from ..model.manifest import Shard
from ..model.packed import PackedList
from ..model.progress import Progress
from ..output.shard_writer import ShardWriter, sync_to_disk
from ..output.stage import Stage
from ..processes.cluster import library_versions
from ..processes.pool import Workers
from .plan import PlannedShard
from .units import RecordSettings, VerifyUnit, WriteUnit, WrittenChunk, verify_unit, write_unit

_WRITING_SHARE = 0.8  # Of the progress bar; the rest is verifying.


class WritePass:
    """Writes planned shards into a stage. Workers save each chunk in a file of its own, and these are joined in order."""

    def __init__(
        self,
        outcome: CheckOutcome,
        settings: RecordSettings,
        *,
        stage: Stage,
        workers: Workers,
        progress: Progress,
        index_files: bool,
    ) -> None:
        self._source = open_images(outcome.checked.dataset.labels.image_folder)
        self._samples = outcome.samples.for_random_access()
        # Every sample that is written has a usable image.
        self._images = cast(PackedList[ImageInfo], outcome.checked.images.for_random_access())
        self._settings = settings
        self._stage = stage
        self._workers = workers
        self._progress = progress
        self._index_files = index_files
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
        units = (unit for shard in missing for unit in self._write_units(shard))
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

    def _write_units(self, shard: PlannedShard) -> Iterator[WriteUnit]:
        for indices in shard.chunks():
            yield WriteUnit(
                settings=self._settings,
                source=self._source,
                scratch=str(self._stage.scratch),
                samples=self._samples.take(indices),
                images=self._images.take(indices),
                indices=indices,
            )

    def _write_shard(self, planned: PlannedShard, chunks: Iterator[WrittenChunk], disk: ThreadPoolExecutor) -> Shard:
        path = self._stage.new / planned.name
        placed = []
        with ShardWriter(path, self._settings.compression) as writer:
            for written in islice(chunks, planned.chunk_count):
                place = writer.append_file(written.path, written.chunk)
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
