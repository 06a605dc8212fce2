"""What describes a YOLO set: the class names in classes.txt, obj.names or data.yaml, and the splits in data.yaml."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...model.language import join_texts, tr_lazy
from ..context import ParseContext, Source
from ..documents import YAML_SUFFIXES, parse_yaml
from ..label_map import read_label_map, with_distinct_names
from ..listing import files_in
from ..text import peek_text, unreadable
from ..values import MALFORMED_ERRORS, explain_malformed, parse_name

# Text files that are among the labels and are none.
NON_LABEL_FILE = re.compile(
    r"(\w*classes|labels|train|val|valid|test|trainval|readme.*|licen[cs]e|notes)\.txt", re.IGNORECASE
)
_CLASS_FILES = ("classes.txt", "predefined_classes.txt", "labels.txt", "_darknet.labels")
_NAMES_KEY = re.compile(r"""\bnames["']?\s*:""")
_LAST_IMAGES_FOLDER = re.compile(r"^(.*)\bimages\b")
_SPLITS = ("train", "val", "test")
_PARENT_LEVELS = 2  # How far above the labels the class names are looked for.
_MAX_CLASSES = 1_000_000


@dataclass(frozen=True)
class YoloConfig:
    """The description of a YOLO set. Only a data.yaml gives more than the classes."""

    path: Path | None = None
    class_ids: dict[str, int] = field(default_factory=dict)
    split_by_path: dict[Path, str] = field(default_factory=dict)  # The label folders and image lists that exist.
    split_count: int = 0  # How many splits are declared, whether their paths exist or not.
    has_keypoints: bool = False


def is_yaml(path: Path) -> bool:
    return path.suffix.lower() in YAML_SUFFIXES


def has_class_names(yaml_head: str) -> bool:
    return bool(_NAMES_KEY.search(yaml_head))


def read_config(context: ParseContext, source: Source) -> YoloConfig:
    """The description in a file near the labels, or else the job's label map. Raises StudioError if it is broken."""
    path = _find_config_file(context, source)
    if path and is_yaml(path):
        return _read_yaml(context, path)
    if path:
        context.record_stamp(path)
        return YoloConfig(path=path, class_ids=read_label_map(path))
    if context.options.label_map:
        ids = read_label_map(Path(context.options.label_map))
        first_id = 0 if 0 in ids.values() else 1  # A .pbtxt counts from 1, and YOLO from 0.
        return YoloConfig(class_ids={name: class_id - first_id for name, class_id in ids.items()})
    return YoloConfig()


def _find_config_file(context: ParseContext, source: Source) -> Path | None:
    """The nearest file with class names. Within a folder, YAML comes first."""
    if is_yaml(source.path):
        return source.path
    label_folder = Path(source.files[0]).parent if source.files else source.path
    folders = [label_folder, source.path, *source.path.parents[:_PARENT_LEVELS], context.options.image_folder]
    for folder in dict.fromkeys(folders):
        paths = [path for path in files_in(folder) if path.suffix != ".txt" or path.name.lower() in _CLASS_FILES]
        for path in paths:
            if is_yaml(path) and has_class_names(peek_text(path, None)):
                return path
        for path in paths:
            if path.suffix == ".names" or path.name.lower() in _CLASS_FILES:
                return path
    return None


def _read_yaml(context: ParseContext, path: Path) -> YoloConfig:
    document = parse_yaml(path, context.encoding(path))
    try:
        class_ids = _class_ids(path, document["names"])
    except MALFORMED_ERRORS as error:
        raise unreadable(path, join_texts("names", explain_malformed(error), separator=": ")) from error
    return YoloConfig(
        path=path,
        class_ids=class_ids,
        split_by_path=_split_by_path(path, document),
        split_count=sum(1 for split in _SPLITS if document.get(split)),
        has_keypoints="kpt_shape" in document,
    )


def _class_ids(path: Path, names: Any) -> dict[str, int]:
    """The classes under "names", which is a list, or a mapping from ids to names."""
    if isinstance(names, str):  # Ultralytics also takes the name of a file.
        return read_label_map(path.parent / names)
    entries = names.items() if isinstance(names, dict) else enumerate(names)
    classes = []
    for key, name in entries:
        class_id = int(key)
        if 0 <= class_id < _MAX_CLASSES:
            classes.append((parse_name(name), class_id))
    return with_distinct_names(classes)


def _split_by_path(path: Path, document: dict[str, Any]) -> dict[Path, str]:
    """The split of each label folder or image list that a data.yaml leads to."""
    declared_root = document.get("path")
    root = path.parent / declared_root if isinstance(declared_root, str) else path.parent
    split_by_path: dict[Path, str] = {}
    for split in _SPLITS:
        entries = document.get(split) or []
        if isinstance(entries, str):
            entries = [entries]
        for entry in entries:
            if not isinstance(entry, str):
                message = tr_lazy("A value has the wrong form ({error}).", error=type(entry).__name__)
                raise unreadable(path, join_texts(split, message, separator=": "))
            label_path = _find_label_path(entry, path.parent, root)
            if label_path:
                split_by_path.setdefault(label_path, split)
    return split_by_path


def _find_label_path(entry: str, yaml_folder: Path, root: Path) -> Path | None:
    """Where the labels of an entry such as ../train/images are. These paths are often off by a level."""
    relative_path = _LAST_IMAGES_FOLDER.sub(r"\1labels", entry.replace("\\", "/"))
    for path in (yaml_folder / relative_path.removeprefix("../"), root / relative_path, yaml_folder / relative_path):
        if os.path.exists(path):
            return path.resolve()
    return None
