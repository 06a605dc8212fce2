"""The digest by which a manifest knows a shard."""

from pathlib import Path

from xxhash import xxh3_128

from ..model.progress import Progress

_BLOCK_BYTES = 1 << 20


def file_digest(path: Path, progress: Progress) -> str:
    """The file's 128-bit XXH3, in hexadecimal."""
    digest = xxh3_128()
    with path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            digest.update(block)
            progress.stop_if_cancelled()
    return digest.hexdigest()
