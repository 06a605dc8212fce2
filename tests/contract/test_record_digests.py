"""A released job writes the same bytes in every later release. Never change a digest to make a test pass."""

import hashlib
import json
import struct
import zlib

import pytest

from making import ROOT, tf_records, write
from tfrecord_studio.core import Job, convert

CLASSES = ["cat", "dog", "猫", "bird"]
WORDS = ["STOP", "two words", "你好", "007"]
COUNT = 24
EDITS = {
    "drop_classes": ["bird"],
    "rename_classes": {"猫": "cat"},
    "class_ids": {"dog": 9},
    "leave_out": ["02.png"],
    "relabel": {"01.png": "ant", "04.png": "dog"},
    "drop_duplicates": True,
}
SPLIT = {"split": {"train": 70, "val": 30}, "seed": 5}

JOBS = {
    "classification": ("classes.csv", {}),
    "classification, multi-label": ("tags.csv", {"multi_label": True}),
    "classification, edited and split": ("classes.csv", EDITS | SPLIT),
    "classification, sliced and sharded": ("classes.csv", {"start": 3, "count": 15, "shards": 2, "index": True}),
    "classification, renamed keys": ("classes.csv", {"rename_keys": {"image/encoded": "x", "image/class/label": "y"}}),
    "raw": ("classes.csv", {"layout": "raw", "count": 20}),
    "raw, padded": ("classes.csv", {"layout": "raw", "resize": (10, 10), "fit": "pad", "count": 20}),
    "detection": ("boxes.csv", {}),
    "detection, edited and split": ("boxes.csv", EDITS | SPLIT),
    "detection, with area and crowds": ("coco.json", {"shuffle": False}),
    "ocr": ("words.txt", {}),
    "ocr, padded": ("words.txt", {"pad_text": 8}),
}
DIGESTS = json.loads((ROOT / "tests" / "contract" / "record_digests.json").read_bytes())


def png(seed):
    """A 16x12 PNG made without an encoder, so that no library's version decides its bytes."""

    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    rows = b"".join(b"\0" + bytes((seed * 31 + y * 7 + x * 3) % 256 for x in range(48)) for y in range(12))
    stored = b"\x78\x01\x01" + struct.pack("<HH", len(rows), len(rows) ^ 0xFFFF) + rows
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 16, 12, 8, 2, 0, 0, 0))
    pixels = chunk(b"IDAT", stored + struct.pack(">I", zlib.adler32(rows)))
    return b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b"")


def write_dataset(folder):
    """The last PNG is a copy of the first, 05.png is missing, and some boxes need repair."""
    names = [f"{number:02}.png" for number in range(COUNT)]
    for number, name in enumerate(names):
        if number != 5:
            write(folder / "images" / name, png(number % (COUNT - 1)))
    write(folder / "images" / "a.jpg", (ROOT / "tests" / "fixtures" / "version-1" / "images" / "a.jpg").read_bytes())
    numbered = list(enumerate([*names, "a.jpg"]))

    def write_lines(name, header, line):
        write(folder / name, header + "".join(line(number, image) for number, image in numbered))

    write_lines("classes.csv", "file,label\n", lambda n, image: f"{image},{CLASSES[n % 4]}\n")
    write_lines("tags.csv", "file,labels\n", lambda n, image: f"{image},{CLASSES[n % 4]};{CLASSES[n % 3]}\n")
    write_lines("words.txt", "", lambda n, image: f"{image}\t{WORDS[n % 4]}\n")
    write_lines(
        "boxes.csv",
        "file,xmin,ymin,xmax,ymax,class,difficult\n",
        lambda n, image: f"{image},1.5,2,{n},9,{CLASSES[n % 4]},{n % 2}\n{image},3,1,8,7.25,{CLASSES[n % 3]},\n",
    )
    coco = {
        "images": [{"id": n, "file_name": image, "width": 16, "height": 12} for n, image in numbered],
        "annotations": [
            {"image_id": n // 2, "category_id": 3 + n % 2, "bbox": [n % 9, 1, 10, 6], "area": 41.5, "iscrowd": n % 2}
            for n in range(30)
        ],
        "categories": [{"id": 3, "name": "cat"}, {"id": 4, "name": "dog"}],
    }
    write(folder / "coco.json", json.dumps(coco))


def digests_of(folder):
    """The reader script and the list of problems are left out, because their wording may change."""
    files = [path for path in sorted(folder.iterdir()) if path.name not in ("read_dataset.py", "problems.csv")]
    return {path.name: hashlib.sha256(path.read_bytes()).hexdigest()[:24] for path in files}


@pytest.mark.parametrize("name", JOBS)
def test_a_released_job_writes_the_same_bytes(tmp_path, name):
    labels, options = JOBS[name]
    write_dataset(tmp_path)
    report = convert(Job(tmp_path / "images", tmp_path / labels, tmp_path / "out", **options))
    assert digests_of(tmp_path / "out") == DIGESTS[name]
    assert len(tf_records(tmp_path / "out")) == report.written
