"""The workspace saves the labels that are on show, in a child process."""

import os

import pytest

from making import classified, write, write_photos
from tfrecord_studio.core import Cancelled, StudioError


def finish(converting, outcomes):
    converting.loop.wait(lambda: not converting.workspace.label_saving.busy)
    [outcome] = outcomes
    return outcome


def start(converting, path, kind):
    outcomes = []
    converting.workspace.label_saving.start(path, kind, False, done=outcomes.append, failed=outcomes.append)
    return outcomes


def test_the_labels_on_show_are_saved_with_their_edits(converting, tmp_path):
    saving = converting.workspace.label_saving
    assert saving.why_not_now() == "There are no labels to save."
    images, labels = classified(tmp_path, 4)
    converting.pick(images, labels)
    converting.editing.leave_out([0])
    converting.editing.rename("dog", "wolf")
    converting.settle()
    write(labels, "0000.jpg,changed on disk\n")
    assert (saving.why_not_now(), saving.formats()) == (None, {"csv": "CSV"})
    saved = finish(converting, start(converting, saving.suggested_path("csv"), "csv"))
    assert saved.path.read_text("utf-8-sig").split()[1:] == ["0001.jpg,cat", "0002.jpg,wolf", "0003.jpg,wolf"]
    assert [saved.path.name, saving.suggested_path("csv").name] == ["labels_corrected.csv", "labels_corrected-2.csv"]


def test_the_suggestion_is_outside_a_dataset_that_is_searched_for_labels(converting, tmp_path):
    write_photos(tmp_path / "set" / "images", ["a.jpg"])
    write(tmp_path / "set" / "labels" / "a.txt", "0 0.5 0.5 0.2 0.4\n")
    converting.pick(tmp_path / "set")
    saving = converting.workspace.label_saving
    assert list(saving.formats()) == ["yolo", "coco", "voc", "csv"]
    assert saving.suggested_path("yolo") == tmp_path / "labels_corrected"
    with pytest.raises(StudioError, match="would mix"):
        saving.would_replace(tmp_path / "set" / "new", "yolo")


def test_cancelling_removes_what_the_stopped_process_left(converting, tmp_path):
    converting.pick(*classified(tmp_path, 4))
    before = sorted(os.listdir(tmp_path))
    write(tmp_path / ".fixed.file-stage" / "new" / "fixed.csv", "half")
    outcomes = start(converting, tmp_path / "fixed.csv", "csv")
    converting.workspace.label_saving.cancel()
    assert isinstance(finish(converting, outcomes), Cancelled)
    assert sorted(os.listdir(tmp_path)) == before


def test_a_failure_is_passed_on_and_saving_can_be_tried_again(converting, tmp_path):
    converting.pick(*classified(tmp_path, 4))
    error = finish(converting, start(converting, write(tmp_path / "taken.csv", "mine"), "csv"))
    assert (error.problem.code, converting.workspace.label_saving.why_not_now()) == ("output-exists", None)
