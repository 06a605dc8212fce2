"""The splits of a data.yaml. As in Ultralytics, a split is its images, and one without a label file shows no object."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from ...model import disk
from ...model.label_row import LabelRow
from ...model.language import tr_lazy
from ..context import ParseContext, Source
from ..listing import Listing, has_image_suffix
from ..split_lists import note_listed_twice, note_unlisted
from .yolo_config import NON_LABEL_FILE, SplitPath, YoloConfig, is_yaml, label_path_of


def label_files_of(context: ParseContext, source: Source, config: YoloConfig) -> Source:
    """The source with its label files. Those of a data.yaml are in its splits' folders, near it, or among the images."""
    if is_yaml(source.path):
        files = _text_files_under(context, _label_folders(context, source.path, config))
        files = files or _text_files_under(context, [context.options.image_folder])
        source = Source(source.format, source.path.parent, files)
    list_paths = [split_path.path for split_path in config.split_paths if split_path.is_list]
    lists = {*map(str, list_paths), *map(disk.real_path, list_paths)}
    return source._replace(files=[file for file in source.files if file not in lists]) if lists else source


def _label_folders(context: ParseContext, yaml_path: Path, config: YoloConfig) -> list[Path]:
    folders = []
    is_complete = config.found_every_split
    for split_path in config.split_paths:
        folder = label_path_of(split_path.path.parent if split_path.is_list else split_path.path)
        folders.append(folder if disk.is_folder(folder) else split_path.path)
        is_complete = is_complete and not split_path.is_list
    if is_complete:
        return folders
    labels_of_images = label_path_of(context.listing.root)
    if labels_of_images != context.listing.root:
        folders.append(labels_of_images)
    return [*folders, yaml_path.parent]


def _text_files_under(context: ParseContext, roots: list[Path]) -> list[str]:
    paths = []
    for root in dict.fromkeys(disk.resolved(root) for root in roots if disk.is_folder(root)):
        for folder, names in Listing(root).other_files.items():
            prefix = os.path.join(root / folder, "")
            paths += [prefix + name for name in names if _could_be_label_file(context, name)]
    return list(dict.fromkeys(paths))  # One root may be inside another.


def _could_be_label_file(context: ParseContext, name: str) -> bool:
    stem, suffix = os.path.splitext(name)
    return suffix.lower() == ".txt" and (not NON_LABEL_FILE.fullmatch(name) or context.matcher.knows(stem))


def with_declared_splits(
    context: ParseContext, rows: Iterable[LabelRow], config: YoloConfig, only_declared: bool
) -> Iterator[LabelRow]:
    """The rows, each in its image's split, and then a row for each image of a split that has no label file.

    With `only_declared`, the images that are in no split are left unlabelled, provided that every split was found.
    """
    splits = _DeclaredSplits(context, config.split_paths)
    drops_others = only_declared and config.found_every_split
    has_lists = any(split_path.is_list for split_path in config.split_paths)
    file = split = None
    is_dropped = lacks_image = False
    for row in rows:
        if row.file != file:
            file = row.file
            image = context.matcher.find_for_label_file(file or "", None).image
            lacks_image = splits.is_namesake(file or "", image)
            split = splits.take_label_file(file or "", -1 if lacks_image else image)
            is_dropped = drops_others and not split and image >= 0
        if is_dropped:
            continue
        row.split = split
        if lacks_image:
            row.note("image-missing", tr_lazy("The only image of this name belongs to another split."))
        if not split and has_lists and len(config.split_paths) > 1:
            note_unlisted(row)
        yield row
    yield from splits.rows_without_label_file()


class _DeclaredSplits:
    """The split of each image. Where two claim it, a list goes before a folder, and a folder before one around it."""

    def __init__(self, context: ParseContext, split_paths: Iterable[SplitPath]) -> None:
        self._context = context
        self._split_by_image: dict[int, str] = {}
        self._missing_by_stem: dict[str, LabelRow] = {}  # What the lists name, and the image folder lacks.
        self._split_by_label_folder: dict[Path, str] = {}
        self._labelled_images: set[int] = set()
        self._labelled_stems: set[str] = set()
        self._labelled_splits: set[str | None] = set()
        self._split_of_label_folder = cache(self._find_split_of_label_folder)

        first_by_path: dict[Path, SplitPath] = {}
        for split_path in split_paths:  # Ultralytics demands a "val", so a set without one repeats its "train".
            first_by_path.setdefault(split_path.path, split_path)
        for split_path in first_by_path.values():
            if split_path.is_list:
                self._add_list(split_path)
        for split_path in sorted(first_by_path.values(), key=lambda split_path: -len(split_path.path.parts)):
            if not split_path.is_list:
                self._add_folder(split_path)

    def is_namesake(self, file: str, image: int) -> bool:
        """Whether the image that is named like a label file is another split's, and has its labels elsewhere."""
        image_split = self._split_by_image.get(image)
        if not image_split or self._split_of_label_folder(os.path.dirname(file)) in (None, image_split):
            return False
        return disk.resolved(self._label_file_of(image).parent) != disk.resolved(Path(file).parent)

    def take_label_file(self, file: str, image: int) -> str | None:
        """The split of a label file, whose image is -1 if none was found."""
        split = self._split_by_image.get(image)
        if not split:
            stem = Path(file).stem
            self._labelled_stems.add(stem)
            listed = self._missing_by_stem.get(stem)
            split = self._split_of_label_folder(os.path.dirname(file)) or (listed.split if listed else None)
        self._labelled_images.add(image)
        self._labelled_splits.add(split)
        return split

    def rows_without_label_file(self) -> Iterator[LabelRow]:
        """The background images, and the listed ones that are missing.

        A split without any label file has none of them: it is a test set whose labels are withheld, or was not asked for.
        """
        names = self._context.matcher.names
        for image, split in self._split_by_image.items():
            could_be_background = image not in self._labelled_images and split in self._labelled_splits
            if could_be_background and not disk.exists(self._label_file_of(image)):
                yield LabelRow(name=names[image], split=split)
        for stem, row in self._missing_by_stem.items():
            if stem not in self._labelled_stems and row.split in self._labelled_splits:
                yield row

    def _label_file_of(self, image: int) -> Path:
        """Where Ultralytics would look for the image's labels."""
        path = self._context.listing.root / self._context.matcher.names[image]
        return label_path_of(path).with_suffix(".txt")

    def _add_list(self, split_path: SplitPath) -> None:
        folder = str(split_path.path.parent)
        for line, text in self._context.lines(split_path.path):
            name = text.strip()
            image = self._context.matcher.find(name, folder).image
            if image >= 0:
                self._claim(image, split_path, line)
            elif has_image_suffix(name):
                stem = Path(name.replace("\\", "/")).stem
                self._missing_by_stem.setdefault(stem, LabelRow(name=name, source_text=text, split=split_path.split))

    def _add_folder(self, split_path: SplitPath) -> None:
        self._split_by_label_folder.setdefault(disk.resolved(label_path_of(split_path.path)), split_path.split)
        prefix = _prefix_of_images(self._context.listing.root, split_path.path)
        if prefix is not None:
            for image, name in enumerate(self._context.listing.images):
                if name.startswith(prefix):
                    self._claim(image, split_path)

    def _claim(self, image: int, split_path: SplitPath, line: int | None = None) -> None:
        first_split = self._split_by_image.setdefault(image, split_path.split)
        if first_split != split_path.split:
            note_listed_twice(self._context, self._context.matcher.names[image], first_split, split_path.path, line)

    def _find_split_of_label_folder(self, folder: str) -> str | None:
        real_folder = disk.resolved(folder)
        splits = (split for path, split in self._split_by_label_folder.items() if real_folder.is_relative_to(path))
        return next(splits, None)


def _prefix_of_images(root: Path, folder: Path) -> str | None:
    """How the names of a folder's images start in the listing of `root`. None if it has none of them."""
    for known_root, known_folder in ((root, folder), (disk.resolved(root), disk.resolved(folder))):
        if known_root.is_relative_to(known_folder):
            return ""
        if known_folder.is_relative_to(known_root):
            return known_folder.relative_to(known_root).as_posix() + "/"
    return None
