"""Files that might be labels and that no format takes: why not, and how to tell the user."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from ..model import disk
from ..model.errors import StudioError
from ..model.files import printable
from ..model.language import Text, join_texts, tr_lazy
from ..model.problem import MAX_QUOTED_CHARACTERS, Problem
from .context import ParseContext
from .documents import parse_json
from .listing import has_image_suffix
from .sampling import most
from .signatures import BINARY_SUFFIXES, DATA_SUFFIXES, OTHER_XML, FileSample, binary_signature, label_signature
from .text import peek_text, unreadable
from .xml_documents import parse_xml

_LABEL_WORD = re.compile(r"label|anno|truth|bbox|(?<![a-z])gt(?![a-z])|标注|标签", re.IGNORECASE)
_MODEL_WORD = re.compile(r"model|weight|checkpoint|cache", re.IGNORECASE)
_ABOUT_THE_DATASET = re.compile(r"readme|licen[cs]e|copying|citation|changelog|requirements", re.IGNORECASE)
_JSON_LINES = re.compile(r"\s*\{[^\n]*\}\s*\n\s*\{")
_AROUND_NAMES = re.compile(r'["<>,;\t\r\n]')
_MAX_ALWAYS_PARSED_BYTES = 1_000_000
_DOCUMENT_ENDINGS = ("}", "]", ">")
_MAX_NAMES_SHOWN = 8
_MAX_CAUSES_SHOWN = 5


class Odds(IntEnum):
    """How sure it is that a file holds labels."""

    POSSIBLE = 0  # Only its suffix suggests it.
    LIKELY = 1  # It names the images, or is named like them or like labels.
    CERTAIN = 2


class PassedOver(NamedTuple):
    """A file or folder that is not read. `cause` is None if it was readable, but labels none of the images."""

    path: Path
    odds: Odds = Odds.POSSIBLE
    cause: Text | None = None
    line: int | None = None

    def error(self) -> StudioError:
        return unreadable(self.path, self.cause or "", self.line)


def sample_file(context: ParseContext, path: Path) -> FileSample:
    """The start of a file. Raises OSError, or StudioError if it is over the size limit or is no plain file."""
    if disk.is_special(path):
        raise unreadable(path, tr_lazy("The format of this file is not recognised."))
    is_binary = path.suffix.lower() in BINARY_SUFFIXES  # Those may be of any size.
    return FileSample(path, peek_text(path, "utf-8" if is_binary else context.options.encoding))


def asks_signatures(context: ParseContext) -> bool:
    """Whether we may judge what a file is, which we do not if the job says it."""
    return not (context.options.format or context.options.columns)


def image_names_in(file: FileSample) -> list[str]:
    """What looks like the names of images at both ends of a JSON, XML or CSV file."""
    return list(filter(has_image_suffix, _AROUND_NAMES.split(file.both_ends)))


def refusal(context: ParseContext, path: Path) -> PassedOver | None:
    """Why a JSON or XML file cannot be parsed. None if it can, or if it is of another kind."""
    suffix = path.suffix.lower()
    try:
        if suffix == ".xml":
            parse_xml(path, context.for_trial({}).encoding(path))
        elif suffix == ".json" and not _JSON_LINES.match(peek_text(path, context.options.encoding)):
            parse_json(path, context.for_trial({}).encoding(path), msgspec.Raw)
    except (OSError, StudioError) as error:
        return _failed(path, error)
    return None


def _failed(path: Path, error: OSError | StudioError) -> PassedOver:
    if isinstance(error, OSError):
        return PassedOver(path, Odds.CERTAIN, error.strerror or str(error))
    return PassedOver(path, Odds.CERTAIN, error.problem.unworded, error.problem.line)


def examine(context: ParseContext, path: Path, *, is_named: bool = False) -> PassedOver:
    """What a file that no format takes seems to be. `is_named` says that the job names it."""
    try:
        file = sample_file(context, path)
        if asks_signatures(context):
            if signature := binary_signature(file):
                return PassedOver(path, _odds_of_binary_file(path), signature.explain())
            if signature := label_signature(file):
                return PassedOver(path, Odds.CERTAIN, signature.explain())
        if (is_named or _is_worth_parsing(file)) and (refused := refusal(context, path)):
            return refused
        if OTHER_XML.test(file):
            return PassedOver(path, _odds_of_text_file(context, file), OTHER_XML.explain())
        if file.suffix == ".json":
            cause = tr_lazy("The format of this file is not recognised.")
            return PassedOver(path, _odds_of_text_file(context, file), cause)
    except (OSError, StudioError) as error:
        return _failed(path, error)
    return PassedOver(path)


def _is_worth_parsing(file: FileSample) -> bool:
    """Whether a file that nobody asked for is small, or seems to be cut short."""
    is_small = disk.file_size(file.path) <= _MAX_ALWAYS_PARSED_BYTES
    return is_small or not file.both_ends.rstrip().endswith(_DOCUMENT_ENDINGS)


def certain_labels(context: ParseContext, paths: Iterable[Path]) -> list[PassedOver]:
    """Those of these files that are broken, or are labels in a format that is not read. No table is read for this."""
    examined = (examine(context, path) for path in paths if not _ABOUT_THE_DATASET.match(path.name))
    return [file for file in examined if file.odds is Odds.CERTAIN]


def _odds_of_binary_file(path: Path) -> Odds:
    is_data = path.suffix.lower() in DATA_SUFFIXES and not _MODEL_WORD.search(path.stem)
    return Odds.CERTAIN if is_data or _LABEL_WORD.search(path.stem) else Odds.POSSIBLE


def _odds_of_text_file(context: ParseContext, file: FileSample) -> Odds:
    return Odds.LIKELY if any(map(context.matcher.knows, image_names_in(file))) else Odds.POSSIBLE


def _unreadable_table(context: ParseContext, path: Path, error: StudioError) -> PassedOver:
    """A table or list whose rows could not be read. It may as well be any other text."""
    file = sample_file(context, path)
    odds = Odds.LIKELY if _LABEL_WORD.search(path.stem) else _odds_of_text_file(context, file)
    return _failed(path, error)._replace(odds=odds)


def examine_group(context: ParseContext, files: Sequence[str], errors: Mapping[Path, StudioError]) -> list[PassedOver]:
    """What files with one folder and one suffix seem to be. Those that are named like the images are one set.

    `errors` has what was raised when they were tried as tables or lists.
    """
    paths = [Path(file) for file in files if not _ABOUT_THE_DATASET.match(os.path.basename(file))]
    if len(paths) == 1 and paths[0].suffix.lower() in BINARY_SUFFIXES:  # This spares indexing the images' names.
        return [examine(context, paths[0])]
    named_like_images = [path for path in paths if context.matcher.knows(path.stem.removeprefix("gt_"))]
    if not most((path in named_like_images for path in paths), min_share=0.5):
        return [
            _unreadable_table(context, path, errors[path]) if path in errors else examine(context, path)
            for path in paths
        ]
    path = next(
        (path for path in named_like_images if disk.is_file(path) and disk.file_size(path)), named_like_images[0]
    )
    example = examine(context, path)
    if example.odds is Odds.CERTAIN and path.suffix.lower() not in BINARY_SUFFIXES:
        return [example]
    if example.cause and path.suffix.lower() != ".json":
        return [example._replace(odds=Odds.LIKELY)]
    first_lines = sample_file(context, path).first_lines or [""]
    cause = tr_lazy(
        "The files in {folder} are named like the images, but are in no format that is read. This one begins “{line}”. "
        "Convert them to YOLO, to Pascal VOC or to one CSV table, or name their format[[ (--format)]].",
        folder=path.parent,
        line=first_lines[0][:MAX_QUOTED_CHARACTERS],
    )
    return [PassedOver(path, Odds.LIKELY, cause)]


def as_problems(files: Iterable[PassedOver], min_odds: Odds) -> list[Problem]:
    """A problem for each cause that files with these odds have, the surest first."""
    files_by_cause: dict[Text, list[PassedOver]] = {}
    seen_paths = set()
    for file in sorted(files, key=lambda file: -file.odds):
        if file.cause and file.odds >= min_odds and file.path not in seen_paths:
            seen_paths.add(file.path)
            files_by_cause.setdefault(file.cause, []).append(file)
    causes = list(files_by_cause.items())
    problems = []
    for number, (cause, (first, *others)) in enumerate(causes[:_MAX_CAUSES_SHOWN], 1):
        if number == _MAX_CAUSES_SHOWN:
            others += [file for _, further_files in causes[number:] for file in further_files]
        message = join_texts(cause, mention(others))
        problems.append(Problem(code="labels-unreadable", message=message, file=str(first.path), line=first.line))
    return problems


def as_notes(problems: Iterable[Problem]) -> list[Problem]:
    """These problems for a job that goes on with other labels."""
    return [replace(problem, code="labels-passed-over") for problem in problems]


def as_error(problems: Sequence[Problem]) -> StudioError:
    """One error that is about the first of these problems, and tells of the others too."""
    first, *others = problems
    further_texts = [join_texts(os.path.basename(other.file or ""), other.unworded, separator=": ") for other in others]
    return StudioError(join_texts(first.unworded, *further_texts), first.code, first.file, first.line)


def listed_names(paths: Iterable[Path]) -> str:
    names = list(dict.fromkeys(printable(path.name) for path in paths))
    if len(names) > _MAX_NAMES_SHOWN:
        names[_MAX_NAMES_SHOWN:] = ["…"]
    return ", ".join(names)


def mention(files: Sequence[PassedOver]) -> Text | None:
    """A sentence with the names of these files, if there are any."""
    return tr_lazy("Passed over: {names}.", names=listed_names(file.path for file in files)) if files else None
