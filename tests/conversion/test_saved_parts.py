"""Corrected labels keep masks, keypoints, values and further columns, or say that they are lost."""

import csv
import json
from dataclasses import replace

import numpy as np
import pytest
from making_masks import coco_object, masked, tf_object_masks, write_coco

from making import encoded, exif, photo, tf_records, write, write_photos
from tfrecord_studio.core import Job, StudioError, check, convert
from tfrecord_studio.core.images.shapes import encode_rle

OUTLINE = [10, 5, 30.25, 5, 30, 25, 20, 9, 10, 25]
POINTS = [12, 8, 2, 20.5, 15, 1, 0, 0, 0]
BOTH = {"masks": True, "keypoints": True}


def save(job, name, kind=None):
    return check(job, save_labels=job.image_folder.parent.parent / name, save_format=kind).saved_labels


def shapes_job(folder, **options):
    """A polygon with keypoints, and pixels with a hole."""
    pixels = np.zeros((48, 64), np.uint8)
    pixels[20:44, 35:60] = 1
    pixels[25:30, 40:50] = 0
    rle = {"size": [48, 64], "counts": encode_rle(pixels).counts.decode()}
    objects = [
        coco_object(10, 5, 30, 25, keypoints=POINTS, segmentation=[OUTLINE]),
        coco_object(35, 20, 60, 44, category=2, segmentation=rle),
    ]
    labels = write_coco(folder / "source/labels.json", objects)
    return Job(write_photos(folder / "source/photos", ["0.jpg"]), labels, **options)


def table_job(folder, *lines, **options):
    images = write_photos(folder / "source/photos", ["0.jpg", "1.jpg"])
    return Job(images, write(folder / "source/labels.csv", "\n".join(lines)), **options)


def assert_same_objects(job, saved, folder):
    convert(replace(job, output=folder / "first"))
    convert(Job(job.images, output=folder / "second", **saved.options))
    [first], [second] = tf_records(folder / "first"), tf_records(folder / "second")
    assert second["image/object/class/text"] == first["image/object/class/text"]
    if job.masks:
        assert np.array_equal(tf_object_masks(second), tf_object_masks(first))
    for key in [key for key in first if "/keypoint/" in key and not key.endswith("text")]:
        assert second[key] == pytest.approx(first[key], abs=1e-5)


def rows_of(saved):
    return list(csv.reader(saved.path.read_text("utf-8-sig").splitlines()))


def test_coco_keeps_polygons_pixels_and_keypoints_at_the_images_own_size(tmp_path):
    edits = {"0.jpg": {"boxes": [{"source": 1}, {"source": 0, "name": "fox"}]}}
    saved = save(shapes_job(tmp_path, edits=edits, resize=(20, 20), **BOTH), "fixed.json")
    pixels, polygon = json.loads(saved.path.read_text())["annotations"]
    assert (polygon["segmentation"], polygon["keypoints"], pixels["area"]) == ([OUTLINE], POINTS, 550)
    assert (saved.remarks(), saved.arguments()[2:]) == ([], ["--masks", "--keypoints"])
    assert_same_objects(shapes_job(tmp_path, edits=edits, **BOTH), saved, tmp_path)


@pytest.mark.parametrize(("option", "lost"), [("masks", {"keypoints"}), ("keypoints", {"segmentation", "skeleton"})])
def test_yolo_keeps_either_masks_or_keypoints(tmp_path, option, lost):
    job = shapes_job(tmp_path, **{option: True})
    saved = save(job, "fixed", "yolo")
    assert dict(saved.unused).keys() == lost
    assert_same_objects(job, saved, tmp_path)


def test_yolo_says_that_a_polygon_cannot_hold_a_corrected_box(tmp_path):
    job = shapes_job(tmp_path, masks=True, edits={"0.jpg": {"boxes": [{"source": 0, "xmax": 50}]}})
    assert ("boxes that differ from their masks", 1) in save(job, "fixed", "yolo").unused


@pytest.mark.parametrize(("name", "kind"), [("fixed", "voc"), ("fixed.csv", "csv")])
def test_a_format_without_room_for_them_says_that_they_are_lost(tmp_path, name, kind):
    saved = save(shapes_job(tmp_path, **BOTH), name, kind)
    assert dict(saved.unused) == {"masks": 1, "keypoints": 1}
    assert "COCO keeps them" in saved.remarks()[-2]
    assert "COCO and YOLO keep them" in saved.remarks()[-1]


def test_a_job_that_does_not_write_them_is_told_how_to_keep_them(tmp_path):
    saved = save(shapes_job(tmp_path), "fixed.json")
    assert dict(saved.unused) == {"segmentation": 1, "keypoints": 1}
    assert [remark.rpartition(" ")[2] for remark in saved.remarks()[-2:]] == ["(--masks).", "(--keypoints)."]


def test_shapes_on_a_photo_as_it_is_stored_are_saved_upright(tmp_path):
    job = shapes_job(tmp_path, stored_frame=True, **BOTH)
    write(job.image_folder / "0.jpg", encoded(photo(), exif=exif(6)))
    polygon, pixels = json.loads(save(job, "fixed.json").path.read_text())["annotations"]
    assert (polygon["segmentation"][0][:4], polygon["keypoints"][:3]) == ([43, 10, 43, 30.25], [40, 12, 2])
    assert pixels["segmentation"]["size"] == [64, 48]


@pytest.mark.parametrize(("name", "kind"), [("fixed.json", "coco"), ("fixed", "yolo")])
def test_the_shapes_of_a_damaged_image_are_saved_as_labelled(tmp_path, name, kind):
    objects = [coco_object(1, 1, 9, 9), coco_object(10, 5, 30, 25, image_id=2, segmentation=[OUTLINE])]
    labels = write_coco(tmp_path / "source/labels.json", objects, names=["0.jpg", "1.jpg"])
    images = write_photos(tmp_path / "source/photos", ["0.jpg"])
    write(images / "1.jpg", b"no image")
    saved = save(Job(images, labels, masks=True), name, kind)
    assert (saved.samples, saved.unused) == (2, [])


def test_values_are_saved_under_their_names(tmp_path):
    job = table_job(tmp_path, "file,age,dose", "0.jpg,31,0.125", "1.jpg,7,-2", target_columns=("age", "dose"))
    saved = save(job, "fixed.csv")
    assert rows_of(saved) == [
        ["filename", "age", "dose"],
        ["0.jpg", "31.0", "0.125"],
        ["1.jpg", "7.0", "-2.0"],
    ]
    assert saved.arguments()[2:] == ["--target-column", "age", "--target-column", "dose"]


def test_each_box_keeps_the_cells_of_its_own_row_and_its_group(tmp_path):
    rows = ["file,class,xmin,ymin,xmax,ymax,note,video", "0.jpg,cat,1,2,30,40,,v1", "0.jpg,dog,5,6,20,20,blurred,v1"]
    edits = {
        "0.jpg": {"boxes": [{"source": 1}, {"source": 0}, {"name": "fox", "xmin": 1, "ymin": 1, "xmax": 9, "ymax": 9}]}
    }
    job = table_job(tmp_path, *rows, keep_columns=("note",), group_column="video", edits=edits)
    saved = save(job, "fixed.csv")
    assert [row[-2:] for row in rows_of(saved)] == [["note", "video"], ["blurred", "v1"], ["", "v1"], ["", "v1"]]
    assert (saved.unused, saved.arguments()[2:]) == ([], ["--keep-column", "note", "--group-column", "video"])
    assert dict(save(job, "fixed", "voc").unused) == {"note": 1, "video": 1}


def test_a_field_of_objects_is_lost_rather_than_given_to_the_wrong_one(tmp_path):
    corners = "<bndbox><xmin>1</xmin><ymin>1</ymin><xmax>20</xmax><ymax>20</ymax></bndbox>"
    objects = "".join(f"<object><name>cat</name><track>{n}</track>{corners}</object>" for n in (7, 8))
    labels = write(tmp_path / "source/labels/0.xml", f"<annotation><filename>0.jpg</filename>{objects}</annotation>")
    job = Job(write_photos(tmp_path / "source/photos", ["0.jpg"]), labels, keep_columns=("track",))
    saved = save(job, "fixed.csv")
    assert (saved.unused, [row[-1] for row in rows_of(saved)]) == ([], ["track", "7", "8"])
    saved = save(replace(job, edits={"0.jpg": {"boxes": [{"source": 1}, {"source": 0}]}}), "swapped.csv")
    assert (saved.unused, [row[-1] for row in rows_of(saved)]) == ([("track", 1)], ["track", "", ""])


def test_coco_keeps_the_group_as_a_field_of_its_image(tmp_path):
    rows = ["file,class,xmin,ymin,xmax,ymax,video,dose", "0.jpg,cat,1,2,30,40,007,1.50"]
    saved = save(table_job(tmp_path, *rows, group_column="video", keep_columns=("dose",)), "fixed.json")
    [image] = json.loads(saved.path.read_text())["images"]
    assert (saved.unused, image["video"], image["dose"]) == ([], "007", 1.5)


@pytest.mark.parametrize(
    ("task", "reason"),
    [("segmentation", "export the records"), ("pairs", "export the records"), ("unlabelled", "no labels")],
)
def test_labels_that_no_label_file_holds_are_refused_with_a_way_out(tmp_path, task, reason):
    images, masks = masked(tmp_path / "source")
    with pytest.raises(StudioError, match=reason):
        save(Job(images, None if task == "unlabelled" else masks, task=task), "fixed.csv")
    assert not (tmp_path / "fixed.csv").exists()
