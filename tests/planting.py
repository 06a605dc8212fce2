"""Known faults, planted in good images and labels."""

import csv
import random
from xml.etree import ElementTree

from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from making import encoded, write
from tfrecord_studio.core import Job, check

COPIES = {
    "half": lambda image: encoded(image.resize((image.width // 2, image.height // 2))),
    "recompressed": lambda image: encoded(image, quality=30),
    "brighter": lambda image: encoded(ImageEnhance.Brightness(image).enhance(1.25)),
    "mirrored": lambda image: encoded(ImageOps.mirror(image)),
}
FLAWS = {
    "image-blurry": lambda image, chance: image.filter(ImageFilter.GaussianBlur(chance.uniform(2, 6))),
    "image-dark": lambda image, chance: ImageEnhance.Brightness(image).enhance(chance.uniform(0.08, 0.3)),
    "image-bright": lambda image, chance: ImageEnhance.Brightness(image).enhance(chance.uniform(3, 5)),
    "image-blank": lambda image, chance: Image.new("RGB", image.size, tuple(chance.randbytes(3))),
    "image-tiny": lambda image, chance: ImageOps.contain(image, (chance.randint(12, 48),) * 2),
}


def _copy_all(originals, folder):
    for path in originals:
        write(folder / path.name, path.read_bytes())


def _opened(path):
    with Image.open(path) as image:
        return image.convert("RGB")


def plant_copies(originals, folder, seed):
    """Write the originals, and a copy of half of them. Gives the name of each copy's original."""
    _copy_all(originals, folder)
    kinds = list(COPIES)
    planted = {}
    for number, path in enumerate(random.Random(seed).sample(originals, len(originals) // 2)):
        kind = kinds[number % len(kinds)]
        planted[write(folder / f"{kind}-{path.stem}.jpg", COPIES[kind](_opened(path))).name] = path.name
    return planted


def plant_flaws(originals, folder, seed):
    """Write the originals, and a spoiled version of half of them. Gives the problem code of each of those."""
    _copy_all(originals, folder)
    chance = random.Random(seed)
    codes = list(FLAWS)
    planted = {}
    for number, path in enumerate(chance.sample(originals, len(originals) // 2)):
        code = codes[number % len(codes)]
        planted[write(folder / f"{code}-{path.stem}.jpg", encoded(FLAWS[code](_opened(path), chance))).name] = code
    return planted


def spoil_classes(classes, seed):
    """The classes with 5% of them changed to another, and the places of those."""
    chance = random.Random(seed)
    names = sorted(set(classes))
    places = set(chance.sample(range(len(classes)), round(0.05 * len(classes))))
    spoiled = [
        chance.choice([name for name in names if name != own]) if place in places else own
        for place, own in enumerate(classes)
    ]
    return spoiled, places


def voc_boxes(folder):
    """A row for each box: its image's name, its corners and its class."""
    for file in sorted(folder.rglob("*.xml")):
        for item in ElementTree.parse(file).findall("object"):
            corners = [float(item.findtext(f"bndbox/{side}")) for side in ("xmin", "ymin", "xmax", "ymax")]
            yield f"{file.stem}.jpg", *corners, item.findtext("name")


def search_spoiled(images, rows, labels, seed):
    """Write `rows`, of boxes or of whole images, to `labels` with some classes spoiled, and search for those.

    Gives the spoiled labels and the suspects, each as its image's name and its box.
    """
    classes, places = spoil_classes([row[-1] for row in rows], seed)
    corners = ["xmin", "ymin", "xmax", "ymax"] if len(rows[0]) > 2 else []
    with labels.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["image", *corners, "class"])
        table.writerows((*row[:-1], name) for row, name in zip(rows, classes, strict=True))
    names = [row[0] for row in rows]
    spoiled = {(names[place], place - names.index(names[place]) if corners else None) for place in places}
    suspects = check(Job(images, labels, find=["wrong-labels"])).suspects
    return spoiled, {(suspect.image, suspect.box) for suspect in suspects}
