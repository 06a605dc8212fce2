import errno
import json
import subprocess
import sys
from dataclasses import replace

import pytest

from making import by_name, classified, tf_records, write, write_photos
from tfrecord_studio.core import Job, convert
from tfrecord_studio.core.model import options
from tfrecord_studio.core.model.language import set_language
from tfrecord_studio.core.model.status import Status
from tfrecord_studio.core.tasks import TASKS


def classes_written(output):
    return {name: record["image/class/text"] for name, record in by_name(tf_records(output)).items()}


def test_no_workspace_needs_qt():
    code = """
import pkgutil, sys, importlib, tfrecord_studio.core.workspace as package
for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
    importlib.import_module(module.name)
print([name for name in sys.modules if "PySide" in name])
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_the_labels_are_shown_before_the_images_are_checked(converting, tmp_path):
    seen = []
    converting.preview.view_changed.connect(lambda: seen.append(converting.preview.view.checked is not None))
    view = converting.pick(*classified(tmp_path))
    assert seen[0] is False and seen[-1] is True
    assert (len(view), view.count(Status.WRITTEN), view.classes) == (10, 10, {"cat": 0, "dog": 1})
    assert converting.preview.current and converting.conversion.possible


def test_edits_show_at_once_and_read_no_file(converting, tmp_path):
    images, labels = classified(tmp_path / "set")
    parsed = converting.pick(images, labels).labels
    (tmp_path / "set").rename(tmp_path / "away")

    def counts():
        assert not converting.preview.checking
        view = converting.preview.view
        assert view.labels is parsed
        return view.count(Status.WRITTEN), dict(view.sample_index.class_counts)

    converting.editing.leave_out([0, 1])
    assert counts()[0] == 8
    converting.editing.relabel([9], "fox")
    assert counts()[1]["fox"] == 1
    converting.history.undo()
    assert "fox" not in counts()[1]
    converting.history.undo()
    assert counts()[0] == 10
    converting.history.redo()
    converting.editing.restore([0])
    assert counts()[0] == 9
    assert converting.settle().count(Status.WRITTEN) == 9


def test_what_is_written_has_the_edits_and_the_saved_job_writes_the_same(converting, tmp_path):
    images, labels = classified(tmp_path, 6, classes=("cat", "dog", "hound"))
    before = labels.read_bytes()
    converting.pick(images, labels)
    converting.editing.leave_out([0])
    converting.editing.relabel([1], "fox")
    [hound] = [row for row in converting.editing.class_rows() if row.name == "hound"]
    converting.editing.rename_class(hound, "dog")
    converting.write(tmp_path / "window")
    dogs = {f"{number:04}.jpg": [b"dog"] for number in range(2, 6)}
    assert classes_written(tmp_path / "window") == {"0001.jpg": [b"fox"], **dogs}
    assert labels.read_bytes() == before

    job = converting.workspace.whole_job()
    assert (list(job.leave_out), job.relabel) == (["0000.jpg"], {"0001.jpg": "fox"})
    convert(replace(job, output=tmp_path / "job"))
    assert tf_records(tmp_path / "job") == tf_records(tmp_path / "window")


def test_an_edit_does_not_hit_a_namesake_in_another_split(converting, tmp_path):
    images = write_photos(tmp_path / "images", ["a.jpg", "b.jpg"])
    labels = write(tmp_path / "labels.csv", "file,label,split\na.jpg,cat,train\na.jpg,cat,val\nb.jpg,dog,train\n")
    view = converting.pick(images, labels)
    [in_val] = [index for index in range(len(view)) if view.sample(index).split == "val"]
    converting.editing.leave_out([in_val])
    view = converting.settle()
    assert [view.status(index) is Status.LEFT_OUT for index in range(3)] == [index == in_val for index in range(3)]
    assert list(converting.workspace.whole_job().leave_out) == ["a.jpg@val"]


@pytest.mark.parametrize(("key", "written"), [("a.jpg@val", 2), ("a.jpg", 1)])
def test_a_bare_name_stands_for_all_its_namesakes(tmp_path, key, written):
    images = write_photos(tmp_path / "images", ["a.jpg", "b.jpg"])
    labels = write(tmp_path / "labels.csv", "file,label,split\na.jpg,cat,train\na.jpg,cat,val\nb.jpg,dog,train\n")
    convert(Job(images, labels, tmp_path / "out", leave_out=[key]))
    assert len(tf_records(tmp_path / "out")) == written


def test_edits_follow_their_samples_when_the_rows_move(converting, tmp_path):
    images, labels = classified(tmp_path, 4)
    converting.pick(images, labels)
    converting.editing.leave_out([0])
    converting.editing.relabel([1], "fox")
    write(labels, "0003.jpg,dog\n0002.jpg,dog\n0000.jpg,cat\n")
    converting.loop.wait(lambda: converting.preview.labels_are_outdated)
    converting.preview.reload()
    view = converting.settle()
    left_out = [view.sample(index).name for index in range(3) if view.status(index) is Status.LEFT_OUT]
    assert left_out == ["0000.jpg"]
    assert [problem.image for problem in view.problems if problem.code == "wrong-usage"] == ["0001.jpg"]
    assert converting.workspace.whole_job().relabel == {"0001.jpg": "fox"}


def test_an_edit_made_during_the_check_is_kept(converting, tmp_path):
    converting.preview.labels_parsed.connect(lambda: converting.editing.relabel([3], "fox"))
    view = converting.pick(*classified(tmp_path))
    assert [label.name for label in view.sample(3).classes] == ["fox"]
    assert view.sample_index.class_counts == {"cat": 4, "dog": 5, "fox": 1}


def test_only_reading_options_parse_the_labels_again(converting, tmp_path):
    parsed = converting.pick(*classified(tmp_path)).labels
    converting.choices.set(shards=2)
    assert not converting.preview.checking
    converting.choices.set(resize=(32, 16))
    view = converting.settle()
    assert view.labels is parsed
    assert view.sample(0).size == (32, 16)
    converting.choices.set(count=4)
    assert len(converting.settle()) == 4


def test_every_task_and_layout_is_offered():
    assert list(options.TASKS) == list(TASKS)
    layouts = {layout.name: task.name for task in TASKS.values() for layout in task.layouts}
    assert {layout: target.task for layout, target in options.TARGET_FORMATS.items()} == layouts


def test_the_tutorial_format_is_one_file_of_one_size_and_is_given_up_for_boxes(converting, tmp_path):
    images, labels = classified(tmp_path)
    target_formats = converting.workspace.target_formats
    converting.pick(images, labels)
    assert list(target_formats.offered) == ["classification", "raw", "ocr"]
    target_formats.choose("raw")
    job = converting.choices.values
    assert (job.layout, job.resize, job.output.name) == ("raw", (227, 227), "images.tfrecord")

    converting.pick(images, write(tmp_path / "boxes.csv", "file,class,xmin,ymin,xmax,ymax\n0000.jpg,cat,1,2,30,40\n"))
    assert (list(target_formats.offered), target_formats.chosen) == (["detection"], "detection")
    assert converting.choices.values.resize is None


def test_other_images_start_without_the_edits(converting, tmp_path):
    converting.pick(*classified(tmp_path / "one"))
    converting.editing.leave_out([0])
    view = converting.pick(*classified(tmp_path / "two"))
    assert view.count(Status.WRITTEN) == 10
    assert converting.history.next_undo is None


def test_labels_that_cannot_be_read_leave_an_error_and_nothing_to_convert(converting, tmp_path):
    images, _ = classified(tmp_path)
    assert converting.pick(images, write(tmp_path / "broken.json", '{"images": [')) is None
    assert "broken.json" in str(converting.preview.error)
    assert not converting.conversion.possible


def test_a_request_waits_for_the_check_and_warns_of_skipped_images(converting, tmp_path):
    images, labels = classified(tmp_path)
    (images / "0000.jpg").unlink()
    warnings = []
    converting.conversion.ready.connect(lambda: warnings.extend(converting.conversion.warnings()))
    converting.workspace.choose(images, [labels])
    converting.conversion.request()
    converting.loop.wait(lambda: not converting.conversion.busy)
    assert warnings[0] == "1 of 10 images would be skipped."


def test_the_reason_for_skipping_is_taken_from_the_images_that_are_skipped(converting, tmp_path):
    images, _ = classified(tmp_path)
    kept = "".join(f"000{number}.jpg,1,2,30,40,cat\n000{number}.jpg,5,5,5,9,cat\n" for number in range(9))
    labels = write(tmp_path / "boxes.csv", f"filename,xmin,ymin,xmax,ymax,class\n{kept}0009.jpg,900,2,930,40,cat\n")
    cause = converting.pick(images, labels).likely_cause()
    assert cause.startswith("Box outside the image (1).") and "0009.jpg" in cause


def test_problems_are_worded_in_the_language_in_which_they_are_shown(converting, tmp_path):
    images, labels = classified(tmp_path)
    (images / "0000.jpg").unlink()
    problems = converting.pick(images, labels).problems
    english = problems.about(0)[0].message
    set_language("zh_CN")
    chinese = problems.about(0)[0].message
    assert english == "“0000.jpg” is not in the image folder."
    assert "图片" in chinese


def _voc(folder, size):
    for name in ("a", "gone"):
        box = "<bndbox><xmin>1</xmin><ymin>2</ymin><xmax>30</xmax><ymax>40</ymax></bndbox>"
        size_tag = "" if size is None else f"<size><width>{size}</width><height>{size}</height></size>"
        text = (
            f"<annotation><filename>{name}.jpg</filename>{size_tag}<object><name>cat</name>{box}</object></annotation>"
        )
        write(folder / "voc" / f"{name}.xml", text)
    return folder / "voc"


def _coco(folder, size):
    declared = {} if size is None else {"width": size, "height": size}
    document = {
        "images": [{"id": number, "file_name": f"{name}.jpg", **declared} for number, name in enumerate(("a", "gone"))],
        "annotations": [{"image_id": number, "category_id": 1, "bbox": [1, 2, 29, 38]} for number in range(2)],
        "categories": [{"id": 1, "name": "cat"}],
    }
    return write(folder / "coco.json", json.dumps(document))


@pytest.mark.parametrize("size", [0, None])
@pytest.mark.parametrize("make_labels", [_voc, _coco])
def test_a_sample_of_unknown_size_may_be_missing_or_left_out(converting, tmp_path, make_labels, size):
    images = write_photos(tmp_path / "images", ["a.jpg"])
    labels = make_labels(tmp_path, size)
    converting.pick(images, labels)
    converting.editing.leave_out([0])
    view = converting.settle()
    assert [view.status(index) for index in range(2)] == [Status.LEFT_OUT, Status.SKIPPED]
    assert view.sample(1).size is None
    assert view.draw(0, 100).sample.size == (64, 48)
    assert view.draw(1, 100).image is None


def test_a_process_that_cannot_start_is_told_and_can_be_tried_again(converting, tmp_path, monkeypatch):
    def refuse(**_):
        raise OSError(errno.ENOMEM, "Cannot allocate memory")

    images, labels = classified(tmp_path, 2)
    with monkeypatch.context() as patch:
        patch.setattr("tfrecord_studio.core.workspace.runner.Child", refuse)
        assert converting.pick(images, labels) is None
    assert str(converting.preview.error) == "A worker process cannot be started: Cannot allocate memory"
    converting.preview.reload()
    assert len(converting.settle()) == 2
