"""The entry point. Qt is imported only to open a window."""

import os
import sys

from ..core.cli.parser import COMMANDS, build_parser


def _has_display() -> bool:
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def _complain(message: str, status: int) -> int:
    print(f"tfrecord-studio: {message}", file=sys.stderr)
    return status


def _open_window(paths: list[str], demo: bool = False) -> int:
    try:
        from .application import run_window
    except ImportError as error:
        return _complain(f"Qt cannot be loaded ({error}). On Debian and Ubuntu, ./run installs what it needs.", 1)
    return run_window(paths, demo)


def main() -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # We do no linear algebra, and its threads slow every start.
    words = sys.argv[1:]
    if words and (words[0] in COMMANDS or words[0].startswith("-")):
        from ..core.cli.main import run

        status = run(words)
        if words[0] == "demo" and not status and "--json" not in words and _has_display():
            return _open_window([build_parser().parse_args(words).folder], demo=True)
        return status
    if missing := [word for word in words if not os.path.exists(word) and not set(word) & set("*?[")]:
        return _complain(f"“{missing[0]}” is neither a command ({', '.join(COMMANDS)}) nor a file or folder.", 2)
    if not _has_display() and not os.environ.get("QT_QPA_PLATFORM"):
        return _complain("There is no display for the window. The commands need none: see --help.", 1)
    return _open_window(words)
