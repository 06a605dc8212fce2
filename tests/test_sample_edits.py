"""A job's `edits` replace the labels and splits of single samples, and TensorFlow reads the result."""

import csv
import json
import math
from dataclasses import replace

import numpy as np
import pytest

from making import by_name, codes, encoded, exif, json_here, photo, run_here, tf_records, write, write_photos
from tfrecord_studio.core import Job, Refused, StudioError, UsageError, check, convert, load_job, save_job, verify
from tfrecord_studio.core.model.job_file import NeedsJobFile, command_line

NAMES = ["a.jpg", "b.jpg", "c.jpg", "new.jpg"]
BOXES = (
    "file,class,xmin,ymin,xmax,ymax\na.jpg,cat,1,2,30,40\na.jpg,dog,5,5,9,9\nb.jpg,dog,1,2,30,40\nc.jpg,cat,2,2,20,20\n"
)
CLASSES = "file,label\na.jpg,cat\nb.jpg,dog\nc.jpg,cat\n"
DRAWN = {"name": "owl", "xmin": 10, "ymin": 20, "xmax": 60, "ymax": 44}


@pytest.fixture
def job(tmp_path):
    """Makes a job over four images of 64×48, of which the labels leave out new.jpg."""

    def make(table, edits, labels="labels.csv", **options):
        images = write_photos(tmp_path / "in", NAMES)
        return Job(images, write(tmp_path / labels, table), tmp_path / "out", edits=edits, **options)

    return make


def written(job):
    report = convert(job)
    return report, by_name(tf_records(job.output))


def boxes_of(record):
    width, height = record["image/width"][0], record["image/height"][0]
    sides = (("xmin", width), ("ymin", height), ("xmax", width), ("ymax", height))
    columns = [[round(value * side, 2) for value in record[f"image/object/bbox/{key}"]] for key, side in sides]
    return list(zip([name.decode() for name in record["image/object/class/text"]], *columns, strict=True))


def classes_of(report, name):
    checked = report._checked
    (sample,) = [checked[index].sample for index in range(len(checked)) if checked[index].sample.name == name]
    return [label.name for label in sample.labelled]


def names_by_split(report):
    return {file.split: sorted(by_name(tf_records(file.path))) for file in report.files}


def test_boxes_are_changed_drawn_and_deleted_and_each_is_accounted_for(job):
    edits = {
        "a.jpg": {"boxes": [{"source": 1, "name": "cat", "xmax": 19}, DRAWN]},
        "b.jpg": {"boxes": []},
        "new.jpg": {"boxes": [DRAWN]},
    }
    edited = job(BOXES, edits, strict=True)
    report, records = written(edited)
    assert {name: boxes_of(record) for name, record in records.items()} == {
        "a.jpg": [("cat", 5, 5, 19, 9), ("owl", 10, 20, 60, 44)],
        "b.jpg": [],
        "c.jpg": [("cat", 2, 2, 20, 20)],
        "new.jpg": [("owl", 10, 20, 60, 44)],
    }
    assert (report.classes, records["a.jpg"]["image/object/class/label"]) == ({"cat": 1, "dog": 2, "owl": 3}, [1, 3])
    assert (report.total, tuple(report.boxes)) == (4, (6, 4, 2))
    with open(edited.output / "problems.csv", encoding="utf-8-sig") as file:
        listed = [(row["code"], row["image"], row["line"]) for row in csv.DictReader(file)]
    assert [row[1:] for row in listed if row[0] == "box-deleted"] == [("a.jpg", "2"), ("b.jpg", "4")]
    assert [row[1] for row in listed if row[0] == "sample-edited"] == ["a.jpg", "b.jpg", "new.jpg"]
    assert "image-unlabelled" not in codes(report)
    assert json.loads((edited.output / "manifest.json").read_bytes())["options"]["edits"] == edits
    assert verify(edited.output, Job(edited.images)).verified
    assert not verify(edited.output, replace(edited, edits={"b.jpg": {"boxes": [DRAWN]}})).verified


def test_an_unlabelled_image_without_boxes_is_written_as_background(job):
    assert boxes_of(written(job(BOXES, {"new.jpg": {"boxes": []}}))[1]["new.jpg"]) == []


def test_pixels_mix_with_fractions_and_follow_resizing(tmp_path):
    write_photos(tmp_path / "images", ["a.jpg"])
    write(tmp_path / "labels" / "a.txt", "0 0.5 0.5 0.5 0.5\n0 0.25 0.25 0.25 0.25\n")
    write(tmp_path / "labels" / "classes.txt", "cat\n")
    edits = {"a.jpg": {"boxes": [{"source": 0, "xmax": 60}, {"source": 1}, DRAWN]}}
    _, records = written(Job(tmp_path / "images", tmp_path / "labels", tmp_path / "out", resize=(32, 24), edits=edits))
    assert boxes_of(records["a.jpg"]) == [("cat", 8, 6, 30, 18), ("cat", 4, 3, 12, 9), ("owl", 5, 10, 30, 22)]


def test_corners_are_of_the_upright_image_when_the_labels_are_of_the_stored_one(tmp_path):
    # Upright, it is 48 wide and 64 high, and the box is at (8, 1, 46, 30).
    write(tmp_path / "in" / "a.jpg", encoded(photo(), exif=exif(6)))
    labels = write(tmp_path / "labels.csv", "file,class,xmin,ymin,xmax,ymax\na.jpg,cat,1,2,30,40\n")
    edits = {"a.jpg": {"boxes": [{"source": 0, "ymax": 60}, DRAWN | {"xmax": 40}]}}
    _, records = written(Job(tmp_path / "in", labels, tmp_path / "out", stored_frame=True, edits=edits))
    assert boxes_of(records["a.jpg"]) == [("cat", 8, 1, 46, 60), ("owl", 10, 20, 40, 44)]


def test_a_source_box_keeps_its_flags_and_its_area_follows_its_size(job):
    coco = {
        "images": [{"id": 1, "file_name": "a.jpg", "width": 64, "height": 48}],
        "categories": [{"id": 5, "name": "cat"}],
        "annotations": [
            {"id": 1, "image_id": 1, "category_id": 5, "bbox": [0, 0, 10, 10], "area": 60, "iscrowd": 1},
            {"id": 2, "image_id": 1, "category_id": 5, "bbox": [20, 0, 10, 10], "area": 70, "iscrowd": 0},
        ],
    }
    edits = {"a.jpg": {"boxes": [{"source": 1, "name": "ant"}, {"source": 0, "xmax": 20}, DRAWN]}}
    record = written(job(json.dumps(coco), edits, "labels.json"))[1]["a.jpg"]
    assert (record["image/object/is_crowd"], record["image/object/area"]) == ([0, 1, 0], [70, 120, 1200])
    assert record["image/object/class/label"] == [6, 5, 7]


def test_a_source_box_stays_difficult(job):
    corners = "<bndbox><xmin>1</xmin><ymin>1</ymin><xmax>9</xmax><ymax>9</ymax></bndbox>"
    voc = f"<annotation><filename>a.jpg</filename><object><name>cat</name><difficult>1</difficult>{corners}</object></annotation>"
    edits = {"a.jpg": {"boxes": [DRAWN, {"source": 0, "name": "dog", "ymax": 30}]}}
    assert written(job(voc, edits, "a.xml"))[1]["a.jpg"]["image/object/difficult"] == [0, 1]


def test_classes_and_texts_are_replaced_and_given_to_unlabelled_images(job):
    report, records = written(job(CLASSES, {"a.jpg": {"classes": ["ant"]}, "new.jpg": {"classes": ["dog"]}}))
    ids = {name: record["image/class/label"] for name, record in records.items()}
    assert (ids, report.classes) == (
        {"a.jpg": [2], "b.jpg": [1], "c.jpg": [0], "new.jpg": [1]},
        {"cat": 0, "dog": 1, "ant": 2},
    )

    texts = job(CLASSES, {"a.jpg": {"text": "停 STOP"}, "new.jpg": {"text": "go"}}, task="ocr", overwrite=True)
    transcripts = {name: record["image/transcript"][0].decode() for name, record in written(texts)[1].items()}
    assert transcripts == {"a.jpg": "停 STOP", "b.jpg": "dog", "c.jpg": "cat", "new.jpg": "go"}
    assert "停" in (texts.output / "charset.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("table", "options", "edit", "fault"),
    [
        (CLASSES.replace("a.jpg,cat", "a.jpg,"), {}, {"classes": ["cat"]}, "label-blank"),
        (CLASSES + "a.jpg,dog\n", {}, {"classes": ["cat"]}, "label-conflict"),
        (CLASSES + "a.jpg,dog\n", {"task": "ocr"}, {"text": "cat"}, "label-conflict"),
        (BOXES.replace("a.jpg,cat", "a.jpg,"), {}, {"boxes": [{"source": 0, "name": "cat"}]}, "box-unnamed"),
        (BOXES.replace("1,2,30,40", "1,2,1,40", 1), {}, {"boxes": [{"source": 0, "xmax": 9}]}, "box-empty"),
        (BOXES.replace("5,5,9,9", "5,5,9,x"), {}, {"boxes": [{"source": 0}]}, "row-unreadable"),
        (BOXES.replace("a.jpg,cat", "a.jpg,cta"), {"label_map": "cat\ndog\n"}, {"boxes": [{"source": 0, "name": "cat"}]}, "class-unknown"),
    ],
)  # fmt: skip
def test_an_edit_mends_what_it_replaces(job, tmp_path, table, options, edit, fault):
    if "label_map" in options:
        options = {"label_map": write(tmp_path / "map.txt", options["label_map"])}
    assert fault in codes(check(job(table, {}, **options)))
    report = check(job(table, {"a.jpg": edit}, strict=True, **options))
    assert (report.written, fault in codes(report)) == (3, False)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ["dog", "cat", "owl"]),
        ({"rename_classes": {"cat": "猫", "owl": "dog"}}, ["dog", "猫", "dog"]),
        ({"rename_classes": {"cat": "dog", "dog": "cat"}}, ["cat", "dog", "owl"]),
        ({"drop_classes": ["cat"]}, ["dog", "owl"]),
        ({"drop_classes": ["owl"]}, ["dog", "cat"]),
        ({"drop_classes": ["bird"], "rename_classes": {"owl": "bird"}}, ["dog", "cat"]),
        ({"relabel": {"a.jpg": "emu"}}, ["emu", "cat", "owl"]),
        ({"relabel": {"a.jpg": "emu"}, "drop_classes": ["emu"]}, ["cat", "owl"]),
    ],
)
def test_renames_drops_and_relabelling_combine_with_edits(job, options, expected):
    report = check(job(BOXES, {"a.jpg": {"boxes": [{"source": 1}, {"source": 0, "name": "cat"}, DRAWN]}}, **options))
    assert classes_of(report, "a.jpg") == expected
    assert "wrong-usage" not in codes(report)


def test_an_image_that_an_edit_labels_can_be_left_out(job):
    report = check(job(CLASSES, {"new.jpg": {"classes": ["dog"]}}, leave_out=["new.jpg"]))
    assert (report.total, report.written, codes(report)) == (4, 3, ["left-out"])


def test_slices_write_each_sample_once_and_agree_on_the_classes(job):
    whole = job(CLASSES, {"a.jpg": {"classes": ["emu"]}, "new.jpg": {"classes": ["ant"]}})
    first, second = check(replace(whole, count=2)), check(replace(whole, start=2, count=2))
    assert (first.written, second.written, classes_of(second, "new.jpg")) == (2, 2, ["ant"])
    assert first.classes == second.classes == check(whole).classes


def test_namesakes_are_told_apart_by_the_split_of_their_labels(job):
    table = "file,label,split\na.jpg,cat,train\na.jpg,cat,val\nb.jpg,dog,train\n"
    report = convert(job(table, {"a.jpg@val": {"classes": ["dog"], "split": "test"}, "a.jpg": {"split": "x"}}))
    assert names_by_split(report) == {"train": ["a.jpg", "b.jpg"], "test": ["a.jpg"]}
    assert tf_records(report.files[1].path)[0]["image/class/text"] == [b"dog"]
    (stale,) = [problem for problem in report.problems if problem.code == "edit-stale"]
    assert "“a.jpg”" in stale.message and "Several samples" in stale.message


def test_a_moved_sample_stays_when_the_job_splits_anew_and_only_its_copy_follows(tmp_path):
    images = write_photos(tmp_path / "in", [f"{kind}/{number}.jpg" for kind in "xy" for number in range(6)])
    write(images / "x" / "copy.jpg", (images / "x" / "0.jpg").read_bytes())
    plain = Job(images, output=tmp_path / "out", split={"train": 50, "val": 50}, overwrite=True)
    before = names_by_split(convert(plain))
    moved = before["train"][-1]
    after = names_by_split(convert(replace(plain, edits={"x/0.jpg": {"split": "hard"}, moved: {"split": "val"}})))
    assert after["hard"] == ["x/0.jpg", "x/copy.jpg"]
    assert set(after["val"]) == {*before["val"], moved} - set(after["hard"])
    assert set(after["train"]) == set(before["train"]) - {moved, *after["hard"]}


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ({"box": []}, "unknown field `box`"),
        ({"boxes": [{"source": 0, "x": 1}]}, "unknown field `x`"),
        ({"classes": "cat"}, "Expected `array"),
        ({"text": 7}, "Expected `str"),
        ({"text": "\udc80"}, "surrogate"),
        ({"text": object()}, "Unexpected `object`"),
        ("cat", "Expected `object`"),
        ({}, "none of"),
        ({"boxes": [DRAWN | {"xmin": math.nan}]}, "finite"),
        ({"boxes": [{"source": 0, "ymax": math.inf}]}, "finite"),
        ({"boxes": [{"name": "cat", "xmin": 1}]}, "needs a name, xmin"),
        ({"boxes": [{"source": -1}]}, "counted from 0"),
        ({"boxes": [{"source": True}]}, "Expected `int"),
        ({"classes": [" "]}, "blank"),
        ({"split": "../Val"}, "“../Val”"),
    ],
)
def test_a_wrong_edit_is_refused_with_its_key(edit, words):
    with pytest.raises(UsageError, match=r"“street/7\.jpg”") as raised:
        Job("images", edits={"street/7.jpg": edit})
    assert words in str(raised.value)


@pytest.mark.parametrize(
    ("table", "edits", "code", "words"),
    [
        (BOXES, {"a.jpg": {"boxes": [{"source": 2, "name": "ant"}]}}, "edit-stale", "the labels have 2 boxes"),
        (BOXES, {"new.jpg": {"boxes": [{"source": 0}]}}, "edit-stale", "the labels have 0 boxes"),
        (BOXES, {"a.jpg": {"text": "x"}}, "edit-stale", "this task takes “boxes”"),
        (CLASSES, {"a.jpg": {"classes": ["ant", "bee"]}}, "edit-stale", "several classes"),
        (CLASSES, {"gone.jpg": {"classes": ["ant"]}}, "wrong-usage", "no image has this name"),
    ],
)
def test_an_edit_that_does_not_fit_is_reported_and_stops_a_strict_job(job, table, edits, code, words):
    report = check(job(table, edits))
    (problem,) = [problem for problem in report.problems if problem.code == code]
    assert [problem.image] == list(edits) and words in problem.message
    assert (report.written, list(report.classes), "sample-edited" in codes(report)) == (3, ["cat", "dog"], False)
    with pytest.raises(Refused):
        check(job(table, edits, strict=True))


def test_a_split_alone_does_not_label_an_image(job):
    report = check(job(CLASSES, {"new.jpg": {"split": "val"}}))
    assert [(problem.image, "only a split" in problem.message) for problem in report.problems] == [("new.jpg", True)]


def test_numbers_may_come_from_numpy():
    box = {"source": np.int64(1), "xmin": np.float32(1.5), "ymin": np.float64(2)}
    assert Job("images", edits={"a": {"boxes": (box,)}}).edits == {
        "a": {"boxes": [{"source": 1, "xmin": 1.5, "ymin": 2}]}
    }


def test_the_command_applies_a_job_files_edits(job, tmp_path):
    edited = job(BOXES, {"a.jpg": {"boxes": [{"source": 0}, DRAWN], "split": "val"}, "b.jpg": {"boxes": []}})
    path = tmp_path / "job.toml"
    save_job(edited, path)
    assert path.read_text().startswith("version = 2\n") and load_job(path) == edited
    status, report = json_here("convert", "--job", path)
    assert (status, report["boxes"]) == (0, {"total": 5, "written": 3, "dropped": 2})
    assert boxes_of(tf_records(report["files"][1]["path"])[0]) == [("cat", 1, 2, 30, 40), ("owl", 10, 20, 60, 44)]

    with pytest.raises(NeedsJobFile):
        command_line(edited)
    assert "convert --job " in command_line(edited, path)
    with pytest.raises(UsageError, match=r"job\.toml.*“a\.jpg”"):
        load_job(write(path, path.read_text().replace("source", "sauce")))


def test_where_labels_are_numbers_a_new_number_is_its_own_id(job):
    edits = {"a.jpg": {"classes": ["3"]}, "new.jpg": {"classes": ["owl"]}}
    _, records = written(job("file,label\na.jpg,0\nb.jpg,5\nc.jpg,0\n", edits, relabel={"c.jpg": "6"}))
    assert [records[name]["image/class/label"] for name in NAMES] == [[3], [5], [6], [7]]


def test_spaces_around_an_edited_class_make_no_second_class(job):
    report, _ = written(job(CLASSES, {"b.jpg": {"classes": [" cat "]}}))
    assert report.classes == {"cat": 0, "dog": 1}


def test_box_edits_are_never_applied_to_the_corrected_labels_that_have_them_already(job, tmp_path):
    edited = job(BOXES, {"a.jpg": {"boxes": [{"source": 1}]}})
    convert(edited)
    check(edited, save_labels=tmp_path / "corrected.csv")
    with pytest.raises(StudioError, match="Name the labels") as refusal:
        check(replace(edited, labels=()))
    assert refusal.value.problem.code == "labels-ambiguous"
    for labels in ("labels.csv", "corrected.csv"):
        status, result = json_here("verify", edited.output, "--images", edited.images, "--labels", tmp_path / labels)
        assert status == 0 and "edit-stale" not in json.dumps(result)


def test_verify_says_whether_it_has_applied_edits(job, tmp_path):
    edited = job(BOXES, {"a.jpg": {"boxes": [{"source": 1}]}})
    convert(edited)
    check(edited, save_labels=tmp_path / "corrected.csv")
    for labels, ending in (("labels.csv", "the labels with their edits.\n"), ("corrected.csv", "the labels.\n")):
        printed = run_here("verify", edited.output, "--images", edited.images, "--labels", tmp_path / labels).stdout
        assert printed.endswith(ending)
