"""manifest.json: what a conversion wrote, and from what."""

import os
from pathlib import Path
from typing import Any

import msgspec
from msgspec import UNSET, Struct, UnsetType

from .errors import DECODE_ERRORS, StudioError
from .files import is_plain_name
from .job_file import require_value_types
from .label_details import LabelDetails
from .language import tr_lazy

MANIFEST_VERSION = 1
MANIFEST_NAME = "manifest.json"
GENERATOR = "tfrecord-studio"
_GENERATOR_WITHIN_BYTES = 200  # It is the first key, so someone else's large manifest need not be parsed.
_FIRST_BYTES = f'{{\n  "generator": "{GENERATOR}"'.encode()
# A script that is saved from the window, for anyone's records, names its folder instead.
_SCRIPT_MARKS = (b"Reads these records with TensorFlow alone.", b"FOLDER = Path(__file__)")


class Shard(Struct, frozen=True):
    """One record file, with its count of records, its size and its digest. `path` is a name in the manifest's folder."""

    path: str
    split: str
    records: int
    bytes: int
    xxh3_128: str


class Manifest(Struct, frozen=True, kw_only=True):
    """The content of manifest.json. `classes` maps names to ids, and `companions` names the sidecar files."""

    generator: str = GENERATOR
    format_version: int = MANIFEST_VERSION
    task: str
    layout: str
    multi_label: bool
    options: dict[str, Any]
    classes: dict[str, int]
    shards: list[Shard]
    companions: list[str]
    details: LabelDetails | UnsetType = UNSET

    def to_bytes(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"

    @property
    def file_names(self) -> list[str]:
        """The shards and sidecar files. Only plain names count: a manifest must not point us at files elsewhere."""
        names = [shard.path for shard in self.shards] + self.companions
        return [name for name in names if is_plain_name(name)]


class _Header(Struct):
    """The keys that say who wrote a manifest. They can be read whatever its version."""

    generator: Any = None
    format_version: Any = None


def _has_our_script_beside(manifest_path: Path) -> bool:
    """Whether the read_dataset.py that a conversion writes with a manifest of this name is there."""
    script = manifest_path.with_name(manifest_path.name.removesuffix(MANIFEST_NAME) + "read_dataset.py")
    if not (script.is_file() and os.access(script, os.R_OK)):
        return False
    content = script.read_bytes()
    return all(mark in content for mark in _SCRIPT_MARKS)


def read_manifest(path: Path) -> Manifest | None:
    """Read a manifest; None if it is absent or someone else's. Raises StudioError for one of ours that is unusable."""
    if not path.is_file():
        return None
    content = path.read_bytes()
    is_cut_before_generator = _FIRST_BYTES.startswith(content)
    is_in_our_output = _has_our_script_beside(path)
    if not (GENERATOR.encode() in content[:_GENERATOR_WITHIN_BYTES] or is_cut_before_generator or is_in_our_output):
        return None
    try:
        header = msgspec.json.decode(content, type=_Header)
        if header.generator != GENERATOR and (isinstance(header.generator, str) or not is_in_our_output):
            return None
        if msgspec.convert(header.format_version, int) not in range(1, MANIFEST_VERSION + 1):
            raise StudioError(tr_lazy("This manifest needs a newer TFRecord Studio."), "manifest-mismatch", path)
        manifest = msgspec.json.decode(content, type=Manifest)
        require_value_types(manifest.options)
    except DECODE_ERRORS as error:
        message = tr_lazy("This manifest is damaged: {error}", error=error)
        raise StudioError(message, "manifest-mismatch", path) from error
    return manifest
