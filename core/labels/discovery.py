"""Finding a job's labels: where it says they are, else in or beside the image folder."""

from contextlib import suppress
from pathlib import Path

from ..model.errors import StudioError
from ..model.labels import LabelSet
from ..model.language import tr_lazy
from ..model.stage_options import ReadOptions
from .candidates import (
    FILES_TO_SNIFF,
    GENERIC_FORMATS,
    LABEL_SUFFIXES,
    Choice,
    choices_among,
    count_labelled_images,
    group_label_files,
    sniff_format,
)
from .context import ParseContext, Source
from .documents import JSON_SUFFIXES, YAML_SUFFIXES, parse_json
from .formats import FORMATS
from .formats.folders import has_class_folders
from .listing import Listing, files_in, has_image_suffix
from .splits import SPLIT_WORDS
from .text import peek_text, unreadable

_FORMATS_WITHOUT_FILES = ("folders", "filename")
_LABEL_FOLDERS = ("annotations", "labels", "label", "xml", "标注", "标签")
_MAX_PREVIEW_FILES = 20_000
_MAX_DARKNET_FILES = 1_000_000
_MAX_LIST_COLUMNS = 2  # The image and its label.
# A table or list beside the image folder is about its images if it labels this share of up to this many.
_MIN_LABELLED_SHARE = 0.8
_MAX_IMAGES_EXPECTED = 100


def describe(choice: Choice) -> LabelSet:
    """A choice as the user sees it: its format and its label files or folders."""
    paths = tuple(source.path for source in choice if source.format not in _FORMATS_WITHOUT_FILES)
    return LabelSet(choice[0].format, paths)


def find_choices(context: ParseContext) -> list[Choice]:
    """Every set of labels that fits the job, the one to take first. Raises StudioError if there is none."""
    options = context.options
    root = context.listing.root
    if options.format and options.format in _FORMATS_WITHOUT_FILES:
        return [[Source(options.format, root)]]
    if options.label_paths:
        return _choices_at_given_paths(context)
    if options.label_pattern and not options.format:
        return [[Source("filename", root)]]
    choices = _search(context)
    if choices:
        return choices
    if not context.listing.images:
        raise StudioError(tr_lazy("There are no images in {folder}.", folder=root), "nothing-to-write")
    message = tr_lazy(
        "No labels were found in or beside {folder}. Choose a label file, or take the label from the file names.",
        folder=root,
    )
    raise StudioError(message, "nothing-to-write")


def _search(context: ParseContext) -> list[Choice]:
    """The choices for a job that names no labels: files in the image folder, files near it, and its class folders."""
    listing = context.listing
    folders_as_classes = [] if context.options.format else [[Source("folders", listing.root)]]
    class_folders = folders_as_classes if has_class_folders(listing) else []
    inside = choices_among(context, group_label_files(listing))
    if inside:
        return inside + class_folders
    nearby = _choices_nearby(context)
    if nearby:
        needs_label_files = context.options.task not in (None, "classification")
        if needs_label_files or _labels_most_images(context, nearby[0]):
            return nearby + class_folders
        return class_folders + nearby
    # As a last resort, a single folder is a class too.
    has_subfolder = any("/" in name for name in listing.images)
    return folders_as_classes if has_subfolder else []


def _labels_most_images(context: ParseContext, choice: Choice) -> bool:
    """Whether a table or list beside the image folder is about these images, as far as its first rows tell."""
    labelled = sum(count_labelled_images(context, source) for source in choice if source.format in GENERIC_FORMATS)
    expected = min(len(context.listing.images), _MAX_IMAGES_EXPECTED)
    return labelled >= _MIN_LABELLED_SHARE * expected


def _list_folder(context: ParseContext, folder: Path) -> Listing:
    """A folder's listing, which is cut short if that of the images is."""
    if folder == context.listing.root:
        return context.listing
    limit = None if context.listing.complete else _MAX_PREVIEW_FILES
    return Listing(folder, limit=limit)


def _choices_nearby(context: ParseContext) -> list[Choice]:
    """The choices where labels usually are: beside the image folder, or in a sibling called annotations or labels."""
    root = context.listing.root
    files_beside = [path for path in files_in(root.parent) if path.suffix.lower() in LABEL_SUFFIXES]
    groups = [[str(path)] for path in files_beside[:FILES_TO_SNIFF]]
    with suppress(OSError):  # The folder above may be closed to us.
        for folder in sorted(root.parent.iterdir()):
            if folder.name.lower() in _LABEL_FOLDERS and folder != root:
                groups += group_label_files(_list_folder(context, folder))
    choices = choices_among(context, groups)
    return [choice for choice in choices if not _is_of_another_dataset(context, choice[0])]


def _is_of_another_dataset(context: ParseContext, source: Source) -> bool:
    """Whether a source has a file per image, and none is named like an image of ours."""
    if not source.files:
        return False
    stems = (Path(file).stem.removeprefix("gt_") for file in source.files)
    return not any(context.matcher.knows(stem) for stem in stems)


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
    if path.is_file():
        source = _source_for_file(context, path)
        darknet_labels = _yolo_labels_beside(context, source) if _is_darknet_list(context, source) else None
        return [darknet_labels or [source]]
    if not path.is_dir():
        raise unreadable(path, tr_lazy("There is no such file or folder."))
    listing = _list_folder(context, path)
    choices = choices_among(context, group_label_files(listing))
    if choices:
        return choices
    if listing is context.listing and has_class_folders(listing):
        return [[Source("folders", path)]]
    raise unreadable(path, tr_lazy("This folder holds no labels for the images."))


def _source_for_file(context: ParseContext, path: Path) -> Source:
    format_name = context.options.format or _detect_format(context, path)
    has_file_per_image = FORMATS[format_name].file_suffix and path.suffix.lower() not in YAML_SUFFIXES
    if has_file_per_image:
        return Source(format_name, path.parent, [str(path)])
    return Source(format_name, path)


def _detect_format(context: ParseContext, path: Path) -> str:
    """The format of a file that the job names, where the job's options also count. Raises StudioError if it has none."""
    options = context.options
    if not path.stat().st_size:
        raise unreadable(path, tr_lazy("The file has 0 bytes."))
    format_name = sniff_format(context, path)
    if format_name is None:
        if path.suffix.lower() in JSON_SUFFIXES:
            parse_json(path, context.encoding(path))  # If it is broken, this names the line.
        raise unreadable(path, tr_lazy("The format of this file is not recognised."))
    has_table_options = options.separator or options.header_line or len(options.columns) > _MAX_LIST_COLUMNS
    if format_name == "list" and has_table_options:
        format_name = "table"
    if format_name == "table" and _is_ocr_list(options, path):
        format_name = "list"
    return format_name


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
    for choice in choices_among(context, group_label_files(listing)):
        if choice[0].format == "yolo":
            return choice
    return None
