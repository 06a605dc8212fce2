"""Edits are kept as they are made, and come back."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from making import classified, link_to_folder, write, write_photos
from tfrecord_studio.core import Job
from tfrecord_studio.core.model.folders import edits_folder
from tfrecord_studio.core.model.status import Status

KILLED_AFTER_AN_EDIT = """
import asyncio, os, signal, sys
from pathlib import Path
from tfrecord_studio.core.workspace.convert.workspace import ConvertWorkspace
loop = asyncio.new_event_loop()
workspace = ConvertWorkspace(loop)
workspace.choose(Path(sys.argv[1]), [Path(sys.argv[2])])
while workspace.preview.working:
    loop.run_until_complete(asyncio.sleep(0.01))
workspace.editing.leave_out([0])
workspace.editing.leave_out([2])
os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
"""


def left_out(window):
    view = window.settle()
    return [view.sample(index).name for index in range(len(view)) if view.status(index) is Status.LEFT_OUT]


def kept_files():
    return sorted(edits_folder().iterdir())


@pytest.fixture
def edited(windows, tmp_path):
    """A dataset whose first image was left out, in a window that is closed now."""
    images, labels = classified(tmp_path / "set", 4)
    window = windows()
    window.read(images, labels)
    window.editing.leave_out([0])
    window.workspace.close()
    return images, labels


def test_edits_outlive_a_kill_and_nothing_is_written_to_the_dataset(converting, tmp_path):
    images, labels = classified(tmp_path, 4)
    before = sorted(tmp_path.rglob("*"))
    killed = subprocess.run([sys.executable, "-c", KILLED_AFTER_AN_EDIT, images, labels], capture_output=True)
    assert killed.returncode and not killed.stderr
    kept = converting.workspace.last_edited()
    assert (kept.images, kept.labels, kept.edit_count) == (images, (labels,), 2)
    converting.workspace.reopen(kept)
    assert left_out(converting) == ["0000.jpg", "0002.jpg"]
    assert (converting.keeper.came_back, converting.keeper.rival) == (2, None)
    assert sorted(tmp_path.rglob("*")) == before


def test_every_kind_of_edit_comes_back_with_the_import_settings(windows, tmp_path):
    images = write_photos(tmp_path / "images", ["a.jpg", "b.jpg", "c.jpg"])
    labels = write(tmp_path / "l.csv", "file,label,colour\na.jpg,cat,red\nb.jpg,cat,blue\nc.jpg,dog,grey\n")
    first = windows()
    first.read(images, labels)
    first.choices.set(columns=("image", "ignore", "class"))
    first.settle()
    first.editing.leave_out([0])
    first.editing.relabel([1], "green")
    first.editing.drop_duplicates()
    first.choices.edit("Classes", rename_classes={"grey": "灰"}, class_ids={"灰": 7}, drop_classes=("blue",))
    job = first.workspace.whole_job()
    first.workspace.close()
    assert len(kept_files()) == 1

    second = windows()
    assert second.pick(images).classes["灰"] == 7
    assert second.workspace.whole_job() == job
    assert second.keeper.came_back == 6


def folder_alone(window, images, labels):
    window.workspace.choose_folder(images)


def labels_first(window, images, labels):
    window.workspace.choose_labels([labels], None)


def folder_then_labels(window, images, labels):
    write(images.parent / "all.csv", labels.read_text())
    labels.with_name("all.csv").replace(images / "labels.csv")  # These are found first.
    assert window.read(images).labels.detected.labels.paths == (images / "labels.csv",)
    assert not window.workspace.has_edits
    window.workspace.choose_labels([labels], images)


def other_spelling(window, images, labels):
    link = images.parent.with_name("link")
    link_to_folder(link, images.parent)
    window.workspace.choose(link / "images" / "0001.jpg", [link / "images" / ".." / labels.name])


@pytest.mark.parametrize("pick", [folder_alone, labels_first, folder_then_labels, other_spelling])
def test_edits_come_back_however_the_dataset_is_picked(edited, converting, pick):
    pick(converting, *edited)
    assert left_out(converting) == ["0000.jpg"]
    assert converting.keeper.came_back == 1


def test_labels_picked_first_lead_to_the_folder_that_they_were_edited_with(windows, tmp_path):
    images = write_photos(tmp_path / "photos", ["a.jpg", "b.jpg"])
    labels = write(tmp_path / "l.csv", "file,label\na.jpg,cat\nb.jpg,dog\n")
    first = windows()
    first.read(images, labels)
    first.editing.leave_out([1])
    second = windows()
    second.workspace.choose_labels([labels], None)
    assert left_out(second) == ["b.jpg"]


def test_edits_do_not_go_to_other_labels_that_the_folder_now_leads_to(windows, tmp_path):
    images, labels = classified(tmp_path, 4)
    first = windows()
    first.read(images)
    first.editing.leave_out([0])
    labels.rename(tmp_path / "new.csv")
    second = windows()
    second.pick(images)
    assert left_out(second) == []
    second.keeper.add(second.keeper.elsewhere)
    assert left_out(second) == ["0000.jpg"]


def test_new_keeps_the_edits_and_discarding_them_can_be_undone(edited, converting):
    workspace = converting.workspace
    converting.read(*edited)
    converting.choices.edit("Rename", rename_classes={"cat": "fox"})
    workspace.new()
    assert (converting.choices.job, converting.preview.view, converting.history.next_undo) == (None, None, None)
    assert not workspace.has_edits and workspace.last_edited().edit_count == 2

    converting.read(*edited)
    workspace.discard_edits()
    assert not workspace.has_edits and workspace.last_edited() is None
    converting.history.undo()
    assert workspace.last_edited().edit_count == 2
    converting.history.redo()
    workspace.close()
    assert kept_files() == []


def test_an_edit_made_while_the_window_closes_is_kept(edited, windows):
    window = windows()
    window.read(*edited)
    window.workspace.close()
    window.choices.edit("Rename", rename_classes={"cat": "fox"})
    assert [kept.edit_count for kept in windows().keeper.store.datasets()] == [2]


def test_an_edit_whose_image_has_gone_is_still_named(edited, converting):
    images, labels = edited
    write(labels, "0001.jpg,cat\n0002.jpg,dog\n")
    converting.read(images, labels)
    assert converting.workspace.whole_job().leave_out == ("0000.jpg",)
    assert [stale.key for stale in converting.preview.view.stale_edits] == ["0000.jpg"]


def test_a_box_edit_comes_back_but_is_not_applied_to_labels_that_have_changed(windows, tmp_path):
    images = write_photos(tmp_path / "images", ["a.jpg", "b.jpg"])
    header = "file,class,xmin,ymin,xmax,ymax\nb.jpg,cat,1,2,30,40\n"
    labels = write(tmp_path / "l.csv", header + "a.jpg,cat,1,2,30,40\n")
    first = windows()
    first.pick(images, labels)
    first.editing.relabel_boxes([0, 1], [0, 0], "fox")
    write(labels, header + "a.jpg,dog,5,5,9,9\na.jpg,cat,1,2,30,40\n")
    view = windows().read(images, labels)
    assert [[box.name for box in view.sample(index).boxes] for index in range(2)] == [["fox"], ["dog", "cat"]]
    assert [stale.key for stale in view.stale_edits] == ["a.jpg"]


def test_two_windows_keep_both_their_edits_and_can_put_them_together(edited, windows):
    one, other = windows(), windows()
    one.read(*edited)
    other.read(*edited)
    one.editing.leave_out([1])
    other.editing.relabel([2], "fox")
    assert other.keeper.rival.edit_count == 2
    one.workspace.close()

    other.keeper.add(other.keeper.rival)
    assert other.keeper.rival is None
    other.history.undo()
    assert other.keeper.rival.edit_count == 2
    other.history.redo()
    other.workspace.close()
    assert len(kept_files()) == 1
    third = windows()
    third.read(*edited)
    job = third.workspace.whole_job()
    assert (sorted(job.leave_out), job.relabel) == (["0000.jpg", "0001.jpg"], {"0002.jpg": "fox"})


def test_discarding_in_one_window_does_not_lose_what_another_still_shows(edited, windows):
    one, other = windows(), windows()
    one.read(*edited)
    one.editing.leave_out([1])
    other.read(*edited)
    other.workspace.discard_edits()
    other.workspace.close()
    one.workspace.close()
    assert windows().workspace.last_edited().edit_count == 2


def test_where_two_sets_disagree_the_other_stays_until_it_is_deleted(edited, windows):
    one, other = windows(), windows()
    one.read(*edited)
    other.read(*edited)
    one.editing.relabel([1], "owl")
    other.editing.relabel([1], "fox")
    other.keeper.add(other.keeper.rival)
    assert other.workspace.whole_job().relabel == {"0001.jpg": "fox"}
    other.keeper.delete(other.keeper.rival)
    assert other.keeper.rival is None and len(other.keeper.store.datasets()) == 1


def test_a_job_gives_what_it_says_and_the_kept_edits_are_offered(edited, converting):
    converting.workspace.open_job(Job(*edited, leave_out=["0003.jpg"]))
    assert left_out(converting) == ["0003.jpg"]
    converting.editing.leave_out([2])
    converting.workspace.reopen(converting.keeper.rival)
    assert left_out(converting) == ["0000.jpg"]
    converting.workspace.reopen(converting.keeper.rival)
    assert left_out(converting) == ["0002.jpg", "0003.jpg"]
    assert converting.history.next_undo


def test_a_job_with_just_the_kept_edits_goes_on_with_them(edited, converting):
    converting.workspace.open_job(Job(*edited, leave_out=["0000.jpg"]))
    converting.settle()
    converting.editing.restore([0])
    assert converting.keeper.rival is None and converting.workspace.last_edited() is None


def test_a_job_whose_folder_is_corrected_keeps_its_edits_and_options(converting, tmp_path):
    images, labels = classified(tmp_path, 4)
    job = Job(tmp_path / "moved", labels, tmp_path / "out", leave_out=["0001.jpg"], shards=2)
    converting.workspace.open_job(job)
    converting.workspace.choose_folder(images)
    assert converting.workspace.whole_job() == replace(job, images=images)


def test_the_demo_keeps_its_edits(windows, tmp_path):
    first, second = windows(), windows()
    first.workspace.load_demo(tmp_path)
    first.wait_for_labels()
    first.editing.leave_out([0])
    second.workspace.load_demo(tmp_path)
    assert (second.keeper.came_back, second.choices.values.output) == (1, tmp_path / "records")


DAMAGES = {
    "empty": lambda content: b"",
    "cut": lambda content: content[:-3],
    "changed": lambda content: content.replace(b"0000.jpg", b"0001.jpg"),
    "wrong option": lambda content: content.replace(b'"job": {', b'"job": {"task": 5, '),
    "no object": lambda content: b"[1]\n",
}


def test_a_damaged_file_is_named_and_set_aside(edited, windows):
    [path] = kept_files()
    whole = path.read_bytes()
    for name, damage in DAMAGES.items():
        path.write_bytes(damage(whole))
        window = windows()
        window.workspace.choose(edited[0], [edited[1]])
        [aside] = kept_files()
        [error] = window.keeper.file_errors
        assert aside.name in str(error) and "damaged" in error.problem.message, name
        assert aside.read_bytes() == damage(whole) and not window.workspace.has_edits
        aside.unlink()


def test_the_state_before_a_save_that_was_cut_short_comes_back(edited, windows):
    [earlier] = kept_files()
    content = earlier.read_bytes()
    first = windows()
    first.read(*edited)
    first.editing.leave_out([1])
    first.workspace.close()
    [later] = kept_files()
    earlier.write_bytes(content)  # As after a power cut, which comes before it is deleted.
    assert windows().workspace.last_edited().edit_count == 2
    later.write_bytes(later.read_bytes()[:-1])
    second = windows()
    second.read(*edited)
    assert (left_out(second), len(second.keeper.file_errors)) == (["0000.jpg"], 1)


def test_a_newer_file_is_named_with_its_dataset_and_left_as_it_is(edited, converting, tmp_path):
    [path] = kept_files()
    newer = path.read_bytes().replace(b'"version": 1', b'"version": 99')
    path.write_bytes(newer)
    converting.workspace.choose(classified(tmp_path / "other", 2)[0], [])
    assert converting.keeper.file_errors == []
    converting.read(*edited)
    [error] = converting.keeper.file_errors
    assert path.name in str(error) and "newer" in str(error)
    converting.editing.leave_out([1])
    converting.workspace.close()
    assert path.read_bytes() == newer


def test_a_folder_that_cannot_be_written_is_told_and_saving_can_be_tried_again(converting, tmp_path):
    in_the_way = write(edits_folder().parent, "")
    converting.read(*classified(tmp_path, 2))
    converting.editing.leave_out([0])
    named_by_the_system = in_the_way if sys.platform == "win32" else edits_folder()
    assert converting.keeper.save_error.problem.file == str(named_by_the_system)
    converting.workspace.new()
    assert converting.workspace.has_unsaved_edits
    in_the_way.unlink()
    converting.workspace.choose(tmp_path / "images", [tmp_path / "labels.csv"])
    converting.keeper.save()
    assert not converting.workspace.has_unsaved_edits and converting.workspace.last_edited().edit_count == 1


@pytest.mark.parametrize("undoes_all", [False, True])
def test_a_replaced_file_that_cannot_be_deleted_is_no_failed_save(windows, edited, monkeypatch, undoes_all):
    [held] = kept_files()
    unlink = Path.unlink

    def as_on_windows(path, **options):
        if path == held:
            raise PermissionError(13, "Another program has this file open", str(path))
        unlink(path, **options)

    monkeypatch.setattr(Path, "unlink", as_on_windows)
    window = windows()
    window.read(*edited)
    if undoes_all:
        window.editing.bring_back([0])
    else:
        window.editing.leave_out([1])
    window.keeper.store.close()
    window.settle()
    assert not window.workspace.has_unsaved_edits
    later = windows()
    later.read(*edited)
    assert left_out(later) == ([] if undoes_all else ["0000.jpg", "0001.jpg"])
    assert later.keeper.rival is None


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has such names")
def test_edits_are_kept_for_a_folder_whose_name_is_no_text(windows, tmp_path):
    images, labels = classified(tmp_path / os.fsdecode(b"caf\xe9"), 2)
    first = windows()
    first.workspace.choose(images, [labels])
    first.choices.edit("Rename", rename_classes={"cat": "fox"})
    assert windows().workspace.last_edited().images == images
