"""Adding the app to the desktop's menu of applications."""

import os
import plistlib
import shlex
import sys
import sysconfig
from importlib.metadata import version
from pathlib import Path

from PySide6.QtCore import QFile, QStandardPaths

from ..core.model.errors import StudioError
from ..core.model.files import whole_file, write_whole
from ..core.model.language import tr_lazy
from .theme import icon_image, icon_path

_NAME = "TFRecord Studio"
_MACOS_ICON_SIDE_PX = 1024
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
    shortcut = _applications_folder() / f"{_NAME}.lnk"
    portable = Path(sys.prefix).with_name(f"{_NAME}.exe")
    program = portable if portable.exists() else Path(sysconfig.get_path("scripts"), "tfrecord-studio-window.exe")
    shortcut.unlink(missing_ok=True)
    if not QFile.link(str(program), str(shortcut)):
        raise StudioError(tr_lazy("The shortcut could not be made."), "file-error", shortcut)
    return shortcut


def _write_macos_bundle() -> Path:
    from PIL import ImageQt

    bundle = Path.home() / "Applications" / f"{_NAME}.app"
    contents = bundle / "Contents"
    properties = {
        "CFBundleName": _NAME,
        "CFBundleDisplayName": _NAME,
        "CFBundleExecutable": _NAME,
        "CFBundleIdentifier": "tfrecord-studio.launcher",
        "CFBundleIconFile": "app.icns",
        "CFBundlePackageType": "APPL",
        "CFBundleInfoDictionaryVersion": "6.0",
        "CFBundleShortVersionString": version("tfrecord-studio"),
        "CFBundleVersion": version("tfrecord-studio"),
        "CFBundleLocalizations": ["en", "zh-Hans"],
        "LSArchitecturePriority": ["arm64"],  # macOS would start a script under Rosetta.
        "NSHighResolutionCapable": True,
    }
    write_whole(contents / "Info.plist", plistlib.dumps(properties))
    with whole_file(contents / "Resources" / "app.icns") as file:
        ImageQt.fromqimage(icon_image("app", _MACOS_ICON_SIDE_PX)).save(file, "ICNS")
    script = contents / "MacOS" / _NAME
    text = f"#!/bin/sh\nexec {shlex.quote(sys.executable)} -m tfrecord_studio.gui\n"
    write_whole(script, text.encode())
    os.chmod(script, 0o755)
    return bundle


def _write_desktop_entry() -> Path:
    entry = _applications_folder() / "tfrecord-studio.desktop"
    text = _DESKTOP_ENTRY.format(python=sys.executable.translate(_EXEC_ESCAPES), icon=icon_path("app"))
    write_whole(entry, text.encode())
    return entry
