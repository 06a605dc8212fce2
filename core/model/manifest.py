"""manifest.json: what a conversion wrote, and from what."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from .errors import StudioError
from .language import tr_lazy
from .sample import Task

MANIFEST_VERSION = 1
MANIFEST_NAME = "manifest.json"
GENERATOR = "tfrecord-studio"


class Shard(Struct, frozen=True):
    """`path` is a name in the manifest's folder."""

    path: str
    split: str
    records: int
    bytes: int
    xxh3_128: str


class Manifest(Struct, frozen=True, kw_only=True):
    generator: str = GENERATOR
    format_version: int = MANIFEST_VERSION
    task: Task
    layout: str
    multi_label: bool
    options: dict[str, Any]
    classes: dict[str, int]
    shards: list[Shard]
    companions: list[str]

    def to_bytes(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"

    @property
    def file_names(self) -> list[str]:
        """Only plain names count: a manifest must not point us at files elsewhere."""
        names = [shard.path for shard in self.shards] + self.companions
        return [name for name in names if name.strip(".") and not set(name) & set("/\\:")]


class _Stamp(Struct):
    generator: Any = None
    format_version: Any = None


def read_manifest(path: Path) -> Manifest | None:
    """None if the file is absent or someone else's. Raises StudioError for one of ours that we cannot use."""
    if not path.is_file():
        return None
    content = path.read_bytes()
    if GENERATOR.encode() not in content[:200]:
        return None
    try:
        stamp = msgspec.json.decode(content, type=_Stamp)
        if stamp.generator != GENERATOR:
            return None
        if stamp.format_version not in range(1, MANIFEST_VERSION + 1):
            raise StudioError(tr_lazy("This manifest needs a newer TFRecord Studio."), "manifest-mismatch", path)
        return msgspec.json.decode(content, type=Manifest)
    except msgspec.DecodeError as error:
        raise StudioError(
            tr_lazy("This manifest is damaged: {error}", error=error), "manifest-mismatch", path
        ) from error
