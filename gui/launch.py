"""The entry point. Qt is imported only to open a window."""

import gc
import os
import sys

from ..core.cli.parser import COMMANDS, build_parser
from ..core.cli.streams import supply_missing_streams

_EXIT_FAILURE = 1
_EXIT_USAGE = 2
_GLOB_CHARACTERS = "*?["
_SWITCH_INTERVAL_SECONDS = 0.0002  # A worker stands idle until the thread that feeds it gets its turn.


def main() -> int:
    """Run the command that the arguments name, or else open them as paths in the window. Returns the exit status."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its threads slow every start.
    supply_missing_streams()
    arguments = sys.argv[1:]
    if arguments and (arguments[0] in COMMANDS or arguments[0].startswith("-")):
        return _run_command(arguments)
    for path in arguments:
        if not os.path.exists(path) and not _is_glob(path):
            commands = ", ".join(COMMANDS)
            return _fail(f"“{path}” is neither a command ({commands}) nor a file or folder.", _EXIT_USAGE)
    if not _has_display() and not os.environ.get("QT_QPA_PLATFORM"):
        return _fail("There is no display for the window. The commands need none: see --help.", _EXIT_FAILURE)
    return _open_window(arguments)


def _run_command(arguments: list[str]) -> int:
    """Run a command. `demo` goes on to show what it wrote in the window, if someone can see it."""
    from ..core.cli.main import run

    if arguments[0] == "convert":
        sys.setswitchinterval(_SWITCH_INTERVAL_SECONDS)
    status = run(arguments)
    wrote_demo = arguments[0] == "demo" and status == 0
    if wrote_demo and "--json" not in arguments and _has_display():
        folder = build_parser().parse_args(arguments).folder
        return _open_window([folder], demo=True)
    gc.freeze()  # The process ends now, and need not search for garbage first.
    return status


def _open_window(paths: list[str], demo: bool = False) -> int:
    gc.disable()  # Importing makes many objects and no garbage. `prepare_process` enables it again.
    try:
        from .application import run_window
    except ImportError as error:
        message = f"Qt cannot be loaded ({error}). On Debian and Ubuntu, ./run installs what it needs."
        return _fail(message, _EXIT_FAILURE)
    return run_window(paths, demo)


def _is_glob(path: str) -> bool:
    return any(character in path for character in _GLOB_CHARACTERS)


def _has_display() -> bool:
    if sys.platform in ("win32", "darwin"):
        return True
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def _fail(message: str, status: int) -> int:
    """Print an error message, and return `status`."""
    print(f"tfrecord-studio: {message}", file=sys.stderr)
    return status
