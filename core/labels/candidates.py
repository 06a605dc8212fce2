"""Sorting the files of a folder into sets of labels, the likeliest first."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..model.errors import StudioError
from ..model.label_row import LabelRow
from .context import ParseContext, Source
from .documents import JSON_SUFFIXES, YAML_SUFFIXES
from .formats import FORMATS
from .formats.workbooks import WORKBOOK_SUFFIXES
from .formats.yolo_config import NON_LABEL_FILE
from .listing import Listing
from .passed_over import PassedOver, asks_signatures, examine_group, refusal, sample_file
from .sampling import sample_evenly
from .signatures import BINARY_SUFFIXES, OTHER_XML, FileSample, binary_signature, label_signature
from .splits import split_of_file, without_split
from .text import peek_text

Choice = list[Source]  # A set of labels: sources that are read together, each a split.
FileGroup = list[str]  # The paths of files with one folder and one suffix.
_SniffedFormats = dict[str, str | None]  # The format of some files of a group, by path. None if it is unknown.

LABEL_SUFFIXES = (".csv", ".tsv", ".txt", ".lst", ".xml", ".ndjson", *JSON_SUFFIXES, *YAML_SUFFIXES, *WORKBOOK_SUFFIXES)
GENERIC_FORMATS = ("table", "list")  # Almost any text passes for one of these, so only the rows can tell.
FILES_TO_SNIFF = 40
ROWS_TO_TRY = 200

_MAX_SCORE = 1000  # For what a labelling tool saved. A table or list scores a point for each image that it labels.
_SUFFIXES_LOOKED_AT = frozenset((*LABEL_SUFFIXES, *BINARY_SUFFIXES))
_OFFICE_LOCK_PREFIX = "~$"
_DECOY_PREFIXES = ("captions_", "sample_submission")  # COCO's captions hold no boxes; Kaggle's sample has dummy labels.


class Findings(NamedTuple):
    """The sets of labels among some files, the best first, and the files that are in none of them."""

    choices: list[Choice]
    passed_over: list[PassedOver]


def sniff_format(context: ParseContext, path: Path) -> str | None:
    """The name of a file's format, judging by its start. None if no format takes it, or it is known not to be read."""
    file = sample_file(context, path)
    if asks_signatures(context) and (binary_signature(file) or label_signature(file)):
        return None
    if file.suffix in JSON_SUFFIXES and file.first_character not in ("{", "["):
        return None
    for name, label_format in FORMATS.items():
        if name == "list" and context.options.format == "table" and context.options.columns:
            continue  # The job reads a list by its columns.
        if label_format.sniff(path, file.head):
            return None if name in GENERIC_FORMATS and _is_another_document(context, file, name) else name
    return None


def _is_another_document(context: ParseContext, file: FileSample, format_name: str) -> bool:
    """Whether what passes for a table or a list is XML, or JSON that is broken or of another kind."""
    if file.suffix != ".json":
        return asks_signatures(context) and bool(OTHER_XML.test(file))
    return format_name == "table" or (file.first_character == "{" and refusal(context, file.path) is not None)


def count_labelled_images(context: ParseContext, source: Source) -> int:
    """How many of the first rows of a table or list label an image that we have."""
    outcome = _try_table(context, source)
    return 0 if isinstance(outcome, StudioError) else outcome


def _try_table(context: ParseContext, source: Source) -> int | StudioError:
    """That count, or why the rows cannot be read. It may be some other file, which nobody asked us to read."""
    trial_context = context.for_trial({"label_pattern": None, "keep_columns": (), "group_column": None})
    try:
        rows = islice(FORMATS[source.format].rows(trial_context, source), ROWS_TO_TRY)
        return sum(1 for row in rows if _has_label(row) and context.matcher.knows(row.name))
    except StudioError as error:
        return error


def _has_label(row: LabelRow) -> bool:
    return any(row.classes) or bool(row.text or row.boxes or row.target)


def group_label_files(listing: Listing) -> list[FileGroup]:
    """The files that could be labels by their suffix, grouped by folder and suffix."""
    groups = defaultdict(list)
    for folder, names in listing.other_files.items():
        prefix = os.path.join(listing.root / folder, "")
        for name in names:
            suffix = os.path.splitext(name)[1].lower()
            if suffix in _SUFFIXES_LOOKED_AT and not name.startswith(_OFFICE_LOCK_PREFIX):
                groups[folder, suffix].append(prefix + name)
    return list(groups.values())


def choices_among(context: ParseContext, groups: Iterable[FileGroup]) -> Findings:
    """The sets of labels in these files, best first: what tools save, then the tables and lists that name most images."""
    per_image_sources, single_files, other_groups = _find_sources(context, groups)
    scores = {source.path: _MAX_SCORE for source in per_image_sources}
    errors = {}
    for source in single_files:
        outcome = _try_table(context, source) if source.format in GENERIC_FORMATS else _MAX_SCORE
        if isinstance(outcome, StudioError):
            errors[source.path] = outcome
        scores[source.path] = outcome if isinstance(outcome, int) else 0

    def sort_key(choice: Choice) -> tuple[int, int, bool, int]:
        first = choice[0]
        score = min(_MAX_SCORE, sum(scores[source.path] for source in choice))
        is_coco_instances = first.path.name.startswith("instances")
        format_position = list(FORMATS).index(first.format)
        return -score, -len(first.files), not is_coco_instances, format_position

    passed_over = []
    for group in other_groups:
        passed_over += examine_group(context, [file for file in group if not scores.get(Path(file))], errors)
    choices = []
    for source in per_image_sources:
        if refused := _refusal_of_all(context, source):
            passed_over.append(refused)
        else:
            choices.append([source])
    choices += group_splits(source for source in single_files if scores[source.path])
    if given_format := context.options.format:
        passed_over += [PassedOver(choice[0].path) for choice in choices if choice[0].format != given_format]
        choices = [choice for choice in choices if choice[0].format == given_format]
    return Findings(sorted(choices, key=sort_key), passed_over)


def _refusal_of_all(context: ParseContext, source: Source) -> PassedOver | None:
    """Why the first file of a set cannot be parsed, if none of them can."""
    first_refusal = None
    for file in source.files:
        refused = refusal(context, Path(file))
        if refused is None:
            return None
        first_refusal = first_refusal or refused
    return first_refusal


def _find_sources(
    context: ParseContext, groups: Iterable[FileGroup]
) -> tuple[list[Source], list[Source], list[FileGroup]]:
    """The sources with a file per image, those that are one file for many, and a sample of the files outside the former."""
    files_by_format: dict[str, list[str]] = defaultdict(list)
    single_files = []
    other_groups = []
    for group in groups:
        sample = sample_evenly(group, FILES_TO_SNIFF)
        sniffed = _sniff_all(context, sample)
        per_image_format = _per_image_format(context, group, sniffed)
        if not per_image_format and _is_a_file_per_image(context, sniffed):
            sniffed = {file: name for file, name in sniffed.items() if not _is_named_like_image(context, file)}
        other_files = []
        for file in group if per_image_format else sample:
            if per_image_format and _is_per_image_file(context, file, per_image_format, sniffed):
                files_by_format[per_image_format].append(file)
                continue
            other_files.append(file)
            if format_name := sniffed.get(file):
                single_files.append(Source(format_name, Path(file)))
        other_groups.append(other_files)

    per_image_sources = []
    for format_name, files in files_by_format.items():
        folders = {os.path.dirname(file) for file in files}
        per_image_sources.append(Source(format_name, Path(os.path.commonpath(folders)), files))
    if "yolo" in files_by_format:  # Then a data.yaml is part of that set.
        single_files = [source for source in single_files if source.format != "yolo"]
    single_files = [source for source in single_files if not source.path.name.startswith(_DECOY_PREFIXES)]
    return per_image_sources, single_files, other_groups


def _sniff_all(context: ParseContext, files: Iterable[str]) -> _SniffedFormats:
    sniffed = {}
    for file in files:
        path = Path(file)
        with suppress(OSError, StudioError):  # It is reported with its set, or as passed over.
            sniffed[file] = None if path.suffix.lower() in BINARY_SUFFIXES else sniff_format(context, path)
    return sniffed


def _per_image_format(context: ParseContext, group: FileGroup, sniffed: _SniffedFormats) -> str | None:
    """The format of the group, if it has a file for each image."""
    suffix = Path(group[0]).suffix.lower()
    if suffix in BINARY_SUFFIXES:
        return None
    given_format = context.options.format
    if given_format and FORMATS[given_format].file_suffix == suffix:
        return given_format
    votes = Counter(name for name in sniffed.values() if name and FORMATS[name].file_suffix == suffix)
    if votes:
        return max(votes, key=lambda name: votes[name])
    named_like_images = [file for file in sniffed if _is_named_like_image(context, file)]
    createml_files = [file for file in named_like_images if sniffed[file] == "createml"]
    if len(createml_files) > 1:  # As labelImg saves it.
        return "createml"
    if (
        suffix == ".txt"
        and named_like_images
        and not any(peek_text(Path(file), None).strip() for file in named_like_images)
    ):
        return "yolo"  # Its file for an image without objects is blank.
    return None


def _is_a_file_per_image(context: ParseContext, sniffed: _SniffedFormats) -> bool:
    """Whether many of the images have a table or list named like them. A number in one may pass for an image's name."""
    tables = [file for file, name in sniffed.items() if name in GENERIC_FORMATS]
    if len(tables) < 2:
        return False
    named_count = sum(_is_named_like_image(context, file) for file in tables)
    return named_count > 1 and 2 * named_count >= min(len(context.listing.images), FILES_TO_SNIFF)


def _is_per_image_file(context: ParseContext, file: str, group_format: str, sniffed: _SniffedFormats) -> bool:
    """Whether a file belongs to its group's set. Broken and empty ones do, so that they are reported."""
    file_format = sniffed.get(file)
    if file_format == group_format or _is_named_like_image(context, file):
        return True
    if file_format or NON_LABEL_FILE.fullmatch(os.path.basename(file)):
        return False
    return file not in sniffed or group_format == "voc"


def _is_named_like_image(context: ParseContext, file: str) -> bool:
    stem = os.path.basename(file).rpartition(".")[0]
    return context.matcher.knows(stem)


def group_splits(sources: Iterable[Source]) -> list[Choice]:
    """Put the files whose paths differ only by a split's name into one choice."""
    choices = defaultdict(list)
    for source in sources:
        shared_path = str(source.path)
        if split_of_file(source.path):
            shared_path = without_split(shared_path)
        choices[source.format, shared_path].append(source)
    return list(choices.values())
