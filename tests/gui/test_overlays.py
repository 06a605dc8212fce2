"""What is drawn on an image, and the image itself as Qt gets it."""

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from tfrecord_studio.core.model.colours import ClassColours
from tfrecord_studio.core.model.sample import Box, Sample
from tfrecord_studio.gui.widgets.overlays import draw_overlays
from tfrecord_studio.gui.widgets.thumbnails import Thumbnail, to_qimage

pytestmark = pytest.mark.usefixtures("qapp")
COLOURS = ClassColours({"cat": 10, "dog": 30})
GREY = "#808080"


def pixels(image):
    return np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), image.width()).copy()


def overlaid(boxes, size, focus=None):
    canvas = QImage(*size, QImage.Format.Format_RGB32)
    canvas.fill(QColor(GREY))
    thumbnail = Thumbnail(Sample(name="a", boxes=tuple(boxes), size=size), focus=focus, colours=COLOURS)
    with QPainter(canvas) as painter:
        draw_overlays(painter, thumbnail, QRectF(canvas.rect()), QRectF(canvas.rect()))
    return canvas


def test_the_tags_of_many_boxes_do_not_bury_a_small_image():
    corners = [(x, y) for x in (0, 50, 100) for y in (20, 50, 80)]
    boxes = [Box(xmin=x, ymin=y, xmax=x + 4, ymax=y + 4, name="cat") for x, y in corners]
    covered = pixels(overlaid(boxes, (140, 100))) != QColor(GREY).rgb()
    assert 0.08 < covered.mean() < 0.2


def test_boxes_have_their_datasets_colours_and_only_the_one_in_focus_is_at_full_strength():
    boxes = [Box(xmin=x, ymin=100, xmax=x + 100, ymax=200, name=name) for x, name in ((20, "cat"), (220, "dog"))]
    plain = overlaid(boxes, (400, 300))
    stressed = overlaid(boxes, (400, 300), focus=1)
    assert [plain.pixelColor(x, 150).name() for x in (20, 220)] == [COLOURS.of("cat"), COLOURS.of("dog")]
    assert stressed.pixelColor(20, 150).name() not in (COLOURS.of("cat"), GREY)
    assert stressed.pixelColor(220, 150).name() == COLOURS.of("dog")


@pytest.mark.parametrize("shape", [(601, 7, 3), (256, 5), (1, 1, 3)])
def test_a_qimage_has_every_pixel_of_its_image(shape):
    image = Image.fromarray(np.random.default_rng(0).integers(0, 256, shape, np.uint8))
    red, green, blue = np.moveaxis(np.asarray(image.convert("RGB"), np.uint32), -1, 0)
    assert np.array_equal(pixels(to_qimage(image)), 0xFF000000 | red << 16 | green << 8 | blue)
