"""Telling what the paths are that a user picks or drops."""

import os
from itertools import islice
from pathlib import Path

from ..model.disk import on_disk, split_at_archive

_IMAGE_FOLDERS = ("images", "JPEGImages", "Images", "imgs", "img", "图片")
_LABEL_SUFFIXES = (".xml", ".json", ".txt", ".csv")
_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz", ".7z", ".rar")
_FILES_LOOKED_AT = 200


def _first_entries(folder: Path) -> list[Path]:
    with os.scandir(folder) as entries:
        return [Path(entry) for entry in islice(entries, _FILES_LOOKED_AT) if not entry.name.startswith(".")]


def _image_folder_in(folder: Path) -> Path | None:
    return next((folder / name for name in _IMAGE_FOLDERS if (folder / name).is_dir()), None)


def is_image_file(path: Path) -> bool:
    from ..labels.listing import has_image_suffix

    return has_image_suffix(path.name) and path.is_file()


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(_ARCHIVE_SUFFIXES) and os.path.isfile(path)


def is_labels(path: Path) -> bool:
    """Whether a path is a file, or a folder with nothing but label files in it."""
    if not path.is_dir():
        return True
    entries = _first_entries(path)
    return bool(entries) and all(entry.suffix.lower() in _LABEL_SUFFIXES for entry in entries)


def holds_targets(path: Path) -> bool:
    """Whether a path is a folder that is named for masks or for the target images of pairs, and has nothing else."""
    from ..labels.target_names import is_target_folder

    if not path.is_dir() or not is_target_folder(path.name):
        return False
    entries = _first_entries(path)
    return bool(entries) and all(map(is_image_file, entries))


def is_records(path: Path) -> bool:
    """Whether a path is a record file, a pattern, or a folder of record files that holds no images and no folders."""
    from ..recordset.finding import is_record_file

    if not path.is_dir():
        return is_record_file(path) or not path.exists()
    entries = _first_entries(path)
    if any(is_image_file(entry) or entry.is_dir() for entry in entries):
        return False
    return any(map(is_record_file, entries))


def image_folder_for(labels: Path) -> Path:
    """The likely image folder of some labels. Names are found in subfolders too, so one that is too high does no harm."""
    if split_at_archive(labels):
        return on_disk(labels)
    folder = labels if labels.is_dir() else labels.parent
    if inside := _image_folder_in(folder):
        return inside
    if is_labels(folder) or holds_targets(folder) or folder.name.lower() in ("labels", "annotations", "masks"):
        return _image_folder_in(folder.parent) or folder.parent
    return folder
