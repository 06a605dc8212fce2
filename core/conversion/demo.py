"""A small drawn dataset to try the app on, with the kinds of mistake that real ones have."""

import csv
import os
import random
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageDraw

from ..model.errors import StudioError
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


class _Row(NamedTuple):
    """One line of labels.csv: an object and its box, in pixels."""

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


def _draw_object(draw: ImageDraw.ImageDraw, row: _Row) -> None:
    side = row.xmax - row.xmin

    def point(x: float, y: float) -> tuple[float, float]:
        """The pixel of a point that runs from 0 to 1 within the box."""
        return (row.xmin + x * side) * _SUPERSAMPLING, (row.ymin + y * side) * _SUPERSAMPLING

    if row.class_name == "sun":
        draw.ellipse([point(0, 0), point(1, 1)], "#facc15")
    elif row.class_name == "tree":
        draw.rectangle([point(0.42, 0.7), point(0.58, 1)], "#78350f")
        draw.polygon([point(0.5, 0), point(1, 0.78), point(0, 0.78)], "#166534")
    else:
        draw.rectangle([point(0.1, 0.42), point(0.9, 1)], "#fef3c7")
        draw.polygon([point(0.5, 0), point(1, 0.44), point(0, 0.44)], "#b91c1c")
        draw.rectangle([point(0.4, 0.65), point(0.6, 1)], "#92400e")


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


def _add_mistakes(rows: list[_Row]) -> None:
    """Swap the corners of one box, and label an image that does not exist."""
    row = rows[2]
    rows[2] = row._replace(xmin=row.xmax, ymin=row.ymax, xmax=row.xmin, ymax=row.ymin)
    rows.append(_Row("scene_99.jpg", "tree", xmin=20, ymin=120, xmax=90, ymax=190))


def make_demo(folder: Path) -> Job:
    """Draw the dataset into a new or empty folder, and return the job that converts it.

    A folder that holds an earlier demo is used as it is. Raises StudioError for one that holds anything else.
    """
    job = Job(images=folder / "images", labels=folder / "labels.csv", output=folder / "records")
    if (folder / _MARKER_FILE).exists():
        return job
    if folder.exists() and os.listdir(folder):
        raise StudioError(tr_lazy("The demo needs a new or empty folder."), "output-exists", folder)

    job.image_folder.mkdir(parents=True)
    rng = random.Random(_SEED)
    rows = []
    for number in range(1, _IMAGE_COUNT + 1):
        rows += _write_scene(job.image_folder / f"scene_{number:02}.jpg", rng)
    _add_mistakes(rows)
    with job.label_paths[0].open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["filename", "class", "xmin", "ymin", "xmax", "ymax"])
        writer.writerows(rows)
    (folder / _MARKER_FILE).touch()
    return job
