"""Which files a path, a pattern or a folder means, and what lies beside them."""

import glob
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from ..labels.label_map import read_label_map
from ..model.errors import StudioError
from ..model.job import PathLike, absolute
from ..model.language import tr_lazy
from ..model.manifest import MANIFEST_NAME, Manifest, read_manifest
from ..model.problem import Problem
from ..records.framing import HEADER_BYTES, payload_length
from ..records.stream import detect_compression, open_stream
from .incomplete import require_not_awaited

Records = PathLike | Sequence[PathLike]
_SHARD = re.compile(r"(.*?)(\d{2,6})-of-(\d{2,6})(.*)")
_RECORD_NAME = re.compile(r"\.(tfrecords?|records?|tfrec)\b|\d{2,}-of-\d{2,}", re.IGNORECASE)
_MAX_MISSING_NAMED = 1000
_SIDECAR_SUFFIXES = (
    ".idx",
    ".index",
    ".tfindex",
    ".json",
    ".msgpack",
    ".csv",
    ".txt",
    ".pbtxt",
    ".py",
    ".toml",
    ".html",
    ".jpg",
    ".png",
)


def is_record_file(path: Path) -> bool:
    if path.name.startswith(".") or path.suffix.lower() in _SIDECAR_SUFFIXES or not path.is_file():
        return False
    if _RECORD_NAME.search(path.name):
        return True
    with suppress(OSError):  # Nothing says that it is a record file, so it is not ours to report.
        return payload_length(open_stream(path, detect_compression(path)).read(0, HEADER_BYTES)) is not None
    return False


def _in_folder(folder: Path, depth: int = 2) -> list[Path]:
    """The record files in a folder, or else below it. TFDS keeps its shards two levels down, in name/version."""
    entries = sorted(folder.iterdir())
    files = [path for path in entries if is_record_file(path)]
    deeper = (path for path in entries if depth and not files and path.is_dir() and not path.name.startswith("."))
    return files or [file for path in deeper for file in _in_folder(path, depth - 1)]


def _matching(pattern: Path) -> list[Path]:
    """The files that match. Only the part that does not exist is a pattern, so folders above may be called `[1]`."""
    base = next(parent for parent in pattern.parents if parent.is_dir() or parent == parent.parent)
    names = glob.glob(str(pattern.relative_to(base)), root_dir=base, recursive=True)
    return [base / name for name in sorted(names) if is_record_file(base / name)]


def find_record_files(records: Records) -> list[Path]:
    """The record files that are meant. A name that exists is no pattern, so `[1]` in it is safe. Raises StudioError."""
    files: list[Path] = []
    for path in map(absolute, [records] if isinstance(records, str | os.PathLike) else records):
        if path.is_file():
            found = [path]
        elif path.is_dir():
            found = _in_folder(path)
        else:
            found = _matching(path)
        if not found:
            require_not_awaited(path)
        if not found and path.is_dir():
            raise StudioError(tr_lazy("There are no record files here."), "not-tfrecord", path)
        if not found:
            raise StudioError(tr_lazy("There is no such file or folder."), "file-error", path)
        files += found
    return list(dict.fromkeys(files))


def shard_set(path: Path) -> tuple[Path, str]:
    """The same for all shards of a set, and for no other file."""
    return path.parent, _SHARD.sub(r"\1/\3\4", path.name)


def _all_shards(shard: Path) -> list[Path]:
    """The whole set of a shard, present or not."""
    before, digits, count, after = _SHARD.split(shard.name)[1:5]
    paths = [shard.with_name(f"{before}{number:0{len(digits)}}-of-{count}{after}") for number in range(int(count) + 1)]
    return paths[1:] if paths[-1].exists() else paths[:-1]  # Some writers count from 1.


def sibling_shards(paths: Iterable[Path]) -> tuple[list[Path], list[Problem]]:
    """The other shards of the sets that these files belong to, and those that are missing."""
    given = dict.fromkeys(paths)
    siblings: list[Path] = []
    problems: list[Problem] = []
    for shard in {shard_set(path): path for path in given if _SHARD.fullmatch(path.name)}.values():
        present = set(os.listdir(shard.parent))
        others = [path for path in _all_shards(shard) if path not in given]
        siblings += [path for path in others if path.name in present]
        missing = [path for path in others if path.name not in present][:_MAX_MISSING_NAMED]
        problems += [
            Problem("shard-missing", tr_lazy("This shard is not in the folder."), str(path)) for path in missing
        ]
    return siblings, problems


def manifests_in(folder: Path, problems: list[Problem]) -> Iterator[tuple[Path, Manifest]]:
    """Our manifests in a folder, with their paths. One that is unusable is added to `problems`."""
    for name in sorted(os.listdir(folder)):
        try:
            if name.endswith(MANIFEST_NAME) and (manifest := read_manifest(folder / name)):
                yield folder / name, manifest
        except StudioError as error:
            problems.append(error.problem)


def _belongs_to_another(label_map: Path, records: Path) -> bool:
    """Whether it was written with one of our single files, as `x.label_map.pbtxt` is with `x.manifest.json`."""
    stem = label_map.name.removesuffix(".label_map.pbtxt")
    return stem != records.stem and label_map.with_name(f"{stem}.{MANIFEST_NAME}").exists()


def class_name_files(path: Path, label_keys: Iterable[str]) -> list[Path]:
    """The files beside a record file that may name its classes, the likeliest first. Not all of them exist."""
    folder = path.parent
    tfds = [folder / f"{key.replace('/', mark)}.labels.txt" for key in label_keys for mark in "-."]
    maps = [file for file in sorted(folder.glob("*.pbtxt")) if not _belongs_to_another(file, path)]
    maps.sort(key=lambda file: (not file.name.startswith(f"{path.stem}."), "label" not in file.name))
    return [*tfds, *maps, folder / "labels.txt", folder / "classes.txt"]


def names_beside(path: Path, label_keys: Iterable[str]) -> dict[int, str]:
    """Class names from TFDS's metadata or from a label map in the file's folder."""
    for file in class_name_files(path, label_keys):
        with suppress(StudioError, OSError):  # It is absent, or some other kind of file.
            ids = read_label_map(file, ids_are_positions=file.name.endswith(".labels.txt"))  # TFDS numbers no line.
            if not any(re.search(r"\.(jpe?g|png)\b", name) for name in ids):  # Else it lists images.
                return {class_id: name for name, class_id in ids.items()}
    return {}
