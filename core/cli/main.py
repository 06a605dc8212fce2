"""Running a command line, and turning every failure into a message and an exit status."""

import io
import json
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import closing
from threading import current_thread, main_thread

from ..model.errors import Cancelled, StudioError, UsageError, from_os_error
from ..processes.pool import collect_rarely
from .commands import Commands, print_lines
from .parser import build_parser
from .printing import ProgressBars, report_lines

_INTERRUPTED = 130
# The messages of other failures say what to do themselves.
_NEED_A_REMEDY = ("disk-full", "cancelled", "worker-died", "output-busy", "source-changed", "cluster-unusable")


def _report_failure(error: StudioError, words: Sequence[str]) -> None:
    report = getattr(error, "report", None)
    if "--json" in words and words[0] != "show":
        from ..conversion.report import Report
        from ..inspection.report import RecordReport

        values = (report or (Report() if words[0] in ("check", "convert", "demo") else RecordReport())).to_json()
        values["problems"].append(error.problem.to_json())
        if report:
            values |= {
                "written": 0,
                "skipped": report.total,
                "boxes": {"total": report.boxes.total, "written": 0, "dropped": report.boxes.total},
            }
        print(json.dumps(values | {"error": str(error)}))
    elif report and report.written:  # With nothing to write, the one likely cause says more than the list.
        print_lines(report_lines(report, statistics=False))
    remedy = error.problem.remedy if error.problem.code in _NEED_A_REMEDY else ""
    print_lines([f"tfrecord-studio: {error} {remedy}".strip()], sys.stderr)


def run(words: Sequence[str]) -> int:
    collect_rarely()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A Chinese name must not end a run on a Western console.
            stream.reconfigure(errors="backslashreplace")
    if current_thread() is main_thread():
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        parser = build_parser()
        arguments = parser.parse_args(words)
        if not arguments.command:
            from importlib.metadata import version

            print(f"tfrecord-studio {version('tfrecord-studio')}" if arguments.version else parser.format_help())
            return 0
        with closing(ProgressBars()) as bars:
            status: int = getattr(Commands(arguments, bars), arguments.command)()
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # As after "show | head". Python would complain again on flushing at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        _report_failure(Cancelled("Cancelled.", "cancelled"), words)
        return _INTERRUPTED
    except (StudioError, OSError) as error:
        _report_failure(from_os_error(error) if isinstance(error, OSError) else error, words)
        return 2 if isinstance(error, UsageError) else 1
