"""Our whole command against the scripts that people write, and against the floor."""

import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import simplejpeg
from measuring import BENCH, STUDIO, alternate, clear, print_row, timed, workload

RAW = ["--layout", "raw", "--resize", "227x227"]
# Workload, labels, our options, and each baseline with its target.
RACES = [
    ("photos", "labels.csv", [], {"classify": 2.5, "pipeline": 1.3}),
    ("photos", "boxes.csv", [], {"detect": 2.5}),
    ("words", "labels.txt", [], {"ocr": 3}),
    ("camera", "labels.csv", [], {"classify": 3}),
    ("masks", "masks", [], {"segment": 2}),
    ("photos", "labels.csv", RAW, {"raw": 1.5}),
    ("camera", "labels.csv", RAW, {"raw": 6}),
]
# What the window does on Convert: the previewed dataset goes to a fresh child process.
AFTER_PREVIEW = """
import sys, time
from tfrecord_studio.core import Job, check
from tfrecord_studio.core.processes.child import Child
from tfrecord_studio.core.workspace.convert import calls
job = Job(*sys.argv[1:])
dataset = check(job)._checked.dataset
started = time.perf_counter()
Child().call(calls.convert, job, dataset.labels, dataset.edits, listen=lambda progress: None)
print(time.perf_counter() - started)
"""


def warm(folder, command=None):
    """Right before each run, since a system may drop cached files that have been idle for seconds."""
    if command:
        timed(command)
    for file in (*(folder / "images").rglob("*.jpg"), *folder.glob("masks/**/*.png")):
        file.read_bytes()


def copying(files, output):
    clear(output)
    started = time.perf_counter()
    with output.open("wb") as copy:
        for file in files:
            copy.write(file.read_bytes())
        copy.flush()
        os.fsync(copy.fileno())
    return time.perf_counter() - started


def decoding(files):
    def decode(share):
        for file in share:
            simplejpeg.decode_jpeg(file.read_bytes(), "GRAY", min_height=1, min_width=1, strict=True)

    cores, started = os.cpu_count(), time.perf_counter()
    with ThreadPoolExecutor(cores) as pool:
        list(pool.map(decode, [files[first::cores] for first in range(cores)]))
    return time.perf_counter() - started


def main(data, rounds):
    output, memory = data / "output.tfrecord", []

    def ours(folder, labels, options):
        clear(output, *data.glob("output.*"))
        warm(folder, [*STUDIO, "check", folder / "images", "--labels", folder / labels, "--count", 1])
        run = timed([*STUDIO, "convert", folder / "images", "--labels", folder / labels, "-o", output, *options])
        memory.append(run.largest_mb)
        return run.seconds

    def baseline(folder, job):
        clear(output)
        warm(folder)
        return json.loads(timed([sys.executable, BENCH / "baseline.py", job, folder, output]).output)["seconds"]

    def after_preview(folder):
        clear(output, *data.glob("output.*"))
        return float(
            timed([sys.executable, "-c", AFTER_PREVIEW, folder / "images", folder / "labels.csv", output]).output
        )

    for kind, labels, options, targets in RACES:
        folder = workload(data, kind)
        files = sorted((folder / "images").rglob("*.jpg"))

        others = {job: lambda job=job, folder=folder: baseline(folder, job) for job in targets}
        if "pipeline" in targets:
            others["floor"] = lambda files=files: decoding(files) + copying(files, output)
        times = alternate(rounds, ours=lambda race=(folder, labels, options): ours(*race), **others)
        for job, target in targets.items():
            ratio = f"{times[job] / times['ours']:.2f}× as fast"
            print_row(
                f"`{kind}`, against `{job}`", f"{times['ours']:.2f} s", f"{times[job]:.2f} s", ratio, f"{target}×"
            )
        if "floor" in times:
            ratio = f"{times['classify'] / times['floor']:.2f}× as fast"
            print_row(
                "`photos` floor (decoding on all cores, plus copying), against `classify`",
                f"{times['floor']:.2f} s",
                f"{times['classify']:.2f} s",
                ratio,
                "",
            )

    photos = workload(data, "photos")
    files = sorted((photos / "images").rglob("*.jpg"))
    times = alternate(
        rounds + 2,
        copy=lambda: copying(files, output),
        quick=lambda: ours(photos, "labels.csv", ["--check", "quick"]),
        previewed=lambda: after_preview(photos),
    )
    for key, title in (("quick", "with `--check quick`"), ("previewed", "Convert after the preview")):
        ratio = f"{times[key] / times['copy']:.2f}× as long"
        print_row(
            f"`photos` {title}, against copying", f"{times[key]:.2f} s", f"{times['copy']:.2f} s", ratio, "at most 2×"
        )
    print_row("Largest process in any of these", f"{max(memory):.0f} MB", "", "", "under 300 MB")
    clear(*data.glob("output.*"))
