"""The fields for the image folder and the labels."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from ...core.model.language import tr
from ...core.workspace.convert.workspace import ConvertWorkspace
from ..widgets.controls import label, row
from ..widgets.path_field import PathField


class Sources(QWidget):
    """The two picks at the top of the Convert tab."""

    def __init__(self, workspace: ConvertWorkspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.images = PathField(tr("Image folder"), tr("Choose, type or drop a folder"), "imagesPath", folder=True)
        self.labels = PathField(
            tr("Labels"), tr("A file or folder; found by itself if empty"), "labelsPath", files=True, folder=True
        )
        self.labels.near = self.images
        self.images.chosen.connect(self._take_images)
        self.labels.chosen.connect(self._take_labels)
        images_caption = label(tr("Image folder"), "strong")
        labels_caption = label(tr("Labels"), "strong")
        self.setLayout(row(images_caption, (self.images, 1), labels_caption, (self.labels, 1)))
        workspace.choices.options_changed.connect(self._show)
        self._show()

    def _take_images(self, paths: list[Path]) -> None:
        self._workspace.choose(paths[0] if paths else None, self.labels.paths)

    def _take_labels(self, paths: list[Path]) -> None:
        self._workspace.choose_labels(paths, next(iter(self.images.paths), None))

    def _show(self) -> None:
        choices = self._workspace.choices
        self.images.show_paths([choices.job.images] if choices.job else [])
        self.labels.show_paths(choices.values.label_paths)
