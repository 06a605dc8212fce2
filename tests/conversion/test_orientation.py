"""In every format and orientation, a box lies on its object in the pixels that TensorFlow reads."""

import numpy as np
import pytest
from conversion.deep_files import png, tiff
from PIL import Image

from making import ORIENTATION_TAG, by_name, codes, encoded, exif, tf_pixels, tf_records, write
from tfrecord_studio.core import Job, convert

BOX = (4, 2, 16, 10)
STORED = Image.new("RGB", (40, 24))
STORED.paste("white", BOX)
DEEP = np.asarray(STORED).astype(np.uint16) * 257
# By EXIF's definition of where the first row and the first column belong.
UPRIGHT = {
    1: lambda pixels: pixels,
    2: lambda pixels: pixels[:, ::-1],
    3: lambda pixels: pixels[::-1, ::-1],
    4: lambda pixels: pixels[::-1],
    5: lambda pixels: pixels.T,
    6: lambda pixels: pixels.T[:, ::-1],
    7: lambda pixels: pixels.T[::-1, ::-1],
    8: lambda pixels: pixels.T[::-1],
}


def by_pillow(kind, **options):
    return lambda orientation: encoded(STORED, kind, exif=exif(orientation), **options)


def heic(orientation):
    pytest.importorskip("pillow_heif").register_heif_opener()
    return encoded(STORED, "HEIF", exif=exif(orientation), quality=100)


WRITERS = {
    "jpeg": by_pillow("JPEG", quality=95),
    "png": by_pillow("PNG"),
    "16-bit png": lambda orientation: png(DEEP, [(b"eXIf", exif(orientation).removeprefix(b"Exif\0\0"))]),
    "webp": by_pillow("WEBP", lossless=True),
    "avif": by_pillow("AVIF", quality=100),
    "tiff": by_pillow("TIFF"),
    "lzw tiff": by_pillow("TIFF", compression="tiff_lzw"),
    "jpeg in a tiff": by_pillow("TIFF", compression="jpeg"),
    "16-bit tiff": lambda orientation: tiff(DEEP, tags={ORIENTATION_TAG: [orientation]}),
    "heic": heic,
}


def bounds(is_object):
    rows, columns = np.nonzero(is_object)
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


@pytest.mark.parametrize("stored_frame", [False, True])
@pytest.mark.parametrize("kind", WRITERS)
def test_a_turned_image_is_stored_upright_with_its_box_on_the_same_object(tmp_path, kind, stored_frame):
    is_object = np.asarray(STORED)[..., 0] > 0
    turns_while_decoded = kind == "heic"  # So no program shows it as it is stored, and its boxes are always upright.
    rows = []
    for orientation, turn in UPRIGHT.items():
        write(tmp_path / "in" / f"{orientation}.jpg", WRITERS[kind](orientation))
        box = BOX if stored_frame and not turns_while_decoded else bounds(turn(is_object))
        rows.append("{}.jpg,{},{},{},{},thing\n".format(orientation, *box))
    labels = write(tmp_path / "labels.csv", "file,xmin,ymin,xmax,ymax,class\n" + "".join(rows))

    report = convert(Job(tmp_path / "in", labels, tmp_path / "out", stored_frame=stored_frame))
    records = by_name(tf_records(tmp_path / "out"))
    for orientation, turn in UPRIGHT.items():
        record = records[f"{orientation}.jpg"]
        found = tf_pixels(record)[..., 1] > 128
        assert np.array_equal(found, turn(is_object))
        corners = [record[f"image/object/bbox/{key}"][0] for key in ("xmin", "ymin", "xmax", "ymax")]
        assert np.multiply(corners, found.shape[::-1] * 2) == pytest.approx(bounds(found), abs=1e-3)
    assert codes(report).count("image-turned") == (0 if turns_while_decoded else 7)
