"""Finding a dataset's labels, and telling their format."""

import os
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from ..model.dataset import LabelSet
from ..model.errors import StudioError
from ..model.language import tr
from .formats import FORMATS
from .formats.cells import WORKBOOKS
from .formats.folders import has_class_folders
from .formats.yolo import HELPER_FILE
from .listing import Listing, files_in
from .reading import Reading, Source
from .splits import SPLIT_WORDS, split_in, split_of_folders, without_split
from .text import peek_text, unreadable

Choice = list[Source]  # Sources that are read together, each a split.
_LABEL_SUFFIXES = (".csv", ".tsv", ".txt", ".lst", ".json", ".jsonl", ".xml", ".yaml", ".yml", *WORKBOOKS)
_LABEL_FOLDERS = ("annotations", "labels", "label", "xml", "标注", "标签")
_FILES_TO_SNIFF = 40
_NEIGHBOURHOOD_FILES = 20_000


def describe(choice: Choice) -> LabelSet:
    paths = tuple(source.path for source in choice if source.format not in ("folders", "filename"))
    return LabelSet(choice[0].format, paths)


def _format_of(reading: Reading, path: Path) -> str | None:
    head = peek_text(path, reading.job.encoding)
    return next((name for name, label_format in FORMATS.items() if label_format.sniff(path, head)), None)


def _source_for_file(reading: Reading, path: Path) -> Source:
    job = reading.job
    name = job.format or _format_of(reading, path)
    if name == "list" and not job.format and (job.separator or job.header_line or len(job.columns) > 2):
        name = "table"
    if name is None:
        message = (
            tr("The format of this file is not recognised.") if path.stat().st_size else tr("The file has 0 bytes.")
        )
        raise unreadable(path, message)
    if FORMATS[name].file_suffix and path.suffix.lower() not in (".yaml", ".yml"):
        return Source(name, path.parent, [str(path)])
    return Source(name, path)


def _names_images(reading: Reading, source: Source) -> int:
    """How many of a table's or list's first rows label an image that we have."""
    trial = Reading(replace(reading.job, label_pattern=None), reading.listing, reading.matcher)
    with suppress(StudioError):  # Then it is some other file, which nobody asked us to read.
        rows = islice(FORMATS[source.format].read(trial, source), 200)
        return sum(any((*row.classes, row.text, row.boxes)) and reading.matcher.knows(row.name) for row in rows)
    return 0


def _sort_folder(reading: Reading, paths: list[str]) -> dict[str, list[str]]:
    """The files of one folder and one suffix, by format. Among a file per image, the broken and empty ones belong."""
    knows, wanted = reading.matcher.knows, reading.job.format
    formats: dict[str, str | None] = {}
    for path in paths[:: len(paths) // _FILES_TO_SNIFF + 1]:
        with suppress(OSError, StudioError):  # If it belongs to a set, reading it will report it.
            empty = path.lower().endswith(".txt") and os.path.getsize(path) < 3 and knows(Path(path).stem)
            formats[path] = "empty" if empty else _format_of(reading, Path(path))
    per_image = Counter(
        name
        for name in formats.values()
        if name in FORMATS and FORMATS[name].file_suffix == Path(paths[0]).suffix.lower()
    )
    common = wanted if wanted and FORMATS[wanted].file_suffix == Path(paths[0]).suffix.lower() else None
    common = common or next(iter(dict(per_image.most_common(1))), "yolo" if "empty" in formats.values() else None)
    if sum(name == "createml" and knows(Path(path).stem) for path, name in formats.items()) > 1:
        return {"createml/": paths}
    sorted_files = defaultdict(list)
    for path in paths:
        name, base = formats.get(path), os.path.basename(path)
        if common and (
            name == common
            or knows(base.rpartition(".")[0])
            or (
                name in (None, "empty") and not HELPER_FILE.fullmatch(base) and (path not in formats or common == "voc")
            )
        ):
            sorted_files[f"{common}/"].append(path)
        elif name in FORMATS:
            sorted_files[name].append(path)
    return sorted_files


def _choices_among(reading: Reading, groups: list[list[str]]) -> list[Choice]:
    """The best first: what labelling tools save, then the tables and lists that name most images."""
    per_image: dict[str, list[str]] = defaultdict(list)
    siblings: dict[tuple[str, str], Choice] = defaultdict(list)
    named: dict[Path, int] = {}
    for paths in groups:
        for name, files in _sort_folder(reading, paths).items():
            if name.endswith("/"):
                per_image[name[:-1]] += files
                continue
            for path in map(Path, files):
                source = Source(name, path)
                named[path] = _names_images(reading, source) if name in ("table", "list") else 1000
                if named[path] and not path.name.startswith("captions_"):
                    has_split = split_in(path.stem) or split_of_folders(path.parts[-3:-1])
                    siblings[name, without_split(str(path)) if has_split else str(path)].append(source)
    choices = [
        [Source(name, Path(os.path.commonpath({os.path.dirname(file) for file in files})), files)]
        for name, files in per_image.items()
    ]
    choices += [choice for choice in siblings.values() if choice[0].format != "yolo" or "yolo" not in per_image]
    order = list(FORMATS)

    def rank(choice: Choice) -> tuple[int, int, bool, int]:
        first = choice[0]
        # The set that covers most images wins among those with a file per image.
        return (
            -min(1000, sum(named.get(source.path, 1000) for source in choice)),
            -len(first.files),
            not first.path.name.startswith("instances"),
            order.index(first.format),
        )

    return sorted((choice for choice in choices if reading.job.format in (None, choice[0].format)), key=rank)


def _groups(listing: Listing) -> list[list[str]]:
    groups = defaultdict(list)
    for folder, names in listing.others.items():
        start = os.path.join(listing.root / folder, "")
        for name in names:
            if (suffix := os.path.splitext(name)[1].lower()) in _LABEL_SUFFIXES and not name.startswith("~$"):
                groups[folder, suffix].append(start + name)
    return list(groups.values())


def _choices_nearby(reading: Reading) -> list[Choice]:
    """Labels usually lie beside the image folder, or in a sibling called annotations or labels."""
    parent = reading.listing.root.parent
    groups = [[str(path)] for path in files_in(parent)[:_FILES_TO_SNIFF] if path.suffix.lower() in _LABEL_SUFFIXES]
    with suppress(OSError):
        for folder in sorted(parent.iterdir()):
            if folder.name.lower() in _LABEL_FOLDERS and folder != reading.listing.root:
                groups += _groups(Listing(folder, limit=None if reading.listing.complete else _NEIGHBOURHOOD_FILES))
    return _choices_among(reading, groups)


def find_choices(reading: Reading) -> list[Choice]:
    """Every set of labels that fits the job, the one to take first. Raises StudioError if there is none."""
    job, listing = reading.job, reading.listing
    if job.format in ("folders", "filename") or (job.label_pattern and not job.label_paths and not job.format):
        return [[Source(job.format or "filename", listing.root)]]
    if job.label_paths:
        found = [_choices_at(reading, path) for path in job.label_paths]
        return found[0] if len(found) == 1 else [[source for choices in found for source in choices[0]]]
    choices = _choices_among(reading, _groups(listing))
    folders = [[Source("folders", listing.root)]] if not job.format and has_class_folders(listing) else []
    if not choices:
        nearby = _choices_nearby(reading)
        choices, folders = (folders + nearby, []) if job.task in (None, "classification") else (nearby, folders)
    if not choices + folders and not job.format and any("/" in name for name in islice(listing.images, 1000)):
        folders = [[Source("folders", listing.root)]]
    if not choices + folders:
        message = tr(
            "No labels were found in or beside {folder}. Choose a label file, or take the label from the file names.",
            folder=listing.root,
        )
        raise StudioError(
            message if len(listing.images) else tr("There are no images in {folder}.", folder=listing.root),
            "nothing-to-write",
        )
    return choices + folders


def _choices_at(reading: Reading, path: Path) -> list[Choice]:
    if path.is_file():
        source = _source_for_file(reading, path)
        is_split_list = source.format == "list" and path.stem.lower() in SPLIT_WORDS and not reading.job.label_pattern
        if (
            is_split_list
            and all(len(line.split()) < 2 for line in peek_text(path, None).splitlines())
            and not _names_images(reading, source)
        ):
            # Darknet's train.txt only lists the images; their labels lie beside it.
            nearby = _choices_among(reading, _groups(Listing(path.parent, limit=_NEIGHBOURHOOD_FILES * 50)))
            if yolo := [choice for choice in nearby if choice[0].format == "yolo"]:
                return yolo[:1]
        return [[source]]
    if not path.is_dir():
        raise unreadable(path, tr("There is no such file or folder."))
    limit = None if reading.listing.complete else _NEIGHBOURHOOD_FILES
    listing = reading.listing if path == reading.listing.root else Listing(path, limit=limit)
    if choices := _choices_among(reading, _groups(listing)):
        return choices
    if listing is reading.listing and has_class_folders(listing):
        return [[Source("folders", path)]]
    raise unreadable(path, tr("This folder holds no labels for the images."))
