"""Running a command line, and turning every failure into a message and an exit status."""

import logging
import signal
import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from threading import current_thread, main_thread
from typing import Any

from ..model.errors import Cancelled, StudioError, UsageError, as_studio_errors
from ..processes.pool import collect_rarely
from .commands import Commands
from .parser import build_parser
from .printing import ProgressBars, report_lines
from .streams import keep_all_text, print_json, print_lines, supply_missing_streams

_EXIT_FAILED = 1
_EXIT_WRONG_USAGE = 2
_EXIT_INTERRUPTED = 130
# The messages of other failures say what to do themselves.
_NEED_A_REMEDY = ("disk-full", "cancelled", "worker-died", "output-busy", "source-changed", "cluster-unusable")


def _failure_json(error: StudioError, command: str) -> dict[str, Any]:
    """The command's JSON object, with nothing written and with the error among its problems."""
    from ..conversion.report import Report
    from ..inspection.diff import Diff
    from ..inspection.report import RecordReport

    report: Report | None = getattr(error, "report", None)
    if report:
        values = report.to_json()
        values["written"] = 0
        values["skipped"] = report.total
        values["boxes"] = {"total": report.boxes.total, "written": 0, "dropped": report.boxes.total}
    elif command in ("check", "convert", "demo"):
        values = Report().to_json()
    elif command == "diff":
        values = Diff().to_json() | {"problems": []}
    else:
        values = RecordReport().to_json()
    values["problems"].append(error.problem.to_json())
    values["error"] = str(error)
    return values


def _print_failure(error: StudioError, words: Sequence[str]) -> None:
    """Print what was found before the failure, and then the error on stderr."""
    report = getattr(error, "report", None)
    with suppress(OSError):  # Standard output is full or broken, and the error matters more.
        if "--json" in words and words[0] != "show":
            print_json(_failure_json(error, command=words[0]))
        elif report and report.written:  # With nothing to write, the one likely cause says more than the list.
            print_lines(report_lines(report, statistics=False))
    remedy = error.problem.remedy if error.problem.code in _NEED_A_REMEDY else ""
    with suppress(OSError):  # Only the exit status is left to tell.
        print_lines([f"tfrecord-studio: {error} {remedy}".strip()], sys.stderr)


def _set_up_process() -> None:
    collect_rarely()
    supply_missing_streams()
    keep_all_text()
    # Dask logs a lost scheduler from its own thread, even after its client is closed. Our error says it once.
    logging.getLogger("distributed.client").disabled = True
    if current_thread() is main_thread():  # Being terminated then cleans up as Ctrl+C does.
        signal.signal(signal.SIGTERM, signal.default_int_handler)


def _run_command(words: Sequence[str]) -> int:
    parser = build_parser()
    arguments = parser.parse_args(words)
    if arguments.command:
        with closing(ProgressBars()) as bars:
            command = getattr(Commands(arguments, bars), arguments.command)
            status: int = command()
        return status
    if arguments.version:
        from importlib.metadata import version

        print_lines([f"tfrecord-studio {version('tfrecord-studio')}"])
    else:
        parser.print_help()
    return 0


def run(words: Sequence[str]) -> int:
    """Run a command line, given without the program's name, and return its exit status."""
    _set_up_process()
    try:
        with as_studio_errors():
            return _run_command(words)
    except KeyboardInterrupt:
        _print_failure(Cancelled("Cancelled.", "cancelled"), words)
        return _EXIT_INTERRUPTED
    except StudioError as error:
        _print_failure(error, words)
        return _EXIT_WRONG_USAGE if isinstance(error, UsageError) else _EXIT_FAILED
