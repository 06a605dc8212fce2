"""What findings do to a job: its splits, what it drops, its reports, and the same on its records."""

import csv
import json
from dataclasses import replace

import pytest
from PIL import Image, ImageOps

from making import by_name, encoded, json_here, run_command, scene, tf_records, write
from tfrecord_studio.core import Job, UsageError, check, convert, inspect, verify

NEAR = ["near-duplicates"]


def dataset(folder, rows, header="image,label", **options):
    """Each row is a name, its labels, and the image. `3/small` is scene 3 at half its size."""
    changes = {"": lambda image: image, "small": lambda image: image.reduce(2), "mirror": ImageOps.mirror}
    for name, _, recipe in rows:
        seed, *steps = recipe.split("/")
        image = scene(int(seed))
        for step in steps:
            image = changes[step](image)
        write(folder / "images" / name, encoded(image, quality=90))
    labels = write(folder / "labels.csv", "".join([f"{header}\n", *(f"{name},{label}\n" for name, label, _ in rows)]))
    return Job(folder / "images", labels, folder / "records", **options)


def causes(report, code):
    return [problem.image for problem in report.problems if problem.code == code]


TWO_GROUPS = [
    ("a-small.jpg", "cat", "1/small"),
    ("a.jpg", "cat", "1"),
    ("b.jpg", "dog", "2"),
    ("b-small.jpg", "cat", "2/small"),
    ("b-mirror.jpg", "dog", "2/mirror/small"),
    ("c.jpg", "dog", "3"),
]


def test_nothing_is_searched_unless_asked_for(tmp_path):
    report = check(dataset(tmp_path, TWO_GROUPS))
    assert (report.near_duplicates, report.suspects, list(report.problems)) == (None, None, [])
    assert not {"near_duplicates", "suspects"} & report.to_json().keys()


def test_groups_are_listed_with_the_largest_first_and_nothing_is_dropped(tmp_path):
    report = check(dataset(tmp_path, TWO_GROUPS, find=NEAR))
    first, second = report.near_duplicates
    assert first == ["a.jpg", "a-small.jpg"]
    assert (second[0], sorted(second[1:])) == ("b.jpg", ["b-mirror.jpg", "b-small.jpg"])
    assert causes(report, "image-near-duplicate") == ["a-small.jpg", "b-mirror.jpg"]
    assert causes(report, "duplicate-conflict") == ["b-small.jpg"]
    assert report.written == 6


def test_dropping_keeps_the_largest_and_a_group_that_disagrees_whole(tmp_path):
    job = dataset(tmp_path, TWO_GROUPS, drop_near_duplicates=True)
    report = convert(job)
    assert sorted(by_name(tf_records(job.output))) == ["a.jpg", "b-mirror.jpg", "b-small.jpg", "b.jpg", "c.jpg"]
    assert (report.total, report.written, len(report.near_duplicates)) == (6, 5, 2)
    assert causes(report, "left-out") == ["a-small.jpg"]
    assert causes(report, "duplicate-conflict") == ["b-small.jpg"]
    assert verify(job.output, Job(job.images)).verified


def test_edits_decide_which_is_best_and_whether_a_group_agrees(tmp_path):
    job = dataset(tmp_path, TWO_GROUPS, drop_near_duplicates=True, leave_out=["a.jpg"], relabel={"b-small.jpg": "dog"})
    convert(job)
    assert sorted(by_name(tf_records(job.output))) == ["a-small.jpg", "b.jpg", "c.jpg"]


@pytest.mark.parametrize(
    ("header", "task", "same", "other"),
    [
        ("image,text", "ocr", "STOP", "SHOP"),
        ("image,age", "regression", "1.5", "2.5"),
        ("image,class,xmin,ymin,xmax,ymax", "detection", "cat,5,5,50,50", "dog,5,5,50,50"),
    ],
)
def test_labels_of_every_kind_can_disagree(tmp_path, header, task, same, other):
    rows = [("a.jpg", same, "1"), ("a2.jpg", same, "1/small"), ("b.jpg", same, "2"), ("b2.jpg", other, "2/small")]
    report = check(dataset(tmp_path, rows, header, task=task, drop_near_duplicates=True))
    assert (causes(report, "left-out"), causes(report, "duplicate-conflict")) == (["a2.jpg"], ["b2.jpg"])


def test_exact_copies_are_in_their_group_and_reported_once(tmp_path):
    rows = [("small.jpg", "cat", "1/small"), ("a.jpg", "cat", "1"), ("copy.jpg", "cat", "1")]
    job = dataset(tmp_path, rows, find=NEAR)
    report = check(job)
    assert report.near_duplicates == [["a.jpg", "copy.jpg", "small.jpg"]]
    assert [(problem.code, problem.image) for problem in report.problems] == [
        ("image-duplicate", "copy.jpg"),
        ("image-near-duplicate", "small.jpg"),
    ]
    for drops_exact in (False, True):
        report = check(replace(job, drop_near_duplicates=True, drop_duplicates=drops_exact))
        assert sorted(causes(report, "left-out")) == ["copy.jpg", "small.jpg"]
        assert len(report.problems) == 2


@pytest.mark.parametrize("seed", range(3))
def test_a_new_split_keeps_each_group_on_one_side(tmp_path, seed):
    recipes = {"": "", "-small": "/small", "-mirror": "/mirror"}
    rows = [(f"{n}{suffix}.jpg", "cat", f"{n}{steps}") for n in range(10) for suffix, steps in recipes.items()]
    report = convert(dataset(tmp_path, rows, find=NEAR, split={"train": 50, "val": 50}, seed=seed))
    train, val = ({name[0] for name in by_name(tf_records(file.path))} for file in report.files)
    assert (len(train), len(val), train & val) == (5, 5, set())


def test_a_group_across_the_labels_own_splits_is_a_leak_in_the_dataset_and_in_its_records(tmp_path):
    rows = [("a.jpg", "cat,train", "1"), ("a2.jpg", "cat,val", "1/small"), ("b.jpg", "dog,val", "2")]
    job = dataset(tmp_path, rows, "image,label,split", find=NEAR)
    [leak] = [problem for problem in convert(job).problems if problem.code == "split-leak"]
    assert (leak.image, leak.message) == ("a2.jpg", "It is in val, and looks the same as “a.jpg” in train.")
    audited = inspect(job.output, find=NEAR)
    assert audited.near_duplicates == [["a.jpg", "a2.jpg"]]
    assert [problem.message for problem in audited.problems if problem.code == "split-leak"] == [leak.message]
    assert audited.verified
    assert causes(check(replace(job, split={"train": 1, "val": 1})), "split-leak") == []
    assert causes(check(replace(job, drop_near_duplicates=True)), "split-leak") == []


def test_a_leak_is_reported_when_an_exact_copy_of_a_smaller_version_crosses(tmp_path):
    rows = [("a.jpg", "cat,train", "1"), ("b.jpg", "cat,val", "1/small"), ("c.jpg", "cat,val", "1/small")]
    assert causes(check(dataset(tmp_path, rows, "image,label,split", find=NEAR)), "split-leak") == ["b.jpg", "c.jpg"]


def test_records_of_raw_pixels_are_searched(tmp_path):
    job = dataset(tmp_path, TWO_GROUPS, layout="raw", resize=(96, 72), shuffle=False)
    convert(job)
    assert sorted(map(len, inspect(job.output, find=NEAR).near_duplicates)) == [2, 3]


def test_saved_labels_lack_the_dropped_copies(tmp_path):
    check(dataset(tmp_path, TWO_GROUPS, drop_near_duplicates=True), save_labels=tmp_path / "fixed.csv")
    with (tmp_path / "fixed.csv").open(encoding="utf-8-sig") as file:
        assert [row[0] for row in csv.reader(file)][1:] == [name for name, _, _ in TWO_GROUPS[1:]]


def test_a_poor_image_is_noted_and_written_unless_it_is_left_out(tmp_path):
    job = dataset(tmp_path, [(f"{n}.jpg", "cat", str(n)) for n in range(4)], find=["quality"], strict=True)
    write(job.images / "2.jpg", encoded(Image.new("RGB", (320, 240), "grey")))
    report = convert(job)
    assert (report.written, causes(report, "image-blank"), report.near_duplicates) == (4, ["2.jpg"], None)
    assert causes(check(replace(job, leave_out=["2.jpg"])), "image-blank") == []
    assert [problem.code for problem in inspect(job.output, find=["quality"]).problems] == ["image-blank"]


def test_the_commands_print_groups_and_take_the_flag_twice(tmp_path):
    job = dataset(tmp_path, TWO_GROUPS[:2] + TWO_GROUPS[5:])
    finding = ["--find", "quality", "--find", "near-duplicates"]
    finished = run_command("convert", job.images, "--labels", *job.labels, "-o", job.output, *finding)
    assert "  a.jpg, a-small.jpg\n" in finished.stdout
    assert "Poor images: none" in finished.stdout
    assert json.loads((job.output / "manifest.json").read_bytes())["options"]["find"] == ["quality", "near-duplicates"]
    status, result = json_here("inspect", job.output, "--find", "quality, near-duplicates")
    assert (status, result["near_duplicates"]) == (0, [["a.jpg", "a-small.jpg"]])
    assert json_here("inspect", job.output, "--quick", *finding)[0] == 2


def test_an_unknown_kind_is_refused_with_the_known_ones(tmp_path):
    with pytest.raises(UsageError, match="near-duplicates, quality, wrong-labels"):
        inspect(tmp_path, find=["duplicates"])
