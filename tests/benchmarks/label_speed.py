"""CPU time and peak memory of reading labels, each in a fresh process. Linux only."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import print_row

IMPORTS = """import json, sys, time
from tfrecord_studio.core import Job
from tfrecord_studio.core.labels.parse import parse_labels
from tfrecord_studio.core.model.progress import Progress
from tfrecord_studio.core.model.stage_options import ReadOptions
start = time.process_time()
"""
FIGURES = """
print(time.process_time() - start, open("/proc/self/status").read().split("VmHWM:")[1].split()[0])"""
OURS = "parse_labels(ReadOptions.of(Job(*sys.argv[1:])), Progress())"
THEIRS = "json.load(open(sys.argv[2]))"
IMAGES = 20_000


def measure(code, images, labels):
    command = [sys.executable, "-c", IMPORTS + code + FIGURES, images, labels]
    seconds, kilobytes = map(float, subprocess.check_output(command).split())
    return seconds, kilobytes / 1000


def write_coco(path):
    """As in COCO's own files, outlines are most of it, and an image's annotations lie apart."""
    outline = [round(at * 7.31, 2) for at in range(64)]
    rest = json.dumps({"segmentation": [outline], "area": 702.1, "iscrowd": 0, "bbox": [1.5, 2.5, 30.25, 40.75]})[1:]
    annotations = ",".join(f'{{"image_id": {at % IMAGES}, "category_id": {at % 79}, {rest}' for at in range(162_000))
    images = json.dumps([{"id": at, "file_name": f"{at}.jpg", "width": 640, "height": 480} for at in range(IMAGES)])
    classes = json.dumps([{"id": at, "name": f"class{at}"} for at in range(79)])
    path.write_text(f'{{"images": {images}, "annotations": [{annotations}], "categories": {classes}}}', "utf-8")


def write_table(path, rows):
    path.write_text("".join(f"{row // 10}.jpg,{row % 10},2,30,40,cat\n" for row in range(rows)), "utf-8")


def touch_images(folder):
    folder.mkdir()
    for number in range(IMAGES):
        (folder / f"{number}.jpg").touch()


def main():
    with tempfile.TemporaryDirectory() as folder:
        images, coco, table = (Path(folder, name) for name in ("images", "coco.json", "boxes.csv"))
        touch_images(images)
        write_coco(coco)
        title = f"Reading {coco.stat().st_size / 1e6:.0f} MB of COCO, against `json.load`"
        (theirs, their_mb), (ours, our_mb) = (measure(code, images, coco) for code in (THEIRS, OURS))
        print_row(title, f"{ours:.2f} s", f"{theirs:.2f} s", f"{ours / theirs:.2f}× as long", "under 2×")
        print_row(
            "The same, peak memory",
            f"{our_mb:.0f} MB",
            f"{their_mb:.0f} MB",
            f"{our_mb / their_mb:.2f}× as much",
            "under 1×",
        )
        times = []
        for rows in (20_000, 200_000):
            write_table(table, rows)
            times.append(measure(OURS, images, table)[0])
        short, long = times
        print_row(
            "A table of 200,000 rows, against 20,000",
            f"{long:.2f} s",
            f"{short:.2f} s",
            f"{long / short:.1f}× as long",
            "at most 12×",
        )
