"""Asking the desktop to show a file, and adding the app to its menu."""

import os
import shlex
import sys
from pathlib import Path

from PySide6.QtCore import QFile, QProcess, QStandardPaths, QUrl
from PySide6.QtGui import QDesktopServices

from ..core.model.errors import StudioError
from ..core.model.files import write_whole
from ..core.model.language import tr
from .theme import icon_path

_OPENED_DIRECTLY = (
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
    """A file of any other kind is only shown, since opening it could run it."""
    if Path(path).suffix.lower() not in _OPENED_DIRECTLY or not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
        show_in_folder(path)


def show_in_folder(path: str | Path) -> None:
    path = Path(path)
    if sys.platform == "win32" and path.exists():
        QProcess.startDetached("explorer", ["/select,", str(path)])
    elif sys.platform == "darwin" and path.exists():
        QProcess.startDetached("open", ["-R", str(path)])
    else:
        folder = next((folder for folder in (path, *path.parents) if folder.is_dir()), path.parent)
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(folder)):
            raise StudioError(tr("No file manager answered. The path is {path}", path=path))


def _desktop_entry() -> str:
    # The Exec key is unescaped twice, as a string and then as a command line.
    program = "".join(
        f"\\\\{mark}" if mark in '"`$' else {"\\": "\\" * 4, "%": "%%"}.get(mark, mark) for mark in sys.executable
    )
    return (
        "[Desktop Entry]\nType=Application\nName=TFRecord Studio\nCategories=Development;Science;\nTerminal=false\n"
        f'Exec="{program}" -m tfrecord_studio.gui %F\nIcon={icon_path("app")}\n'
    )


def add_to_applications_menu() -> Path:
    """Returns the launcher, which starts this very installation."""
    folder = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.ApplicationsLocation))
    if sys.platform == "win32":
        launcher, program = folder / "TFRecord Studio.lnk", Path(sys.executable).with_name("tfrecord-studio-window.exe")
        launcher.unlink(missing_ok=True)
        if not QFile.link(str(program), str(launcher)):
            raise StudioError(tr("The shortcut could not be made."), "file-error", launcher)
    elif sys.platform == "darwin":
        launcher = Path.home() / "Applications" / "TFRecord Studio.app"
        script = launcher / "Contents" / "MacOS" / "TFRecord Studio"
        write_whole(script, f"#!/bin/sh\nexec {shlex.quote(sys.executable)} -m tfrecord_studio.gui\n".encode())
        os.chmod(script, 0o755)
    else:
        write_whole(launcher := folder / "tfrecord-studio.desktop", _desktop_entry().encode())
    return launcher
