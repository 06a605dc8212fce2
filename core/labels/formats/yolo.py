"""YOLO: a text file per image. A line is a class id, then a box's centre and size or a polygon's points, as fractions."""

import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from ...model.label_row import LabelRow
from ...model.language import tr_lazy
from ...model.sample import Box
from ..context import LabelFormat, ParseContext, Source
from ..listing import Listing
from ..rows import add_bounding_box, fill_row, note_unknown_class
from ..split_lists import find_split_lists, with_listed_splits
from ..values import BadValue, parse_number
from .yolo_config import NON_LABEL_FILE, YoloConfig, has_class_names, is_yaml, read_config

_LABEL_LINE = re.compile(r"^\s*\d+(\.0+(e\+0+)?)?([ \t]+[-+]?[\d.,]+([eE][-+]?\d+)?){4,}\s*$", re.MULTILINE)
_LABEL_LINE_WITHIN_CHARACTERS = 300
_BOX_VALUES = 4
_MIN_POLYGON_VALUES = 6  # Five are a box and a detector's confidence.


def _sniff(path: Path, head: str) -> bool:
    if is_yaml(path):
        return has_class_names(head)
    return path.suffix.lower() == ".txt" and bool(_LABEL_LINE.search(head[:_LABEL_LINE_WITHIN_CHARACTERS]))


def _read(context: ParseContext, source: Source) -> Iterator[LabelRow]:
    config = read_config(context, source)
    context.declare_classes(config.class_ids)
    split_by_folder = {path: split for path, split in config.split_by_path.items() if path.is_dir()}
    if source.path == config.path:  # The job names the data.yaml, and not the labels.
        source = _source_from_yaml(context, source, config, list(split_by_folder))
    box_units = context.options.box_units or "fractions"
    context.settings["box_units"] = box_units

    reader = _FileReader(config, fractions=box_units == "fractions")
    rows = context.read_each_file(source, reader.read)
    if split_by_folder:
        return _with_folder_splits(rows, split_by_folder)
    declared_lists = {split: path for path, split in config.split_by_path.items()}
    lists = declared_lists or find_split_lists([source.path, source.path.parent])
    return with_listed_splits(context, rows, lists)


def _source_from_yaml(context: ParseContext, source: Source, config: YoloConfig, split_folders: list[Path]) -> Source:
    """The label files of a data.yaml: in the folders of its splits, else near it, else among the images."""
    yaml_folder = source.path.parent
    found_every_split = bool(split_folders) and len(split_folders) == config.split_count
    folders = split_folders if found_every_split else [*split_folders, yaml_folder.resolve()]
    files = _label_files_under(folders) or _label_files_under([context.options.image_folder])
    return Source(source.format, yaml_folder, files)


def _label_files_under(roots: list[Path]) -> list[str]:
    paths = []
    for root in roots:
        for folder, names in Listing(root).other_files.items():
            for name in names:
                if name.lower().endswith(".txt") and not NON_LABEL_FILE.fullmatch(name):
                    paths.append(root / folder / name)
    return [str(path) for path in dict.fromkeys(paths)]  # One root may be inside another.


def _with_folder_splits(rows: Iterator[LabelRow], split_by_folder: dict[Path, str]) -> Iterator[LabelRow]:
    """The rows, each put into the split under whose folder its file is."""

    @cache
    def split_of(folder: str) -> str | None:
        real_folder = Path(folder).resolve()
        for split_folder, split in split_by_folder.items():
            if real_folder.is_relative_to(split_folder):
                return split
        return None

    for row in rows:
        row.split = split_of(os.path.dirname(row.file or ""))
        yield row


class _FileReader:
    """Reads the label files of one set."""

    def __init__(self, config: YoloConfig, fractions: bool) -> None:
        self._class_names = {class_id: name for name, class_id in config.class_ids.items()}
        self._has_keypoints = config.has_keypoints
        self._fractions = fractions

    def read(self, context: ParseContext, path: Path) -> Iterator[LabelRow]:
        for line, text in context.lines(path):
            if not text.lstrip().startswith("#"):
                row = LabelRow(line=line, source_text=text, fractions=self._fractions)
                yield fill_row(row, self._add_line, text)

    def _add_line(self, row: LabelRow, text: str) -> None:
        first, *values = map(parse_number, text.split())
        is_polygon = len(values) >= _MIN_POLYGON_VALUES and not self._has_keypoints
        has_half_a_point = is_polygon and len(values) % 2 == 1
        if not first.is_integer() or first < 0 or len(values) < _BOX_VALUES or has_half_a_point:
            raise BadValue(tr_lazy("A YOLO line has a class number and then four numbers, or a polygon's points."))
        class_id = int(first)
        class_name = self._class_names.get(class_id, "") if self._class_names else str(class_id)
        if not class_name:
            note_unknown_class(row, class_id)
        if is_polygon:
            points = zip(values[::2], values[1::2], strict=True)
            add_bounding_box(row, tr_lazy("polygon"), points, class_name)
            return
        centre_x, centre_y, width, height = values[:_BOX_VALUES]
        box = Box(
            xmin=centre_x - width / 2,
            ymin=centre_y - height / 2,
            xmax=centre_x + width / 2,
            ymax=centre_y + height / 2,
            name=class_name,
            line=row.line,
        )
        row.boxes = (box,)


FORMAT = LabelFormat(name="yolo", sniff=_sniff, read=_read, file_suffix=".txt")
