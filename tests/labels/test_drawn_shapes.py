"""Masks from the shapes that labelling tools draw."""

import base64
import math

import numpy as np
import pytest
from labels.shapes import SIZE, masks_of, rectangle
from making_masks import mask_png, tf_class_mask, tf_object_masks

from making import tf_records, write_photos
from tfrecord_studio.core import convert
from tfrecord_studio.core.images.shapes import rasterise

SQUARE = [[10, 10], [30, 10], [30, 30], [10, 30]]
PATCH = np.array([[0, 1, 1], [1, 0, 0]], np.uint8)
PASTED = np.pad(PATCH, ((7, 39), (5, 56)))
LABELME_MASK = {"shape_type": "mask", "points": [[5, 7], [7, 8]], "mask": base64.b64encode(mask_png(PATCH)).decode()}
CVAT_MASK = '<mask label="cat" rle="1, 3, 2" left="5" top="7" width="3" height="2"/>'
CVAT_SQUARE = 'points="10,10;30,10;30,30;10,30"'


def labelme(*shapes, size=SIZE):
    shapes = [{"label": "cat", "group_id": None} | shape for shape in shapes]
    return {"labels/a.json": {"shapes": shapes, "imagePath": "a.jpg", "imageWidth": size[0], "imageHeight": size[1]}}


def cvat(*shapes):
    image = f'<image name="a.jpg" width="64" height="48">{"".join(shapes)}</image>'
    return {"labels/all.xml": f"<annotations>{image}</annotations>"}


def via(shape):
    region = {"shape_attributes": shape, "region_attributes": {"class": "cat"}}
    return {"labels/via.json": {"a": {"filename": "a.jpg", "regions": [region], "file_attributes": {"day": "Monday"}}}}


def voc(*parts):
    return {"labels/a.xml": f"<annotation><object><name>cat</name>{''.join(parts)}</object></annotation>"}


def read(project, files, **options):
    return project.touch("images/a.jpg").add(files).open("labels", **options)


def record_of(project, files, **options):
    write_photos(project.images, ["a.jpg"])
    convert(project.add(files).job("labels", output=project.root / "out", **options))
    return tf_records(project.root / "out")[0]


VOC_POLYGON = f"<polygon>{''.join(f'<x{n}>{x}</x{n}><y{n}>{y}</y{n}>' for n, (x, y) in enumerate(SQUARE, 1))}</polygon>"
VOC_BOX = "<bndbox><xmin>9</xmin><ymin>9</ymin><xmax>31</xmax><ymax>31</ymax></bndbox>"
SQUARES = {
    "labelme": labelme({"points": SQUARE}),
    "cvat": cvat(f'<polygon label="cat" {CVAT_SQUARE}/>'),
    "cvat turned box": cvat('<box label="cat" xtl="10" ytl="10" xbr="30" ybr="30" rotation="90"/>'),
    "via": via({"name": "polygon", "all_points_x": [10, 30, 30, 10], "all_points_y": [10, 10, 30, 30]}),
    "voc": voc(VOC_POLYGON),
    "voc with a box": voc(VOC_BOX, VOC_POLYGON),
    "dota": {"labels/a.txt": "10 10 30 10 30 30 10 30 cat 0"},
    "icdar": {"labels/gt_a.txt": "10,10,30,10,30,30,10,30,###"},
}


@pytest.mark.parametrize("files", SQUARES.values(), ids=SQUARES)
def test_a_polygon_is_offered_and_kept_only_when_asked_for(project, files):
    plain = read(project, files)
    assert (plain.detected.offers, plain.samples[0].boxes[0].mask) == ({"masks"}, None)
    assert "shape-boxed" in plain.codes or "polygon" in plain.unused

    masked = read(project, files, masks=True)
    assert np.array_equal(masks_of(masked), [rectangle(10, 10, 30, 30)])
    assert (masked.labels, masked.codes) == (plain.labels, [])
    assert "polygon" not in masked.unused

    ((shape, value),) = read(project, files, task="segmentation").samples[0].mask.shapes
    assert np.array_equal(rasterise(shape, SIZE) * value, rectangle(10, 10, 30, 30))


@pytest.mark.parametrize(
    "files, radii, degrees",
    [
        (labelme({"shape_type": "circle", "points": [[30, 24], [39, 36]]}), (15, 15), 0),
        (cvat('<ellipse label="cat" cx="30" cy="24" rx="20" ry="8" rotation="30"/>'), (20, 8), 30),
        (via({"name": "circle", "cx": 30, "cy": 24, "r": 15}), (15, 15), 0),
        (via({"name": "ellipse", "cx": 30, "cy": 24, "rx": 20, "ry": 8, "theta": math.pi / 6}), (20, 8), 30),
    ],
)
def test_an_ellipse_covers_the_pixels_whose_centres_are_inside(project, files, radii, degrees):
    (mask,) = masks_of(read(project, files, masks=True))
    ys, xs = np.indices(mask.shape) + 0.5
    turned = (xs - 30 + 1j * (ys - 24)) * np.exp(-1j * math.radians(degrees))
    distance = np.hypot(turned.real / radii[0], turned.imag / radii[1])
    assert mask[distance < 0.97].all()
    assert not mask[distance > 1.03].any()


def test_label_studios_percents_become_pixels(project):
    value = {"points": [[25, 25], [50, 25], [50, 50], [25, 50]], "polygonlabels": ["cat"]}
    task = {"data": {"image": "a.jpg"}, "annotations": [{"result": [{"type": "polygonlabels", "value": value}]}]}
    record = record_of(project, {"labels/tasks.json": [task]}, masks=True)
    assert np.array_equal(tf_object_masks(record), [rectangle(16, 12, 32, 24)])


@pytest.mark.parametrize("files, field", [(labelme(LABELME_MASK), "mask"), (cvat(CVAT_MASK), "rle")])
def test_a_painted_mask_lands_at_its_offset(project, files, field):
    plain = read(project, files)
    assert (plain.unused, plain.detected.offers) == ({field: 1}, {"masks"})
    masked = read(project, files, masks=True)
    assert np.array_equal(masks_of(masked), [PASTED])
    assert (masked.labels, masked.unused, masked.codes) == (plain.labels, {}, [])


@pytest.mark.parametrize(
    "files, message",
    [
        (labelme(LABELME_MASK | {"mask": "AAAA"}), "not an image"),
        (labelme(LABELME_MASK | {"mask": None}), "not an image"),
        (labelme(LABELME_MASK, size=(None, None)), "needs the width and the height"),
        (labelme(LABELME_MASK | {"group_id": 1}, {"points": [[0, 0], [1e9, 5], [5, 5]], "group_id": 1}), "far outside"),
        (cvat(CVAT_MASK.replace("1, 3, 2", "1, 3")), "do not add up to 3×2"),
    ],
)
def test_a_bad_painted_mask_is_explained(project, files, message):
    assert message in read(project, files, masks=True).problem("row-unreadable").message


def test_labelmes_groups_are_objects_when_masks_are_written(project):
    files = labelme(
        {"points": SQUARE, "group_id": 0},
        {"points": SQUARE, "group_id": 0, "label": "dog"},
        {"shape_type": "rectangle", "points": [[50, 40], [40, 35]], "group_id": 0},
        LABELME_MASK | {"group_id": 0},
        {"points": SQUARE},
    )
    plain = read(project, files)
    assert (len(plain.labels["a.jpg"]), plain.unused["group_id"]) == (5, 1)

    masked = read(project, files, masks=True)
    square = rectangle(10, 10, 30, 30)
    assert masked.labels["a.jpg"] == [("cat", 5, 7, 50, 40), ("dog", 10, 10, 30, 30), ("cat", 10, 10, 30, 30)]
    assert np.array_equal(masks_of(masked), [square | rectangle(40, 35, 50, 40) | PASTED, square, square])
    assert (masked.unused, masked.codes) == ({}, ["mask-from-box"])


def test_cvats_groups_are_objects_when_masks_are_written(project):
    files = cvat(
        f'<polygon label="cat" {CVAT_SQUARE} group_id="3"/>',
        '<box label="cat" xtl="40" ytl="35" xbr="50" ybr="40" group_id="3"/>',
    )
    masked = read(project, files, masks=True)
    assert np.array_equal(masks_of(masked), [rectangle(10, 10, 30, 30) | rectangle(40, 35, 50, 40)])
    assert masked.unused == {}


def test_cvats_higher_layer_covers_a_later_shape(project):
    files = cvat(
        f'<polygon label="cat" {CVAT_SQUARE} z_order="1"/>',
        '<box label="dog" xtl="0" ytl="0" xbr="64" ybr="48" z_order="-1"/>',
    )
    mask = tf_class_mask(record_of(project, files, task="segmentation"))
    assert np.array_equal(mask, 2 - rectangle(10, 10, 30, 30))


def test_labelmes_ignored_regions_are_painted_as_ignored(project):
    files = labelme({"points": SQUARE}, LABELME_MASK | {"label": "__ignore__"})
    mask = tf_class_mask(record_of(project, files, task="segmentation"))
    assert np.array_equal(mask == 255, PASTED)


def test_a_class_mask_cannot_say_what_is_difficult(project):
    assert read(project, labelme({"points": SQUARE, "difficult": True}), task="segmentation").unused == {"difficult": 1}
