"""The file that holds one dataset's edits. This is a released format: see `tests/fixtures`.

Its first line is JSON, which says whose edits they are and has the options among them. The edits of single samples follow
as MessagePack, which is quick enough to be written whole at every edit.
"""

import json
import os
import sys
from array import array
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import Struct
from xxhash import xxh3_64_hexdigest

from ....model.edits import SampleEdits
from ....model.id_map import IdMap
from ....model.job import Job
from ....model.job_file import job_from_values
from ....model.sample_edit import SampleEdit
from ....model.stage_options import ReadOptions
from ..draft import EDIT_OPTIONS, IMPORT_SETTINGS, Draft, chosen_values
from .dataset_key import DatasetKey

VERSION = 1
# A slice that came back unasked would hide the rest of the samples, and no edit depends on it.
_KEPT_OPTIONS = (*EDIT_OPTIONS, *(name for name in IMPORT_SETTINGS if name not in ("start", "count")))
_SPLIT_OPTIONS = ("split", "seed", "group_pattern")
Value = TypeVar("Value")


class NewerVersion(ValueError):
    """A newer release wrote the file. Every version names its image folder in the same place, which `images` has."""

    def __init__(self, images: object) -> None:
        super().__init__()
        self.images = images


class _Header(Struct):
    version: int
    dataset: DatasetKey
    job: dict[str, Any]  # As in a job file, with absolute paths.
    edit_count: int
    edited_at: float
    replaces: list[str]
    checksum: str  # Of all that follows the line.


class _Samples(Struct):
    """All is by sample id. A map is stored in any number of parts."""

    left_out: bytes  # Sorted ids, of eight little-endian bytes each.
    relabelled: list[dict[int, str]]
    changed: list[dict[int, SampleEdit]]
    based_on: list[dict[int, int]]
    keys: dict[int, str]


class Contents(NamedTuple):
    """What goes into a file. `sample_keys` names the edited samples."""

    key: DatasetKey
    draft: Draft
    sample_keys: dict[int, str]
    edited_at: float


class KeptDataset(NamedTuple):
    """What a file says of itself. `replaces` are the files with earlier states of these edits, until they are deleted."""

    path: Path
    key: DatasetKey
    job: Job
    edit_count: int
    edited_at: float
    replaces: tuple[Path, ...]

    @property
    def images(self) -> Path:
        return self.job.image_folder

    @property
    def labels(self) -> tuple[Path, ...]:
        """As they were picked, so there are none if they were found by themselves."""
        return self.job.label_paths

    @property
    def files(self) -> list[Path]:
        return [*self.replaces, self.path]


def _parts(mapping: Mapping[int, Value]) -> list[Mapping[int, Value]]:
    return [part for part in (mapping.buckets if isinstance(mapping, IdMap) else [mapping]) if part]


def kept_options(draft: Draft) -> dict[str, Any]:
    """The options that are edits, and those without which the edits would mean something else."""
    options = chosen_values(draft.values, _KEPT_OPTIONS)
    if task := ReadOptions.of(draft.values).task:  # A layout can settle it too.
        options["task"] = task
    edits = (edit for part in _parts(draft.sample_edits.changed) for edit in part.values())
    if draft.values.split and any(edit.split for edit in edits):
        options |= chosen_values(draft.values, _SPLIT_OPTIONS)
    return options


def _little_endian(ids: "array[int]") -> "array[int]":
    if sys.byteorder == "little":
        return ids
    swapped = ids[:]
    swapped.byteswap()
    return swapped


class Encoder:
    """Makes the bytes of files. An edit replaces few parts of the maps, so the others are not encoded again."""

    def __init__(self) -> None:
        self._encoded: dict[int, tuple[object, msgspec.Raw]] = {}  # By the identity of the part, which is held too.

    def encode(self, contents: Contents, replaces: Iterable[Path]) -> tuple[bytes, bytes]:
        """The first line and the rest. Raises UnicodeEncodeError."""
        draft = contents.draft
        body = self._encode_samples(draft.sample_edits, contents.sample_keys)
        header = _Header(
            version=VERSION,
            dataset=contents.key,
            job={"images": draft.values.images, "labels": draft.values.label_paths, **kept_options(draft)},
            edit_count=draft.edit_count,
            edited_at=contents.edited_at,
            replaces=[path.name for path in replaces],
            checksum=xxh3_64_hexdigest(body),
        )
        # Unlike msgspec, `json` can hold a path whose bytes are no text.
        line = json.dumps(msgspec.to_builtins(header, enc_hook=os.fspath))
        return f"{line}\n".encode(), body

    def _encode_samples(self, edits: SampleEdits, keys: dict[int, str]) -> bytes:
        earlier = self._encoded
        self._encoded = {}

        def encode_parts(mapping: Mapping[int, object]) -> list[Any]:
            parts = _parts(mapping)
            for part in parts:
                self._encoded[id(part)] = earlier.get(id(part)) or (part, msgspec.Raw(msgspec.msgpack.encode(part)))
            return [self._encoded[id(part)][1] for part in parts]

        samples = _Samples(
            left_out=_little_endian(edits.left_out).tobytes(),
            relabelled=encode_parts(edits.relabelled),
            changed=encode_parts(edits.changed),
            based_on=encode_parts(edits.based_on),
            keys=keys,
        )
        return msgspec.msgpack.encode(samples)


def _joined(parts: list[dict[int, Value]]) -> dict[int, Value]:
    whole = parts[0] if parts else {}
    for part in parts[1:]:
        whole.update(part)
    return whole


def _decode_header(line: bytes) -> _Header:
    values = msgspec.convert(json.loads(line), dict[str, Any])
    if msgspec.convert(values.get("version"), int) > VERSION:
        dataset = values.get("dataset")
        raise NewerVersion(dataset.get("images") if isinstance(dataset, dict) else None)
    return msgspec.convert(values, _Header)


def read_header(path: Path) -> KeptDataset:
    """Raises OSError, NewerVersion, and for a damaged file ValueError or one of DECODE_ERRORS."""
    with path.open("rb") as file:
        header = _decode_header(file.readline())
    return KeptDataset(
        path=path,
        key=header.dataset,
        job=job_from_values(header.job, path.parent),
        edit_count=header.edit_count,
        edited_at=header.edited_at,
        replaces=tuple(path.with_name(name) for name in header.replaces),
    )


def read_draft(kept: KeptDataset) -> Draft:
    """Raises what `read_header` does."""
    with kept.path.open("rb") as file:
        header = _decode_header(file.readline())
        body = file.read()
    if xxh3_64_hexdigest(body) != header.checksum:
        raise ValueError("wrong checksum")
    samples = msgspec.msgpack.decode(body, type=_Samples)
    edits = SampleEdits(
        left_out=_little_endian(array("Q", samples.left_out)),
        relabelled=_joined(samples.relabelled),
        changed=IdMap.of(_joined(samples.changed)),
        based_on=IdMap.of(_joined(samples.based_on)),
        keys=samples.keys,
    )
    return Draft(values=kept.job, has_images=True, sample_edits=edits)
