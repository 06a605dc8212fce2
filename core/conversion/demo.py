"""A small drawn dataset to try the app on, with the kinds of fault that real ones have."""

import csv
import os
import random
from pathlib import Path

from PIL import Image, ImageDraw

from ..model.errors import StudioError
from ..model.job import Job
from ..model.language import tr_lazy

_MARK = ".tfrecord-studio-demo"
_WIDTH, _HEIGHT, _COUNT, _SMOOTHING = 320, 240, 36, 2
_SKIES = ((191, 219, 254), (254, 215, 170), (221, 214, 254), (186, 230, 253))


def _draw_thing(draw: ImageDraw.ImageDraw, name: str, left: int, top: int, side: int) -> None:
    def at(*shares: float) -> list[float]:
        return [((top if place % 2 else left) + share * side) * _SMOOTHING for place, share in enumerate(shares)]

    if name == "sun":
        draw.ellipse(at(0, 0, 1, 1), "#facc15")
    elif name == "tree":
        draw.rectangle(at(0.42, 0.7, 0.58, 1), "#78350f")
        draw.polygon(at(0.5, 0, 1, 0.78, 0, 0.78), "#166534")
    else:
        draw.rectangle(at(0.1, 0.42, 0.9, 1), "#fef3c7")
        draw.polygon(at(0.5, 0, 1, 0.44, 0, 0.44), "#b91c1c")
        draw.rectangle(at(0.4, 0.65, 0.6, 1), "#92400e")


def make_demo(folder: Path) -> Job:
    """Draws into a new or empty folder; one that holds an earlier demo is used as it is."""
    job = Job(folder / "images", folder / "labels.csv", folder / "records")
    if (folder / _MARK).exists():
        return job
    if folder.exists() and os.listdir(folder):
        raise StudioError(tr_lazy("The demo needs a new or empty folder."), "output-exists", folder)
    job.image_folder.mkdir(parents=True)
    chance = random.Random(7)
    rows: list[list[object]] = [["filename", "class", "xmin", "ymin", "xmax", "ymax"]]
    for number in range(1, _COUNT + 1):
        image = Image.new("RGB", (_WIDTH * _SMOOTHING, _HEIGHT * _SMOOTHING), chance.choice(_SKIES))
        draw = ImageDraw.Draw(image)
        draw.rectangle((0, image.height * 0.62, *image.size), (110, chance.randint(170, 205), 110))
        for column in chance.sample(range(3), chance.randint(1, 3)):
            name, side = chance.choice(("house", "tree", "sun")), chance.randint(56, 96)
            left = column * 104 + chance.randint(4, 102 - side)
            top = chance.randint(6, 30) if name == "sun" else chance.randint(175, 230) - side
            _draw_thing(draw, name, left, top, side)
            rows.append([f"scene_{number:02}.jpg", name, left, top, left + side, top + side])
        image.reduce(_SMOOTHING).save(job.image_folder / f"scene_{number:02}.jpg", quality=90)
    rows[3][2:] = [*rows[3][4:], *rows[3][2:4]]
    rows.append(["scene_99.jpg", "tree", 20, 120, 90, 190])
    with job.label_paths[0].open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    (folder / _MARK).touch()
    return job
