"""Small inputs for tests, and TensorFlow as the judge of what we write."""

import io
import itertools
import json
import os
import subprocess
import sys
import threading
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from PIL import Image, ImageDraw

from tfrecord_studio.core.cli.main import run

ROOT = Path(__file__).resolve().parents[1]
COMMAND = [sys.executable, "-m", "tfrecord_studio.gui"]
ORIENTATION_TAG = 0x0112
_FOLDER_NUMBERS = itertools.count()


def photo(width=64, height=48, seed=0):
    """Smooth random colours, different for each seed."""
    coarse = np.random.default_rng(seed).integers(0, 256, (height // 12 + 2, width // 12 + 2, 3), np.uint8)
    return Image.fromarray(coarse).resize((width, height), Image.Resampling.BICUBIC)


def scene(seed):
    """Shapes with sharp edges at several scales, as a photo has."""
    random = np.random.default_rng(seed)
    layers = [
        Image.fromarray(random.integers(0, 256, (3 * cells, 4 * cells, 3), np.uint8)).resize((320, 240), Image.NEAREST)
        for cells in (2, 5, 16)
    ]
    return Image.blend(Image.blend(layers[0], layers[1], 0.35), layers[2], 0.15)


def encoded(image, kind="JPEG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def exif(orientation):
    tags = Image.Exif()
    tags[ORIENTATION_TAG] = orientation
    return tags.tobytes()


def write(path, content, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
    return path


def link_to_folder(link, folder):
    """Windows may refuse a link, and Wine only pretends to make one."""
    with suppress(OSError):
        link.symlink_to(folder, target_is_directory=True)
    if not link.is_dir():
        pytest.skip("links cannot be made here")


def new_folder(parent):
    """For each example of a property. pytest's own numbering lists all earlier folders, which gets slow."""
    folder = parent / f"set{next(_FOLDER_NUMBERS)}"
    folder.mkdir()
    return folder


def write_photos(folder, names, size=(64, 48)):
    for seed, name in enumerate(names):
        write(folder / name, encoded(photo(*size, seed), "PNG" if name.lower().endswith(".png") else "JPEG"))
    return folder


def class_folders(folder, **seeds_by_class):
    for name, seeds in seeds_by_class.items():
        for seed in seeds:
            write(folder / name / f"{seed}.jpg", encoded(photo(seed=seed)))
    return folder


def classified(folder, count=10, size=(64, 48), classes=("cat", "dog")):
    """An image folder and a label file, sorted by class."""
    names = [f"{number:04}.jpg" for number in range(count)]
    rows = "".join(f"{name},{classes[number * len(classes) // count]}\n" for number, name in enumerate(names))
    return write_photos(folder / "images", names, size), write(folder / "labels.csv", rows)


def shapes(folder, count=20, wrong=None):
    """Rings and stripes in turn, which the model tells apart, and their labels. `wrong` has other classes by number."""
    lines = ["image,class\n"]
    for number in range(count):
        image = scene(number).crop((0, 0, 128, 128))
        draw = ImageDraw.Draw(image)
        if number % 2:
            for left in range(number % 7, 128, 16):
                draw.line((left, 0, left, 128), "black", 7)
        else:
            draw.ellipse((10 + number, 12, 110, 116 - number), "white", "red", 14)
        write(folder / "images" / f"{number}.jpg", encoded(image, quality=90))
        lines.append(f"{number}.jpg,{(wrong or {}).get(number, 'stripes' if number % 2 else 'ring')}\n")
    return folder / "images", write(folder / "labels.csv", "".join(lines))


def wait_for_ever(progress):
    """Stands for long work in a child process."""
    threading.Event().wait()


def codes(report):
    return sorted(problem.code for problem in report.problems)


def tf_records(*paths, compression=""):
    """Each record as TensorFlow reads it: a list of values for each key."""
    import tensorflow as tf

    files = [
        str(file)
        for path in map(Path, paths)
        for file in (sorted(path.glob("*.tfrecord")) if path.is_dir() else [path])
    ]
    records = []
    for file in files:
        # The reader under TFRecordDataset, without the cost of building a pipeline.
        for payload in tf.compat.v1.io.tf_record_iterator(file, compression):
            features = tf.train.Example.FromString(payload).features.feature
            records.append({key: list(getattr(one, one.WhichOneof("kind")).value) for key, one in features.items()})
    return records


def by_name(records):
    return {record["image/filename"][0].decode(): record for record in records}


def tf_pixels(record):
    import tensorflow as tf

    return tf.io.decode_jpeg(record["image/encoded"][0], channels=3).numpy()


posix_shell = pytest.mark.skipif(os.name == "nt", reason="shlex splits as a POSIX shell does")


def run_command(*words, **options):
    """The real command, with no display."""
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name} | options.pop("env", {})
    options = {"encoding": "utf-8", "errors": "replace"} | options
    return subprocess.run([*COMMAND, *map(str, words)], capture_output=True, env=environment, **options)


def run_json(*words, **options):
    finished = run_command(*words, "--json", **options)
    assert "Traceback" not in finished.stderr, finished.stderr
    return finished.returncode, json.loads(finished.stdout)


def run_here(*words):
    """A command in this process, for a step that is not about starting one. That takes most of a short command's time."""
    output, errors = io.StringIO(), io.StringIO()
    with redirect_stdout(output), redirect_stderr(errors), mock.patch("signal.signal"):
        status = run([str(word) for word in words])
    return subprocess.CompletedProcess(words, status, output.getvalue(), errors.getvalue())


def json_here(*words):
    finished = run_here(*words, "--json")
    return finished.returncode, json.loads(finished.stdout)
