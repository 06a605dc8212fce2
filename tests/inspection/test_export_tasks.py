"""Class masks, target images, values, kept columns and bare images come back from their export."""

import csv
import json

import numpy as np
import pytest
from making_masks import CLASS_MASK, blocks, coco_object, mask_png, masked, tf_class_mask, write_coco
from PIL import Image
from records.foreign import jpeg, write_records

from making import codes, encoded, photo, tf_records, write, write_photos
from tfrecord_studio.core import Job, StudioError, convert, export

NAMES = [f"{number}.jpg" for number in range(4)]


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def contents(report):
    """What TensorFlow reads in each split. A name gains the folders of the export."""
    return {
        (file.split, record.pop("image/filename")[0].rpartition(b"/")[2]): record
        for file in report.files
        for record in tf_records(file.path)
    }


def round_trip(folder, images, labels, again=None, kind="csv", **options):
    """Convert, export and convert again. Returns the two conversions' reports."""
    first = convert(Job(images, labels, folder / "records", **options))
    report = export(folder / "records", folder / "export" / "out", kind)
    assert (report.unused, codes(report)) == ([], [])
    second = convert(Job(folder / "export" / "out", output=folder / "again", **(again or {})))
    assert contents(second) == contents(first)
    return first, second


def table_job(folder, *lines):
    return write_photos(folder / "images", NAMES), write(folder / "labels.csv", "\n".join(lines))


def exported_rows(folder):
    return list(csv.reader((folder / "export/out/labels.csv").read_text("utf-8-sig").splitlines()))


@pytest.mark.parametrize("kind", ["csv", "masks"])
def test_class_masks_come_back_with_their_names_and_splits(tmp_path, kind):
    names = write(tmp_path / "names.txt", "ground\ncat\ndog\nunseen\n")
    options = {"label_map": names, "split": {"train": 50, "val": 50}}
    first, second = round_trip(tmp_path, *masked(tmp_path / "source", 4), kind=kind, **options)
    assert second.classes == first.classes == {"ground": 0, "cat": 1, "dog": 2, "unseen": 3}
    assert sorted(path.name for path in (tmp_path / "export/out").iterdir()) == ["images", "label_map.pbtxt", "masks"]


def test_painted_shapes_come_back_with_their_background_and_crowds(tmp_path):
    objects = [coco_object(5, 5, 20, 20, category=2), coco_object(30, 30, 60, 40, iscrowd=1)]
    labels = write_coco(tmp_path / "labels.json", objects)
    first, second = round_trip(tmp_path, write_photos(tmp_path / "images", ["0.jpg"]), labels, task="segmentation")
    assert second.classes == {"background": 0, **first.classes}


@pytest.mark.parametrize("stored", [lambda mask: mask_png(mask, palette=True), np.ndarray.tobytes])
def test_foreign_class_masks_become_png_files_of_the_same_values(tmp_path, stored):
    record = {"image/encoded": jpeg(), "image/filename": "a/b.jpg", CLASS_MASK: stored(blocks())}
    assert export(write_records(tmp_path / "a", [record]), tmp_path / "out").unused == []
    assert np.array_equal(Image.open(tmp_path / "out/masks/a/b.png"), blocks())
    convert(Job(tmp_path / "out", output=tmp_path / "again"))
    assert np.array_equal(tf_class_mask(tf_records(tmp_path / "again")[0]), blocks())


def test_a_mask_keeps_to_its_image_when_that_is_renamed_and_a_broken_one_is_listed(tmp_path):
    masks = [mask_png(blocks()), mask_png(blocks(values=(3, 4))), mask_png(blocks())[:20]]
    records = [{"image/encoded": jpeg(), "image/filename": "../a.jpg", CLASS_MASK: mask} for mask in masks]
    report = export(write_records(tmp_path / "a", records), tmp_path / "out")
    assert files_in(tmp_path / "out/masks") == ["a-2.png", "a.png"]
    assert (tmp_path / "out/masks/a-2.png").read_bytes() == masks[1]
    assert ("export-incomplete" in codes(report), dict(report.unused)) == (True, {CLASS_MASK: 1})


def test_a_mask_beside_an_images_class_is_exported_too(tmp_path):
    records = [{"image": jpeg(n), "label": n % 2, "segmentation_mask": mask_png(blocks())} for n in range(4)]
    path = write_records(tmp_path / "a", records)
    assert export(path, tmp_path / "out").unused == []
    assert len(files_in(tmp_path / "out/masks")) == 4
    assert convert(Job(tmp_path / "out", output=tmp_path / "again")).task == "classification"
    assert export(path, tmp_path / "folders", "folders").unused == [("segmentation_mask", 4)]


def test_pairs_come_back(tmp_path):
    for number in range(4):
        write(tmp_path / "large" / f"{number}.png", encoded(photo(128, 96, number), "PNG"))
    images = write_photos(tmp_path / "small", NAMES)
    round_trip(tmp_path, images, tmp_path / "large", task="pairs", split={"train": 50, "val": 50})


def test_unlabelled_images_are_exported_alone(tmp_path):
    images = write_photos(tmp_path / "photos", NAMES)
    round_trip(tmp_path, images, None, {"task": "unlabelled"}, task="unlabelled", split={"train": 50, "val": 50})
    assert all(name.endswith(".jpg") for name in files_in(tmp_path / "export/out"))


def test_values_come_back_unasked_under_their_names(tmp_path):
    rows = ["file,age,angle", "0.jpg,31,-0.25", "1.jpg,7,1e-9", "2.jpg,31,-3e20", "3.jpg,64,0.1"]
    round_trip(tmp_path, *table_job(tmp_path, *rows), target_columns=("age", "angle"))
    assert exported_rows(tmp_path)[0] == ["filename", "age", "angle"]


def test_kept_columns_come_back_with_their_types_and_stay_text(tmp_path):
    rows = [
        "file,label,=site,age,dose",
        "0.jpg,cat,007,3,0.5",
        "1.jpg,dog,=A1,,2",
        "2.jpg,cat,a,4,1",
        "2.jpg,cat,b,4,1",
    ]
    options = {"keep_columns": ("=site", "age", "dose")}
    round_trip(tmp_path, *table_job(tmp_path, *rows), options, **options)
    header, *cells = exported_rows(tmp_path)
    assert header == ["filename", "label", "'=site", "age", "dose"]
    assert ["1.jpg", "dog", "'=A1", "", "2.0"] in cells


def test_a_kept_column_of_boxes_has_a_cell_for_each(tmp_path):
    rows = ["file,class,xmin,ymin,xmax,ymax,pose,site", "0.jpg,cat,1,2,30,40,sit,n", "0.jpg,dog,5,6,20,20,run,n"]
    convert(Job(*table_job(tmp_path, *rows), tmp_path / "records", keep_columns=("pose", "site")))
    assert export(tmp_path / "records", tmp_path / "export/out").unused == []
    assert [row[-2:] for row in exported_rows(tmp_path)] == [["pose", "site"], ["sit", "n"], ["run", "n"]]
    assert dict(export(tmp_path / "records", tmp_path / "voc", "voc").unused) == {"meta/pose": 1, "meta/site": 1}


def coco_with_fields(folder):
    labels = write_coco(folder / "labels.json", [coco_object(1, 1, 9, 9, area=64, iscrowd=0)])
    document = json.loads(labels.read_text())
    document["images"][0] |= {"frame": 7, "site": "007"}
    return write_photos(folder / "images", ["0.jpg"]), write(labels, json.dumps(document))


def test_kept_fields_come_back_beside_object_masks(tmp_path):
    options = {"masks": True, "keep_columns": ("frame", "site")}
    round_trip(tmp_path, *coco_with_fields(tmp_path), options, "coco", **options)


def test_kept_fields_of_a_segmentation_get_a_table_beside_the_masks(tmp_path):
    convert(Job(*coco_with_fields(tmp_path), tmp_path / "records", task="segmentation", keep_columns=("site",)))
    assert export(tmp_path / "records", tmp_path / "export/out").unused == []
    assert exported_rows(tmp_path) == [["filename", "site"], ["0.jpg", "007"]]
    assert files_in(tmp_path / "export/out/masks") == ["0.png"]


def test_a_kept_column_never_takes_the_title_of_the_label(tmp_path):
    images, labels = table_job(tmp_path, "file,species,label", "0.jpg,cat,x", "1.jpg,dog,y")
    convert(Job(images, labels, tmp_path / "records", keep_columns=("label",)))
    export(tmp_path / "records", tmp_path / "export/out")
    assert sorted(exported_rows(tmp_path)) == [
        ["0.jpg", "cat", "x"],
        ["1.jpg", "dog", "y"],
        ["filename", "label", "meta/label"],
    ]


def test_a_format_of_another_task_is_refused_with_those_that_fit(tmp_path):
    records = write_records(tmp_path / "a", [{"image/encoded": jpeg(), CLASS_MASK: mask_png(blocks())}])
    with pytest.raises(StudioError, match="as masks, not as coco"):
        export(records, tmp_path / "out", "coco")
