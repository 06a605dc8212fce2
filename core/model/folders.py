"""Where the app keeps its own files. TFRECORD_STUDIO_HOME puts them all in one place."""

import os
import tempfile
from pathlib import Path
from typing import Literal

_APP = "tfrecord-studio"
_Kind = Literal["cache", "config", "log", "data"]


def _place(kind: _Kind) -> Path:
    home = os.environ.get("TFRECORD_STUDIO_HOME")
    if home:
        return Path(home, kind)
    import platformdirs

    user_path = getattr(platformdirs, f"user_{kind}_path")
    return Path(user_path(_APP, appauthor=False))


def _folder(kind: _Kind) -> Path:
    """The user's folder of this kind, which is created if it is absent."""
    folder = _place(kind)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:  # A read-only home, as in many containers, must not stop a conversion.
        return Path(tempfile.mkdtemp(prefix=_APP))
    return folder


def cache_folder() -> Path:
    return _folder("cache")


def config_folder() -> Path:
    return _folder("config")


def log_folder() -> Path:
    return _folder("log")


def data_folder() -> Path:
    return _folder("data")


def edits_folder() -> Path:
    """It may not exist yet. No temporary folder stands in for it, since edits there would only seem to be kept."""
    return _place("data") / "edits"
