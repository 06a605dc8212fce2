"""Steering the write pass: joining the workers' parts into shards, and having each shard read back."""

import os
from array import array
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import accumulate, islice
from pathlib import Path

from xxhash import xxh3_128

from ..model.dataset import Entry
from ..model.job import Job
from ..model.manifest import Shard
from ..model.packed import PackedList
from ..model.progress import Progress
from ..processes.pool import Workers
from ..records.compression import Envelope
from .plan import PlannedShard
from .stage import Stage
from .units import Part, RecordEncoder, VerifyUnit, WriteUnit, measure_unit, verify_unit, write_unit

_COPY_BYTES = 1 << 18
_MEASURE_ABOVE_BYTES = 20_000  # Below this size, copying a record costs less than measuring it.
_WRITING_SHARE = 0.8  # Of the progress bar; the rest is verifying.


def _sync(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def _reserve(path: str, size: int) -> None:
    """Workers hold a file's lock for less time if its blocks exist. If there is no room, writing will say so."""
    if hasattr(os, "posix_fallocate"):
        with open(path, "r+b") as file, suppress(OSError):
            os.posix_fallocate(file.fileno(), 0, size)


def _unit_indices(shard: PlannedShard) -> Iterator[list[int]]:
    step = shard.unit_samples
    return (shard.samples[first : first + step].tolist() for first in range(0, len(shard.samples), step))


class ShardWriter:
    def __init__(
        self,
        job: Job,
        entries: PackedList[Entry],
        encoder: RecordEncoder,
        stage: Stage,
        workers: Workers,
        progress: Progress,
    ) -> None:
        self._job, self._entries, self._encoder = job, entries, encoder
        self._stage, self._workers, self._progress = stage, workers, progress
        self._done = self._total = 0
        self._background: list[Future[None]] = []

    def write(self, planned: list[PlannedShard], kept: dict[str, Shard]) -> list[Shard]:
        """Stage every planned shard that is not `kept` from an earlier run."""
        shards, missing = dict(kept), [shard for shard in planned if shard.name not in kept]
        self._total = sum(len(shard.samples) for shard in missing)
        self._progress.report("write", 0, self._total)
        offsets = {shard.name: self._planned_offsets(shard) for shard in missing}
        parts = self._workers.map(
            write_unit, (unit for shard in missing for unit in self._units(shard, offsets[shard.name]))
        )
        disk = ThreadPoolExecutor(1)  # Waits for the disk, while this thread keeps the workers busy.
        try:
            for shard in missing:
                shards[shard.name] = self._write_shard(shard, parts, disk)
            while wait(self._background, timeout=0.1).not_done:
                self._progress.stop_if_cancelled()
            for future in self._background:
                future.result()
        finally:
            disk.shutdown()
        return [shards[shard.name] for shard in planned]

    def _units(self, shard: PlannedShard, offsets: list[int] | None = None) -> Iterator[WriteUnit]:
        path, images, scratch = str(self._stage.new / shard.name), str(self._job.images), str(self._stage.scratch)
        if offsets:
            _reserve(path, offsets[-1])
        for number, indices in enumerate(_unit_indices(shard)):
            place = (path, offsets[number]) if offsets else None
            yield WriteUnit(self._encoder, images, scratch, self._entries.take(indices), indices, place)

    def _planned_offsets(self, shard: PlannedShard) -> list[int] | None:
        """Where each unit goes, if that can be known and is worth knowing. Network disks get parts, since two
        machines that write into one page can lose each other's bytes."""
        (self._stage.new / shard.name).write_bytes(b"")
        if (
            self._job.scheduler
            or self._encoder.compression != "none"
            or shard.estimated_bytes < _MEASURE_ABOVE_BYTES * len(shard.samples)
        ):
            return None
        offsets = [0]
        for size in self._workers.map(measure_unit, self._units(shard)):
            if size is None:
                return None
            offsets.append(offsets[-1] + size)
        return offsets

    def _write_shard(self, planned: PlannedShard, parts: Iterator[Part], disk: ThreadPoolExecutor) -> Shard:
        path, envelope, digest = self._stage.new / planned.name, Envelope(self._encoder.compression), xxh3_128()
        pieces: list[tuple[int, int, array[int]]] = []
        frame_sizes, buffer = array("I"), memoryview(bytearray(_COPY_BYTES))
        with path.open("r+b", buffering=0) as file:  # A buffer would read ahead into what is not written yet.

            def append(data: bytes | memoryview) -> None:
                rest = memoryview(data)
                while rest:
                    rest = rest[file.write(rest) :]
                digest.update(data)

            append(envelope.opening())
            for part in islice(parts, len(range(0, len(planned.samples), planned.unit_samples))):
                start = file.tell()
                if part.path:
                    with open(part.path, "rb", buffering=0) as source:
                        while count := source.readinto(buffer):
                            append(buffer[:count])
                    os.unlink(part.path)
                else:  # It is in its place already.
                    size = sum(part.frame_sizes)
                    for done in range(0, size, _COPY_BYTES):
                        digest.update(buffer[: file.readinto(buffer[: min(_COPY_BYTES, size - done)])])
                pieces.append((start, file.tell() - start, part.images))
                envelope.add(part.checksum, sum(part.frame_sizes))
                frame_sizes += part.frame_sizes
                self._advance(len(part.frame_sizes) * _WRITING_SHARE)
            append(envelope.closing())
            shard = Shard(planned.name, planned.split, len(planned.samples), file.tell(), digest.hexdigest())
        self._background.append(synced_whole := disk.submit(_sync, path))

        units = (
            VerifyUnit(self._encoder, str(path), offset, size, self._entries.take(indices), images)
            for (offset, size, images), indices in zip(pieces, _unit_indices(planned), strict=True)
        )
        for count in self._workers.map(verify_unit, units):
            self._advance(count * (1 - _WRITING_SHARE))
        if self._job.index:
            lines = (
                f"{offset} {size}\n"
                for offset, size in zip(accumulate(frame_sizes, initial=0), frame_sizes, strict=False)
            )
            self._stage.add(f"{planned.name}.idx", "".join(lines).encode())
        fingerprint = self.fingerprint(planned)

        def mark() -> None:
            synced_whole.result()
            self._stage.mark_finished(shard, fingerprint)

        self._background.append(disk.submit(mark))
        return shard

    def _advance(self, samples: float) -> None:
        self._done += round(samples * 10)
        self._progress.report("write", self._done // 10, self._total)

    def fingerprint(self, shard: PlannedShard) -> str:
        """Equal only if the shard would get the same bytes. The entries hold their images' digests."""
        digest = xxh3_128(repr((self._encoder, self._job.index, shard.unit_samples, self._stage.versions)).encode())
        digest.update(shard.samples.tobytes())
        for indices in _unit_indices(shard):
            digest.update(self._entries.take(indices).to_bytes())
        return digest.hexdigest()
