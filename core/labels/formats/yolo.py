"""YOLO: a text file per image, with names in classes.txt, obj.names or data.yaml."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...model.language import tr
from ...model.sample import Box
from ..documents import BadValue, malformed, name_of, number, parse_yaml
from ..label_map import read_label_map, with_distinct_names
from ..listing import Listing, files_in
from ..reading import LabelFormat, Reading, Row, Source, stamp
from ..split_lists import lists_in, with_listed_splits
from ..text import peek_text, unreadable

_YAML = (".yaml", ".yml")
_LINE = re.compile(r"^\s*\d+(\.0+(e\+0+)?)?([ \t]+[-+]?[\d.,]+([eE][-+]?\d+)?){4,}\s*$", re.MULTILINE)
_NAME_FILES = ("classes.txt", "predefined_classes.txt", "labels.txt", "_darknet.labels")
# Text files that lie among the labels and are none.
HELPER_FILE = re.compile(
    r"(\w*classes|labels|train|val|valid|test|trainval|readme.*|licen[cs]e|notes)\.txt", re.IGNORECASE
)


def _sniff(path: Path, head: str) -> bool:
    if path.suffix.lower() in _YAML:
        return bool(re.search(r"""\bnames["']?\s*:""", head))
    return path.suffix.lower() == ".txt" and bool(_LINE.search(head[:300]))


def _names_file(reading: Reading, source: Source) -> Path | None:
    if source.path.suffix.lower() in _YAML:
        return source.path
    first = Path(source.files[0]).parent if source.files else source.path
    for folder in dict.fromkeys([first, source.path, *source.path.parents[:2], reading.job.image_folder]):
        named = (path for path in files_in(folder) if path.suffix != ".txt" or path.name.lower() in _NAME_FILES)
        for path in sorted(named, key=lambda path: path.suffix not in _YAML):
            if path.suffix in _YAML and _sniff(path, peek_text(path, None)):
                return path
            if path.suffix == ".names" or path.name.lower() in _NAME_FILES:
                return path
    return None


def _yaml_names(path: Path, config: Any) -> dict[str, int]:
    with malformed() as fault:
        names = config["names"]
        if isinstance(names, str):  # Ultralytics also takes the name of a file.
            return read_label_map(path.parent / names)
        pairs = names.items() if isinstance(names, dict) else enumerate(names)
        return with_distinct_names((name_of(name), int(index)) for index, name in pairs if 0 <= int(index) < 10**6)
    raise unreadable(path, f"names: {fault.message}")


def _declared_places(path: Path, config: dict[str, Any]) -> dict[Path, str]:
    """The label folder or list of each split. The paths in these files are often off by a level."""
    places: dict[Path, str] = {}
    root = path.parent / str(config.get("path") or ".")
    for split in ("train", "val", "test"):
        entries = config.get(split) or []
        for entry in [entries] if isinstance(entries, str) else entries:
            entry = re.sub(r"(.*)\bimages\b", r"\1labels", str(entry).replace("\\", "/"))
            spellings = path.parent / entry.removeprefix("../"), root / entry, path.parent / entry
            if found := next((place for place in spellings if "\0" not in entry and place.exists()), None):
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
    index, *values = map(number, row.source.split())
    if (
        not index.is_integer()
        or index < 0
        or len(values) < 4
        or (len(values) > 5 and len(values) % 2 and not has_keypoints)
    ):
        raise BadValue(tr("A YOLO line has a class number and then four numbers, or a polygon's points."))
    name = names.get(int(index), "" if names else str(int(index)))
    if not name:
        row.note("class-unknown", tr("Class {number} has no name in the list of classes.", number=int(index)))
    if len(values) > 5 and not has_keypoints:
        row.add_outline(tr("polygon"), zip(values[::2], values[1::2], strict=True), name)
    else:
        x, y, width, height = values[:4]  # A fifth is a detector's confidence.
        row.boxes = (Box(x - width / 2, y - height / 2, x + width / 2, y + height / 2, name, None, row.line),)


def _read(reading: Reading, source: Source) -> Iterator[Row]:
    job, config, ids, places = reading.job, {}, {}, {}
    if (path := _names_file(reading, source)) and path.suffix.lower() in _YAML:
        config = parse_yaml(path, reading.encoding(path))
        ids, places = _yaml_names(path, config), _declared_places(path, config)
    elif path:
        reading.stamps[str(path)] = stamp(path)
        ids = read_label_map(path)
    elif job.label_map:
        ids = read_label_map(Path(job.label_map))
        ids = {name: class_id - min(1, *ids.values()) for name, class_id in ids.items()}
    reading.declare_classes(ids)
    names = {index: name for name, index in ids.items()}
    folders = {place: split for place, split in places.items() if place.is_dir()}
    if source.path == path:
        whole = len(folders) == sum(bool(config.get(split)) for split in ("train", "val", "test")) > 0
        files = _label_files(list(folders) if whole else [*folders, path.parent.resolve()])
        source = Source(source.format, path.parent, files or _label_files([job.image_folder]))
    fractions = job.box_units != "pixels"
    reading.settings["box_units"] = "fractions" if fractions else "pixels"

    def read_file(path: Path) -> Iterator[Row]:
        for line, text in reading.lines(path):
            if not text.lstrip().startswith("#"):
                row = Row("", line, text, fractions=fractions)
                with malformed() as fault:
                    _add_line(row, names, "kpt_shape" in config)
                yield row.note("row-unreadable", fault.message)

    lists = {split: place for place, split in places.items() if place.is_file()} or lists_in(
        [source.path, source.path.parent]
    )
    splits: dict[str, str | None] = {}
    for row in with_listed_splits(reading, reading.each_file(source, read_file), {} if folders else lists):
        if folders:
            folder = Path(row.file or "").parent
            if str(folder) not in splits:
                splits[str(folder)] = next(
                    (name for place, name in folders.items() if folder.resolve().is_relative_to(place)), None
                )
            row.split = splits[str(folder)]
        yield row


FORMAT = LabelFormat("yolo", _sniff, _read, ".txt")
