import numpy as np
import pytest
from labels.project import voc
from PIL import Image, ImageOps

from making import codes
from tfrecord_studio.core import Job
from tfrecord_studio.core.model.image_info import ImageInfo
from tfrecord_studio.core.model.sample import Box, Sample
from tfrecord_studio.core.model.stage_options import resize_options
from tfrecord_studio.core.tasks.boxes import fit_boxes


def fit(corners, size=(64, 48), fractions=False, orientation=1, **options):
    job, said = Job(".", **options), []
    xmin, ymin, xmax, ymax = corners
    box = Box(xmin=xmin, ymin=ymin, xmax=xmax, ymax=ymax, name="cat")
    sample = Sample(name="a.jpg", boxes=(box,), fractions=fractions)
    info = ImageInfo(format="jpeg", width=size[0], height=size[1], orientation=orientation)
    boxes = fit_boxes(sample, resize_options(job).transform(info), job.stored_frame, lambda code, *_: said.append(code))
    return (pytest.approx(boxes[0].corners) if boxes else None), said


@pytest.mark.parametrize(
    "corners, options, written, said",
    [
        ((1, 2, 63.9, 48), {}, (1, 2, 63.9, 48), []),
        ((1, 2, 63.9, 47), {}, (1, 2, 63.9, 47), []),
        ((5, 2, 5.005, 40), {}, None, ["box-empty"]),
        ((1, 30, 20, 10), {}, (1, 10, 20, 30), ["box-swapped"]),
        ((-3, 2, 65, 40), {}, (0, 2, 64, 40), ["box-clipped"]),
        ((70, 2, 5, 40), {}, (5, 2, 64, 40), ["box-swapped", "box-clipped"]),
        ((-0.005, 2, 64.005, 40), {}, (0, 2, 64, 40), []),
        ((5, 2, 5, 40), {}, None, ["box-empty"]),
        ((64, 2, 70, 40), {}, None, ["box-outside"]),
        ((0.25, 0.5, 0.5, 1), {"fractions": True}, (16, 24, 32, 48), []),
        ((0, 0, 1.0000005, 1), {"fractions": True, "size": (40000, 100)}, (0, 0, 40000, 100), []),
        ((16, 12, 32, 24), {"resize": (32, 96)}, (8, 24, 16, 48), []),
        ((16, 12, 32, 24), {"resize": (32, 32), "fit": "pad"}, (8, 10, 16, 16), []),
        ((0, 12, 32, 24), {"resize": (48, 48), "fit": "crop"}, (0, 12, 24, 24), ["box-clipped"]),
        ((0, 12, 8, 24), {"resize": (48, 48), "fit": "crop"}, None, ["box-outside"]),
        ((1, 2, 10, 30), {"size": (20, 40), "orientation": 6}, (1, 2, 10, 30), []),
    ],
)
def test_boxes_are_fitted_to_the_image(corners, options, written, said):
    assert fit(corners, **options) == (written, said)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_box_in_the_stored_frame_turns_with_the_image(orientation):
    pixels = np.zeros((20, 40), np.uint8)
    pixels[2:8, 3:15] = 255
    stored = Image.fromarray(pixels)
    stored.getexif()[0x0112] = orientation
    upright = ImageOps.exif_transpose(stored)
    for corners, fractions in ((3, 2, 15, 8), False), ((3 / 40, 0.1, 15 / 40, 0.4), True):
        assert fit(corners, upright.size, fractions, orientation, stored_frame=True) == (upright.getbbox(), [])


def test_an_image_that_loses_all_its_boxes_is_skipped_and_the_counts_add_up(project):
    report = project.check(
        "file,xmin,ymin,xmax,ymax,class\na.jpg,1,2,9,9,cat\na.jpg,1,2,8,8,\nb.jpg,5,5,5,9,cat\nc.jpg,1,2,9,9,\n"
    )
    assert (report.total, report.written, tuple(report.boxes)) == (3, 1, (4, 1, 3))
    assert codes(report) == ["box-empty", "box-unnamed", "box-unnamed", "boxes-lost", "boxes-lost"]


@pytest.mark.parametrize("size, expected", [((64, 48), []), ((0, 0), ["size-differs"]), ((640, 480), ["size-differs"])])
def test_the_images_own_size_beats_the_declared_one(project, size, expected):
    report = project.check(voc("a.jpg", ("cat", 1, 2, 60, 40), size=size), "a.xml", ["a.jpg"])
    assert (report.boxes.written, codes(report)) == (1, expected)


def test_a_blank_size_in_a_table_declares_nothing(project):
    report = project.check("file,width,height,class,xmin,ymin,xmax,ymax\na.jpg,,,cat,1,2,9,9\n", images=["a.jpg"])
    assert codes(report) == []
