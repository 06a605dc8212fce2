"""Finding a job's labels: where it says they are, else in or beside the image folder."""

from pathlib import Path

from ..model import disk
from ..model.errors import StudioError
from ..model.labels import LabelSet
from ..model.language import join_texts, tr_lazy
from ..model.stage_options import ReadOptions
from ..tasks import TASKS
from .candidates import GENERIC_FORMATS, Choice, choices_among, count_labelled_images, group_label_files, sniff_format
from .context import FORMATS_WITHOUT_FILES, ParseContext, Source
from .documents import YAML_SUFFIXES
from .formats import FORMATS
from .formats.folders import has_class_folders
from .listing import Listing, has_image_suffix
from .passed_over import Odds, PassedOver, as_error, as_notes, as_problems, examine, mention, refusal
from .ranking import fitting_first
from .search import search
from .splits import SPLIT_WORDS
from .target_files import TARGET_FORMATS
from .target_search import list_folder, named_targets, wanted_format, with_targets
from .text import peek_text, unreadable

_MAX_DARKNET_FILES = 1_000_000
_MAX_LIST_COLUMNS = 2  # The image and its label.


def describe(choice: Choice) -> LabelSet:
    """A choice as the user sees it: its format and its label files or folders."""
    paths = tuple(source.path for source in choice if source.format not in FORMATS_WITHOUT_FILES)
    return LabelSet(choice[0].format, paths)


def find_choices(context: ParseContext) -> list[Choice]:
    """Every set of labels that fits the job, the one to take first. Raises StudioError if there is none."""
    options = context.options
    root = context.listing.root
    if options.format and options.format in FORMATS_WITHOUT_FILES:
        return [[Source(options.format, root)]]
    if options.label_paths:
        return _choices_at_given_paths(context)
    if options.label_pattern and not options.format:
        return [[Source("filename", root)]]
    if options.task and not TASKS[options.task].row_labels and not options.format and not context.kept.is_asked:
        return [[Source("none", root)]]
    return search(context)


def _choices_at_given_paths(context: ParseContext) -> list[Choice]:
    """All the choices at the job's one label path. Several paths make one choice, out of the best at each."""
    paths = context.options.label_paths
    if len(paths) == 1:
        return _choices_at(context, paths[0])
    sources = []
    for path in paths:
        sources += _choices_at(context, path)[0]
    return [sources]


def _choices_at(context: ParseContext, path: Path) -> list[Choice]:
    """The choices at a file or folder that the job names. Raises StudioError if there is none."""
    if disk.is_file(path) and not disk.is_zip(path):
        if context.options.format in TARGET_FORMATS or has_image_suffix(path.name):
            raise unreadable(path, tr_lazy("For masks or target images, choose their folder as the labels."))
        source = _source_for_file(context, path)
        darknet_labels = _yolo_labels_beside(context, source) if _is_darknet_list(context, source) else None
        return [darknet_labels or [source]]
    if not disk.is_folder(path):
        raise unreadable(path, tr_lazy("There is no such file or folder."))
    listing = list_folder(context, path)
    choices, passed_over = choices_among(context, group_label_files(listing))
    choices = with_targets(context, fitting_first(context, choices), named_targets(context, listing))
    are_copies = choices and choices[0][0].format == "pairs" and as_problems(passed_over, Odds.LIKELY)
    if are_copies and not wanted_format(context.options):  # The labels are the unread files beside them.
        raise _why_no_labels(listing, passed_over)
    if choices:
        context.notes += as_notes(as_problems(passed_over, Odds.CERTAIN))
        return choices
    if listing is context.listing and has_class_folders(listing) and not wanted_format(context.options):
        context.notes += as_notes(as_problems(passed_over, Odds.LIKELY))
        return [[Source("folders", path)]]
    raise _why_no_labels(listing, passed_over)


def _why_no_labels(listing: Listing, passed_over: list[PassedOver]) -> StudioError:
    """The error for a folder that the job names, and in which nothing is read."""
    if likely_labels := as_problems(passed_over, Odds.LIKELY):
        return as_error(likely_labels)
    if passed_over and all(file.cause for file in passed_over):
        return as_error(as_problems(passed_over, Odds.POSSIBLE))
    return unreadable(
        listing.root, join_texts(tr_lazy("This folder holds no labels for the images."), mention(passed_over))
    )


def _source_for_file(context: ParseContext, path: Path) -> Source:
    format_name = context.options.format or _detect_format(context, path)
    has_file_per_image = FORMATS[format_name].file_suffix and path.suffix.lower() not in YAML_SUFFIXES
    if has_file_per_image:
        return Source(format_name, path.parent, [str(path)])
    return Source(format_name, path)


def _detect_format(context: ParseContext, path: Path) -> str:
    """The format of a file that the job names, where the job's options also count. Raises StudioError if it has none."""
    options = context.options
    if not disk.file_size(path):
        raise unreadable(path, tr_lazy("The file has 0 bytes."))
    format_name = sniff_format(context, path)
    if format_name is None:
        examined = examine(context, path, is_named=True)
        raise unreadable(path, examined.cause or tr_lazy("The format of this file is not recognised."), examined.line)
    if FORMATS[format_name].file_suffix and (refused := refusal(context, path)):
        raise refused.error()  # It is the only file, so it costs more than its own image.
    if (
        options.columns
        and FORMATS[format_name].file_suffix == path.suffix == ".txt"
        and not context.matcher.knows(path.stem)
    ):
        return "table"  # Its numbers only look like those of one image's boxes.
    has_table_options = options.separator or options.header_line or len(options.columns) > _MAX_LIST_COLUMNS
    names_columns = options.target_columns or options.keep_columns or options.group_column
    if format_name == "list" and (has_table_options or (names_columns and not _is_json(options, path))):
        format_name = "table"
    if format_name == "table" and _is_ocr_list(options, path):
        format_name = "list"
    return format_name


def _is_json(options: ReadOptions, path: Path) -> bool:
    return peek_text(path, options.encoding).lstrip().startswith(("[", "{"))


def _is_ocr_list(options: ReadOptions, path: Path) -> bool:
    """Whether what looks like a table is a list, whose texts are numbers with spaces and not columns."""
    if options.task != "ocr" or options.separator or options.columns or path.suffix.lower() != ".txt":
        return False
    first_word = peek_text(path, options.encoding).partition(" ")[0]
    return has_image_suffix(first_word)


def _is_darknet_list(context: ParseContext, source: Source) -> bool:
    """Whether a file only lists classes, as Darknet's obj.names does, or only images, as its train.txt does."""
    path = source.path
    lists_classes = path.suffix == ".names" or path.name == "classes.txt"
    if not lists_classes and not _lists_images_of_a_split(context, source):
        return False
    # A list of bare names can still hold labels: MJSynth's texts are in the names.
    return source.format not in GENERIC_FORMATS or not count_labelled_images(context, source)


def _lists_images_of_a_split(context: ParseContext, source: Source) -> bool:
    if source.format != "list" or source.path.stem.lower() not in SPLIT_WORDS or context.options.label_pattern:
        return False
    lines = peek_text(source.path, None).splitlines()
    return all(len(line.split()) <= 1 for line in lines)


def _yolo_labels_beside(context: ParseContext, source: Source) -> Choice | None:
    listing = Listing(source.path.parent, limit=_MAX_DARKNET_FILES)
    for choice in choices_among(context, group_label_files(listing)).choices:
        if choice[0].format == "yolo":
            return choice
    return None
