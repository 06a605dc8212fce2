"""Tiny record sets, ours and other people's, whose images show what their labels say."""

import base64
import csv
import runpy

import numpy as np
import tensorflow as tf
from PIL import Image
from records.foreign import tensor

from making import encoded, photo, write
from tfrecord_studio.core import Job, convert

AWKWARD_FOLDER = "it's [1] {猫} 100%"
CLASSES = ["007", 'it\'s "a" \\n', "{猫}"]
TEXTS = ["hello", "猫 it's", "007", "a", "Zoë", "x y"]
SIZES = [(40, 32), (48, 24), (32, 40)]  # Width, height.
BOX = 8, 4, 20, 16  # Left, top, right, bottom; white on black.
COUNT = 6

# Each is a kind of labels, and the options that it is converted with.
OURS = {
    "classification": ("classes", {}),
    "resized": ("classes", {"resize": (24, 16)}),
    "shards": ("classes", {"shards": 3}),
    "splits": ("classes", {"split": {"train": 50, "val": 50}}),
    "gzip": ("classes", {"compression": "gzip", "shards": 2}),
    "one file": ("classes", {"output": "x [1].tfrecord", "compression": "zlib"}),
    "renamed": ("classes", {"rename_keys": {"image/encoded": "it's", "image/class/label": "类别-1"}}),
    "multi-label": ("tags", {"multi_label": True}),
    "raw": ("classes", {"layout": "raw", "resize": (24, 16)}),
    "raw renamed": ("classes", {"layout": "raw", "resize": (24, 16), "rename_keys": {"img_raw": "a", "label": "b"}}),
    "detection": ("boxes", {}),
    "detection renamed": ("boxes", {"rename_keys": {"image/encoded": "a", "image/object/bbox/xmin": "b"}}),
    "ocr": ("texts", {"task": "ocr"}),
    "ocr padded": ("texts", {"task": "ocr", "pad_text": 8}),
}


def pixels_of(number, kind="classes"):
    width, height = SIZES[number % 3]
    if kind != "boxes":
        return np.asarray(photo(width, height, number))
    pixels = np.zeros((height, width, 3), np.uint8)
    if number:  # The first has no box.
        pixels[BOX[1] : BOX[3], BOX[0] : BOX[2]] = 255 - number
    return pixels


def _labels(number, kind):
    return {
        "classes": [[CLASSES[number % 3]]],
        "tags": [[CLASSES[number % 3]], [CLASSES[0]]][: 1 + bool(number % 3)],
        "texts": [[TEXTS[number]]],
        "boxes": [[CLASSES[number % 3], *BOX]] * (1 + (number == 5)) if number else [[""] * 5],
    }[kind]


def source(folder, kind):
    """An image folder and a label file."""
    header = {"texts": ["text"], "boxes": ["class", "xmin", "ymin", "xmax", "ymax"]}.get(kind, ["label"])
    rows = [["filename", *header]]
    for number in range(COUNT):
        write(folder / "images" / f"{number}.png", encoded(Image.fromarray(pixels_of(number, kind)), "PNG"))
        rows += [[f"{number}.png", *label] for label in _labels(number, kind)]
    if kind == "boxes":
        rows[-1][1] = CLASSES[0]  # So that the last image's two boxes are not one repeated.
    with (folder / "labels.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return folder / "images", folder / "labels.csv"


def converted(folder, kind, output="records", **options):
    convert(Job(*source(folder, kind), folder / output, **{"shuffle": False} | options))
    return folder / output


PIXELS = np.asarray(photo(40, 32))
PNG = encoded(photo(40, 32), "PNG")
_SIDES = {"height": 32, "width": 40}
_FRACTIONS = [0.125, 0.25, 0.5, 0.75]


def _corners(values, prefix="image/object/bbox/"):
    return {prefix + name: value for name, value in zip(("ymin", "xmin", "ymax", "xmax"), values, strict=True)}


def _boxed(label):
    return {"boxes": [_FRACTIONS], "classes": [label]}


# Each is a record that holds PIXELS, and the target that it should give.
FOREIGN = {
    "Object Detection API": ({"image/encoded": PNG, "image/object/class/label": 3} | _corners(_FRACTIONS), _boxed(3)),
    "class names only": ({"image/encoded": PNG, "image/object/class/text": b"a"} | _corners(_FRACTIONS), _boxed(b"a")),
    "boxes in pixels": ({"image": PNG, "label": 2} | _corners([4, 10, 16, 30], ""), _boxed(2)),
    "TFDS boxes": ({"image": PNG, "objects/bbox": _FRACTIONS, "objects/label": 2}, _boxed(2)),
    "ImageNet": (
        {"image/encoded": PNG, "image/class/label": 7, "image/object/bbox/label": 7} | _corners(_FRACTIONS),
        7,
    ),
    "img_raw": ({"img_raw": PIXELS.tobytes(), "label": 4} | _SIDES, 4),
    "shape in a list": ({"image_raw": PIXELS.tobytes(), "label": 4, "shape": [32, 40, 3]}, 4),
    "float pixels": ({"img_raw": PIXELS.astype("f4").tobytes(), "label": 4.0} | _SIDES, 4),
    "list of numbers": ({"image": PIXELS.ravel().tolist(), "label": 4} | _SIDES, 4),
    "planar tensor": ({"image": tensor(PIXELS.transpose(2, 0, 1)), "label": 4}, 4),
    "base64": ({"image": b"data:image/png;base64," + base64.encodebytes(PNG).replace(b"\n", b""), "label": 4}, 4),
    "one-hot": ({"image": PNG, "label": [0.0, 0.0, 1.0]}, 2),
    "multi-hot": ({"image": PNG, "label": [1, 0, 1]}, [1, 0, 1]),
    "two ids in each": ({"image": PNG, "label": [1, 3]}, [0, 1, 0, 1]),
    "a measurement": ({"image": PNG, "label": 2.5}, [2.5]),
    "an id as bytes": ({"image": PNG, "label": np.int64(300).tobytes()}, 300),
    "a name": ({"image": PNG, "label": b"cat"}, b"cat"),
    "no label": ({"image": PNG}, -1),
}


def items(dataset):
    return list(dataset.as_numpy_iterator())


def plain(target):
    """A target as lists, for `==`."""
    return tf.nest.map_structure(lambda values: np.asarray(values).tolist(), target)


def white_area(image):
    """The top, left, bottom and right of what is bright, as fractions."""
    rows, columns = np.nonzero(image[..., 0] > 127)
    return np.array([rows.min(), columns.min(), rows.max() + 1, columns.max() + 1]) / np.tile(image.shape[:2], 2)


def script_loader(path, code=None):
    return runpy.run_path(str(write(path, code) if code else path))["load"]
