"""The Convert tab's search and review, as they follow the job and the edits."""

import shutil

import pytest

from making import ROOT, by_name, encoded, scene, shapes, tf_records, write
from tfrecord_studio.core import Job
from tfrecord_studio.core.findings import weights
from tfrecord_studio.core.model.findings import Suspect
from tfrecord_studio.core.model.folders import data_folder
from tfrecord_studio.core.workspace.finding.kept_labels import KeptLabels
from tfrecord_studio.core.workspace.finding.review import KEPT, OPEN, Verdict

LEFT_OUT = Verdict("left-out")


def settle(converting):
    workspace = converting.workspace
    converting.loop.wait(lambda: not (workspace.search.busy or converting.preview.working or workspace.browsing.busy))
    return converting.preview.view


def reviewed(converting, images, labels, **options):
    converting.workspace.open_job(Job(images, labels, find=["wrong-labels"], **options))
    settle(converting)
    return converting.workspace.review


@pytest.fixture
def pairs(tmp_path):
    for number in range(8):
        write(tmp_path / "images" / "cat" / f"{number}.jpg", encoded(scene(number)))
        write(tmp_path / "images" / "cat" / f"{number}-small.jpg", encoded(scene(number).reduce(2)))
    return tmp_path / "images"


@pytest.fixture
def boxes(tmp_path):
    """Each image has three boxes. In 7.jpg the first and the last have the wrong class."""
    images, labels = shapes(tmp_path, 8)
    lines = ["image,xmin,ymin,xmax,ymax,class\n"]
    for name, label in (line.split(",") for line in labels.read_text().splitlines()[1:]):
        other = "ring" if name == "7.jpg" else label
        lines += [f"{name},0,0,120,120,{other}\n", f"{name},4,4,124,124,{label}\n", f"{name},8,8,128,128,{other}\n"]
    return images, write(labels, "".join(lines))


def test_a_conversion_waits_for_the_groups_and_writes_the_splits_that_are_shown(converting, pairs, tmp_path):
    converting.workspace.open_job(
        Job(pairs, output=tmp_path / "out", find=["near-duplicates"], split={"train": 1, "val": 1})
    )
    conversion = converting.conversion
    conversion.ready.connect(conversion.start)
    conversion.request()
    converting.loop.wait(lambda: conversion.report)
    view = converting.preview.view
    shown = converting.preview.splits
    train = by_name(tf_records(conversion.files[0]))
    assert set(train) == {
        view.sample(index).name for index in range(16) if shown.names[shown.numbers[index]] == "train"
    }
    assert len({name[:5] for name in train}) == 4


def test_dropping_copies_is_shown_and_findings_come_back_after_a_new_check(converting, pairs):
    converting.pick(pairs)
    converting.choices.set(drop_near_duplicates=True)
    assert settle(converting).checked.written == 8
    converting.choices.set(resize=(64, 64))
    assert settle(converting).checked.written == 8
    converting.choices.set(drop_near_duplicates=False)
    assert settle(converting).checked.written == 16


def test_another_dataset_is_not_searched_unasked(converting, pairs, tmp_path):
    converting.pick(pairs)
    converting.workspace.search.start(["near-duplicates"])
    assert len(settle(converting).checked.near_copies.groups()) == 8
    assert converting.workspace.whole_job().find == ("near-duplicates",)
    converting.pick(shutil.copytree(pairs, tmp_path / "other" / "images"))
    assert settle(converting).checked.near_copies is None


def test_a_job_file_does_not_start_the_download(converting, tmp_path, monkeypatch):
    monkeypatch.setattr(weights, "downloaded_weights", lambda: None)
    review = reviewed(converting, *shapes(tmp_path))
    assert (converting.workspace.search.needs_model, review.suspects) == (True, ())


def test_a_verdict_stays_with_its_box_when_another_is_deleted(converting, boxes, model_folder):
    review = reviewed(converting, *boxes)
    rows = {suspect.box: row for row, suspect in enumerate(review.suspects) if suspect.image == "7.jpg"}
    review.leave_out(rows[0])
    settle(converting)
    assert review.place_of(rows[2]) == (7, 1)
    review.change_class(rows[2], "stripes")
    assert [(box.xmin, box.name) for box in settle(converting).sample(7).boxes] == [(4, "stripes"), (8, "stripes")]
    assert [review.verdict(rows[box]) for box in (0, 2)] == [LEFT_OUT, Verdict("changed", "stripes")]
    review.keep(rows[2])
    assert (settle(converting).sample(7).boxes[1].name, review.verdict(rows[2])) == ("ring", KEPT)
    review.change_class(rows[0], "stripes")
    assert [(box.xmin, box.name) for box in settle(converting).sample(7).boxes[:2]] == [(0, "stripes"), (4, "stripes")]
    converting.workspace.discard_edits()
    settle(converting)
    assert [review.verdict(rows[box]) for box in (0, 2)] == [OPEN, KEPT]

    converting.workspace.search.find_similar(7, 2)
    settle(converting)
    browsing = converting.workspace.browsing
    assert browsing.shows_objects
    assert (browsing.shown[0], set(browsing.shown[:12] // 3)) == (23, {1, 3, 5, 7})


def test_kept_labels_stay_kept_in_another_window_and_renaming_ranks_again(windows, tmp_path, seen_shapes):
    dataset = shapes(tmp_path, wrong={7: "ring"})
    reviewed(windows(), *dataset).keep(1)
    second = windows()
    review = reviewed(second, *dataset)
    assert [review.verdict(row) for row in range(2)] == [OPEN, KEPT]
    second.choices.set(rename_classes={"stripes": "bars"})
    settle(second)
    assert (review.suspects[0].suggestion, review.verdict(0)) == ("bars", OPEN)


def test_accepting_replaces_one_of_an_images_classes(converting, tmp_path, seen_shapes):
    images, labels = shapes(tmp_path, wrong={7: "ring"})
    header, *rows = labels.read_text().splitlines()
    write(labels, "\n".join([header, *rows, *(f"{number}.jpg,drawn" for number in range(20))]))
    review = reviewed(converting, images, labels, multi_label=True)
    review.change_class(0, review.suspects[0].suggestion)
    assert {label.name for label in settle(converting).sample(7).classes} == {"stripes", "drawn"}
    assert review.verdict(0) == Verdict("changed", "stripes")


def test_kept_labels_of_version_1_open():
    shutil.copy(ROOT / "tests" / "fixtures" / "kept-labels-1" / "kept-labels-1.txt", data_folder())
    label = {"image": "a.jpg", "box": None, "suggestion": "", "score": 1, "number": 0}
    assert Suspect(**label, class_name="猫", key="0123456789abcdef") in KeptLabels()
    assert Suspect(**label, class_name="狗", key="0123456789abcdef") not in KeptLabels()
