"""Each dataset has its own options and history, and a pick means what the user means."""

import shutil

import pytest

from making import classified, write, write_photos
from tfrecord_studio.core import Job
from tfrecord_studio.core.model.status import Status


def test_each_label_file_has_its_own_edits_and_history(converting, tmp_path):
    images, labels = classified(tmp_path, 4)
    others = write(tmp_path / "others.csv", labels.read_text().replace("cat", "owl"))
    converting.read(images, labels)
    converting.editing.leave_out([0])
    converting.choices.edit("Rename", rename_classes={"dog": "fox"})
    converting.choices.set(shards=2)

    converting.workspace.choose_labels([others], images)
    assert converting.preview.view is None  # So no edit can be made on the old tiles.
    assert not converting.workspace.has_edits and converting.history.next_undo is None
    assert converting.choices.values.shards == 2
    converting.wait_for_labels()
    converting.editing.leave_out([3])

    converting.workspace.choose_labels([labels], images)
    converting.history.undo()
    converting.wait_for_labels()
    job = converting.workspace.whole_job()
    assert (job.leave_out, job.rename_classes) == (("0000.jpg",), {})


def test_class_folders_and_a_label_file_of_one_folder_are_two_datasets(converting, tmp_path):
    names = ["a/1.jpg", "a/2.jpg", "b/3.jpg", "b/4.jpg"]
    write(tmp_path / "labels.csv", "file,label\n" + "".join(f"{name},cat\n" for name in names[:2]))
    detected = converting.read(write_photos(tmp_path / "images", names)).labels.detected
    converting.editing.leave_out([0])
    converting.workspace.switch_labels(detected.alternatives[0])
    assert converting.wait_for_labels().classes == {"cat": 0} and not converting.workspace.has_edits
    converting.workspace.switch_labels(detected.labels)
    assert converting.wait_for_labels().status(0) is Status.LEFT_OUT and converting.history.next_undo


def test_a_second_dataset_starts_clean_and_the_first_comes_back_whole(converting, tmp_path):
    images, labels = classified(tmp_path / "one", 4)
    second, _ = classified(tmp_path / "two", 4)
    converting.read(images, labels)
    converting.editing.leave_out([0])
    converting.choices.set(split={"train": 1, "val": 1}, resize=(8, 8), layout="raw", seed=3, strict=True, quality=80)
    converting.choices.set_output(tmp_path / "out")
    first_job = converting.workspace.whole_job()

    converting.workspace.choose_folder(tmp_path / "tow")
    converting.workspace.choose_folder(second)
    assert converting.workspace.whole_job() == Job(second, (), tmp_path / "two/images-records", strict=True, quality=80)
    assert converting.history.next_undo is None
    converting.wait_for_labels()

    converting.workspace.choose_folder(images)
    converting.wait_for_labels()
    assert converting.workspace.whole_job() == first_job
    assert converting.history.next_undo


@pytest.mark.parametrize("mistake", ["imgaes", None])
def test_a_mistyped_or_emptied_folder_loses_nothing(converting, tmp_path, mistake):
    images, labels = classified(tmp_path, 4)
    converting.read(images, labels)
    converting.editing.leave_out([0])
    converting.choices.set(shards=2, encoding="utf-8")
    job = converting.workspace.whole_job()
    converting.workspace.choose_folder(mistake and tmp_path / mistake)
    assert converting.settle() is None
    converting.workspace.choose_folder(images)
    converting.wait_for_labels()
    assert converting.workspace.whole_job() == job and converting.history.next_undo


def test_labels_and_an_output_that_were_chosen_first_stay_when_the_folder_follows(converting, tmp_path):
    images, labels = classified(tmp_path / "set", 4)
    images = images.rename(tmp_path / "set" / "photos")
    converting.choices.set_output(tmp_path / "out")
    converting.workspace.choose_labels([labels], None)
    converting.wait_for_labels()
    converting.workspace.choose_folder(images)
    assert converting.choices.job == Job(images, labels, tmp_path / "out")


def test_labels_stay_when_a_wrong_folder_is_corrected(converting, tmp_path):
    images, labels = classified(tmp_path / "set", 4)
    converting.pick(write_photos(tmp_path / "set" / "wrong", ["x.jpg"]), labels)
    converting.choices.set(shards=2)
    converting.workspace.choose_folder(images)
    assert (converting.choices.values.label_paths, converting.choices.values.shards) == ((labels,), 2)


def test_a_second_dataset_may_be_picked_by_its_labels_first(converting, tmp_path):
    first = classified(tmp_path / "one", 4)
    images, labels = classified(tmp_path / "two", 4)
    converting.read(*first)
    converting.choices.set(shards=2)
    converting.workspace.choose_labels([labels], first[0])
    converting.wait_for_labels()
    converting.workspace.choose_folder(images)
    assert converting.choices.job == Job(images, labels, tmp_path / "two" / "images-records")


def test_a_tar_archive_or_another_file_is_no_image_folder(converting, tmp_path):
    images, labels = classified(tmp_path, 2)
    archive = tmp_path / shutil.make_archive(tmp_path / "set", "tar", images)
    workspace = converting.workspace
    for pick, path in [(workspace.choose_folder, archive), (workspace.choose_folder, labels), (None, archive)]:
        workspace.new()
        pick(path) if pick else workspace.take_dropped([path])
        assert converting.settle() is None
        assert f"{path} is a file, not a folder of images" in str(converting.preview.error)


def test_changed_labels_load_only_when_the_user_says_so(converting, tmp_path):
    images, labels = classified(tmp_path, 4)
    converting.pick(images, labels)
    write(labels, labels.read_text().replace("dog", "wolf"))
    converting.editing.leave_out([0])
    converting.history.undo()
    converting.editing.leave_out([1])
    converting.choices.set(resize=(8, 8))
    assert converting.settle().classes == {"cat": 0, "dog": 1}
    converting.preview.reload()
    assert converting.settle().classes == {"cat": 0, "wolf": 1}


def test_a_split_leak_goes_when_one_side_is_left_out(converting, tmp_path):
    images = write_photos(tmp_path / "images", ["a.jpg", "b.jpg"])
    shutil.copy(images / "a.jpg", images / "c.jpg")
    labels = write(tmp_path / "l.csv", "file,label,split\na.jpg,cat,train\nb.jpg,dog,train\nc.jpg,cat,val\n")
    assert "split-leak" in converting.pick(images, labels).problems.groups()
    converting.editing.leave_out([2])
    assert "split-leak" not in converting.settle().problems.groups()
    converting.history.undo()
    assert "split-leak" in converting.settle().problems.groups()


def warnings_on_converting(converting):
    heard = []
    converting.conversion.ready.connect(lambda: heard.append(converting.conversion.warnings()))
    converting.conversion.request()
    converting.loop.wait(lambda: heard)
    return heard[0]


def test_converting_asks_with_the_counts_of_the_latest_change(converting, tmp_path):
    images, labels = classified(tmp_path)
    (images / "0000.jpg").unlink()
    converting.pick(images, labels)
    converting.choices.set(count=4)
    assert warnings_on_converting(converting)[0] == "1 of 4 images would be skipped."
    converting.editing.leave_out([0])
    assert warnings_on_converting(converting) == []


def test_converting_tells_of_a_change_on_disk_that_the_user_has_not_heard_of(converting, tmp_path):
    images, labels = classified(tmp_path, 4)
    converting.pick(images, labels)
    write(labels, "0000.jpg,cat\n")
    [warning] = warnings_on_converting(converting)
    assert "changed on disk" in warning
    converting.loop.wait(lambda: converting.preview.labels_are_outdated)
    assert warnings_on_converting(converting) == []
