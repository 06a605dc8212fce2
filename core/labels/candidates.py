"""Sorting the files of a folder into sets of labels, the likeliest first."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from ..model.errors import StudioError
from .context import ParseContext, Source
from .formats import FORMATS
from .formats.cells import WORKBOOKS
from .formats.yolo import HELPER_FILE
from .listing import Listing
from .splits import split_in, split_of_folders, without_split
from .text import peek_text

Choice = list[Source]  # Sources that are read together, each a split.
Group = list[str]  # Files of one folder and one suffix.
LABEL_SUFFIXES = (".csv", ".tsv", ".txt", ".lst", ".json", ".jsonl", ".xml", ".yaml", ".yml", *WORKBOOKS)
FILES_TO_SNIFF = 40
_SURE = 1000  # The weight of what a labelling tool saved; a table weighs as much as the images it labels.


def format_of(context: ParseContext, path: Path) -> str | None:
    head = peek_text(path, context.options.encoding)
    # JSON that is broken or of another kind must not pass for a table or a list of names.
    is_odd_json = path.suffix.lower() in (".json", ".jsonl") and not head.lstrip().startswith(("{", "["))
    found = next((name for name, label_format in FORMATS.items() if label_format.sniff(path, head)), None)
    return None if is_odd_json or (found == "table" and path.suffix.lower() == ".json") else found


def images_labelled(context: ParseContext, source: Source) -> int:
    """How many of a table's or list's first rows label an image that we have."""
    trial = ParseContext(replace(context.options, label_pattern=None), context.listing, context.matcher)
    with suppress(StudioError):  # Then it is some other file, which nobody asked us to read.
        rows = islice(FORMATS[source.format].read(trial, source), 200)
        return sum(any((*row.classes, row.text, row.boxes)) and context.matcher.knows(row.name) for row in rows)
    return 0


def groups_in(listing: Listing) -> list[Group]:
    groups = defaultdict(list)
    for folder, names in listing.others.items():
        start = os.path.join(listing.root / folder, "")
        for name in names:
            if (suffix := os.path.splitext(name)[1].lower()) in LABEL_SUFFIXES and not name.startswith("~$"):
                groups[folder, suffix].append(start + name)
    return list(groups.values())


def _is_named_like_image(context: ParseContext, file: str) -> bool:
    return context.matcher.knows(os.path.basename(file).rpartition(".")[0])


def _sniff_some(context: ParseContext, group: Group) -> dict[str, str | None]:
    formats: dict[str, str | None] = {}
    for file in group[:: len(group) // FILES_TO_SNIFF + 1]:
        with suppress(OSError, StudioError):  # If it belongs to a set, reading it will report it.
            formats[file] = format_of(context, Path(file))
    return formats


def _format_per_image(context: ParseContext, group: Group, sniffed: dict[str, str | None]) -> str | None:
    """The format of the group, if it has a file for each image."""
    suffix = Path(group[0]).suffix.lower()
    if context.options.format and FORMATS[context.options.format].file_suffix == suffix:
        return context.options.format
    votes = Counter(name for name in sniffed.values() if name and FORMATS[name].file_suffix == suffix)
    if votes:
        return votes.most_common(1)[0][0]
    own = {file: name for file, name in sniffed.items() if _is_named_like_image(context, file)}
    if list(own.values()).count("createml") > 1:  # As labelImg saves it.
        return "createml"
    return "yolo" if suffix == ".txt" and any(os.path.getsize(file) < 3 for file in own) else None


def _belongs(context: ParseContext, file: str, common: str, sniffed: dict[str, str | None]) -> bool:
    """Among a file per image, the broken and empty ones belong too, so that they are reported."""
    if sniffed.get(file) == common or _is_named_like_image(context, file):
        return True
    if sniffed.get(file) or HELPER_FILE.fullmatch(os.path.basename(file)):
        return False
    return file not in sniffed or common == "voc"


def _sort_files(context: ParseContext, groups: Iterable[Group]) -> tuple[list[Source], list[Source]]:
    """The sets that have a file per image, and the files that label many images."""
    per_image: dict[str, list[str]] = defaultdict(list)
    singles = []
    for group in groups:
        sniffed = _sniff_some(context, group)
        common = _format_per_image(context, group, sniffed)
        for file in group:
            if common and _belongs(context, file, common, sniffed):
                per_image[common].append(file)
            elif name := sniffed.get(file):
                singles.append(Source(name, Path(file)))
    sets = [
        Source(name, Path(os.path.commonpath(set(map(os.path.dirname, files)))), files)
        for name, files in per_image.items()
    ]
    # data.yaml is part of a YOLO set, COCO's captions hold no boxes, and Kaggle's sample holds dummy labels.
    singles = [one for one in singles if not (one.format == "yolo" and "yolo" in per_image)]
    return sets, [one for one in singles if not one.path.name.startswith(("captions_", "sample_submission"))]


def _by_family(sources: Iterable[Source]) -> list[Choice]:
    """Files whose paths differ only by a split's name are read together."""
    families = defaultdict(list)
    for source in sources:
        path = source.path
        has_split = split_in(path.stem) or split_of_folders(path.parts[-3:-1])
        families[source.format, without_split(str(path)) if has_split else str(path)].append(source)
    return list(families.values())


def choices_among(context: ParseContext, groups: Iterable[Group]) -> list[Choice]:
    """The best first: what labelling tools save, then the tables and lists that name most images."""
    sets, singles = _sort_files(context, groups)
    weights = {one.path: images_labelled(context, one) for one in singles if one.format in ("table", "list")}

    def rank(choice: Choice) -> tuple[int, int, bool, int]:
        first, weight = choice[0], min(_SURE, sum(weights.get(source.path, _SURE) for source in choice))
        return -weight, -len(first.files), not first.path.name.startswith("instances"), [*FORMATS].index(first.format)

    choices = [[source] for source in sets] + _by_family(one for one in singles if weights.get(one.path, _SURE))
    return sorted((choice for choice in choices if context.options.format in (None, choice[0].format)), key=rank)
