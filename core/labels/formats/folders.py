"""Labels that need no file: the folder that an image is in, a part of its name, or none at all."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...model.errors import UsageError
from ...model.label_row import LabelRow
from ...model.language import tr_lazy
from ..context import LabelFormat, ParseContext, Source
from ..listing import Listing
from ..sampling import sample_evenly
from ..splits import split_of_folders
from ..target_names import INPUT_WORDS, folder_of
from ..unlisted import cannot_open, is_image_by_content

_SAMPLE_IMAGES = 2000


def has_class_folders(listing: Listing) -> bool:
    """Whether the images are in at least two folders that could be classes, and that are not all splits."""
    class_names = set()
    for image_name in sample_evenly(listing.images, _SAMPLE_IMAGES):
        class_name, _ = _class_and_split(image_name)
        if class_name:
            class_names.add(class_name)
    return len(class_names) > 1 and not all(split_of_folders([name]) for name in class_names)


def has_images_in_subfolders(listing: Listing) -> bool:
    """Whether any image is in a subfolder. If none has an image's extension, some files are judged by their content."""
    if listing.images:
        return any("/" in name for name in listing.images)
    names = [folder + name for folder, names in listing.other_files.items() if folder for name in names]
    for name in sample_evenly(names, _SAMPLE_IMAGES):
        with suppress(OSError):  # Then it is no image that could be written.
            if is_image_by_content(listing.root / name):
                return True
    return False


def image_folder_as_class(listing: Listing) -> str:
    """A folder that would give its images a class such as "images", or else ""."""
    for image_name in sample_evenly(listing.images, _SAMPLE_IMAGES):
        class_name, _ = _class_and_split(image_name)
        if class_name.lower() in INPUT_WORDS:
            return folder_of(image_name)
    return ""


def _class_and_split(image_name: str) -> tuple[str, str | None]:
    """The class ("" for none) and the split that an image's folders give.

    The class is the innermost folder that is no split and not just "images" inside a class.
    """
    folders = image_name.split("/")[:-1]
    split = None
    if len(folders) > 1:  # An only folder is the class, whatever it is called.
        split = split_of_folders(folders)
    if split:
        split_folder = next(folder for folder in folders if split_of_folders([folder]))
        folders.remove(split_folder)
    while len(folders) > 1 and folders[-1].lower() in ("images", "imgs"):
        folders.pop()
    class_name = folders[-1] if folders else ""
    return class_name, split


def _image_names(context: ParseContext) -> Iterator[str]:
    """The listed images, then the files that are images only by their content. Other files in subfolders are reported."""
    listing = context.listing
    yield from listing.images
    for folder, names in listing.other_files.items():
        for name in names:
            path = listing.root / folder / name
            try:
                is_image = is_image_by_content(path)
            except OSError as error:
                context.notes.append(cannot_open(path, error))
                continue
            if is_image:
                yield folder + name
            elif folder:
                context.note("file-ignored", tr_lazy("This file is no image."), path)


def _read_folders(context: ParseContext, source: Source) -> Iterator[LabelRow]:
    context.task = "classification"
    has_classes = has_class_folders(context.listing)
    for name in _image_names(context):
        class_name, split = _class_and_split(name)
        if not has_classes and split_of_folders([class_name]):  # "test" is a class only beside other classes.
            class_name = ""
        row = LabelRow(name=name, source_text=name, classes=(class_name,), split=split)
        if not class_name:
            row.note("label-blank", tr_lazy("The image is in no class folder."))
        yield row


def _read_file_names(context: ParseContext, source: Source) -> Iterator[LabelRow]:
    """A row without a label for each image. The label pattern is applied later, as it is for every format."""
    if not context.options.label_pattern:
        raise UsageError(tr_lazy("Say which part of the file name is the label[[ (--label-pattern)]]."))
    context.task = "classification"
    return _bare_rows(context)


def _read_no_labels(context: ParseContext, source: Source) -> Iterator[LabelRow]:
    context.task = "unlabelled"
    if context.options.task not in (None, context.task):
        raise UsageError(tr_lazy("This task needs labels. Choose them, or convert the images without labels."))
    return _bare_rows(context)


def _bare_rows(context: ParseContext) -> Iterator[LabelRow]:
    for name in _image_names(context):
        folders = name.split("/")[:-1]
        yield LabelRow(name=name, source_text=name, split=split_of_folders(folders))


def sniff_nothing(path: Path, head: str) -> bool:
    """For a format that is no text file."""
    return False


FOLDERS = LabelFormat(name="folders", sniff=sniff_nothing, read=_read_folders)
FILE_NAMES = LabelFormat(name="filename", sniff=sniff_nothing, read=_read_file_names)
NO_LABELS = LabelFormat(name="none", sniff=sniff_nothing, read=_read_no_labels)
