"""A small drawn dataset to try the app on, with the kinds of mistake that real ones have."""

import csv
import json
import math
import os
import random
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image, ImageDraw, ImageEnhance

from ..model.errors import StudioError
from ..model.findings import NEAR_DUPLICATES
from ..model.job import Job
from ..model.language import tr_lazy

_MARKER_FILE = ".tfrecord-studio-demo"
_SEED = 7
_IMAGE_COUNT = 36
_WIDTH = 320
_HEIGHT = 240
_SUPERSAMPLING = 2  # Scenes are drawn this many times as large and then shrunk, which smooths their edges.
_HORIZON = 0.62  # As a share of the height.
_COLUMN_COUNT = 3  # Each object has a column of its own, so that none overlap.
_COLUMN_WIDTH = 104
_SKY_COLOURS = ((191, 219, 254), (254, 215, 170), (221, 214, 254), (186, 230, 253))
_COPIED_SCENE = 2
_CIRCLE_POINTS = 32

Point = tuple[float, float]


def _rectangle(left: float, top: float, right: float, bottom: float) -> list[Point]:
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


_ANGLES = [step * math.tau / _CIRCLE_POINTS for step in range(_CIRCLE_POINTS)]
# Each point runs from 0 to 1 within the object's box.
_SHAPES: dict[str, list[tuple[str, list[Point]]]] = {
    "sun": [("#facc15", [((1 + math.cos(angle)) / 2, (1 + math.sin(angle)) / 2) for angle in _ANGLES])],
    "tree": [("#78350f", _rectangle(0.42, 0.7, 0.58, 1)), ("#166534", [(0.5, 0), (1, 0.78), (0, 0.78)])],
    "house": [
        ("#fef3c7", _rectangle(0.1, 0.42, 0.9, 1)),
        ("#b91c1c", [(0.5, 0), (1, 0.44), (0, 0.44)]),
        ("#92400e", _rectangle(0.4, 0.65, 0.6, 1)),
    ],
}


class _Row(NamedTuple):
    """An object and its box, in pixels."""

    filename: str
    class_name: str
    xmin: int
    ymin: int
    xmax: int
    ymax: int


def _random_object(filename: str, column: int, rng: random.Random) -> _Row:
    """A square object: a sun in the sky, or a house or a tree on the ground."""
    class_name = rng.choice(("house", "tree", "sun"))
    side = rng.randint(56, 96)
    left = column * _COLUMN_WIDTH + rng.randint(4, _COLUMN_WIDTH - 2 - side)
    top = rng.randint(6, 30) if class_name == "sun" else rng.randint(175, 230) - side
    return _Row(filename, class_name, xmin=left, ymin=top, xmax=left + side, ymax=top + side)


def _parts(row: _Row) -> list[tuple[str, list[Point]]]:
    """The polygons that an object is made of, in pixels, each with its colour."""
    side = row.xmax - row.xmin
    return [
        (colour, [(row.xmin + x * side, row.ymin + y * side) for x, y in points])
        for colour, points in _SHAPES[row.class_name]
    ]


def _draw_object(draw: ImageDraw.ImageDraw, row: _Row) -> None:
    for colour, points in _parts(row):
        draw.polygon([(x * _SUPERSAMPLING, y * _SUPERSAMPLING) for x, y in points], colour)


def _write_scene(path: Path, rng: random.Random) -> list[_Row]:
    """Draw one image, save it, and return its labels."""
    sky_colour = rng.choice(_SKY_COLOURS)
    grass_colour = (110, rng.randint(170, 205), 110)
    image = Image.new("RGB", (_WIDTH * _SUPERSAMPLING, _HEIGHT * _SUPERSAMPLING), sky_colour)
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, image.height * _HORIZON, image.width, image.height), grass_colour)

    object_count = rng.randint(1, _COLUMN_COUNT)
    columns = rng.sample(range(_COLUMN_COUNT), object_count)
    rows = [_random_object(path.name, column, rng) for column in columns]
    for row in rows:
        _draw_object(draw, row)
    image.reduce(_SUPERSAMPLING).save(path, quality=90)
    return rows


def _write_near_duplicate(original: Path, path: Path, rows: list[_Row]) -> list[_Row]:
    """Save an image again, a little darker, and return the copy's labels."""
    with Image.open(original) as image:
        ImageEnhance.Brightness(image).enhance(0.9).save(path, quality=70)
    return [row._replace(filename=path.name) for row in rows if row.filename == original.name]


def _write_coco(path: Path, rows: list[_Row]) -> None:
    """The labels with their outlines. One tree has a class of another spelling."""
    image_ids = {name: number for number, name in enumerate(dict.fromkeys(row.filename for row in rows), 1)}
    class_ids = {name: number for number, name in enumerate(["house", "sun", "tree", "Tree"], 1)}
    annotations: list[dict[str, Any]] = [
        {
            "image_id": image_ids[row.filename],
            "category_id": class_ids[row.class_name],
            "bbox": [row.xmin, row.ymin, row.xmax - row.xmin, row.ymax - row.ymin],
            "segmentation": [[round(number, 1) for point in points for number in point] for _, points in _parts(row)],
        }
        for row in rows
    ]
    trees = [annotation for annotation in annotations if annotation["category_id"] == class_ids["tree"]]
    trees[2]["category_id"] = class_ids["Tree"]
    document = {
        "images": [{"id": number, "file_name": name} for name, number in image_ids.items()],
        "annotations": annotations,
        "categories": [{"id": number, "name": name} for name, number in class_ids.items()],
    }
    path.write_text(json.dumps(document), encoding="utf-8")


def _write_table(path: Path, rows: list[_Row]) -> None:
    """The boxes alone, for trying a table. One has its corners swapped."""
    row = rows[2]
    swapped = row._replace(xmin=row.xmax, ymin=row.ymax, xmax=row.xmin, ymax=row.ymin)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["filename", "class", "xmin", "ymin", "xmax", "ymax"])
        writer.writerows([*rows[:2], swapped, *rows[3:]])


def make_demo(folder: Path) -> Job:
    """Draw the dataset into a new or empty folder, and return the job that converts it.

    A folder that holds an earlier demo is used as it is. Raises StudioError for one that holds anything else.
    """
    images = folder / "images"
    job = Job(images, folder / "coco.json", folder / "records", masks=True, find=[NEAR_DUPLICATES])
    if (folder / _MARKER_FILE).exists():
        return job if job.label_paths[0].exists() else Job(images, folder / "labels.csv", job.output)
    if folder.exists() and os.listdir(folder):
        raise StudioError(tr_lazy("The demo needs a new or empty folder."), "output-exists", folder)

    images.mkdir(parents=True)
    rng = random.Random(_SEED)
    paths = [images / f"scene_{number:02}.jpg" for number in range(1, _IMAGE_COUNT + 1)]
    rows = [row for path in paths[:-1] for row in _write_scene(path, rng)]
    rows += _write_near_duplicate(paths[_COPIED_SCENE], paths[-1], rows)
    rows.append(_Row("scene_99.jpg", "tree", xmin=20, ymin=120, xmax=90, ymax=190))  # There is no such image.
    _write_coco(job.label_paths[0], rows)
    _write_table(folder / "labels.csv", rows)
    (folder / _MARKER_FILE).touch()
    return job
