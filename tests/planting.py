"""Known faults, planted in good images and labels."""

import random

from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from making import encoded, write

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
