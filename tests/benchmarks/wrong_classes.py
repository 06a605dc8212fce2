"""How many spoiled classes are found in real photos, for the table in docs/finding-bad-data.md. Needs the corpus."""

import os
import site
import tempfile
from collections import defaultdict
from pathlib import Path
from unittest import mock

from measuring import BENCH, print_row
from PIL import Image

site.addsitedir(str(Path(__file__).resolve().parents[1]))  # It plants the faults as the tests do.

from planting import search_spoiled, voc_boxes

from making import encoded, write

VOC = BENCH.parent / "corpus" / "voc100"
SEEDS = range(5)


def cut_out(boxes, folder):
    for number, (name, *corners, label) in enumerate(boxes):
        with Image.open(VOC / "images" / name) as image:
            yield write(folder / f"{number}.jpg", encoded(image.crop(corners), quality=95)).name, label


def classes_by_area(boxes):
    """The classes of each photo's objects, the largest object's first."""
    classes = defaultdict(list)
    for name, *_, label in sorted(boxes, key=lambda box: (box[3] - box[1]) * (box[4] - box[2]), reverse=True):
        classes[name].append(label)
    return sorted(classes.items())


def measure(title, images, rows, folder):
    searches = [search_spoiled(images, rows, folder / "labels.csv", seed) for seed in SEEDS]
    found = sum(len(spoiled & suspects) for spoiled, suspects in searches)
    planted = sum(len(spoiled) for spoiled, _ in searches)
    print_row(f"Wrong classes of {len(rows)} {title}", f"{found} of {planted} found", "", "", "90%")


def main():
    boxes = list(voc_boxes(VOC / "voc"))
    photos = classes_by_area(boxes)
    largest = [(name, classes[0]) for name, classes in photos]
    of_one_class = [(name, classes[0]) for name, classes in photos if len(set(classes)) == 1]
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, TFRECORD_STUDIO_HOME=home):
        folder = Path(home)
        measure("boxes", VOC / "images", boxes, folder)
        measure("boxes, cut out", folder / "cut", list(cut_out(boxes, folder / "cut")), folder)
        measure("photos, by their largest object", VOC / "images", largest, folder)
        measure("photos of one class", VOC / "images", of_one_class, folder)
