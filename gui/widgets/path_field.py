"""A path that can be typed, browsed for or dropped."""

import os
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from ...core.model.disk import on_disk
from ...core.model.job import absolute
from ...core.model.language import tr
from .controls import named, row, tool, tooltip

_SEPARATOR = " | "
_MAX_CHARACTERS = 1 << 24  # Qt's default would cut off a long list of files.
_MAX_TOOLTIP_CHARACTERS = 1000
_SPACING_PX = 4


def dropped_paths(event: QDropEvent) -> list[Path]:
    """The local files and folders that are being dragged."""
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]


def _parse_path(text: str) -> Path:
    """The absolute path for a typed or pasted path, or for a file URL."""
    text = text.strip().strip('"')  # Windows' "Copy as path" adds quotes.
    if text.startswith("file://"):
        text = QUrl(text).toLocalFile()
    return absolute(text)


def _join_paths(paths: Sequence[str | os.PathLike[str]]) -> str:
    return _SEPARATOR.join(map(str, paths))


class PathField(QWidget):
    """A line edit for one or more paths, with buttons that browse for `files`, an `archive` or a `folder`.

    `chosen` has a list of paths, which is empty if the field was cleared. Enter applies the text, and so does leaving
    the field. While the field is empty, its dialogs start beside the path in the field `near`.
    """

    chosen = Signal(object)

    def __init__(
        self,
        name: str,
        hint: str,
        object_name: str = "",
        files: bool = False,
        folder: bool = False,
        archive: bool = False,
    ) -> None:
        super().__init__()
        self._name = name
        self._applied_text = ""
        self.near: PathField | None = None
        self.edit = named(QLineEdit(), name, hint)
        self.edit.setObjectName(object_name)
        self.edit.setPlaceholderText(hint)
        self.edit.setMaxLength(_MAX_CHARACTERS)
        self.edit.setAcceptDrops(False)
        self.edit.returnPressed.connect(self._apply)
        self.edit.editingFinished.connect(self.commit)
        layout = row((self.edit, 1))
        layout.setSpacing(_SPACING_PX)
        if files:
            layout.addWidget(tool("file", tr("Choose files"), self.pick_files))
        if archive:
            layout.addWidget(tool("archive", tr("Choose a ZIP archive"), self.pick_archive))
        if folder:
            layout.addWidget(tool("folder", tr("Choose a folder"), self.pick_folder))
        self.setLayout(layout)
        self.setAcceptDrops(True)
        self.setFocusProxy(self.edit)

    @property
    def paths(self) -> list[Path]:
        """The paths in the text as it is now, applied or not."""
        text = self.edit.text()
        parts = [text] if os.path.exists(text) else text.split(_SEPARATOR)  # A name can hold the separator.
        return [_parse_path(part) for part in parts if part.strip()]

    def show_paths(self, paths: Sequence[str | os.PathLike[str]]) -> None:
        """Show a value without emitting `chosen`. What the user is typing stays, unless the value has changed."""
        text = _join_paths(paths)
        if text == self._applied_text:
            return
        self._applied_text = text
        self.edit.setText(text)
        self.edit.setToolTip(tooltip(text[:_MAX_TOOLTIP_CHARACTERS] or self.edit.placeholderText()))

    def choose(self, paths: Sequence[str | Path]) -> None:
        """Enter and apply paths as the user would. An empty list, as from a cancelled dialog, changes nothing."""
        if paths:
            self.edit.setText(_join_paths(paths))
            self._apply()

    def commit(self) -> None:
        """Apply the text if it has been edited."""
        if self.edit.text() != self._applied_text:
            self._apply()

    def pick_files(self) -> None:
        if self.isEnabled():
            files, _ = QFileDialog.getOpenFileNames(self, self._name, self._start_folder())
            self.choose(files)

    def pick_archive(self) -> None:
        archive, _ = QFileDialog.getOpenFileName(self, self._name, self._start_folder(), "*.zip")
        if archive:
            self.choose([archive])

    def pick_folder(self) -> None:
        if not self.isEnabled():
            return
        folder = QFileDialog.getExistingDirectory(self, self._name, self._start_folder())
        if folder:
            self.choose([folder])

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_paths(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.choose(dropped_paths(event))

    def _apply(self) -> None:
        self._applied_text = self.edit.text()
        self.chosen.emit(self.paths)

    def _start_folder(self) -> str:
        paths = self.paths
        if not paths and self.near:
            paths = self.near.paths
        return str(on_disk(paths[0]).parent) if paths else ""
