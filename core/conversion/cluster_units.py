"""Writing and verifying as a cluster's worker runs them, on a whole shard. No image's bytes reach the client."""

import os
from pathlib import Path
from typing import NamedTuple

from ..model.files import sync_to_disk
from ..output.shard_writer import ShardWriter
from .units import WriteUnit, write_unit


class WrittenShard(NamedTuple):
    """A shard that is verified and on the disk, at `path` in the scratch folder."""

    path: str
    size: int
    digest: str
    index_file: bytes


def write_shard(units: list[WriteUnit]) -> WrittenShard:
    # Each try has a file of its own, because a worker that was given up for dead may still be writing.
    path = Path(units[0].scratch, f"{os.urandom(8).hex()}.shard")
    path.write_bytes(b"")
    with ShardWriter(path, units[0].settings.compression) as writer:
        for unit in units:
            written = write_unit(unit._replace(shard=str(path)), ask=lambda _: writer.size)
            writer.take_in(written.chunk)
        size, digest = writer.finish()
    sync_to_disk(path)
    return WrittenShard(str(path), size, digest, writer.index_file())
