"""How masks, keypoints and pairs are drawn."""

import numpy as np
import pytest
from making_masks import blocks, mask_png
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from tfrecord_studio.core.images.masks import object_mask
from tfrecord_studio.core.model.colours import ClassColours
from tfrecord_studio.core.model.keypoints import HIDDEN, NO_KEYPOINT, VISIBLE, Keypoint, Skeleton
from tfrecord_studio.core.model.masks import Polygons, StoredMask
from tfrecord_studio.core.model.sample import Box, Label, Sample
from tfrecord_studio.core.model.transform import Transform
from tfrecord_studio.gui.widgets.composing import composed
from tfrecord_studio.gui.widgets.keypoint_painter import draw_keypoints
from tfrecord_studio.gui.widgets.thumbnails import Thumbnail

pytestmark = pytest.mark.usefixtures("qapp")
COLOURS = ClassColours({"sky": 0, "cat": 1, "dog": 2})
GREY = "#808080"


def plain(width=64, height=48, colour=GREY):
    image = QImage(width, height, QImage.Format.Format_RGB32)
    image.fill(QColor(colour))
    return image


def painted(**labels):
    return composed(Thumbnail(Sample(name="a", **labels), plain(), colours=COLOURS))


def stored(pixels):
    return StoredMask(mask_png(pixels))


def has_tint(thumbnail, x, y, title):
    pixel = thumbnail.mask.pixelColor(x, y)
    return 0 < pixel.alpha() < 255 and abs(pixel.hue() - QColor(COLOURS.of(title)).hue()) <= 2


def test_a_class_is_tinted_the_background_is_clear_and_ignored_pixels_are_striped():
    thumbnail = painted(mask=stored(blocks(values=(1, 255))), classes=(Label("cat", 1),))
    assert has_tint(thumbnail, 5, 5, "cat")
    assert thumbnail.mask.pixelColor(30, 20).alpha() == 0
    assert {thumbnail.mask.pixelColor(x, 42).name() for x in range(40, 60)} == {"#000000", "#ffffff"}
    shares = {entry.title: entry.share for entry in thumbnail.legend}
    assert shares == {"Background": 0.75, "cat": 0.125, "Ignored": 0.125}


def test_class_0_is_tinted_if_it_has_a_name_of_its_own():
    thumbnail = painted(mask=stored(blocks(values=(1,))), classes=(Label("sky", 0), Label("cat", 1)))
    assert has_tint(thumbnail, 30, 20, "sky")


def test_white_is_not_ignored_where_the_records_have_it_as_a_class():
    thumbnail = painted(mask=stored(blocks(values=(255,))), classes=(Label(None, 0), Label(None, 255)))
    assert [(entry.title, bool(entry.colour)) for entry in thumbnail.legend] == [("0", False), ("255", True)]


def test_the_class_of_a_whole_image_names_no_value_of_its_mask():
    thumbnail = painted(mask=stored(blocks(values=(1, 2))), classes=(Label("beagle", 2),))
    assert [entry.title for entry in thumbnail.legend] == ["Background", "1", "2"]


def test_neighbouring_objects_of_one_class_have_an_edge_between_them():
    left = np.zeros((48, 64), np.uint8)
    left[:, :32] = 1
    boxes = [Box(xmin=0, ymin=0, xmax=1, ymax=1, name="dog", mask=stored(pixels)) for pixels in (left, 1 - left)]
    thumbnail = painted(boxes=tuple(boxes))
    assert has_tint(thumbnail, 10, 20, "dog") and has_tint(thumbnail, 50, 20, "dog")
    assert thumbnail.mask.pixelColor(32, 20) == QColor(COLOURS.of("dog"))
    assert not any(box.mask for box in thumbnail.sample.boxes)
    assert composed(thumbnail) is thumbnail


def test_a_broken_mask_leaves_the_image_with_a_hint():
    thumbnail = painted(mask=StoredMask(mask_png(blocks())[:60]))
    assert (thumbnail.mask, thumbnail.hint) == (None, "Mask cannot be read")
    assert thumbnail.image


def test_a_shape_that_was_not_fitted_to_its_image_is_not_drawn():
    box = Box(xmin=0, ymin=0, xmax=9, ymax=9, mask=Polygons.of_rectangle((0, 0, 9, 9)))
    assert painted(boxes=(box,)).mask is None


def test_a_pair_is_shown_side_by_side_at_the_larger_size():
    thumbnail = composed(Thumbnail(Sample(name="a"), plain(16, 12, "red"), target=plain(64, 48, "blue")))
    image = thumbnail.image
    assert thumbnail.is_pair and image.height() == 48
    assert [image.pixelColor(x, 47).name() for x in (0, 63, image.width() - 64)] == ["#ff0000", "#ff0000", "#0000ff"]


def test_keypoints_differ_by_side_and_visibility_and_only_labelled_ones_are_joined():
    points = (Keypoint(50, 50, VISIBLE), Keypoint(250, 50, VISIBLE), Keypoint(50, 250, HIDDEN), NO_KEYPOINT)
    box = Box(xmin=0, ymin=0, xmax=300, ymax=300, name="cat", keypoints=(*points, Keypoint(np.nan, 9, VISIBLE)))
    skeleton = Skeleton(names=tuple("abcde"), edges=((0, 1), (0, 3), (0, 4), (0, 99)), flip=(1, 0, 2, 3, 4))
    canvas = plain(300, 300)
    thumbnail = Thumbnail(Sample(name="a", boxes=(box,), size=(300, 300)), skeleton=skeleton)
    with QPainter(canvas) as painter:
        draw_keypoints(painter, thumbnail, QRectF(canvas.rect()))
    assert [canvas.pixelColor(x, 50).name() for x in (50, 250)] == ["#3dff6e", "#ff9d2e"]
    assert canvas.pixelColor(50, 250).lightness() < 60 and canvas.pixelColor(54, 250).name() == "#ffffff"
    assert canvas.pixelColor(150, 50).name() != GREY
    assert canvas.pixelColor(25, 25).name() == GREY


@pytest.mark.parametrize("orientation", [1, 6])
def test_a_small_thumbnail_has_the_shapes_where_the_record_has_them(orientation):
    transform = Transform(
        source_size=(480, 640), scaled_size=(360, 480), size=(640, 480), left=140, orientation=orientation
    )
    shape = Polygons.of_rectangle((40, 80, 400, 240))
    sample = Sample(name="a", boxes=(Box(xmin=0, ymin=0, xmax=1, ymax=1, mask=shape),), transform=transform)
    mask = composed(Thumbnail(sample, plain())).mask
    drawn = np.array([[mask.pixelColor(x, y).alpha() > 0 for x in range(64)] for y in range(48)])
    assert np.array_equal(drawn, object_mask(shape, sample, (64, 48)))
