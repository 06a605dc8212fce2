"""Editing single samples in the Convert tab: at once, with undo, and as a saved job would do it."""

import dataclasses
import random

import numpy as np
import pytest
from msgspec.structs import replace

from making import classified, encoded, exif, photo, tf_records, write, write_photos
from tfrecord_studio.core import Job, convert, load_job, save_job
from tfrecord_studio.core.checking.check import check_dataset
from tfrecord_studio.core.dataset import resolve
from tfrecord_studio.core.model.edits import Edits
from tfrecord_studio.core.model.progress import Progress
from tfrecord_studio.core.model.stage_options import TransformOptions
from tfrecord_studio.core.model.status import Status
from tfrecord_studio.core.workspace.convert import edit_follower
from tfrecord_studio.core.workspace.convert.draft import Draft
from tfrecord_studio.core.workspace.convert.editable import EditableBox, ImageRef

HEADER = "file,class,xmin,ymin,xmax,ymax\n"
# The first box of a.jpg is empty, and the second has no class.
BOXES = HEADER + "a.jpg,cat,3,3,3,9\na.jpg,,1,1,8,8\na.jpg,cat,1,2,30,40\na.jpg,dog,5,5,9,9\nb.jpg,dog,1,2,30,40\n"
NEW = ImageRef(0, is_unlabelled=True)


def followed(converting):
    converting.loop.wait(lambda: not converting.preview.edit_follower.busy)
    return converting.preview.view


def editable(converting, ref):
    view = converting.preview.view
    return view.editable(ref, view.draw_upright(ref, 32))


def set_boxes(converting, ref, boxes):
    converting.editing.set_boxes(ref, converting.preview.view.draw_upright(ref, 32), boxes, "Edit")


def refusals(converting):
    errors = []
    converting.choices.refused.connect(errors.append)
    return errors


@pytest.fixture
def boxes(converting, tmp_path):
    images = write_photos(tmp_path / "images", ["a.jpg", "b.jpg", "new.jpg"])
    converting.pick(images, write(tmp_path / "labels.csv", BOXES))
    return converting


def test_the_editor_has_every_box_and_an_edit_names_only_what_changed(boxes):
    sample = editable(boxes, ImageRef(0))
    assert [(box.name, box.id, box.source) for box in sample.boxes] == [
        ("cat", 1, 0), ("", None, 1), ("cat", 1, 2), ("dog", 2, 3)
    ]  # fmt: skip
    _, unnamed, cat, dog = sample.boxes
    set_boxes(boxes, ImageRef(0), [replace(unnamed, name="owl"), cat, replace(dog, corners=(5, 5, 19.00001, 9))])
    assert boxes.workspace.whole_job().edits["a.jpg"]["boxes"] == [
        {"source": 1, "name": "owl"}, {"source": 2}, {"source": 3, "xmax": 19}
    ]  # fmt: skip
    assert boxes.preview.view.sample_index.class_counts == {"cat": 1, "dog": 2, "owl": 1}
    assert {row.name: row.uses for row in boxes.editing.class_rows()} == {"cat": 1, "dog": 2, "owl": 1}
    set_boxes(boxes, ImageRef(0), sample.boxes)
    assert not boxes.choices.sample_edits and not editable(boxes, ImageRef(0)).is_edited


def test_a_reversed_box_stays_so_until_it_is_fixed(converting, tmp_path):
    converting.pick(
        write_photos(tmp_path / "in", ["a.jpg"]), write(tmp_path / "a.csv", HEADER + "a.jpg,cat,30,2,1,40\n")
    )
    (box,) = editable(converting, ImageRef(0)).boxes
    set_boxes(converting, ImageRef(0), [replace(box, name="dog")])
    assert (box.corners, box.is_reversed) == ((1, 2, 30, 40), True)
    assert "box-swapped" in converting.preview.view.problems.groups()
    set_boxes(converting, ImageRef(0), [replace(box, is_reversed=False)])
    assert "box-swapped" not in converting.preview.view.problems.groups()


def test_a_jobs_edit_is_changed_under_the_key_that_it_has(boxes):
    edits = {"a.jpg@val": {"split": "test"}, "b.jpg@val": {"split": "x"}, "b.jpg": {"split": "y"}}
    labels = write(boxes.choices.values.label_paths[0], "file,label,split\na.jpg,cat,val\nb.jpg,dog,val\n")
    boxes.choices.take(Draft.of(Job(boxes.choices.values.images, labels, edits=edits)))
    assert [edit.key for edit in boxes.settle().stale_edits] == ["b.jpg@val"]
    boxes.editing.set_classes(ImageRef(0), ["dog"])
    assert boxes.workspace.whole_job().edits == {
        "a.jpg@val": {"classes": ["dog"], "split": "test"},
        "b.jpg": {"split": "y"},
    }
    boxes.editing.restore([0, 1])
    assert not boxes.choices.sample_edits


def test_positions_count_the_boxes_that_are_written(boxes):
    assert boxes.preview.view.editable_positions(0) == [2, 3]
    boxes.editing.leave_out([0])
    boxes.editing.set_class_kept("cat", False)
    boxes.editing.relabel_boxes([0, 1], [0, 0], "owl")
    assert [box.name for box in editable(boxes, ImageRef(0)).boxes] == ["cat", "", "cat", "owl"]
    boxes.editing.bring_back([0])
    boxes.editing.delete_boxes([1], [0])
    view = boxes.preview.view
    assert (view.sample(0).caption, view.sample(1).boxes, view.count(Status.WRITTEN)) == ("owl", (), 2)


def test_fractions_of_the_stored_frame_are_edited_as_pixels_of_the_whole_upright_image(converting, tmp_path):
    write(tmp_path / "images" / "a.jpg", encoded(photo(), exif=exif(6)))
    write(tmp_path / "labels" / "a.txt", "0 0.25 0.25 0.5 0.5\n")
    converting.read(tmp_path / "images", tmp_path / "labels")
    converting.choices.set(stored_frame=True, resize=(10, 10), fit="crop")
    view = converting.settle()
    upright = view.draw_upright(ImageRef(0), 32)
    assert (upright.size, upright.image.size) == ((48, 64), (24, 32))
    assert view.editable(ImageRef(0), upright).boxes[0].corners == (24, 0, 48, 32)


def test_a_new_class_renumbers_no_earlier_one_and_follows_a_rename(boxes):
    boxes.editing.relabel_boxes([0], [0], "owl")
    boxes.editing.relabel_boxes([1], [0], "ant")
    assert boxes.preview.view.classes == {"cat": 1, "dog": 2, "owl": 3, "ant": 4}
    boxes.editing.rename("owl", "bird")
    boxes.editing.relabel_boxes([0], [1], "bird")
    boxes.editing.rename("bird", "emu")
    assert (boxes.preview.view.sample(0).caption, boxes.preview.view.classes["emu"]) == ("emu", 3)
    boxes.editing.restore([0])
    assert boxes.preview.view.classes == {"cat": 1, "dog": 2, "ant": 3}
    assert "wrong-usage" not in boxes.preview.view.problems.groups()


def test_a_new_class_that_is_kept_again_yields_its_id_to_one_that_took_it(boxes):
    boxes.editing.relabel_boxes([0], [0], "owl")
    boxes.editing.relabel_boxes([0], [1], "emu")
    boxes.editing.set_class_kept("owl", False)
    boxes.editing.relabel_boxes([1], [0], "ant")
    boxes.editing.set_class_kept("owl", True)
    assert (boxes.preview.error, boxes.preview.view.classes) == (
        None,
        {"cat": 1, "dog": 2, "emu": 3, "ant": 4, "owl": 5},
    )


def test_a_labelled_image_becomes_a_sample_that_findings_know_and_undo_removes(converting, tmp_path):
    images, labels = classified(tmp_path, 2)
    write(images / "copy.jpg", (images / "0000.jpg").read_bytes())
    write(images / "cut.jpg", (images / "0000.jpg").read_bytes()[:700])
    converting.pick(images, labels)
    labels.unlink()
    converting.editing.label_unlabelled([1], "cat")
    converting.editing.set_classes(NEW, ["dog"])
    view = followed(converting)
    assert (view.index_of(NEW), view.ref_of(2), list(view.edited), len(view.still_unlabelled)) == (2, NEW, [2, 3], 0)
    assert [view.status(2), view.status(3)] == [Status.WRITTEN, Status.SKIPPED]
    assert view.draw_unlabelled(0, 32).sample.caption == "dog"
    converting.editing.move_image(NEW, "Val")
    view = converting.settle()
    assert {"duplicate-conflict", "split-leak"} <= set(view.problems.groups())
    numbers, names = converting.preview.splits
    assert (numbers.tolist(), names, view.split_names) == ([0, 0, 1, 2], ["train", "val"], ["val"])
    for _ in range(3):
        converting.history.undo()
    view = converting.settle()
    assert (len(view.sample_index), view.index_of(NEW), editable(converting, NEW).status) == (2, None, None)
    assert (list(view.problems.groups()), converting.preview.plan.problems) == (["image-unlabelled"], [])


def test_a_text_edit_changes_the_caption_and_the_characters(converting, tmp_path):
    images, labels = classified(tmp_path, 2)
    converting.read(images, labels)
    converting.choices.set(task="ocr")
    converting.settle()
    converting.editing.set_text(ImageRef(0), "good")
    index = converting.preview.view.sample_index
    assert (index.caption(0), list(index.texts()), sorted(index.characters)) == ("good", ["good", "dog"], list("dgo"))


def test_a_wrong_name_is_refused_and_makes_no_step(boxes):
    errors = refusals(boxes)
    boxes.editing.move_to_split([0], "a/b")
    boxes.editing.relabel_boxes([0], [0], " ")
    set_boxes(boxes, ImageRef(0), [EditableBox((0, 0, np.nan, 9), "cat")])
    assert len(errors) == 3 and boxes.history.next_undo is None
    boxes.editing.rename("cat", "dog")
    boxes.editing.relabel_boxes([1], [0], "cat")
    assert "“cat” is renamed to “dog”" in str(errors[3]) and not boxes.choices.sample_edits


def test_edits_of_labels_that_changed_on_disk_are_kept_and_reported_but_not_applied(boxes, tmp_path):
    boxes.editing.relabel_boxes([0, 1], [0, 0], "owl")
    boxes.editing.move_to_split([0], "val")
    set_boxes(boxes, NEW, [])

    def reloaded(table):
        write(tmp_path / "labels.csv", table)
        boxes.preview.reload()
        return boxes.settle()

    (tmp_path / "images" / "new.jpg").unlink()
    view = reloaded(BOXES.replace(HEADER, HEADER + "a.jpg,dog,7,7,20,20\n"))
    reasons = {edit.key: str(edit.reason) for edit in view.stale_edits}
    assert list(reasons) == ["a.jpg", "new.jpg"] and "have changed" in reasons["a.jpg"]
    assert view.sample(0).caption == "dog, cat"
    holding = {"a.jpg": {"split": "val"}, "b.jpg": {"boxes": [{"source": 0, "name": "owl"}]}}
    assert boxes.workspace.whole_job().edits == holding

    boxes.editing.drop_stale_edits()
    assert (boxes.preview.view.stale_edits, boxes.workspace.whole_job().edits) == ([], holding)
    boxes.history.undo()
    assert reloaded(BOXES).sample(0).caption == "owl, dog"


def test_an_edit_of_many_samples_is_made_in_steps_and_undone_in_one(converting, tmp_path, monkeypatch):
    images = write_photos(tmp_path / "images", [f"{number}.jpg" for number in range(40)])
    converting.pick(
        images, write(tmp_path / "labels.csv", HEADER + "".join(f"{n}.jpg,cat,1,2,30,40\n" for n in range(40)))
    )
    monkeypatch.setattr(edit_follower, "_SECONDS_AT_A_TIME", 0)
    errors = refusals(converting)
    converting.editing.relabel_boxes(range(40), [0] * 40, "dog")
    assert converting.preview.checking and not converting.choices.sample_edits
    converting.editing.leave_out([0])
    assert "still being applied" in str(errors[0])
    assert followed(converting).sample_index.class_counts == {"dog": 40}
    converting.history.undo()
    assert (followed(converting).sample_index.class_counts, converting.history.next_undo) == ({"cat": 40}, None)


# a is in two splits, d is missing, e is damaged, f and v are copies of a, and u to w have no labels.
CLASS_TABLE = (
    "file,label,split\na.jpg,cat,train\na.jpg,dog,val\nb.jpg,dog,train\nb.jpg,fox,train\nc.jpg,,train\nd.jpg,cat,val\n"
    "e.jpg,dog,val\nf.jpg,dog,val\n"
)
BOX_TABLE = (
    "file,class,xmin,ymin,xmax,ymax,split\na.jpg,cat,1,2,30,40,train\na.jpg,dog,3,3,3,9,train\na.jpg,fox,9,9,4,4,train\n"
    "a.jpg,dog,1,2,30,40,val\nb.jpg,,5,5,9,9,train\nb.jpg,fox,5,5,90,40,train\nc.jpg,dog,100,100,120,120,train\n"
    "d.jpg,cat,1,2,3,4,val\ne.jpg,cat,1,2,9,9,val\nf.jpg,cat,1,2,30,40,val\n"
)


def edit_at_random(converting, pick):
    editing = converting.editing
    view = converting.preview.view
    indices = pick.sample(range(len(view)), 2)
    ref = pick.choice([ImageRef(indices[0]), ImageRef(pick.randrange(3), is_unlabelled=True)])
    name, other = pick.sample(["cat", "dog", "fox", "owl", "ant"], 2)
    actions = [
        lambda: editing.leave_out(indices[:1]),
        lambda: editing.bring_back(indices),
        lambda: editing.restore_image(ref),
        lambda: editing.move_to_split(indices, pick.choice(["train", "val", "test"])),
        lambda: editing.move_image(ref, pick.choice(["val", None])),
        converting.history.undo,
        converting.history.redo,
    ]
    if view.task.has_classes:
        actions += [
            lambda: editing.relabel(indices, name),
            lambda: editing.rename(name, other),
            lambda: editing.set_class_kept(name, pick.random() < 0.7),
        ]
    if view.task.has_text:
        actions += [lambda: editing.set_text(ref, pick.choice(["", name, "停" + other]))] * 4
    elif not view.task.has_boxes:
        actions += [lambda: editing.set_classes(ref, [name])] * 3 + [lambda: editing.label_unlabelled([2, 0], name)]
    else:
        actions += [lambda: draw_at_random(converting, ref, name, pick)] * 4
        if count := len(view.sample(indices[0]).boxes):
            box = (indices[:1], [pick.randrange(count)])
            actions += [lambda: editing.relabel_boxes(*box, name), lambda: editing.delete_boxes(*box)]
    pick.choice(actions)()


def draw_at_random(converting, ref, name, pick):
    corners = (pick.randrange(20), pick.randrange(20), pick.randrange(21, 70), pick.randrange(21, 50))
    boxes = [box for box in editable(converting, ref).boxes if pick.random() < 0.8]
    boxes = [replace(box, **pick.choice([{}, {"name": name}, {"corners": corners}])) for box in boxes]
    boxes += [EditableBox(corners, name)] * pick.randrange(2)
    set_boxes(converting, ref, boxes)
    if name not in converting.choices.values.rename_classes:
        now = editable(converting, ref).boxes
        assert [(box.corners, box.name, box.source) for box in now] == [
            (box.corners, box.name, box.source) for box in boxes
        ]


class InThisProcess:
    """Stands for the workers."""

    size = 1

    def map(self, function, units, on_crash):
        return map(function, units)


def all_about(checked):
    index = checked.sample_index
    numbers = range(len(checked))
    return (
        [checked[number] for number in numbers],
        [(problem.code, problem.image, problem.message) for problem in checked.problems],
        [(index.name(number), index.caption(number), index.split_name(number)) for number in numbers],
        [column.tolist() for column in (index.status, index.label_hash, index.image_group, index.box_count)],
        {key: rows.values.tolist() for key, rows in index.measured.items()},
        (index.class_counts, index.characters, checked.dataset.classes),
    )


@pytest.mark.parametrize(
    ("table", "options"),
    [(CLASS_TABLE, {}), (CLASS_TABLE, {"task": "ocr"}), (BOX_TABLE, {"split": {"train": 70, "val": 30}})],
    ids=["classes", "texts", "boxes"],
)
def test_random_edits_give_what_their_saved_job_gives(converting, tmp_path, table, options):
    images = write_photos(tmp_path / "images", [f"{letter}.jpg" for letter in "abcefuvw"])
    write(images / "e.jpg", (images / "e.jpg").read_bytes()[:400])
    for copy in ("f.jpg", "v.jpg"):
        write(images / copy, (images / "a.jpg").read_bytes())
    converting.read(images, write(tmp_path / "labels.csv", table))
    converting.choices.set(**options, output=tmp_path / "unused")
    converting.settle()
    errors = refusals(converting)
    pick = random.Random(12)
    for step in range(80):
        edit_at_random(converting, pick)
        view = followed(converting)
        assert converting.preview.error is None and all("is renamed to" in str(error) for error in errors)
        job = converting.workspace.whole_job()
        dataset = resolve(view.labels, Edits.of(job))
        fresh = check_dataset(dataset, TransformOptions.of(job), InThisProcess(), Progress(), for_editing=True).checked
        assert all_about(view.checked) == all_about(dataclasses.replace(fresh, keeps_splits=not job.split)), step

    converting.editing.bring_back(range(len(view)))
    for row in converting.editing.class_rows():
        converting.editing.keep_class(row, True)
    ours = converting.write(tmp_path / "window")
    converting.choices.set_output(tmp_path / "job")
    save_job(converting.workspace.whole_job(), tmp_path / "job.toml")
    theirs = convert(load_job(tmp_path / "job.toml"))
    assert [(file.split, tf_records(file.path)) for file in ours.files] == [
        (file.split, tf_records(file.path)) for file in theirs.files
    ]
    assert ours.written > 0 and load_job(tmp_path / "job.toml").edits
