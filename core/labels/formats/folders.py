"""Labels that need no file: the folder that an image lies in, or a part of its name."""

from collections.abc import Iterator

from ...model.errors import UsageError
from ...model.language import tr_lazy
from ..context import LabelFormat, ParseContext, Row, Source
from ..listing import Listing
from ..splits import split_of_folders

_IMAGE_STARTS = (b"\xff\xd8\xff", b"\x89PNG")


def class_and_split(name: str) -> tuple[str, str | None]:
    """The class is the innermost folder that is no split and not just "images" inside a class."""
    folders = name.split("/")[:-1]
    split = split_of_folders(folders)
    if split and len(folders) > 1:
        folders.remove(next(folder for folder in folders if split_of_folders([folder])))
    else:
        split = None
    while len(folders) > 1 and folders[-1].lower() in ("images", "imgs"):
        folders.pop()
    return (folders[-1] if folders else ""), split


def has_class_folders(listing: Listing) -> bool:
    spread = range(0, len(listing.images), len(listing.images) // 2000 + 1)
    classes = {class_and_split(listing.images[image])[0] for image in spread} - {""}
    return len(classes) > 1 and not all(split_of_folders([name]) for name in classes)


def _image_names(context: ParseContext) -> Iterator[str]:
    listing = context.listing
    yield from listing.images
    for folder, names in listing.others.items():
        for name in names:
            path = listing.root / folder / name
            if path.is_file() and path.suffix.lower() not in (".txt", ".xml", ".json"):
                with path.open("rb") as file:
                    if file.read(4).startswith(_IMAGE_STARTS):
                        yield folder + name
                        continue
            if folder:
                context.note("file-ignored", tr_lazy("This file is no image."), path)


def _read_folders(context: ParseContext, source: Source) -> Iterator[Row]:
    context.task = "classification"
    # A folder called "test" is a class only beside other classes.
    flat_splits = not has_class_folders(context.listing)
    for name in _image_names(context):
        label, split = class_and_split(name)
        if flat_splits and split_of_folders([label]):
            label = ""
        row = Row(name=name, line=None, source_text=name, classes=(label,), split=split)
        yield row if label else row.note("label-blank", tr_lazy("The image is in no class folder."))


def _read_file_names(context: ParseContext, source: Source) -> Iterator[Row]:
    if not context.options.label_pattern:
        raise UsageError(tr_lazy("Say which part of the file name is the label (--label-pattern)."))
    context.task = "classification"
    for name in _image_names(context):
        yield Row(name=name, line=None, source_text=name, split=split_of_folders(name.split("/")[:-1]))


FOLDERS = LabelFormat("folders", lambda path, head: False, _read_folders)
FILE_NAMES = LabelFormat("filename", lambda path, head: False, _read_file_names)
