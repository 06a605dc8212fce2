"""Asking the desktop to show a file, and adding the app to its menu."""

import os
import shlex
import sys
from pathlib import Path

from PySide6.QtCore import QFile, QProcess, QStandardPaths, QUrl
from PySide6.QtGui import QDesktopServices

from ..core.model.disk import on_disk
from ..core.model.errors import StudioError
from ..core.model.files import write_whole
from ..core.model.language import tr_lazy
from .theme import icon_path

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
# The Exec key of a desktop entry is unescaped twice, as a string and then as a command line.
_EXEC_ESCAPES = str.maketrans({'"': r'\\"', "`": r"\\`", "$": r"\\$", "\\": r"\\\\", "%": "%%"})
_DESKTOP_ENTRY = """\
[Desktop Entry]
Type=Application
Name=TFRecord Studio
Categories=Development;Science;
Terminal=false
Exec="{python}" -m tfrecord_studio.gui %F
Icon={icon}
"""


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


def add_to_applications_menu() -> Path:
    """Write a launcher that starts this very installation, and return its path."""
    if sys.platform == "win32":
        return _write_windows_shortcut()
    if sys.platform == "darwin":
        return _write_macos_bundle()
    return _write_desktop_entry()


def _applications_folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.ApplicationsLocation))


def _write_windows_shortcut() -> Path:
    shortcut = _applications_folder() / "TFRecord Studio.lnk"
    program = Path(sys.executable).with_name("tfrecord-studio-window.exe")
    shortcut.unlink(missing_ok=True)
    if not QFile.link(str(program), str(shortcut)):
        raise StudioError(tr_lazy("The shortcut could not be made."), "file-error", shortcut)
    return shortcut


def _write_macos_bundle() -> Path:
    bundle = Path.home() / "Applications" / "TFRecord Studio.app"
    script = bundle / "Contents" / "MacOS" / "TFRecord Studio"
    text = f"#!/bin/sh\nexec {shlex.quote(sys.executable)} -m tfrecord_studio.gui\n"
    write_whole(script, text.encode())
    os.chmod(script, 0o755)
    return bundle


def _write_desktop_entry() -> Path:
    entry = _applications_folder() / "tfrecord-studio.desktop"
    text = _DESKTOP_ENTRY.format(python=sys.executable.translate(_EXEC_ESCAPES), icon=icon_path("app"))
    write_whole(entry, text.encode())
    return entry
