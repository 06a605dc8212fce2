"""Corrected labels describe the user's own images, carry every edit, and account for what they do not carry."""

import csv
import json
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from making import by_name, classified, encoded, exif, photo, tf_records, write, write_photos
from tfrecord_studio.core import Job, StudioError, check, convert

BOX_TARGETS = {"coco": "fixed.json", "voc": "fixed", "yolo": "fixed", "csv": "fixed.csv"}
HEADER = "filename,xmin,ymin,xmax,ymax,class"


def save(job, name, kind=None):
    return check(job, save_labels=job.image_folder.parent / name, save_format=kind).saved_labels


def records_by_split(job, output):
    """What TensorFlow reads. A record's number follows the order of the labels, and so is taken out."""
    report = convert(replace(job, output=output))
    splits = {file.split: by_name(tf_records(file.path)) for file in report.files}
    for records in splits.values():
        for record in records.values():
            record.pop("image/source_id", None)
    return splits


def assert_same_records(job, saved, folder, defaults=()):
    """`defaults` are the keys that a format must state for every box, even where the labels did not."""
    expected = records_by_split(job, folder / "with-edits")
    found = records_by_split(Job(job.images, **saved.options), folder / "from-saved")
    assert {split: sorted(names) for split, names in found.items()} == {s: sorted(n) for s, n in expected.items()}
    for split, records in expected.items():
        for name, record in records.items():
            again = {key: value for key, value in found[split][name].items() if key in record or key not in defaults}
            for key in [key for key in record if "/bbox/" in key or key.endswith("/area")]:
                assert again.pop(key) == pytest.approx(record.pop(key), rel=1e-4, abs=1e-4), (name, key)
            assert again == record, name


def turned_photo():
    """Stored 64 wide and 48 high, and upright 48 wide and 64 high."""
    return encoded(photo(64, 48, seed=99), exif=exif(6))


def corners(*values):
    return dict(zip(("xmin", "ymin", "xmax", "ymax"), values, strict=True))


def boxes_job(folder, rows, images=None, header=HEADER, **options):
    names = images if images is not None else dict.fromkeys(row.split(",")[0] for row in rows)
    write_photos(folder / "photos", names)
    return Job(folder / "photos", write(folder / "boxes.csv", "\n".join([header, *rows]) + "\n"), **options)


@pytest.fixture
def street(tmp_path):
    """A dataset with every awkward kind of name, under every kind of edit."""
    rows = [
        "a.jpg,1,2,30,40,cat,train",
        "a.jpg,5.5,6.25,20,21,kitten,train",
        "a.png,2,3,31,41,dog,val",
        "街道/猫 1.jpg,3,4,32,42,猫,train",
        "街道/a.jpg,4,5,33,43,dog,test",
        "other/a.jpg,5,6,34,44,cat,val",
        "other/a.jpg,6,7,35,45,litter,val",
        "turned.jpg,10,5,60,25,dog,train",
        "empty.jpg,,,,,,val",
        "twice.jpg.png,2,2,22,22,dog,val",
        "blurred.jpg,1,1,9,9,cat,train",
        "wrong.jpg,1,1,19,19,cat,train",
    ]
    job = boxes_job(tmp_path, rows, header=f"{HEADER},split")
    write(job.image_folder / "turned.jpg", turned_photo())
    write(job.image_folder / "wrong.png", encoded(photo(seed=50), "PNG"))
    write(job.image_folder / "new.jpg", encoded(photo(seed=51)))
    return replace(
        job,
        stored_frame=True,
        leave_out=["blurred.jpg"],
        relabel={"wrong.jpg": "dog"},
        rename_classes={"kitten": "cat"},
        drop_classes=["litter"],
        class_ids={"dog": 7},
        edits={
            "a.jpg": {"boxes": [{"source": 1, "xmax": 25.5}, {"name": "bus", **corners(2, 2, 12, 12)}]},
            "turned.jpg": {"boxes": [{"source": 0, "name": "cat"}, {"name": "dog", **corners(1, 40, 20, 60)}]},
            "街道/a.jpg": {"split": "val"},
            "街道/猫 1.jpg": {"boxes": [], "split": "test"},
            "new.jpg": {"boxes": [{"name": "猫", **corners(3, 3, 13, 13)}], "split": "test"},
        },
    )


DEFAULT_KEYS = {"coco": ("image/object/area", "image/object/is_crowd"), "voc": ("image/object/difficult",)}


@pytest.mark.parametrize(("kind", "name"), [*BOX_TARGETS.items(), ("coco", "fixed")])
def test_saved_boxes_convert_to_the_same_records_as_the_edits(street, tmp_path, kind, name):
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    saved = save(street, name, kind)
    assert (saved.left_out, saved.not_saved, saved.unused) == (1, 0, [])
    assert saved.needs_options == (kind == "voc")  # Its class ids are in a label map.
    assert all(path.read_bytes() == content for path, content in before.items())
    assert_same_records(street, saved, tmp_path, DEFAULT_KEYS.get(kind, ()))


@pytest.mark.parametrize("kind", ["voc", "yolo"])
@pytest.mark.parametrize("folder", ["images/", "train/images/", "val/", "a/b/c/d/"])
@pytest.mark.parametrize("splits", [("", ""), ("train", "val")])
def test_labels_read_back_wherever_the_images_lie(tmp_path, kind, folder, splits):
    rows = [f"{folder}a.jpg,1,2,30,40,cat,{splits[0]}", f"{folder}b.jpg,1,2,30,40,dog,{splits[1]}"]
    saved = save(boxes_job(tmp_path, rows, header=f"{HEADER},split"), BOX_TARGETS[kind], kind)
    assert (saved.samples, saved.unused, list(saved.problems)) == (2, [], [])


@pytest.mark.parametrize(("kind", "name"), [("ocr", "fixed"), ("csv", "fixed.csv")])
def test_saved_texts_convert_to_the_same_records(tmp_path, kind, name):
    texts = {
        "a.jpg": "=SUM(A1)",
        "a.png": 'say "hi", twice',
        "字/一 二.jpg": "你好 世界",
        "#4.jpg": "007",
        "e.jpg": "x",
    }
    images = write_photos(tmp_path / "photos", texts, size=(96, 24))
    lines = [f"{name}\t{text}\n" for name, text in texts.items()]
    lists = [write(tmp_path / "train.txt", "".join(lines[:3])), write(tmp_path / "val.txt", "".join(lines[3:]))]
    write(images / "new.jpg", encoded(photo(96, 24, seed=9)))
    edits = {"a.png": {"split": "val"}, "#4.jpg": {"text": "008"}, "new.jpg": {"text": "新"}}
    job = Job(images, lists, leave_out=["e.jpg"], edits=edits)
    saved = save(job, name, kind)
    assert (saved.samples, saved.needs_options, saved.unused) == (5, False, [])
    assert_same_records(job, saved, tmp_path)


@pytest.mark.parametrize("several", [False, True])
def test_saved_classes_convert_to_the_same_records(tmp_path, several):
    images = write_photos(tmp_path / "photos", ["a.jpg", "b.jpg", "猫/c.jpg"])
    labels = write(tmp_path / "l.csv", f"file,labels\na.jpg,{'cat;dog' if several else 'cat'}\nb.jpg,dog\n猫/c.jpg,x\n")
    job = Job(
        images,
        labels,
        rename_classes={"x": "猫"},
        class_ids={} if several else {"cat": 9},
        edits={"b.jpg": {"classes": ["dog" if several else "hen"]}},
    )
    assert_same_records(job, save(job, "fixed.csv"), tmp_path)


def test_the_ids_of_several_classes_per_image_are_listed_if_a_table_loses_them(tmp_path):
    images = write_photos(tmp_path / "photos", ["a.jpg", "b.jpg"])
    job = Job(images, write(tmp_path / "l.csv", "file,labels\na.jpg,cat;dog\nb.jpg,cat\n"), class_ids={"dog": 9})
    assert save(job, "fixed.csv").unused == [("class id", 1)]


def test_the_jobs_sizes_and_limits_do_not_change_the_labels(tmp_path):
    job = boxes_job(tmp_path, ["a.jpg,0,2,5,40,cat", "b.jpg,20,2,40,40,cat"], resize=(16, 16), fit="crop")
    saved = save(job, "fixed.csv")
    assert saved.path.read_text("utf-8-sig").splitlines()[1:] == [
        "a.jpg,64,48,cat,0,2,5,40",
        "b.jpg,64,48,cat,20,2,40,40",
    ]


def test_new_splits_are_saved_as_they_would_be_written(tmp_path):
    job = Job(*classified(tmp_path), split={"train": 60, "val": 40}, edits={"0000.jpg": {"split": "test"}})
    assert_same_records(job, save(job, "fixed.csv"), tmp_path)


def coco_job(folder):
    annotation = {"image_id": 1, "category_id": 3, "bbox": [1, 2, 20, 30], "area": 77, "iscrowd": 1}
    document = {
        "images": [{"id": 1, "file_name": "a.jpg", "camera": "left"}],
        "annotations": [annotation | {"segmentation": [[1, 2, 21, 2, 21, 32]]}],
        "categories": [{"id": 3, "name": "猫"}],
    }
    return Job(write_photos(folder / "photos", ["a.jpg"]), write(folder / "in.json", json.dumps(document)))


@pytest.mark.parametrize(
    ("kind", "lost"), [("coco", []), ("csv", ["area"]), ("voc", ["area", "is_crowd"]), ("yolo", ["area", "is_crowd"])]
)
def test_what_a_format_cannot_hold_is_listed(tmp_path, kind, lost):
    saved = save(coco_job(tmp_path), BOX_TARGETS[kind], kind)
    assert dict(saved.unused) == dict.fromkeys([*lost, "camera", "segmentation"], 1)


@pytest.mark.parametrize(("kind", "lost"), [("voc", {}), ("csv", {}), ("coco", {"difficult": 1})])
def test_difficult_is_kept_or_listed(tmp_path, kind, lost):
    job = boxes_job(tmp_path, ["a.jpg,1,2,30,40,cat,1", "b.jpg,1,2,30,40,cat,0"], header=f"{HEADER},difficult")
    assert dict(save(job, BOX_TARGETS[kind], kind).unused) == lost


@pytest.mark.parametrize(
    ("kind", "name", "lost"),
    [("coco", "fixed", {}), ("voc", "fixed", {"split": 1}), ("yolo", "fixed", {"split": 1, "split name": 1})],
)
def test_unusual_splits_are_kept_or_listed(tmp_path, kind, name, lost):
    rows = [f"{split}1.jpg,1,2,30,40,cat,{split}" for split in ("train", "valid", "holdout")]
    assert dict(save(boxes_job(tmp_path, rows, header=f"{HEADER},split"), name, kind).unused) == lost


def test_a_split_in_other_peoples_coco_stays_an_unused_field(tmp_path):
    job = coco_job(tmp_path)
    write(job.label_paths[0], job.label_paths[0].read_text().replace("camera", "split"))
    assert "split" in dict(check(job).unused)


def test_coco_has_all_that_pycocotools_asks_for(tmp_path):
    document = json.loads(save(coco_job(tmp_path), "fixed.json").path.read_text("ascii"))
    assert document["images"] == [{"id": 1, "file_name": "a.jpg", "width": 64, "height": 48}]
    assert document["annotations"] == [
        {"id": 1, "image_id": 1, "category_id": 3, "bbox": [1, 2, 20, 30], "area": 77, "segmentation": [], "iscrowd": 1}
    ]
    assert (document["categories"], document["licenses"]) == ([{"id": 3, "name": "猫", "supercategory": "none"}], [])


@pytest.mark.parametrize("folder", ["", "sub/", "images/", "train/images/"])
def test_ultralytics_finds_the_new_labels_from_the_lists(tmp_path, folder):
    saved = save(boxes_job(tmp_path, [f"{folder}a.jpg,16,12,48,36,cat", f"{folder}b.jpg,,,,,"]), "fixed", "yolo")
    config = yaml.safe_load((saved.path / "data.yaml").read_text("utf-8"))
    assert config == {"train": "train.txt", "val": "train.txt", "nc": 1, "names": ["cat"]}
    found = []
    for line in (saved.path / "train.txt").read_text().splitlines():
        before, _, after = line.replace("./", f"{saved.path}/").rpartition("/images/")
        found.append([float(word) for word in Path(before, "labels", after).with_suffix(".txt").read_text().split()])
    assert found == [[0, 0.5, 0.5, 0.5, 0.5], []]


def test_images_that_ultralytics_cannot_pair_with_their_labels_are_reported(street):
    problems = save(street, "fixed", "yolo").problems
    assert [one.image for one in problems if one.code == "label-saved-unfit"] == ["a.jpg", "a.png", "wrong.jpg"]


def test_voc_leads_to_the_users_image(tmp_path):
    saved = save(boxes_job(tmp_path, ["x/a.jpg,1,2,30,40,cat"]), "fixed", "voc")
    root = ElementTree.parse(saved.path / "annotations/x/a.xml").getroot()
    assert (root.findtext("folder"), root.findtext("filename")) == ("photos/x", "a.jpg")


def test_a_csv_stays_text_in_a_spreadsheet(tmp_path):
    images = write_photos(tmp_path / "photos", ["=a.jpg", "b.jpg"])
    job = Job(images, write(tmp_path / "l.tsv", "file\ttext\n=a.jpg\t@home\nb.jpg\t-1+1\n"))
    with save(job, "fixed.csv").path.open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file))[1:] == [["'=a.jpg", "'@home"], ["b.jpg", "'-1+1"]]


def outcomes(saved):
    return {problem.image: problem.code for problem in saved.problems}


@pytest.mark.parametrize("kind", BOX_TARGETS)
def test_labels_of_missing_and_damaged_images_count_again_once_those_are_back(tmp_path, kind):
    rows = [f"{name},1,2,30,40,cat,64,48" for name in ("a.jpg", "sub/gone.jpg", "cut.jpg")]
    job = boxes_job(tmp_path, rows, ["a.jpg"], header=f"{HEADER},width,height")
    job = replace(job, edits={name: {"boxes": [{"source": 0, "xmax": 50}]} for name in ("sub/gone.jpg", "cut.jpg")})
    write(job.image_folder / "cut.jpg", encoded(photo())[:300])
    saved = save(job, BOX_TARGETS[kind], kind)
    assert outcomes(saved) == dict.fromkeys(["sub/gone.jpg", "cut.jpg"], "label-saved-unchecked")
    write_photos(job.image_folder, ["a.jpg", "sub/gone.jpg", "cut.jpg"])
    assert_same_records(job, saved, tmp_path, DEFAULT_KEYS.get(kind, ()))


def test_labels_that_cannot_be_saved_are_each_reported(tmp_path):
    rows = [
        "a.jpg,1,2,30,40,cat",
        "a.jpg,5,5,5,5,cat",
        "b.jpg,1,2,thirty,40,cat",
        "gone.jpg,1,2,30,40,cat",
        "dropped.jpg,1,2,30,40,dog",
    ]
    saved = save(boxes_job(tmp_path, rows, ["a.jpg", "b.jpg"], drop_classes=["dog"]), "fixed", "yolo")
    assert outcomes(saved) == {"a.jpg": "box-empty", "b.jpg": "label-not-saved", "gone.jpg": "label-not-saved"}
    assert (saved.samples, saved.left_out, saved.not_saved) == (1, 1, 2)


@pytest.mark.parametrize("name", ["../escaped.jpg", "/elsewhere/escaped.jpg", "y/a.jpg"])
def test_a_label_without_an_image_never_leaves_the_folder_or_takes_another_image(tmp_path, name):
    job = boxes_job(tmp_path, ["x/a.jpg,1,2,30,40,cat", f"{name},3,4,9,9,cat"], ["x/a.jpg", "y/other.jpg"])
    saved = save(job, "fixed", "voc")
    assert outcomes(saved) == {name: "label-not-saved"}
    assert list(tmp_path.rglob("*.xml")) == [saved.path / "annotations/x/a.xml"]


def test_edits_that_do_not_apply_are_reported(tmp_path):
    job = boxes_job(tmp_path, ["a.jpg,1,2,30,40,cat"], edits={"a.jpg": {"boxes": [{"source": 5}]}})
    assert outcomes(save(job, "fixed.json")) == {"a.jpg": "edit-stale"}


def test_conflicting_labels_of_a_missing_image_are_not_saved_as_one(tmp_path):
    images, labels = classified(tmp_path, 4)
    write(labels, labels.read_text() + "gone.jpg,cat\ngone.jpg,dog\n")
    assert outcomes(save(Job(images, labels), "fixed.csv")) == {"gone.jpg": "label-not-saved"}


@pytest.mark.parametrize(("kind", "samples"), [("coco", 2), ("csv", 2), ("voc", 1), ("yolo", 1)])
def test_an_image_in_two_splits_is_saved_twice_or_reported(tmp_path, kind, samples):
    job = boxes_job(tmp_path, ["a.jpg,1,2,30,40,cat,train", "a.jpg,3,4,9,9,cat,val"], header=f"{HEADER},split")
    saved = save(job, BOX_TARGETS[kind], kind)
    assert (saved.samples, saved.not_saved, len(saved.problems)) == (samples, 2 - samples, 2 - samples)


def texts_job(folder, texts):
    names = [f"{number}.jpg" for number in range(len(texts))]
    rows = "".join(f'{name},"{text}"\n' for name, text in zip(names, texts, strict=True))
    return Job(write_photos(folder / "photos", names), write(folder / "l.csv", f"file,text\n{rows}"))


def test_a_line_break_is_reported_for_a_list_and_kept_in_a_table(tmp_path):
    job = texts_job(tmp_path, ["one", "two\nlines"])
    assert outcomes(save(job, "fixed.txt")) == {"1.jpg": "label-not-saved"}
    assert_same_records(job, save(job, "fixed.csv"), tmp_path)


def test_labels_that_would_be_mistaken_come_with_the_options_that_read_them(tmp_path):
    job = texts_job(tmp_path, ["12", "7", "12"])
    saved = save(job, "fixed.txt")
    assert saved.arguments()[2:] == ["--format", "list", "--task", "ocr", "--columns", "image,text"]
    assert_same_records(job, saved, tmp_path)


def test_labels_that_do_not_read_back_are_not_published(tmp_path):
    job = texts_job(tmp_path, ["a b c", "d e f"])  # A list with these has its characters joined.
    before = sorted(tmp_path.iterdir())
    with pytest.raises(StudioError, match=r"do not read back.*0\.jpg"):
        save(job, "new/fixed.txt")
    assert sorted(tmp_path.iterdir()) == before
