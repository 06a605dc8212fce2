"""YOLO: a text file per image, with names in classes.txt, obj.names or data.yaml."""

import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from ...model.language import tr_lazy
from ...model.sample import Box
from ..context import LabelFormat, ParseContext, Row, Source, stamp
from ..documents import MALFORMED, BadValue, explain, name_of, number, parse_yaml
from ..label_map import read_label_map, with_distinct_names
from ..listing import Listing, files_in
from ..split_lists import lists_in, with_listed_splits
from ..text import peek_text, unreadable

_SPLITS = ("train", "val", "test")
_LINE = re.compile(r"^\s*\d+(\.0+(e\+0+)?)?([ \t]+[-+]?[\d.,]+([eE][-+]?\d+)?){4,}\s*$", re.MULTILINE)
_NAME_FILES = ("classes.txt", "predefined_classes.txt", "labels.txt", "_darknet.labels")
# Text files that lie among the labels and are none.
HELPER_FILE = re.compile(
    r"(\w*classes|labels|train|val|valid|test|trainval|readme.*|licen[cs]e|notes)\.txt", re.IGNORECASE
)


def _is_yaml(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml")


def _sniff(path: Path, head: str) -> bool:
    if _is_yaml(path):
        return bool(re.search(r"""\bnames["']?\s*:""", head))
    return path.suffix.lower() == ".txt" and bool(_LINE.search(head[:300]))


def _names_file(context: ParseContext, source: Source) -> Path | None:
    if _is_yaml(source.path):
        return source.path
    first = Path(source.files[0]).parent if source.files else source.path
    for folder in dict.fromkeys([first, source.path, *source.path.parents[:2], context.options.image_folder]):
        named = (path for path in files_in(folder) if path.suffix != ".txt" or path.name.lower() in _NAME_FILES)
        for path in sorted(named, key=lambda path: not _is_yaml(path)):
            if _is_yaml(path) and _sniff(path, peek_text(path, None)):
                return path
            if path.suffix == ".names" or path.name.lower() in _NAME_FILES:
                return path
    return None


def _yaml_names(path: Path, config: Any) -> dict[str, int]:
    try:
        names = config["names"]
        if isinstance(names, str):  # Ultralytics also takes the name of a file.
            return read_label_map(path.parent / names)
        pairs = names.items() if isinstance(names, dict) else enumerate(names)
        return with_distinct_names((name_of(name), int(index)) for index, name in pairs if 0 <= int(index) < 10**6)
    except MALFORMED as error:
        raise unreadable(path, f"names: {explain(error)}") from error


def _declared_places(path: Path, config: dict[str, Any]) -> dict[Path, str]:
    """The label folder or list of each split. The paths in these files are often off by a level."""
    places: dict[Path, str] = {}
    root = path.parent / (config["path"] if isinstance(config.get("path"), str) else ".")
    for split in _SPLITS:
        entries = config.get(split) or []
        for entry in [entries] if isinstance(entries, str) else entries:
            if not isinstance(entry, str):
                raise unreadable(
                    path, f"{split}: {tr_lazy('A value has the wrong form ({error}).', error=type(entry).__name__)}"
                )
            entry = re.sub(r"^(.*)\bimages\b", r"\1labels", entry.replace("\\", "/"))
            spellings = path.parent / entry.removeprefix("../"), root / entry, path.parent / entry
            if found := next((place for place in spellings if os.path.exists(place)), None):
                places.setdefault(found.resolve(), split)
    return places


def _label_files(folders: list[Path]) -> list[str]:
    files: dict[Path, None] = {}
    for root in folders:
        for folder, names in Listing(root).others.items():
            texts = (name for name in names if name.lower().endswith(".txt") and not HELPER_FILE.fullmatch(name))
            files |= dict.fromkeys(root / folder / name for name in texts)
    return list(map(str, files))


def _add_line(row: Row, names: dict[int, str], has_keypoints: bool) -> None:
    index, *values = map(number, row.source_text.split())
    odd_outline = len(values) > 5 and len(values) % 2 and not has_keypoints
    if not index.is_integer() or index < 0 or len(values) < 4 or odd_outline:
        raise BadValue(tr_lazy("A YOLO line has a class number and then four numbers, or a polygon's points."))
    name = names.get(int(index), "" if names else str(int(index)))
    if not name:
        row.note("class-unknown", tr_lazy("Class {number} has no name in the list of classes.", number=int(index)))
    if len(values) > 5 and not has_keypoints:
        row.add_outline(tr_lazy("polygon"), zip(values[::2], values[1::2], strict=True), name)
    else:
        x, y, width, height = values[:4]  # A fifth is a detector's confidence.
        row.boxes = (Box(x - width / 2, y - height / 2, x + width / 2, y + height / 2, name, None, row.line),)


def _classes_and_config(context: ParseContext, path: Path | None) -> tuple[dict[str, int], dict[str, Any]]:
    if path and _is_yaml(path):
        config = parse_yaml(path, context.encoding(path))
        return _yaml_names(path, config), config
    if path:
        context.stamps[str(path)] = stamp(path)
        return read_label_map(path), {}
    if context.options.label_map:  # A .pbtxt counts from 1, and YOLO from 0.
        ids = read_label_map(Path(context.options.label_map))
        first = min(1, *ids.values())
        return {name: class_id - first for name, class_id in ids.items()}, {}
    return {}, {}


def _with_folder_splits(rows: Iterator[Row], folders: dict[Path, str]) -> Iterator[Row]:
    @cache
    def split_of(folder: str) -> str | None:
        return next((split for place, split in folders.items() if Path(folder).resolve().is_relative_to(place)), None)

    for row in rows:
        row.split = split_of(os.path.dirname(row.file or ""))
        yield row


def _read(context: ParseContext, source: Source) -> Iterator[Row]:
    names_file = _names_file(context, source)
    ids, config = _classes_and_config(context, names_file)
    context.declare_classes(ids)
    names = {index: name for name, index in ids.items()}
    places = _declared_places(names_file, config) if names_file else {}
    folders = {place: split for place, split in places.items() if place.is_dir()}
    if source.path == names_file:
        all_found = len(folders) == sum(bool(config.get(split)) for split in _SPLITS) > 0
        files = _label_files([*folders] if all_found else [*folders, source.path.parent.resolve()])
        source = Source(source.format, source.path.parent, files or _label_files([context.options.image_folder]))
    units = context.settings["box_units"] = context.options.box_units or "fractions"

    def read_file(path: Path) -> Iterator[Row]:
        for line, text in context.lines(path):
            if not text.lstrip().startswith("#"):
                yield Row(name="", line=line, source_text=text, fractions=units == "fractions").filled(
                    _add_line, names, "kpt_shape" in config
                )

    rows = context.each_file(source, read_file)
    if folders:
        return _with_folder_splits(rows, folders)
    lists = {split: place for place, split in places.items()} or lists_in([source.path, source.path.parent])
    return with_listed_splits(context, rows, lists)


FORMAT = LabelFormat("yolo", _sniff, _read, ".txt")
