"""Where the app keeps its own files. TFRECORD_STUDIO_HOME puts them all in one place."""

import os
import tempfile
from pathlib import Path

_APP = "tfrecord-studio"


def _folder(kind: str) -> Path:
    if home := os.environ.get("TFRECORD_STUDIO_HOME"):
        folder = Path(home, kind)
    else:
        import platformdirs

        folder = getattr(platformdirs, f"user_{kind}_path")(_APP, appauthor=False)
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
