"""What describes a YOLO set: the class names in classes.txt, obj.names or data.yaml, and the splits in data.yaml."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ...model import disk
from ...model.language import join_texts, tr_lazy
from ..context import ParseContext, Source
from ..documents import YAML_SUFFIXES, parse_yaml
from ..label_map import read_label_map, with_distinct_names
from ..listing import files_in
from ..text import peek_text, unreadable
from ..values import MALFORMED_ERRORS, explain_malformed, parse_name
from .yolo_lines import KeypointShape

# Text files that are among the labels and are none.
NON_LABEL_FILE = re.compile(
    r"(\w*classes|labels|train|val|valid|test|trainval|autosplit_\w+|readme.*|licen[cs]e|notes)\.txt", re.IGNORECASE
)
_CLASS_FILES = ("classes.txt", "predefined_classes.txt", "labels.txt", "_darknet.labels")
_NAMES_KEY = re.compile(r"""\bnames["']?\s*:""")
_CLASS_COUNT_KEY = re.compile(r"""\bnc["']?\s*:""")
_TRAIN_KEY = re.compile(r"""\btrain["']?\s*:""")
_KEYS_OF_SPLITS = {"train": ("train",), "val": ("val", "validation", "valid"), "test": ("test",)}
_NULLS = ("", "~", "null", "Null", "NULL", "None")  # Every scalar is parsed as text.
_LEAVES_THE_SET = re.compile(r"/|\.\./|[A-Za-z]:/")
_MAX_TAIL_PARTS = 4
_PARENT_LEVELS = 2  # How far above the labels the class names are looked for.
_MAX_CLASSES = 1_000_000


class SplitPath(NamedTuple):
    """A folder of images or a list of them, which a data.yaml names for a split. Of a folder, only its labels may exist."""

    split: str
    path: Path
    is_list: bool


@dataclass(frozen=True)
class YoloConfig:
    """The description of a YOLO set, read from `files`. Only a data.yaml gives more than the classes."""

    files: tuple[Path, ...] = ()
    class_ids: dict[str, int] = field(default_factory=dict)
    class_count: int | None = None  # As "nc" has it.
    split_paths: tuple[SplitPath, ...] = ()
    found_every_split: bool = False
    has_keypoints: bool = False
    keypoint_shape: KeypointShape | None = None
    keypoint_names: Any = None  # This and the next are unchecked, since the boxes do not depend on them.
    flip_idx: Any = None

    def report(self, context: ParseContext) -> None:
        """Record that the labels depend on the files, and note where they contradict themselves."""
        for path in self.files:  # They were read in a trial, whose notes are lost.
            if is_yaml(path):
                context.encoding(path)
            else:
                _read_class_file(context, path)
        if self.class_count not in (None, len(self.class_ids)):
            message = tr_lazy(
                "“nc” is {declared}, but the number of class names is {count}. The names are used.",
                declared=self.class_count,
                count=len(self.class_ids),
            )
            context.note("guess-uncertain", message, self.files[0])


def is_yaml(path: Path) -> bool:
    return path.suffix.lower() in YAML_SUFFIXES


def describes_dataset(yaml_head: str) -> bool:
    """Whether a YAML file has class names, or their number and a split. A model's file has only the number."""
    return bool(_NAMES_KEY.search(yaml_head) or (_CLASS_COUNT_KEY.search(yaml_head) and _TRAIN_KEY.search(yaml_head)))


def label_path_of(image_path: Path) -> Path:
    """The path with its last folder "images" turned into "labels", which is where Ultralytics looks for labels."""
    for folder in (image_path, *image_path.parents):
        if folder.name == "images":
            return folder.with_name("labels") / image_path.relative_to(folder)
    return image_path


def read_config(context: ParseContext, source: Source) -> YoloConfig:
    """The description in a file near the labels, or else the job's label map. Raises StudioError if it is broken."""
    path = source.path if is_yaml(source.path) else next(_config_files(context, source), None)
    if path and is_yaml(path):
        return _read_yaml(context, source, path)
    return _read_class_file(context, path)


def _config_files(context: ParseContext, source: Source) -> Iterator[Path]:
    """The files that describe a set, the nearest first. Within a folder, YAML comes first."""
    label_folder = Path(source.files[0]).parent if source.files else source.path
    folders = [label_folder, source.path, *source.path.parents[:_PARENT_LEVELS], context.options.image_folder]
    for folder in dict.fromkeys(folders):
        paths = [path for path in files_in(folder) if path.suffix != ".txt" or path.name.lower() in _CLASS_FILES]
        yield from (path for path in paths if is_yaml(path) and describes_dataset(peek_text(path, None)))
        yield from (path for path in paths if path.suffix == ".names" or path.name.lower() in _CLASS_FILES)


def _read_class_file(context: ParseContext, path: Path | None) -> YoloConfig:
    if path:
        return YoloConfig(files=(path,), class_ids=read_label_map(path, context=context, ids_are_positions=True))
    if context.options.label_map:
        ids = read_label_map(Path(context.options.label_map), context=context)
        first_id = 0 if 0 in ids.values() else 1  # A .pbtxt counts from 1, and YOLO from 0.
        return YoloConfig(class_ids={name: class_id - first_id for name, class_id in ids.items()})
    return YoloConfig()


def _read_yaml(context: ParseContext, source: Source, path: Path) -> YoloConfig:
    document = parse_yaml(path, context.encoding(path))
    try:
        class_count = _class_count(document)
        if isinstance(document.get("names"), str):  # Ultralytics also takes the name of a file.
            classes = _read_class_file(context, path.parent / document["names"])
        elif class_count is None or "names" in document:
            classes = YoloConfig(class_ids=_class_ids(document["names"]))
        else:
            classes = _classes_without_names(context, source, class_count)
    except MALFORMED_ERRORS as error:
        raise unreadable(path, join_texts("names", explain_malformed(error), separator=": ")) from error
    found = [_find_split_path(context, path, document, *entry) for entry in _split_entries(path, document)]
    return YoloConfig(
        files=(path, *classes.files),
        class_ids=classes.class_ids,
        class_count=class_count,
        split_paths=tuple(filter(None, found)),
        found_every_split=bool(found) and all(found),
        has_keypoints="kpt_shape" in document,
        keypoint_shape=_keypoint_shape(document),
        keypoint_names=document.get("kpt_names"),
        flip_idx=document.get("flip_idx"),
    )


def _class_count(document: dict[str, Any]) -> int | None:
    count = document.get("nc")
    return min(int(count), _MAX_CLASSES) if isinstance(count, str) and count.isdecimal() else None


def _keypoint_shape(document: dict[str, Any]) -> KeypointShape | None:
    with suppress(*MALFORMED_ERRORS):  # The boxes do not depend on it.
        points, dimensions = map(int, document["kpt_shape"])
        if points > 0 and dimensions in (2, 3):
            return KeypointShape(points, dimensions)
    return None


def _classes_without_names(context: ParseContext, source: Source, class_count: int) -> YoloConfig:
    """The classes in a file nearby or in the job's label map, or else the names that Ultralytics makes up."""
    class_files = (path for path in _config_files(context, source) if not is_yaml(path))
    classes = _read_class_file(context, next(class_files, None))
    if classes.class_ids:
        return classes
    return YoloConfig(class_ids={f"class_{class_id}": class_id for class_id in range(class_count)})


def _class_ids(names: Any) -> dict[str, int]:
    """The classes under "names", which is a list, or a mapping from ids to names."""
    entries = names.items() if isinstance(names, dict) else enumerate(names)
    classes = []
    for key, name in entries:
        class_id = int(key)
        if 0 <= class_id < _MAX_CLASSES:
            classes.append((parse_name(name), class_id))
    return with_distinct_names(classes)


def _split_entries(path: Path, document: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each split with each path that is written for it."""
    for split, keys in _KEYS_OF_SPLITS.items():
        entries: Any = next((document[key] for key in keys if key in document), [])
        for entry in [entries] if isinstance(entries, str) else entries:
            if not isinstance(entry, str):
                message = tr_lazy("A value has the wrong form ({error}).", error=type(entry).__name__)
                raise unreadable(path, join_texts(split, message, separator=": "))
            if entry not in _NULLS:
                yield split, entry


def _find_split_path(
    context: ParseContext, yaml_path: Path, document: dict[str, Any], split: str, entry: str
) -> SplitPath | None:
    """Where an entry such as ../train/images leads. Of the places that exist, one with the job's images comes first."""
    image_folder = context.options.image_folder
    declared_root = document.get("path")
    root = yaml_path.parent / declared_root.replace("\\", "/") if isinstance(declared_root, str) else yaml_path.parent
    paths = _possible_paths(entry, [root, yaml_path.parent, image_folder, image_folder.parent])
    existing = [path for path in paths if disk.exists(path) or disk.is_folder(label_path_of(path))]
    if not existing:
        return None
    with_images = [path for path in existing if disk.are_nested(path, image_folder)]
    is_list = disk.is_file(existing[0])
    path = with_images[0] if with_images and not is_list else existing[0]
    return SplitPath(split, path, disk.is_file(path))


def _possible_paths(entry: str, roots: list[Path]) -> list[Path]:
    """What an entry may mean. Roboflow's paths are off by a level, and an absolute one may be another computer's."""
    entry = entry.replace("\\", "/")
    paths = [root / name for root in roots for name in (entry, entry.removeprefix("../"))]
    if _LEAVES_THE_SET.match(entry):
        parts = entry.strip("/").split("/")[-_MAX_TAIL_PARTS:]
        tails = ["/".join(parts[start:]) for start in range(len(parts))]
        # A bare "images" would be the same folder for every split.
        paths += [root / tail for tail in tails if tail not in ("images", "..") for root in roots]
    return [Path(os.path.abspath(path)) for path in paths]
