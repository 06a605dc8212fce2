import base64

import numpy as np
import pytest
from PIL import Image, ImageDraw
from records.foreign import tensor, write_records

from making import codes, photo
from tfrecord_studio.core import UsageError, inspect, open_records
from tfrecord_studio.core.images.raw import RawShape, guess_shapes

TINY = np.asarray(photo(4, 4))


def opened_with(tmp_path, images, **options):
    return open_records(write_records(tmp_path / "a", [{"img_raw": data, "label": 0} for data in images]), **options)


def digit(number):
    image = Image.new("L", (28, 28))
    ImageDraw.Draw(image).text((8, 2), str(number), 255, font_size=20)
    return image


FORMS = {
    "uint8": lambda: TINY.tobytes(),
    "float32": lambda: (TINY / np.float32(255)).tobytes(),
    "float32 to 255": lambda: TINY.astype(np.float32).tobytes(),
    "float64": lambda: (TINY / 255).tobytes(),
    "tensor": lambda: tensor(TINY),
    "float tensor in a batch": lambda: tensor(TINY[None] / np.float32(255)),
    "base64": lambda: base64.b64encode(TINY.tobytes()),
    "list of numbers": lambda: TINY.ravel().astype(int),
}


@pytest.mark.parametrize("size", [{}, {"height": 4, "width": 4}], ids=["guessed", "stated"])
@pytest.mark.parametrize("form", FORMS)
def test_raw_pixels_are_drawn_in_every_form(tmp_path, form, size):
    opened = open_records(write_records(tmp_path / "a", [{"image": FORMS[form]()} | size]))
    assert np.array_equal(opened[0].picture(), TINY)
    assert (opened.layout, bool(opened.files[0].schema.guessed_shapes)) == ("raw", not size and "tensor" not in form)


USUAL = "64x64x3 224x224x3 227x227x3 32x32x3 32x32x3,planar 120x160x3 100x32x3 48x48x1 32x96x1 64x64x3,float32"


@pytest.mark.parametrize("text", USUAL.split())
def test_the_first_guess_is_right_on_real_photographs(corpus, text):
    shape, right = RawShape.parse(text), 0
    for path in sorted((corpus / "voc100" / "images").iterdir())[:20]:
        image = Image.open(path).convert("L" if shape.channels == 1 else "RGB")
        values = np.asarray(image.resize((shape.width, shape.height), reducing_gap=2), shape.dtype)
        right += guess_shapes([(values.transpose(2, 0, 1) if shape.planar else values).tobytes()])[0] == shape
    assert right >= 19


def test_photographs_of_mixed_sizes_are_each_drawn_in_their_own(tmp_path, corpus):
    images = [Image.open(path).convert("RGB") for path in sorted((corpus / "raccoon" / "images").iterdir())[:8]]
    opened = opened_with(tmp_path, [image.tobytes() for image in images])
    assert [record.picture().size for record in opened] == [image.size for image in images]


def test_portrait_and_landscape_of_one_length_are_told_apart(tmp_path):
    sizes = [(80, 60), (80, 60), (60, 80), (80, 60)]
    opened = opened_with(tmp_path, [photo(*size, seed).tobytes() for seed, size in enumerate(sizes)])
    assert [record.picture().size for record in opened] == sizes


def test_digits_that_all_lost_their_trailing_zeros_are_still_28_by_28(tmp_path):
    opened = opened_with(tmp_path, [digit(number).tobytes().rstrip(b"\0") for number in range(10)])
    assert [record.picture().tobytes() for record in opened] == [digit(number).tobytes() for number in range(10)]
    assert codes(inspect(opened)) == ["raw-length"] * 10


@pytest.mark.parametrize("start", [b"\0", b"A", b"\xff\xd8\xff"], ids=["black", "letters", "like a jpeg"])
def test_flat_pixels_are_pixels_whatever_they_spell(tmp_path, start):
    data = (start * 3072)[:3072]
    opened = open_records(write_records(tmp_path / "a", [{"img_raw": data, "height": 32, "width": 32}]))
    assert opened[0].picture().tobytes() == data


def test_shards_of_two_sets_do_not_share_a_guess(tmp_path):
    for name, side in (("train", 64), ("val", 32)):
        write_records(tmp_path / f"{name}-00000-of-00001", [{"image": photo(side, side).tobytes()}])
    assert [str(file.schema.guessed_shapes[0]) for file in open_records(tmp_path).files] == ["64x64x3", "32x32x3"]


def test_a_chosen_shape_wins_and_can_swap_the_colours(tmp_path):
    values = np.asarray(photo(64, 48))
    picture = opened_with(tmp_path, [values.tobytes()], raw_shape="96x32x3,bgr")[0].picture()
    assert np.array_equal(picture, values.reshape(96, 32, 3)[..., ::-1])


@pytest.mark.parametrize("text", ["64", "0x4x3", "4x4x2", "4x4x3,float7", "99999x99999x3"])
def test_a_wrong_shape_is_refused(text):
    with pytest.raises(UsageError, match="HxWxC"):
        RawShape.parse(text)
