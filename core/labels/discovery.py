"""Finding a job's labels: where it says they are, else in or beside the image folder."""

from contextlib import suppress
from pathlib import Path

from ..model.dataset import LabelSet
from ..model.errors import StudioError
from ..model.language import tr_lazy
from .candidates import FILES_TO_SNIFF, LABEL_SUFFIXES, Choice, choices_among, format_of, groups_in, images_labelled
from .context import ParseContext, Source
from .documents import parse_json
from .formats import FORMATS
from .formats.folders import has_class_folders
from .listing import Listing, files_in, has_image_suffix
from .splits import SPLIT_WORDS
from .text import peek_text, unreadable

_LABEL_FOLDERS = ("annotations", "labels", "label", "xml", "标注", "标签")
_GLANCE_FILES = 20_000
_MAX_DARKNET_FILES = 1_000_000


def describe(choice: Choice) -> LabelSet:
    paths = tuple(source.path for source in choice if source.format not in ("folders", "filename"))
    return LabelSet(choice[0].format, paths)


def find_choices(context: ParseContext) -> list[Choice]:
    """Every set of labels that fits the job, the one to take first. Raises StudioError if there is none."""
    options, listing = context.options, context.listing
    if options.format in ("folders", "filename") or (
        options.label_pattern and not options.label_paths and not options.format
    ):
        return [[Source(options.format or "filename", listing.root)]]
    if options.label_paths:
        found = [_choices_at(context, path) for path in options.label_paths]
        return found[0] if len(found) == 1 else [[source for choices in found for source in choices[0]]]
    if choices := _search(context):
        return choices
    if not listing.images:
        raise StudioError(tr_lazy("There are no images in {folder}.", folder=listing.root), "nothing-to-write")
    message = tr_lazy(
        "No labels were found in or beside {folder}. Choose a label file, or take the label from the file names.",
        folder=listing.root,
    )
    raise StudioError(message, "nothing-to-write")


def _search(context: ParseContext) -> list[Choice]:
    options, listing = context.options, context.listing
    by_folder = [] if options.format else [[Source("folders", listing.root)]]
    class_folders = by_folder if has_class_folders(listing) else []
    if inside := choices_among(context, groups_in(listing)):
        return inside + class_folders
    nearby = _choices_nearby(context)
    labels_first = options.task not in (None, "classification") or (nearby and _covers_the_images(context, nearby[0]))
    choices = nearby + class_folders if labels_first else class_folders + nearby
    # As a last resort, a single folder is a class too.
    return choices or (by_folder if any("/" in name for name in listing.images) else [])


def _covers_the_images(context: ParseContext, choice: Choice) -> bool:
    """Whether a table or list beside the image folder is about these images, as far as its first rows tell."""
    named = sum(images_labelled(context, source) for source in choice if source.format in ("table", "list"))
    return named >= 0.8 * min(len(context.listing.images), 100)


def _listing_of(context: ParseContext, folder: Path) -> Listing:
    if folder == context.listing.root:
        return context.listing
    return Listing(folder, limit=None if context.listing.complete else _GLANCE_FILES)


def _choices_nearby(context: ParseContext) -> list[Choice]:
    """Labels usually lie beside the image folder, or in a sibling called annotations or labels."""
    root = context.listing.root
    beside = [path for path in files_in(root.parent) if path.suffix.lower() in LABEL_SUFFIXES]
    groups = [[str(path)] for path in beside[:FILES_TO_SNIFF]]
    with suppress(OSError):  # The folder above may be closed to us.
        for folder in sorted(root.parent.iterdir()):
            if folder.name.lower() in _LABEL_FOLDERS and folder != root:
                groups += groups_in(_listing_of(context, folder))
    choices = choices_among(context, groups)
    # A file per image that names none of ours belongs to a neighbouring dataset.
    knows = context.matcher.knows
    return [
        one
        for one in choices
        if not one[0].files or any(knows(Path(file).stem.removeprefix("gt_")) for file in one[0].files)
    ]


def _choices_at(context: ParseContext, path: Path) -> list[Choice]:
    if path.is_file():
        source = _source_for_file(context, path)
        return [_darknet_labels(context, source) or [source]]
    if not path.is_dir():
        raise unreadable(path, tr_lazy("There is no such file or folder."))
    listing = _listing_of(context, path)
    if choices := choices_among(context, groups_in(listing)):
        return choices
    if listing is context.listing and has_class_folders(listing):
        return [[Source("folders", path)]]
    raise unreadable(path, tr_lazy("This folder holds no labels for the images."))


def _source_for_file(context: ParseContext, path: Path) -> Source:
    options, suffix = context.options, path.suffix.lower()
    if not path.stat().st_size and not options.format:
        raise unreadable(path, tr_lazy("The file has 0 bytes."))
    name = options.format or format_of(context, path)
    if name is None:
        if suffix in (".json", ".jsonl"):
            parse_json(path, context.encoding(path))  # If it is broken, this names the line.
        raise unreadable(path, tr_lazy("The format of this file is not recognised."))
    if name == "list" and not options.format and (options.separator or options.header_line or len(options.columns) > 2):
        name = "table"
    if name == "table" and options.task == "ocr" and not (options.format or options.separator or options.columns):
        first_word = peek_text(path, options.encoding).partition(" ")[0]
        if suffix == ".txt" and has_image_suffix(first_word):  # Its texts are numbers with spaces, not columns.
            name = "list"
    if FORMATS[name].file_suffix and suffix not in (".yaml", ".yml"):
        return Source(name, path.parent, [str(path)])
    return Source(name, path)


def _darknet_labels(context: ParseContext, source: Source) -> Choice | None:
    """Darknet's train.txt only lists the images, and obj.names the classes; the labels lie beside them."""
    path = source.path
    if path.suffix != ".names" and path.name != "classes.txt":
        if source.format != "list" or path.stem.lower() not in SPLIT_WORDS or context.options.label_pattern:
            return None
        if any(len(line.split()) > 1 for line in peek_text(path, None).splitlines()):
            return None
    if source.format in ("list", "table") and images_labelled(context, source):  # MJSynth's texts are in the names.
        return None
    nearby = choices_among(context, groups_in(Listing(source.path.parent, limit=_MAX_DARKNET_FILES)))
    return next((choice for choice in nearby if choice[0].format == "yolo"), None)
