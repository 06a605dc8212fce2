"""Object masks and keypoints are exported so that other tools, and a conversion, get them back."""

import json

import numpy as np
import pytest
import yaml
from making_masks import JOINTS, OBJECT_MASK, coco_object, mask_png, tf_object_masks, write_coco
from pycocotools.coco import COCO
from records.foreign import detection, write_records

from making import codes, tf_records, write_photos
from tfrecord_studio.core import Job, convert, export
from tfrecord_studio.core.cli.main import run
from tfrecord_studio.core.images.shapes import encode_rle, rasterise
from tfrecord_studio.core.inspection.export_outline import outline_of
from tfrecord_studio.core.model.masks import Polygons

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")

POINTS = [12, 8, 2, 20.5, 15, 1, 0, 0, 0]
KEYPOINT_KEYS = {f"image/object/keypoint/{name}" for name in ("x", "y", "visibility", "text", "num")}


def frame_with_island():
    """The tutorial's box, 16 to 32 by 12 to 36, with a hole and a part of its own inside that."""
    mask = np.zeros((48, 64), np.uint8)
    mask[12:36, 16:32] = 1
    mask[15:30, 19:29] = 0
    mask[20:22, 22:25] = 1
    return mask


def our_records(folder, **options):
    objects = [
        coco_object(10, 5, 30, 25, keypoints=POINTS, segmentation=[[10, 5, 30, 5, 30, 25, 20, 9, 10, 25]]),
        coco_object(35, 20, 60, 44, category=2, keypoints=[0] * 9),
    ]
    labels = write_coco(folder / "source" / "labels.json", objects, names=["0.jpg", "empty.jpg"])
    images = write_photos(folder / "source" / "images", ["0.jpg", "empty.jpg"])
    convert(Job(images, labels, folder / "records", **options))
    return folder / "records"


def labels_in(records):
    """Each record's classes, masks and keypoints, as TensorFlow reads them."""
    keys = {"image/object/class/label", "image/object/class/text", OBJECT_MASK, *KEYPOINT_KEYS}
    return {
        record["image/filename"][0].rpartition(b"/")[2]: {key: record[key] for key in keys & record.keys()}
        for record in tf_records(records)
    }


@pytest.mark.parametrize(
    ("kind", "options"),
    [("coco", {"masks": True, "keypoints": True}), ("yolo", {"masks": True}), ("yolo", {"keypoints": True})],
)
def test_converting_the_export_gives_the_same_objects(tmp_path, kind, options):
    records = our_records(tmp_path, **options)
    assert export(records, tmp_path / "out", kind).unused == []
    convert(Job(tmp_path / "out", output=tmp_path / "again", **options))
    assert labels_in(tmp_path / "again") == labels_in(records)


def test_pycocotools_gets_every_pixel_and_point(tmp_path):
    records = our_records(tmp_path, masks=True, keypoints=True)
    assert run(["export", str(records), "-o", str(tmp_path / "out"), "--format", "coco"]) == 0
    coco = COCO(tmp_path / "out/instances.json")
    masks = [mask for record in tf_records(records) for mask in tf_object_masks(record)]
    annotations = coco.loadAnns([1, 2])
    assert np.array_equal(list(map(coco.annToMask, annotations)), masks)
    assert [one["area"] for one in annotations] == [mask.sum() for mask in masks]
    assert [(one["keypoints"], one["num_keypoints"]) for one in annotations] == [(POINTS, 2), ([0] * 9, 0)]
    assert (coco.cats[1]["keypoints"], coco.cats[1]["skeleton"]) == (JOINTS, [[1, 2], [1, 3]])


@pytest.mark.parametrize(
    ("kind", "lost"),
    [("yolo", {OBJECT_MASK}), ("csv", {OBJECT_MASK, *KEYPOINT_KEYS}), ("voc", {OBJECT_MASK, *KEYPOINT_KEYS})],
)
def test_what_a_chosen_format_cannot_hold_is_listed(tmp_path, kind, lost):
    records = our_records(tmp_path, masks=True, keypoints=True)
    assert dict(export(records, tmp_path / "out", kind).unused) == dict.fromkeys(lost, 1)


def test_a_yolo_pose_set_names_its_points_and_their_sides(tmp_path):
    export(our_records(tmp_path, keypoints=True), tmp_path / "out", "yolo")
    config = yaml.safe_load((tmp_path / "out/data.yaml").read_text())
    assert (config["kpt_shape"], config["flip_idx"], config["kpt_names"]) == ([3, 3], [0, 2, 1], {0: JOINTS, 1: JOINTS})


@pytest.mark.parametrize("kind", ["coco", "yolo"])
@pytest.mark.parametrize("stored", [lambda mask: mask_png(mask * 255), lambda mask: mask.ravel().astype("f4")])
def test_a_foreign_mask_keeps_its_holes_and_parts(tmp_path, kind, stored):
    records = write_records(tmp_path / "a", [detection(more={OBJECT_MASK: stored(frame_with_island())})])
    assert export(records, tmp_path / "out", kind).unused == []
    convert(Job(tmp_path / "out", output=tmp_path / "again", masks=True))
    assert np.array_equal(tf_object_masks(tf_records(tmp_path / "again")[0]), [frame_with_island()])


@pytest.mark.parametrize("seed", range(20))
def test_one_outline_holds_any_pixels(seed):
    random = np.random.default_rng(seed)
    height, width = random.integers(4, 40, 2).tolist()
    mask = (random.random((height, width)) < random.uniform(0.2, 0.9)).astype(np.uint8)
    outline = outline_of(encode_rle(mask))
    assert np.array_equal(rasterise(Polygons((tuple(outline),)), (width, height)), mask)


def test_yolo_lists_a_box_that_its_mask_does_not_give_back(tmp_path):
    record = detection(boxes=[(0.1, 0.1, 0.9, 0.9)], more={OBJECT_MASK: mask_png(frame_with_island())})
    unused = dict(export(write_records(tmp_path / "a", [record]), tmp_path / "out", "yolo").unused)
    assert unused.keys() == {f"image/object/bbox/{corner}" for corner in ("xmin", "ymin", "xmax", "ymax")}


def test_a_faulty_mask_is_listed_and_its_box_is_exported(tmp_path):
    sound = mask_png(frame_with_island())
    masks = [sound, sound, sound, sound[:60], mask_png(frame_with_island()[:20]), [sound, sound]]
    records = [detection(seed=seed, more={OBJECT_MASK: mask}) for seed, mask in enumerate(masks)]
    report = export(write_records(tmp_path / "a", records), tmp_path / "out", "coco")
    assert (codes(report), dict(report.unused)) == (["export-incomplete"] * 2, {OBJECT_MASK: 3})
    annotations = json.loads((tmp_path / "out/instances.json").read_text())["annotations"]
    assert [bool(one["segmentation"]) for one in annotations] == [True, True, True, False, False, True]


def test_a_mask_that_the_first_records_give_no_sign_of_is_not_lost_in_silence(tmp_path):
    late = detection(more={OBJECT_MASK: mask_png(frame_with_island())})
    records = [detection(more={OBJECT_MASK: b""})] * 300 + [late]
    assert export(write_records(tmp_path / "a", records), tmp_path / "out", indices=[300]).unused == [(OBJECT_MASK, 1)]


def test_a_dropped_box_takes_its_own_mask_along(tmp_path):
    boxes = [(0.5, 0.5, 0.5, 0.5), (0.25, 0.25, 0.5, 0.75)]
    masks = [mask_png(1 - frame_with_island()), mask_png(frame_with_island())]
    record = detection(boxes, ids=[1, 1], names=["cat", "cat"], more={OBJECT_MASK: masks})
    export(write_records(tmp_path / "a", [record]), tmp_path / "out", "coco")
    coco = COCO(tmp_path / "out/instances.json")
    assert np.array_equal(list(map(coco.annToMask, coco.anns.values())), [frame_with_island()])
