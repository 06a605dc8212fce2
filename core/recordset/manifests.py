"""Holding our own shards against their manifest."""

from collections.abc import Iterator

from ..model.language import tr_lazy
from ..model.problem import Problem
from ..model.progress import Progress
from ..records.digest import file_digest
from .record_set import RecordFile

_MISMATCH = "manifest-mismatch"


def shard_mismatches(file: RecordFile, sound_records: int, progress: Progress) -> Iterator[Problem]:
    """How a file differs from what its manifest says about it."""
    for shard in file.manifest.shards if file.manifest else ():
        if shard.path != file.path.name:
            continue
        if sound_records != shard.records:
            message = tr_lazy(
                "{written:record was|records were} written, but {found:,} can be read.",
                written=shard.records,
                found=sound_records,
            )
            yield Problem(_MISMATCH, message, file=str(file.path))
        elif file_digest(file.path, progress) != shard.xxh3_128:
            yield Problem(_MISMATCH, tr_lazy("The file's content is not what was written."), file=str(file.path))


def lost_shards(files: list[RecordFile]) -> Iterator[Problem]:
    """The listed shards that are gone. Whoever opens only some of those that are left asks about their splits alone."""
    opened_paths = {file.path for file in files}
    opened_splits = {file.split for file in files}
    manifests = {file.manifest_path: file.manifest for file in files if file.manifest_path and file.manifest}
    for manifest_path, manifest in manifests.items():
        splits = {manifest_path.parent / shard.path: shard.split for shard in manifest.shards}
        gone = [path for path in splits if not path.exists()]
        all_are_opened = splits.keys() - gone <= opened_paths
        for path in gone:
            if all_are_opened or splits[path] in opened_splits:
                yield Problem(_MISMATCH, tr_lazy("The manifest lists this shard, but it is gone."), file=str(path))
