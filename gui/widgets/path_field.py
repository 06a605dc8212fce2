"""A path that can be typed, browsed for or dropped."""

import os
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QUrl, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from ...core.model.job import absolute
from ...core.model.language import tr
from .controls import named, row, tool, tooltip

_BETWEEN = " | "


def dropped_paths(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]


def _typed_path(text: str) -> Path:
    text = text.strip().strip('"')  # Windows' "Copy as path" adds quotes.
    return absolute(QUrl(text).toLocalFile() if text.startswith("file://") else text)


class PathField(QWidget):
    """`chosen` has a list of paths, empty if the field was cleared. Enter applies, and so does leaving the field.

    While the field is empty, its dialogs start beside the path in the field `near`.
    """

    chosen = Signal(object)

    def __init__(self, name: str, hint: str, object_name: str = "", files: bool = False, folder: bool = False) -> None:
        super().__init__()
        self._name, self._applied = name, ""
        self.near: PathField | None = None
        self.edit = named(QLineEdit(), name, hint)
        self.edit.setObjectName(object_name)
        self.edit.setPlaceholderText(hint)
        self.edit.setMaxLength(1 << 24)
        self.edit.setAcceptDrops(False)
        self.edit.returnPressed.connect(self._apply)
        self.edit.editingFinished.connect(self.commit)
        pickers = [tool("file", tr("Choose files"), self.pick_files)] if files else []
        pickers += [tool("folder", tr("Choose a folder"), self.pick_folder)] if folder else []
        self.setLayout(layout := row((self.edit, 1), *pickers))
        layout.setSpacing(4)
        self.setAcceptDrops(True)
        self.setFocusProxy(self.edit)

    @property
    def paths(self) -> list[Path]:
        text = self.edit.text()
        return [
            _typed_path(part) for part in ([text] if os.path.exists(text) else text.split(_BETWEEN)) if part.strip()
        ]

    def show_paths(self, paths: Sequence[str | os.PathLike[str]]) -> None:
        """What the user is in the middle of typing stays, unless the value itself has changed."""
        if (text := _BETWEEN.join(map(str, paths))) != self._applied:
            self._applied = text
            self.edit.setText(text)
            self.edit.setToolTip(tooltip(text[:1000] or self.edit.placeholderText()))

    def choose(self, paths: Sequence[str | Path]) -> None:
        if paths:
            self.edit.setText(_BETWEEN.join(map(str, paths)))
            self._apply()

    def commit(self) -> None:
        if self.edit.text() != self._applied:
            self._apply()

    def _apply(self) -> None:
        self._applied = self.edit.text()
        self.chosen.emit(self.paths)

    def _start(self) -> str:
        paths = self.paths or (self.near.paths if self.near else [])
        return str(paths[0].parent) if paths else ""

    def pick_files(self) -> None:
        if self.isEnabled():
            self.choose(QFileDialog.getOpenFileNames(self, self._name, self._start())[0])

    def pick_folder(self) -> None:
        if self.isEnabled() and (folder := QFileDialog.getExistingDirectory(self, self._name, self._start())):
            self.choose([folder])

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_paths(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.choose(dropped_paths(event))
