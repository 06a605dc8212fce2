"""Our whole command against the scripts that people write, and against the floor."""

import json
import os
import shutil
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import simplejpeg
from measuring import BENCH, STUDIO, alternate, clear, print_row, timed, workload
from PIL import Image

RAW_SIDE = 227
RAW = ["--layout", "raw", "--resize", f"{RAW_SIDE}x{RAW_SIDE}"]
# Workload, labels, our options, and each baseline with its target.
RACES = [
    ("photos", "labels.csv", [], {"classify": 3, "pipeline": 1.6}),
    ("photos", "boxes.csv", [], {"detect": 2.5}),
    ("words", "labels.txt", [], {"ocr": 4}),
    ("camera", "labels.csv", [], {"classify": 3}),
    ("masks", "masks", [], {"segment": 2}),
    ("photos", "labels.csv", RAW, {"raw": 2}),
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


def image_files(folder):
    return sorted((folder / "images").rglob("*.jpg"))


def prepare(folder, output):
    """Right before each run, since a system may drop cached files that have been idle for seconds.

    The pause lets a virtual machine give the last output's memory back to its host. Whoever writes sooner than that
    is several times as fast.
    """
    clear(*output.parent.glob("output.*"))
    time.sleep(3)
    for file in (*image_files(folder), *folder.glob("masks/**/*.png")):
        file.read_bytes()


def writing(contents, output):
    started = time.perf_counter()
    with output.open("wb") as file:
        file.writelines(contents)
        file.flush()
        os.fsync(file.fileno())
    return time.perf_counter() - started


def copying(folder, output):
    prepare(folder, output)
    return writing((file.read_bytes() for file in image_files(folder)), output)


def decode(files):
    for file in files:
        simplejpeg.decode_jpeg(file.read_bytes(), "GRAY", min_height=1, min_width=1, strict=True)


def resize(files):
    """A large JPEG is decoded at a reduced scale, as ours is."""
    for file in files:
        pixels = simplejpeg.decode_jpeg(file.read_bytes(), min_height=3 * RAW_SIDE, min_width=3 * RAW_SIDE)
        Image.fromarray(pixels).resize((RAW_SIDE, RAW_SIDE)).tobytes()


def floor(folder, output, is_raw):
    """Decoding on all cores, and then writing as many bytes as the records have."""
    prepare(folder, output)
    files = image_files(folder)
    cores = os.cpu_count()
    started = time.perf_counter()
    with ProcessPoolExecutor(cores) as pool:
        list(pool.map(resize if is_raw else decode, [files[first::cores] for first in range(cores)]))
    decoding = time.perf_counter() - started
    contents = [bytes(RAW_SIDE * RAW_SIDE * 3)] * len(files) if is_raw else (file.read_bytes() for file in files)
    return decoding + writing(contents, output)


def start_up(folder, output, options):
    """The whole command on one image."""
    single = output.with_name("output.single")
    clear(*output.parent.glob("output.*"))
    (single / "class").mkdir(parents=True)
    shutil.copy(image_files(folder)[0], single / "class")
    return timed([*STUDIO, "convert", single, "-o", output, *options]).seconds


def baseline(folder, output, job):
    prepare(folder, output)
    return json.loads(timed([sys.executable, BENCH / "baseline.py", job, folder, output]).output)["seconds"]


def after_preview(folder, output):
    prepare(folder, output)
    return float(timed([sys.executable, "-c", AFTER_PREVIEW, folder / "images", folder / "labels.csv", output]).output)


def main(data, rounds):
    output = data / "output.tfrecord"
    photos = workload(data, "photos")
    memory = []

    def ours(folder, labels, options):
        prepare(folder, output)
        run = timed([*STUDIO, "convert", folder / "images", "--labels", folder / labels, "-o", output, *options])
        memory.append(run.largest_mb)
        return run.seconds

    for kind, labels, options, targets in RACES:
        folder = workload(data, kind)
        times = alternate(
            rounds,
            ours=partial(ours, folder, labels, options),
            floor=partial(floor, folder, output, is_raw=options == RAW),
            start=partial(start_up, photos, output, options),
            **{job: partial(baseline, folder, output, job) for job in targets},
        )
        seconds = f"{times['ours']:.2f} s"
        for job, target in targets.items():
            ratio = f"{times[job] / times['ours']:.2f}× as fast"
            print_row(f"`{kind}`, against `{job}`", seconds, f"{times[job]:.2f} s", ratio, f"{target}×")
        least = f"{times['floor']:.2f} + {times['start']:.2f} s"
        ratio = f"{times['ours'] / (times['floor'] + times['start']):.2f}× as long"
        print_row("The same, against the floor and start-up", seconds, least, ratio, "else at most 1.1×")

    times = alternate(
        rounds + 2,
        copy=partial(copying, photos, output),
        quick=partial(ours, photos, "labels.csv", ["--check", "quick"]),
        previewed=partial(after_preview, photos, output),
    )
    for key, title in (("quick", "with `--check quick`"), ("previewed", "Convert after the preview")):
        ratio = f"{times[key] / times['copy']:.2f}× as long"
        print_row(
            f"`photos` {title}, against copying", f"{times[key]:.2f} s", f"{times['copy']:.2f} s", ratio, "at most 2×"
        )
    print_row("Largest process in any of these", f"{max(memory):.0f} MB", "", "", "under 300 MB")
    clear(*data.glob("output.*"))
