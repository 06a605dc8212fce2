"""Comparing masks, keypoints, values, target images and kept columns with their source."""

import numpy as np
import pytest
from making_masks import CLASS_MASK, blocks, coco_object, mask_png, masked, write_coco
from PIL import Image
from records.foreign import jpeg, write_records

from making import encoded, write, write_photos
from tfrecord_studio.core import Job, convert, open_records, repair, verify


def differences(records, images, labels, **options):
    report = verify(records, Job(images, labels, **options))
    found = [problem.message for problem in report.problems if problem.code.startswith("record-")]
    assert report.verified == (not found)
    return found


@pytest.mark.parametrize("options", [{}, {"resize": (80, 80), "fit": "pad"}])
def test_one_changed_pixel_of_a_class_mask_is_found(tmp_path, options):
    images, masks = masked(tmp_path)
    convert(Job(images, masks, tmp_path / "out", format="masks", **options))
    assert differences(tmp_path / "out", images, masks) == []
    changed = blocks()
    changed[0, 0] = 2
    write(masks / "1.png", mask_png(changed))
    assert differences(tmp_path / "out", images, masks) == ["The mask differs in 1 pixel."]


def test_another_writer_may_resize_its_masks_in_its_own_way(tmp_path):
    images, masks = masked(tmp_path, count=1)

    def record(mask):
        small = np.asarray(Image.fromarray(mask).resize((27, 21), Image.Resampling.NEAREST))
        image = encoded(Image.open(images / "0.jpg").resize((27, 21)), "PNG")
        return {"image/encoded": image, "image/filename": "0.jpg", CLASS_MASK: mask_png(small)}

    shifted = np.pad(blocks(), ((0, 0), (1, 0)), "edge")[:, :-1]
    assert differences(write_records(tmp_path / "a", [record(shifted)]), images, masks, format="masks") == []
    assert differences(write_records(tmp_path / "b", [record(blocks()[::-1])]), images, masks, format="masks")


def test_black_and_white_masks_equal_their_files(tmp_path):
    images, masks = masked(tmp_path, count=1)
    mask = write(masks / "0.png", mask_png(blocks(values=[255]))).read_bytes()
    records = write_records(tmp_path / "a", [{"image": (images / "0.jpg").read_bytes(), "mask": mask}])
    assert differences(records, images, masks, format="masks") == []


def objects(tmp_path, corner=(10, 30), nose=(12, 14, 2), classes=("cat", "dog")):
    """A dog that is wholly covered by a cat, whose outline has this `corner`."""
    cat = coco_object(10, 10, 30, 30, segmentation=[[10, 10, 30, 10, 30, 30, *corner]], keypoints=[*nose, *[0] * 6])
    dog = coco_object(22, 12, 28, 18, category=2, keypoints=[0] * 9)
    return write_coco(tmp_path / "coco.json", [dog, cat], classes=classes)


@pytest.mark.parametrize(
    ("options", "change", "expected"),
    [
        ({"masks": True}, {"corner": (11, 30)}, "(10, 10, 30, 30): The mask differs in 10 pixels."),
        ({"task": "segmentation"}, {"corner": (11, 30)}, "The mask differs in 10 pixels."),
        ({"task": "segmentation"}, {"classes": ("cow", "dog")}, "The class is “cat” (id 1), not “cow” (id 1)."),
        ({"keypoints": True}, {"nose": (13, 14, 2)}, "(10, 10, 30, 30): Keypoint 1 is (12, 14, 2), not (13, 14, 2)."),
        ({"keypoints": True}, {"nose": (12, 14, 1)}, "(10, 10, 30, 30): Keypoint 1 is (12, 14, 2), not (12, 14, 1)."),
    ],
)
def test_a_changed_outline_or_keypoint_is_found(tmp_path, options, change, expected):
    images = write_photos(tmp_path / "images", ["0.jpg"], (64, 48))
    convert(Job(images, objects(tmp_path), tmp_path / "out", **options))
    assert differences(tmp_path / "out", images, objects(tmp_path)) == []
    assert differences(tmp_path / "out", images, objects(tmp_path, **change)) == [expected]


def test_a_repaired_copy_still_has_its_masks_and_keypoints(tmp_path):
    images = write_photos(tmp_path / "images", ["0.jpg"], (64, 48))
    options = {"masks": True, "keypoints": True}
    convert(Job(images, objects(tmp_path), tmp_path / "out", **options))
    repair(tmp_path / "out", tmp_path / "copy.tfrecord")
    details = open_records(tmp_path / "copy.tfrecord").schema.details
    assert (details.masks, details.skeleton.flip) == (True, (0, 2, 1))
    assert differences(tmp_path / "copy.tfrecord", images, objects(tmp_path), **options) == []


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("0.10,1.50,3", []),
        ("0.1000001,1.5,3", ["The label is “0.1”, not “0.1000001”."]),
        ("0.1,1.75,3", ["“dose” is “1.5”, not “1.75”."]),
        ("0.1,1.5,third", ["“visit” is “3”, not “third”."]),
    ],
)
def test_a_changed_value_or_kept_column_is_found(tmp_path, row, expected):
    images = write_photos(tmp_path / "images", ["0.jpg", "1.jpg"], (64, 48))

    def table(cells):
        return write(tmp_path / "labels.csv", f"file,angle,dose,visit\n0.jpg,{cells}\n1.jpg,0.7,2.5,4\n")

    options = {"target_columns": ["angle"], "keep_columns": ["dose", "visit"], "rename_keys": {"meta/dose": "mg"}}
    convert(Job(images, table("0.1,1.5,3"), tmp_path / "out", **options))
    assert differences(tmp_path / "out", images, table(row)) == expected


@pytest.mark.parametrize("options", [{}, {"max_side": 32}])
def test_another_target_image_is_found(tmp_path, options):
    images = write_photos(tmp_path / "images", ["0.jpg"], (64, 48))
    targets = write(tmp_path / "targets" / "0.jpg", jpeg(7, (128, 96))).parent
    convert(Job(images, targets, tmp_path / "out", task="pairs", **options))
    assert differences(tmp_path / "out", images, targets) == []
    write(targets / "0.jpg", jpeg(8, (128, 96)))
    assert differences(tmp_path / "out", images, targets) == ["The record holds another target image."]
