"""Saving corrected labels never changes the user's files, and leaves nothing half-written."""

import shlex
from dataclasses import replace
from threading import Event

import pytest

from making import (
    classified,
    json_here,
    link_to_folder,
    posix_shell,
    run_here,
    write,
    write_photos,
)
from tfrecord_studio.core import Cancelled, Job, StudioError, UsageError, check, save_job


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def job(tmp_path):
    write_photos(tmp_path / "set" / "images", ["a.jpg", "b.jpg"])
    for name in "ab":
        write(tmp_path / "set" / "labels" / f"{name}.txt", "0 0.5 0.5 0.2 0.4\n")
    return Job(tmp_path / "set" / "images", write(tmp_path / "set" / "data.yaml", "train: images\nnames: [cat]\n"))


@pytest.mark.parametrize(
    "path", ["set", ".", "set/labels", "set/labels/new", "set/images", "set/images/new", "link/new", "set/images/l.csv"]
)
def test_a_path_that_is_holds_or_would_mix_with_an_input_is_refused(job, tmp_path, path):
    if path.startswith("link"):
        link_to_folder(tmp_path / "link", tmp_path / "set" / "labels")
    before = contents(tmp_path)
    with pytest.raises(StudioError) as raised:
        check(replace(job, overwrite=True), save_labels=tmp_path / path, save_format="csv")
    assert raised.value.problem.code == "output-exists"
    assert contents(tmp_path) == before


@pytest.mark.parametrize("is_named", [True, False])
def test_the_label_file_is_never_replaced(tmp_path, is_named):
    images, labels = classified(tmp_path, 4)
    before = contents(tmp_path)
    with pytest.raises(StudioError, match="is an input"):
        check(Job(images, labels if is_named else (), overwrite=True), save_labels=labels)
    assert contents(tmp_path) == before


def test_a_file_may_lie_beside_labels_that_are_in_the_image_folder(tmp_path):
    classified(tmp_path, 4)
    assert check(Job(tmp_path), save_labels=tmp_path / "fixed.csv").saved_labels.samples == 4


def test_saved_labels_that_are_being_read_are_not_replaced(job, tmp_path):
    check(job, save_labels=tmp_path / "fixed", save_format="voc")
    with pytest.raises(StudioError, match="labels that are read"):
        check(
            Job(job.images, tmp_path / "fixed/annotations", overwrite=True),
            save_labels=tmp_path / "fixed",
            save_format="voc",
        )


def test_nothing_is_saved_where_a_yolo_set_with_lists_would_read_it(job, tmp_path):
    check(job, save_labels=tmp_path / "fixed", save_format="yolo")
    with pytest.raises(StudioError, match="would mix"):
        check(Job(job.images, tmp_path / "fixed/data.yaml"), save_labels=tmp_path / "fixed/again", save_format="yolo")


def test_earlier_saved_labels_are_replaced_whole_and_only_when_asked(job, tmp_path):
    folder = tmp_path / "fixed"
    folder.mkdir()
    check(job, save_labels=folder, save_format="yolo")
    with pytest.raises(StudioError, match="The output exists"):
        check(job, save_labels=folder, save_format="voc")
    check(replace(job, overwrite=True, leave_out=["b.jpg"]), save_labels=folder, save_format="voc")
    assert sorted(path.name for path in folder.rglob("[!.]*.*")) == ["a.xml", "label_map.pbtxt", "train.txt"]


def test_an_existing_file_is_replaced_only_when_asked(job, tmp_path):
    path = write(tmp_path / "fixed.json", "mine")
    with pytest.raises(StudioError, match="The output exists"):
        check(job, save_labels=path)
    assert path.read_text() == "mine"
    check(replace(job, overwrite=True), save_labels=path)
    assert "annotations" in path.read_text()


@pytest.mark.parametrize("was_saved", [False, True])
def test_a_folder_with_other_files_is_never_replaced(job, tmp_path, was_saved):
    if was_saved:
        check(job, save_labels=tmp_path / "mine", save_format="yolo")
    write(tmp_path / "mine" / ("images/a.jpg" if was_saved else "notes.txt"), "mine")
    before = contents(tmp_path)
    with pytest.raises(StudioError, match="other files"):
        check(replace(job, overwrite=True), save_labels=tmp_path / "mine", save_format="yolo")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["labels/mine.txt", "classes.txt"])
def test_saved_labels_that_the_user_has_added_to_or_changed_are_never_replaced(job, tmp_path, name):
    check(job, save_labels=tmp_path / "mine", save_format="yolo")
    write(tmp_path / "mine" / name, "mine")
    with pytest.raises(StudioError, match="other files"):
        check(replace(job, overwrite=True), save_labels=tmp_path / "mine", save_format="yolo")
    assert (tmp_path / "mine" / name).read_text() == "mine"


@pytest.mark.parametrize("stage", ["save-labels", "compare-labels"])
def test_cancelling_leaves_the_earlier_labels_and_nothing_else(job, tmp_path, stage):
    check(job, save_labels=tmp_path / "fixed", save_format="voc")
    before = contents(tmp_path)
    cancel = Event()
    with pytest.raises(Cancelled):
        check(
            replace(job, overwrite=True),
            save_labels=tmp_path / "fixed",
            save_format="yolo",
            progress=lambda event: event.stage == stage and cancel.set(),
            cancel=cancel,
        )
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("name", "kind", "message"),
    [
        (None, "csv", "--save-labels"),
        ("fixed", None, "--save-format"),
        ("fixed", "kitti", "takes coco, voc"),
        ("fixed.txt", None, "can be saved as coco, voc, yolo, csv, not as ocr"),
        ("fixed.csv", "coco", "ends in .json"),
        ("fixed.xml", "voc", "Name a folder"),
    ],
)
def test_wrong_usage_says_what_to_change(job, tmp_path, name, kind, message):
    with pytest.raises(UsageError, match=message):
        check(job, save_labels=name and tmp_path / name, save_format=kind)
    assert [path.name for path in tmp_path.iterdir()] == ["set"]


def test_the_command_saves_a_job_files_edits(job, tmp_path):
    save_job(replace(job, leave_out=["b.jpg"], relabel={"a.jpg": "dog"}), tmp_path / "job.toml")
    status, result = json_here("check", "--job", tmp_path / "job.toml", "--save-labels", tmp_path / "fixed.csv")
    assert (status, result["saved_labels"]) == (
        0,
        {
            "path": str(tmp_path / "fixed.csv"),
            "format": "csv",
            "samples": 1,
            "left_out": 1,
            "not_saved": 0,
            "arguments": ["--labels", str(tmp_path / "fixed.csv")],
            "unused": [],
            "problems": [],
        },
    )
    assert "a.jpg,64,48,dog," in (tmp_path / "fixed.csv").read_text()


@posix_shell
def test_the_command_prints_options_that_read_the_labels(job, tmp_path):
    words = ["--class-id", "cat=5", "--save-labels", tmp_path / "my labels", "--save-format", "voc"]
    options = run_here("check", job.images, *words).stdout.partition("Read them with:")[2]
    assert json_here("check", job.images, *shlex.split(options))[1]["classes"] == {"cat": 5}


def test_another_output_cannot_lie_in_the_saved_folder(job, tmp_path):
    words = ["--save-labels", tmp_path / "fixed", "--save-format", "voc", "--report", tmp_path / "fixed" / "r.html"]
    assert run_here("check", job.images, *words).returncode == 2
    assert not (tmp_path / "fixed").exists()
