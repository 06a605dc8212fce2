"""Near-duplicates and poor images: planted ones are found, and plain images are left alone."""

import random
import string

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter
from planting import COPIES, FLAWS, plant_copies, plant_flaws
from records.foreign import write_records

from making import encoded, exif, scene, write
from tfrecord_studio.core import Job, check, convert, inspect
from tfrecord_studio.core.findings import pixel_search
from tfrecord_studio.core.findings.grouping import confirmed_pairs, linked_groups
from tfrecord_studio.core.findings.measures import MIRRORED_BITS
from tfrecord_studio.core.model.progress import Progress


def searched(folder, images=(), **options):
    for name, image in dict(images).items():
        write(folder / name, image if isinstance(image, bytes) else encoded(image, quality=90))
    return check(Job(folder, format="none", find=["near-duplicates", "quality"], **options))


def groups(report):
    return {frozenset(group) for group in report.near_duplicates}


def flaws(report):
    return {problem.image: problem.code for problem in report.problems if problem.code in FLAWS}


def on_white(text, size=(140, 32), font_size=22):
    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).text((4, 3), text, fill="black", font_size=font_size)
    return image


def page(seed):
    chance = random.Random(seed)
    lines = ("".join(chance.choices(string.ascii_lowercase + "     ", k=80)) for _ in range(40))
    return on_white("\n".join(lines), (600, 800), 13)


def test_copies_planted_in_real_photos_are_found(tmp_path, real_photos):
    for seed in range(5):  # In one test, so that the originals' results stay in the cache.
        planted = plant_copies(real_photos, tmp_path / str(seed), seed)
        found = groups(searched(tmp_path / str(seed)))
        wanted = {frozenset(pair) for pair in planted.items()}
        assert len(found & wanted) >= 0.95 * len(wanted), seed
        assert found <= wanted, seed


def test_flaws_planted_in_real_photos_are_found(tmp_path, real_photos):
    for seed in range(5):
        planted = plant_flaws(real_photos, tmp_path / str(seed), seed)
        found = flaws(searched(tmp_path / str(seed)))
        assert len(found.items() & planted.items()) >= 0.9 * len(planted), seed
        assert len(found.keys() - planted.keys()) < 0.05 * len(real_photos), seed


def test_each_kind_of_copy_joins_its_original(tmp_path):
    copies = {f"{kind}.jpg": copy(scene(0)) for kind, copy in COPIES.items()}
    copies["squeezed.jpg"] = scene(0).resize((100, 200))
    copies["grey.png"] = encoded(scene(0).convert("L"), "PNG")
    others = {f"{seed}.jpg": scene(seed) for seed in range(8)}
    assert groups(searched(tmp_path, copies | others)) == {frozenset(["0.jpg", *copies])}


def test_a_photo_is_compared_upright(tmp_path):
    turned = encoded(scene(0).transpose(Image.Transpose.ROTATE_90), exif=exif(6))
    assert groups(searched(tmp_path, {"a.jpg": scene(0), "b.jpg": turned})) == {frozenset(["a.jpg", "b.jpg"])}


def test_each_flaw_has_its_code_and_good_images_have_none(tmp_path):
    spoiled = {f"{code}.jpg": spoil(scene(0), random.Random(0)) for code, spoil in FLAWS.items()}
    good = {f"{seed}.jpg": scene(seed) for seed in range(1, 7)}
    assert flaws(searched(tmp_path, spoiled | good)) == {f"{code}.jpg": code for code in FLAWS}


def test_a_blurred_background_a_white_backdrop_and_dim_light_are_no_flaws(tmp_path):
    portrait = scene(0).filter(ImageFilter.GaussianBlur(8))
    product = Image.new("RGB", (320, 240), "white")
    portrait.paste(scene(1).crop((0, 0, 80, 80)), (120, 80))
    product.paste(scene(2).crop((0, 0, 170, 130)), (75, 55))
    dim = ImageEnhance.Brightness(scene(3)).enhance(0.6)
    assert flaws(searched(tmp_path, {"portrait.jpg": portrait, "product.jpg": product, "dim.jpg": dim})) == {}


def test_numbers_that_differ_in_one_digit_are_neither_copies_nor_poor(tmp_path):
    numbers = {f"{number}.jpg": on_white(f"{number:08d}") for number in range(200)}
    report = searched(
        tmp_path, numbers | {"again.jpg": encoded(on_white("00000077"), quality=60), "i.jpg": on_white("I", (14, 32))}
    )
    assert (groups(report), flaws(report)) == ({frozenset(["77.jpg", "again.jpg"])}, {})


def test_long_lines_that_differ_in_a_number_are_no_copies(tmp_path):
    def line(number):
        return on_white(f"Total amount payable on this invoice: {number}", (800, 64), 36)

    lines = {f"{number}.jpg": line(number) for number in range(1000, 1100)}
    report = searched(tmp_path, lines | {f"{kind}.jpg": copy(line(1050)) for kind, copy in COPIES.items()})
    assert groups(report) == {frozenset(["1050.jpg", *(f"{kind}.jpg" for kind in COPIES)])}


def test_a_spoilt_copy_in_a_larger_file_is_not_the_best(tmp_path):
    spoilt = {
        "brighter.png": ImageEnhance.Brightness(scene(0)).enhance(1.6),
        "dark.png": ImageEnhance.Brightness(scene(0)).enhance(0.5),
        "blurred.png": scene(0).filter(ImageFilter.GaussianBlur(2)),
        "grey.bmp": scene(0).convert("L"),
    }
    files = {name: encoded(image, name[-3:]) for name, image in spoilt.items()}
    [group] = searched(tmp_path, files | {"original.jpg": encoded(scene(0), quality=60)}).near_duplicates
    assert (group[0], len(group)) == ("original.jpg", 5)


def test_pages_with_one_layout_are_neither_copies_nor_poor(tmp_path):
    report = searched(tmp_path, {f"{seed}.jpg": page(seed) for seed in range(6)} | {"half.jpg": page(0).reduce(2)})
    assert (groups(report), flaws(report)) == ({frozenset(["0.jpg", "half.jpg"])}, {})


def test_plain_colours_gradients_and_a_shape_in_other_colours_are_no_copies(tmp_path):
    images = {f"plain{level}.jpg": Image.new("L", (64, 64), level) for level in range(0, 250, 25)}
    for top in range(100, 250, 30):
        images[f"gradient{top}.jpg"] = Image.linear_gradient("L").point(lambda level, top=top: level * top // 255)
    for colour in ("red", "green", "blue"):
        images[f"{colour}.jpg"] = Image.new("RGB", (96, 96), "white")
        ImageDraw.Draw(images[f"{colour}.jpg"]).ellipse((15, 25, 65, 80), colour)
    assert groups(searched(tmp_path, images)) == set()


def test_a_set_of_small_images_has_no_tiny_ones_but_a_dot_is(tmp_path):
    small = {f"{seed}.png": encoded(scene(seed).resize((28, 28)), "PNG") for seed in range(5)}
    dots = {"dot.png": encoded(Image.new("RGB", (1, 1)), "PNG"), "line.png": encoded(scene(0).resize((2, 7)), "PNG")}
    assert flaws(searched(tmp_path, small | dots)) == dict.fromkeys(dots, "image-tiny")


def test_a_second_search_measures_only_new_content(tmp_path, monkeypatch):
    first = searched(tmp_path / "first", {"a.jpg": scene(0), "b.jpg": scene(0).reduce(2), "c.jpg": scene(1)})
    measure = pixel_search.measure
    measured = []
    monkeypatch.setattr(pixel_search, "measure", lambda image: measured.append(image.name) or measure(image))
    second = searched(tmp_path / "second", {"a.jpg": scene(0), "b.jpg": scene(0).reduce(2), "c.jpg": scene(2)})
    assert (measured, groups(second)) == (["c.jpg"], groups(first))


def test_a_datasets_own_records_are_not_measured_again(tmp_path, monkeypatch):
    searched(tmp_path / "images", {"a.jpg": scene(0), "blank.jpg": Image.new("RGB", (320, 240))})
    convert(Job(tmp_path / "images", output=tmp_path / "records", format="none"))
    monkeypatch.setattr(pixel_search, "measure", None)
    assert flaws(inspect(tmp_path / "records", find=["quality"])) == {"blank.jpg": "image-blank"}


def test_records_without_images_are_not_said_to_be_clean(tmp_path):
    file = write_records(tmp_path / "a.tfrecord", [{"x": 1}])
    report = inspect(file, find=["near-duplicates", "wrong-labels"])
    assert (report.near_duplicates, report.suspects) == (None, None)
    assert [problem.message for problem in report.problems] == [
        "1 record has no image or several, and cannot be searched."
    ]


def test_an_image_that_cannot_be_drawn_is_listed(tmp_path):
    whole = encoded(scene(0))
    broken = whole[: len(whole) // 2] + b"\xff\xd9"
    report = searched(tmp_path, {"a.jpg": scene(1), "broken.jpg": broken}, check="quick")
    assert [problem.image for problem in report.problems if problem.code == "search-incomplete"] == ["broken.jpg"]


def test_near_hashes_are_grouped_among_many_and_a_large_group_stays_whole():
    random = np.random.default_rng(0)
    bits = random.integers(0, 2, (20_000, 256), np.uint8)
    bits[10_000:11_000] = bits[:1000] ^ (random.random((1000, 256)) < 0.06)
    bits[15_000:16_000] = bits[5000] ^ (random.random((1000, 256)) < 0.02)
    hashes = np.packbits(bits, axis=1).view(np.uint64)
    hashes[10_000:10_500] ^= MIRRORED_BITS
    wanted = np.arange(len(hashes))
    wanted[10_000:11_000] = range(1000)
    wanted[15_000:16_000] = 5000

    def are_copies(pairs):
        return pairs.mirrored == ((pairs.later >= 10_000) & (pairs.later < 10_500))

    assert linked_groups(len(hashes), confirmed_pairs(hashes, are_copies, Progress())).tolist() == wanted.tolist()
