"""Steering the write pass: joining the workers' parts into shards, and having each shard read back."""

import os
from array import array
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from itertools import accumulate
from pathlib import Path

from xxhash import xxh3_128

from ..model.dataset import Entry
from ..model.job import Job
from ..model.manifest import Shard
from ..model.packed import Packed
from ..model.watch import Watch
from ..processes.pool import Workers
from ..records.compression import Envelope
from .plan import PlannedShard
from .stage import Stage
from .units import Encoding, Part, VerifyUnit, WriteUnit, verify_unit, write_unit

_SYNC_EVERY_BYTES = 32_000_000


def _sync(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def _unit_indices(shard: PlannedShard) -> Iterator[list[int]]:
    step = shard.unit_samples
    return (shard.samples[first : first + step].tolist() for first in range(0, len(shard.samples), step))


class ShardWriter:
    def __init__(
        self, job: Job, entries: Packed[Entry], encoding: Encoding, stage: Stage, workers: Workers, watch: Watch
    ) -> None:
        self._job, self._entries, self._encoding = job, entries, encoding
        self._stage, self._workers, self._watch = stage, workers, watch
        self._done = self._total = 0
        self._background: list[Future[None]] = []

    def write(self, planned: list[PlannedShard], kept: dict[str, Shard]) -> list[Shard]:
        """Stage every planned shard that is not `kept` from an earlier run."""
        shards, missing = dict(kept), [shard for shard in planned if shard.name not in kept]
        self._total = sum(len(shard.samples) for shard in missing)
        self._watch.report("write", 0, self._total)
        units = (
            WriteUnit(
                self._encoding, str(self._job.images), str(self._stage.scratch), self._entries.take(indices), indices
            )
            for shard in missing
            for indices in _unit_indices(shard)
        )
        parts = self._workers.map(write_unit, units)
        disk = ThreadPoolExecutor(1)  # Waits for the disk, while this thread keeps the workers busy.
        try:
            for shard in missing:
                shards[shard.name] = self._write_shard(shard, parts, disk)
            while wait(self._background, timeout=0.1).not_done:
                self._watch.stop_if_cancelled()
            for future in self._background:
                future.result()
        finally:
            disk.shutdown()
        return [shards[shard.name] for shard in planned]

    def _write_shard(self, planned: PlannedShard, parts: Iterator[Part], disk: ThreadPoolExecutor) -> Shard:
        path, envelope, digest = self._stage.new / planned.name, Envelope(self._encoding.compression), xxh3_128()
        pieces: list[tuple[int, int, array[int]]] = []
        frame_sizes, synced = array("I"), 0
        with path.open("wb") as file:

            def append(data: bytes) -> None:
                file.write(data)
                digest.update(data)

            append(envelope.opening())
            for _ in range(0, len(planned.samples), planned.unit_samples):
                part = next(parts)
                data = Path(part.path).read_bytes()
                os.unlink(part.path)
                pieces.append((file.tell(), len(data), part.pictures))
                append(data)
                envelope.add(part.checksum, sum(part.frame_sizes))
                frame_sizes += part.frame_sizes
                self._advance(len(part.frame_sizes) * 0.8)
                if file.tell() - synced > _SYNC_EVERY_BYTES and (not self._background or self._background[-1].done()):
                    synced = file.tell()
                    self._background.append(disk.submit(_sync, path))
            append(envelope.closing())
            shard = Shard(planned.name, planned.split, len(planned.samples), file.tell(), digest.hexdigest())
        self._background.append(synced_whole := disk.submit(_sync, path))

        units = (
            VerifyUnit(self._encoding, str(path), offset, size, self._entries.take(indices), pictures)
            for (offset, size, pictures), indices in zip(pieces, _unit_indices(planned), strict=True)
        )
        for count in self._workers.map(verify_unit, units):
            self._advance(count * 0.2)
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
        self._watch.report("write", self._done // 10, self._total)

    def fingerprint(self, shard: PlannedShard) -> str:
        """Equal only if the shard would get the same bytes. The entries hold their images' digests."""
        digest = xxh3_128(repr((self._encoding, self._job.index, shard.unit_samples, self._stage.versions)).encode())
        digest.update(shard.samples.tobytes())
        for indices in _unit_indices(shard):
            digest.update(self._entries.take(indices).to_bytes())
        return digest.hexdigest()
