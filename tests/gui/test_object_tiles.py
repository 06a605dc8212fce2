"""A tile for each box: what it shows, and how often its image is decoded."""

from math import inf, nan

import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from tfrecord_studio.core.model.sample import Box, Label, Sample
from tfrecord_studio.core.model.sample_index import IndexEntry, SampleIndex
from tfrecord_studio.gui.widgets.object_tiles import object_source
from tfrecord_studio.gui.widgets.thumbnails import Thumbnail

pytestmark = pytest.mark.usefixtures("qapp")


def box(name, xmin, ymin, xmax, ymax):
    """A box whose class is the name of the colour that fills it."""
    return Box(xmin=xmin, ymin=ymin, xmax=xmax, ymax=ymax, name=name)


def photo(*boxes, size=(400, 300), **more):
    return Sample(name="a.jpg", boxes=boxes, size=size, **more)


def painted(sample, max_side_px):
    width, height = sample.size
    scale = min(1, max_side_px / max(sample.size))
    image = QImage(round(width * scale), round(height * scale), QImage.Format.Format_RGB32)
    image.fill(QColor("white"))
    with QPainter(image) as painter:
        painter.scale(image.width(), image.height())
        for each in sample.boxes:
            left, top, right, bottom = sample.normalised(each)
            painter.fillRect(QRectF(left, top, right - left, bottom - top), QColor(each.name))
    return Thumbnail(sample, image, is_edited=True)


def tiles(samples, draw=None, calls=None):
    def paint(index, max_side_px):
        if calls is not None:
            calls.append(index)
        return painted(samples[index], max_side_px)

    return object_source(SampleIndex.of([IndexEntry(sample=sample) for sample in samples]), draw or paint)


@pytest.mark.parametrize(
    "sample",
    [
        photo(box("red", 0, 0, 50, 50), box("blue", 200, 100, 300, 140)),
        photo(box("red", 0, 0, 0.1, 0.1), box("blue", 0.5, 1 / 3, 0.75, 140 / 300), fractions=True),
    ],
)
def test_a_tile_shows_its_own_box_with_a_little_context(sample):
    source = tiles([photo(), photo(box("green", 5, 5, 9, 9)), sample])
    tile = source.thumbnail(2, 200)
    (outline,) = tile.sample.boxes
    assert (source.size, tile.size, tile.focus, tile.is_edited) == (3, (130, 70), 0, True)
    assert (outline.name, outline.corners) == ("blue", pytest.approx((15, 15, 115, 55)))
    assert [tile.image.pixelColor(x, 35).name() for x in (14, 15, 114, 115)] == [
        "#ffffff",
        "#0000ff",
        "#0000ff",
        "#ffffff",
    ]


def test_small_boxes_in_a_large_photo_are_sharp_and_share_their_decoding():
    boxes = [box("red", 0, 0, 900, 600), box("blue", 1000, 1000, 1300, 1200), box("green", 2000, 50, 2150, 200)]
    calls = []
    source = tiles([photo(*boxes, size=(3000, 1500))], calls=calls)
    assert [max(source.thumbnail(row, 180).size) for row in range(3)] == [180, 180, 180]
    assert calls == [0, 0]


def test_only_the_last_images_are_kept():
    calls = []
    source = tiles([photo(box("red", 0, 0, 9, 9))] * 40, calls=calls)
    for row in [*range(40), 39, 0]:
        source.thumbnail(row, 100)
    assert calls == [*range(40), 0]


def test_a_class_of_the_image_shows_all_of_it_and_does_not_shift_the_boxes():
    source = tiles([photo(box("red", 0, 0, 50, 50), classes=(Label("day"), Label("street")))])
    whole = source.thumbnail(1, 200)
    cropped = source.thumbnail(2, 200)
    assert (whole.size, whole.sample.caption, whole.sample.boxes) == ((200, 150), "street", ())
    assert (cropped.size, cropped.sample.caption) == ((58, 58), "red")


@pytest.mark.parametrize("corners", [(500, 500, 600, 600), (nan, 0, 9, 9), (0, 0, inf, 9), (-1e30, -1e30, 1e30, 1e30)])
def test_a_box_that_cannot_be_cropped_shows_the_whole_image(corners):
    sample = photo(box("red", *corners))
    source = tiles([sample], lambda index, side: Thumbnail(sample, painted(photo(), side).image))
    assert source.thumbnail(0, 200).size == (200, 150)


def test_a_sample_that_has_lost_its_box_or_its_image_still_has_a_tile():
    sample = photo(box("red", 0, 0, 9, 9), box("blue", 5, 5, 9, 9))
    without_box = tiles([sample], lambda index, side: painted(photo(), side)).thumbnail(1, 200)
    without_image = tiles([sample], lambda index, side: Thumbnail(sample, hint="Missing")).thumbnail(1, 200)
    assert (without_box.size, without_box.sample.boxes, without_box.focus) == ((200, 150), (), None)
    assert (without_image.hint, without_image.sample.caption) == ("Missing", "blue")
