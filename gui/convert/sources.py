"""Step 1: the image folder and the labels."""

import os
from itertools import islice
from pathlib import Path

from PySide6.QtWidgets import QWidget

from ...core.model.dataset import LabelSet
from ...core.model.language import tr
from ..widgets.controls import label, row
from ..widgets.path_field import PathField
from .choices import Choices

_IMAGE_FOLDERS = ("images", "JPEGImages", "Images", "imgs", "img", "图片")
_LABEL_SUFFIXES = (".xml", ".json", ".txt", ".csv")


def _first_entries(folder: Path) -> list[Path]:
    if not folder.is_dir():
        return []
    with os.scandir(folder) as entries:
        return [Path(entry) for entry in islice(entries, 200) if not entry.name.startswith(".")]


def _holds_only_labels(path: Path) -> bool:
    entries = _first_entries(path)
    return not path.is_dir() or (bool(entries) and all(entry.suffix.lower() in _LABEL_SUFFIXES for entry in entries))


def image_folder_for(labels: Path) -> Path:
    """Names are found in subfolders too, so a folder that is too high does no harm."""
    own = labels if labels.is_dir() else labels.parent
    if named := next((own / name for name in _IMAGE_FOLDERS if (own / name).is_dir()), None):
        return named
    if _holds_only_labels(own) or own.name.lower() in ("labels", "annotations"):
        return next((own.parent / name for name in _IMAGE_FOLDERS if (own.parent / name).is_dir()), own.parent)
    return own


class Sources(QWidget):
    """`folder_is_guessed` while the image folder is one that we filled in."""

    def __init__(self, choices: Choices) -> None:
        super().__init__()
        self._choices, self.folder_is_guessed = choices, False
        self.images = PathField(tr("Image folder"), tr("Choose, type or drop a folder"), "imagesPath", folder=True)
        self.labels = PathField(
            tr("Labels"), tr("A file or folder; found by itself if empty"), "labelsPath", files=True, folder=True
        )
        self.labels.near = self.images
        self.images.chosen.connect(self._images_chosen)
        self.labels.chosen.connect(self._labels_chosen)
        choices.changed.connect(self._show)
        self.setLayout(
            row(label(tr("Image folder"), "strong"), (self.images, 1), label(tr("Labels"), "strong"), (self.labels, 1))
        )

    def choose(self, images: Path, labels: list[Path]) -> None:
        self.folder_is_guessed = False
        self._choices.set_sources(images, labels)

    def move_to(self, folder: str) -> None:
        """A better folder for the same labels."""
        self.folder_is_guessed = False
        self._choices.set_sources(Path(folder), list(self._choices.values.label_paths), same_dataset=True)

    def switch_labels(self, labels: LabelSet | None) -> None:
        if labels:
            self._choices.set_sources(self._choices.values.image_folder, list(labels.paths))
            self._choices.set(format=labels.format)

    def take(self, paths: list[Path]) -> None:
        """Dropped paths: each is labels, an image folder, or an image that stands for its folder."""
        from ...core.labels.listing import has_image_suffix

        paths = list(
            dict.fromkeys(path.parent if has_image_suffix(path.name) and path.is_file() else path for path in paths)
        )
        labels = [path for path in paths if _holds_only_labels(path)]
        if folders := [path for path in paths if path not in labels]:
            self.choose(Path(os.path.commonpath(folders)), labels)
        else:
            self._labels_chosen(labels)

    def _images_chosen(self, paths: list[Path]) -> None:
        self.folder_is_guessed = False
        folder = (paths[0].parent if paths[0].is_file() else paths[0]) if paths else None
        self._choices.set_sources(folder, self.labels.paths)

    def _labels_chosen(self, paths: list[Path]) -> None:
        folder = next(iter(self.images.paths), None)
        if paths and paths[0].exists() and (folder is None or self.folder_is_guessed):
            self.folder_is_guessed = True
            folder = Path(
                os.path.commonpath([image_folder_for(path) for path in paths if path.drive == paths[0].drive])
            )
        self._choices.set_sources(folder, paths)

    def _show(self) -> None:
        self.images.show_paths([job.images] if (job := self._choices.job) else [])
        self.labels.show_paths(self._choices.values.label_paths)
