"""Labels that need no file: the folder that an image lies in, or a part of its name."""

from collections.abc import Iterator

from ...model.errors import UsageError
from ...model.language import tr
from ..listing import Listing
from ..reading import LabelFormat, Reading, Row, Source
from ..splits import split_of_folders

_PICTURE_STARTS = (b"\xff\xd8\xff", b"\x89PNG")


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


def _image_names(reading: Reading) -> Iterator[str]:
    listing = reading.listing
    yield from listing.images
    for folder, names in listing.others.items():
        for name in names:
            path = listing.root / folder / name
            if path.is_file() and path.suffix.lower() not in (".txt", ".xml", ".json"):
                with path.open("rb") as file:
                    if file.read(4).startswith(_PICTURE_STARTS):
                        yield folder + name
                        continue
            if folder:
                reading.note("file-ignored", tr("This file is no picture."), path)


def _read_folders(reading: Reading, source: Source) -> Iterator[Row]:
    reading.task = "classification"
    # A folder called "test" is a class only beside other classes.
    flat_splits = not has_class_folders(reading.listing)
    for name in _image_names(reading):
        label, split = class_and_split(name)
        if flat_splits and split_of_folders([label]):
            label = ""
        row = Row(name, None, name, (label,), split=split)
        yield row if label else row.note("label-blank", tr("The image is in no class folder."))


def _read_file_names(reading: Reading, source: Source) -> Iterator[Row]:
    if not reading.job.label_pattern:
        raise UsageError(tr("Say which part of the file name is the label (--label-pattern)."))
    reading.task = "classification"
    for name in _image_names(reading):
        yield Row(name, None, name, split=split_of_folders(name.split("/")[:-1]))


FOLDERS = LabelFormat("folders", lambda path, head: False, _read_folders)
FILE_NAMES = LabelFormat("filename", lambda path, head: False, _read_file_names)
