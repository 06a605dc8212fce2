"""Measures this checkout beside another, such as the last release. The two take turns, so that both meet the same load.

Each checkout is driven by its own benchmark code, in its own `.venv`.
"""

import argparse
import json
import re
import tempfile
import time
from pathlib import Path
from statistics import median

import label_speed
from conversion_speed import RACES, prepare
from measuring import clear, print_row, timed, workload
from size import COUNT_WITH, TIMING, linked

THIS = Path(__file__).resolve().parents[2]


def studio(checkout):
    return checkout / ".venv" / "bin" / "tfrecord-studio"


def run_python(checkout, code, *arguments):
    """Run code that can import the checkout's benchmarks."""
    code = f"import sys; sys.path.insert(0, {str(checkout / 'tests' / 'benchmarks')!r})\n{code}"
    return timed([checkout / ".venv" / "bin" / "python", "-c", code, *arguments])


def probe_window(checkout, *arguments):
    run = run_python(checkout, "import window_probe", *arguments)
    return json.loads(run.output) | {"together_mb": run.together_mb}


def conversions(data):
    output = data / "output.tfrecord"

    def convert(checkout, folder, labels, options):
        prepare(folder, output)
        run = timed(
            [studio(checkout), "convert", folder / "images", "--labels", folder / labels, "-o", output, *options]
        )
        return {"s": run.seconds, "MB in the largest process": run.largest_mb}

    def after_preview(checkout):
        clear(*data.glob("output.*"))
        photos = workload(data, "photos")
        code = "from conversion_speed import AFTER_PREVIEW; exec(AFTER_PREVIEW)"
        return {"s": float(run_python(checkout, code, photos / "images", photos / "labels.csv", output).output)}

    races = [
        (kind, labels, options) for kind, labels, options, _ in RACES if kind != "masks"
    ]  # The last release reads none.
    for kind, labels, options in [*races, ("photos", "labels.csv", ["--check", "quick"])]:
        job = (workload(data, kind), labels, options)
        yield " ".join([f"`{kind}`", labels, *options]), lambda checkout, job=job: convert(checkout, *job)
    yield "`photos` after the preview", after_preview


def start(data):
    def window_up(checkout):
        started = time.time()
        return {"s": probe_window(checkout, "start")["up_at"] - started}

    yield "Window up", window_up


def labels(data):
    def read(checkout, images, path):
        code = "import label_speed; print(*label_speed.measure(label_speed.OURS, *sys.argv[1:]))"
        seconds, megabytes = map(float, run_python(checkout, code, images, path).output.split())
        return {"s": seconds, "MB": megabytes}

    with tempfile.TemporaryDirectory() as folder:
        images, coco, table = (Path(folder, name) for name in ("images", "coco.json", "boxes.csv"))
        label_speed.touch_images(images)
        label_speed.write_coco(coco)
        label_speed.write_table(table, 200_000)
        yield "Reading COCO", lambda checkout: read(checkout, images, coco)
        yield "Reading a table", lambda checkout: read(checkout, images, table)


def loader(data):
    def load(checkout):
        row = run_python(
            checkout, "import loader_speed; loader_speed.main(sys.argv[1])", workload(data, "photos")
        ).output
        images_per_second = float(re.search(r"([\d,]+) images/s", row)[1].replace(",", ""))
        return {"ms per image": 1000 / images_per_second}

    yield "`load_dataset`", load


def samples(data):
    def convert(checkout, count):
        images, labels = linked(data, count)
        clear(*data.glob(f"linked-{count}.*"))
        run = timed([studio(checkout), "convert", images, "--labels", labels, "-o", data / f"linked-{count}.tfrecord"])
        return {"s": run.seconds, "MB in all processes": run.together_mb}

    yield "100,000 samples", lambda checkout: convert(checkout, 100_000)
    yield "A million samples", lambda checkout: convert(checkout, 1_000_000)


def window(data):
    def convert(checkout):
        clear(data / "linked-output")
        figures = probe_window(checkout, "convert", *linked(data, 1_000_000), data / "linked-output")
        clear(data / "linked-output")
        return {
            "s to the first screen": figures["first_screen_s"],
            "ms of the longest stall": figures["stall_ms"],
            "MB in all processes": figures["together_mb"],
        }

    yield "A million samples in the window", convert


def records(data):
    """Reads what `samples` wrote."""
    path = data / "linked-1000000.tfrecord"

    def view(checkout):
        figures = probe_window(checkout, "view", path)
        return {
            "s to the first screen": figures["first_screen_s"],
            "ms of the slowest jump": figures["jump_ms"],
            "MB in the window's process": figures["window_mb"],
        }

    def count(checkout):
        return {"s": float(run_python(checkout, COUNT_WITH["us"] + TIMING, path).output)}

    yield "A million records in the window", view
    yield "Counting a million records", count


def compare(title, measure, other, rounds):
    """Print a row for each figure, of which less is always better."""
    results = {THIS: [], other: []}
    for number in range(rounds):
        for checkout in (other, THIS) if number % 2 else (THIS, other):
            results[checkout].append(measure(checkout))
    for unit in results[THIS][0]:
        ours, theirs = (median(figures[unit] for figures in results[checkout]) for checkout in (THIS, other))
        print_row(f"{title}: {unit}", f"{ours:.3g}", f"{theirs:.3g}", f"{ours / theirs:.2f}×")


PARTS = {part.__name__: part for part in (conversions, start, labels, loader, samples, window, records)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder of workloads that run.py uses.")
    parser.add_argument("other", type=Path, help="The other checkout, after its `./run setup`.")
    parser.add_argument("--only", nargs="*", choices=PARTS, default=PARTS)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    print_row("Work", "This", "The other", "Ratio")
    print_row(*["---"] * 4)
    for name in arguments.only:
        for title, measure in PARTS[name](arguments.data.resolve()):
            compare(title, measure, arguments.other.resolve(), arguments.rounds)
