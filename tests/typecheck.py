"""Runs mypy (strict) on the source, laid out as it is when installed: mypy cannot follow the package mapping."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

root = Path(__file__).resolve().parents[1]
with tempfile.TemporaryDirectory() as stage:
    for package in ("core", "gui", "resources"):
        shutil.copytree(root / package, Path(stage, "tfrecord_studio", package))
    options = ["--strict", f"--config-file={root / 'pyproject.toml'}", f"--cache-dir={root / '.mypy_cache'}"]
    sys.exit(subprocess.call([sys.executable, "-m", "mypy", *options, "-p", "tfrecord_studio"], cwd=stage))
