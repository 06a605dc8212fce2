"""Asking the desktop to show a file."""

import sys
from pathlib import Path

from PySide6.QtCore import QProcess, QUrl
from PySide6.QtGui import QDesktopServices

from ..core.model.disk import on_disk
from ..core.model.errors import StudioError
from ..core.model.language import tr_lazy

_SAFE_SUFFIXES = (
    ".csv",
    ".tsv",
    ".txt",
    ".json",
    ".jsonl",
    ".xml",
    ".yaml",
    ".yml",
    ".xlsx",
    ".xls",
    ".ods",
    ".html",
    ".log",
)


def open_file(path: str | Path) -> None:
    """Open a document in its default app. Any other file is only shown in its folder, since opening could run it."""
    is_safe = Path(path).suffix.lower() in _SAFE_SUFFIXES and on_disk(path) == Path(path)
    if is_safe and QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
        return
    show_in_folder(path)


def show_in_folder(path: str | Path) -> None:
    """Show a path in the file manager, selected where the system can do that. Raises `StudioError` if none opens."""
    path = on_disk(path)
    if sys.platform == "win32" and path.exists():
        QProcess.startDetached("explorer", ["/select,", str(path)])
    elif sys.platform == "darwin" and path.exists():
        QProcess.startDetached("open", ["-R", str(path)])
    elif not QDesktopServices.openUrl(QUrl.fromLocalFile(_nearest_folder(path))):
        raise StudioError(tr_lazy("No file manager answered. The path is {path}", path=path))


def _nearest_folder(path: Path) -> Path:
    for candidate in (path, *path.parents):
        if candidate.is_dir():
            return candidate
    return path.parent
