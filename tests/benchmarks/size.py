"""A million samples and a million records: time, memory, and how the window holds up."""

import json
import os
import sys
import time
from pathlib import Path
from statistics import median

from measuring import STUDIO, alternate, clear, print_row, timed, workload

PROBE = [sys.executable, Path(__file__).with_name("window_probe.py")]
EDITED_CLASSES = 1000
COUNT_WITH = {
    "us": "from tfrecord_studio.core import open_records\ncount = lambda path: len(open_records(path))",
    "tensorflow": "import tensorflow as tf\n"
    "count = lambda path: sum(len(batch) for batch in tf.data.TFRecordDataset(path).batch(1024))",
}
TIMING = (
    "\nimport sys, time\nstarted = time.perf_counter()\nassert count(sys.argv[1])\nprint(time.perf_counter() - started)"
)


def linked(data, count):
    """Hard links to the `words` images, so most images occur many times and are noted as copies."""
    folder = data / f"linked-{count}"
    if not (folder / "labels.txt").exists():
        sources, lines = sorted((workload(data, "words") / "images").rglob("*.jpg"))[:5000], []
        for number in range(count):
            source, name = sources[number % len(sources)], f"{number // 1000:04}/{number:07}.jpg"
            if not number % 1000:
                (folder / "images" / name).parent.mkdir(parents=True)
            os.link(source, folder / "images" / name)
            lines.append(f"{name} {source.stem.split('_')[1]}\n")
        (folder / "labels.txt").write_text("".join(lines), encoding="utf-8")
    return folder / "images", folder / "labels.txt"


def probe(*words):
    run = timed([*PROBE, *words])
    return json.loads(run.output) | {"together_mb": run.together_mb}


def start_up(rounds):
    def window():
        started = time.time()
        return probe("start")["up_at"] - started

    importing = "import time; started = time.perf_counter(); import tensorflow; print(time.perf_counter() - started)"
    times = alternate(rounds, window=window, tensorflow=lambda: float(timed([sys.executable, "-c", importing]).output))
    ratio = f"{times['window'] / times['tensorflow']:.2f}× as long"
    print_row(
        "Window up, against `import tensorflow`",
        f"{times['window']:.2f} s",
        f"{times['tensorflow']:.2f} s",
        ratio,
        "under 0.2×",
    )


def samples(data):
    runs = {}
    for count in (1000, 100_000, 1_000_000):
        (images, labels), output = linked(data, count), data / f"linked-{count}.tfrecord"
        clear(*data.glob(f"linked-{count}.*"))
        runs[count] = timed([*STUDIO, "convert", images, "--labels", labels, "-o", output])
    large, small = runs[1_000_000].seconds, runs[100_000].seconds * 10
    print_row(
        "Time per sample at a million, against 100,000",
        f"{large:.0f} µs",
        f"{small:.0f} µs",
        f"{large / small:.2f}× as long",
        "at most 1.2×",
    )
    print_row(
        "A million samples: all the command's processes", f"{runs[1_000_000].together_mb:.0f} MB", "", "", "under 1 GB"
    )


def window(data):
    clear(data / "linked-output")
    figures = probe("convert", *linked(data, 1_000_000), data / "linked-output")
    clear(data / "linked-output")
    print_row(
        "A million samples: the window and all its processes", f"{figures['together_mb']:.0f} MB", "", "", "under 1 GB"
    )
    print_row("A million samples: first screen", f"{figures['first_screen_s']:.2f} s", "", "", "within 2 s")
    print_row(
        "A million samples: longest stall, loading, scrolling and converting",
        f"{figures['stall_ms']:.0f} ms",
        "",
        "",
        "under 100 ms",
    )


def edits(data):
    images, texts = linked(data, 1_000_000)
    labels = texts.with_name("classes.csv")
    if not labels.exists():
        names = (line.split()[0] for line in texts.read_text("utf-8").splitlines())
        rows = (f"{name},class{number % EDITED_CLASSES}\n" for number, name in enumerate(names))
        labels.write_text("".join(rows), "utf-8")
    figures = probe("edit", images, labels)
    for key, title in (("leave_out_ms", "leaving one out"), ("relabel_ms", "relabelling one"), ("undo_ms", "undoing")):
        times = f"{median(figures[key]):.0f} ms, at worst {max(figures[key]):.0f} ms"
        print_row(f"A million samples: {title}", times, "", "", "within 100 ms")
    times = f"{median(figures['side_panel_ms']):.0f} ms, at worst {max(figures['side_panel_ms']):.0f} ms"
    print_row("A million samples: any of these, until the side panel's counts follow", times, "", "", "")
    times = f"{figures['leave_out_all_ms']:.0f} ms, {figures['undo_all_ms']:.0f} ms"
    print_row("A million samples: leaving all out, and undoing that", times, "", "", "")
    print_row(
        "A million samples: all processes while editing", f"{figures['together_mb']:.0f} MB", "", "", "under 1 GB"
    )


def records(data, rounds):
    """Reads what `samples` wrote."""
    few, many = (data / f"linked-{count}.tfrecord" for count in (1000, 1_000_000))
    small, large = probe("view", few), probe("view", many)
    first, usual = large["first_screen_s"], small["first_screen_s"]
    print_row(
        "A million records: first screen, against a thousand",
        f"{first:.2f} s",
        f"{usual:.2f} s",
        f"{first / usual:.2f}× as long",
        "at most 2×",
    )
    print_row("A million records: slowest of 30 jumps", f"{large['jump_ms']:.0f} ms", "", "", "within 100 ms")
    print_row("A million records: the window's process", f"{large['window_mb']:.0f} MB", "", "", "under 400 MB")
    counters = {
        name: lambda code=code: float(timed([sys.executable, "-c", code + TIMING, many]).output)
        for name, code in COUNT_WITH.items()
    }
    times = alternate(rounds, **counters)
    ratio = f"{times['tensorflow'] / times['us']:.2f}× as fast"
    print_row(
        "A million records: counting, against batched `tf.data`",
        f"{times['us']:.2f} s",
        f"{times['tensorflow']:.2f} s",
        ratio,
        "1×",
    )
