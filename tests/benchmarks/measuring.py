"""What the benchmarks share: the workloads, and timing a command with the memory of all its processes."""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

BENCH = Path(__file__).resolve().parents[3] / "shared" / "bench"
STUDIO = [str(Path(sys.executable).with_name("tfrecord-studio"))]


class Run(NamedTuple):
    seconds: float
    output: str
    largest_mb: float
    together_mb: float


def workload(data, kind):
    if not (data / kind).exists():
        subprocess.run([sys.executable, BENCH / "workloads.py", kind, data / kind], check=True)
    return data / kind


def clear(*paths):
    for path in paths:
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    os.sync()


def timed(command, home=None):
    """Without `home`, no image check is remembered from an earlier run."""
    peaks, ended = [0, 0], threading.Event()

    def watch_memory(process):
        while not ended.wait(0.25):
            with suppress(psutil.Error):
                sizes = [one.memory_info().rss / 1e6 for one in (process, *process.children(recursive=True))]
                peaks[:] = max(peaks[0], *sizes), max(peaks[1], sum(sizes))

    with tempfile.TemporaryDirectory() as fresh:
        environment = os.environ | {"TFRECORD_STUDIO_HOME": str(home or fresh), "TF_CPP_MIN_LOG_LEVEL": "3"}
        environment.setdefault("QT_QPA_PLATFORM", "offscreen")
        started = time.perf_counter()
        process = psutil.Popen(
            list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=environment
        )
        threading.Thread(target=watch_memory, args=(process,)).start()
        output, errors = process.communicate()
        seconds = time.perf_counter() - started
        ended.set()
    if process.returncode:
        sys.exit(f"{command} failed:\n{errors}")
    return Run(seconds, output, *peaks)


def alternate(rounds, **contestants):
    """The median of each function's results, with the functions taking turns."""
    results = [{name: function() for name, function in contestants.items()} for _ in range(rounds)]
    return {name: median(result[name] for result in results) for name in contestants}


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
