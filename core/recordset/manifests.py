"""Holding our own shards against their manifest."""

from collections.abc import Iterator

from ..model.language import tr_lazy
from ..model.problem import Problem
from ..model.progress import Progress
from ..records.digest import file_digest
from .record_set import RecordFile


def shard_mismatches(file: RecordFile, sound: int, progress: Progress) -> Iterator[Problem]:
    for shard in file.manifest.shards if file.manifest else ():
        if shard.path != file.path.name:
            continue
        if sound != shard.records:
            message = tr_lazy(
                "{written:record was|records were} written, but {found:,} can be read.",
                written=shard.records,
                found=sound,
            )
            yield Problem("manifest-mismatch", message, str(file.path))
        elif file_digest(file.path, progress) != shard.xxh3_128:
            yield Problem("manifest-mismatch", tr_lazy("The file's content is not what was written."), str(file.path))


def lost_shards(files: list[RecordFile]) -> Iterator[Problem]:
    """Whoever opens only some of the files that are left is asking about their splits alone."""
    opened, splits = {file.path for file in files}, {file.split for file in files}
    for path, manifest in {file.manifest_path: file.manifest for file in files}.items():
        if path and manifest:
            listed = {path.parent / shard.path: shard.split for shard in manifest.shards}
            gone = [shard for shard in listed if not shard.exists()]
            all_opened = listed.keys() - gone <= opened
            for shard in gone:
                if all_opened or listed[shard] in splits:
                    yield Problem(
                        "manifest-mismatch", tr_lazy("The manifest lists this shard, but it is gone."), str(shard)
                    )
