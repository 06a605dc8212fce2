"""A dataset grows in the window: by new images, and by further sources."""

import shutil

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from making import by_name, class_folders, classified, encoded, photo, tf_records, write
from tfrecord_studio import core
from tfrecord_studio.core.model.folders import cache_folder

SHARES = {"train": 80, "val": 20}


def splits_of(report):
    return {name: file.split for file in report.files for name in by_name(tf_records(file.path))}


def open_source_dialog(user, images, labels=None):
    user.click(user.find("addSourceButton"))
    dialog = QApplication.activeModalWidget()
    user.type("sourceImagesPath", images)
    if labels:
        user.type("sourceLabelsPath", labels)
    user.wait(lambda: dialog.confirm.isEnabled() or dialog.warning.text() or dialog.rivals.isVisible())
    return dialog


def add_source(user, images, labels=None):
    user.click(open_source_dialog(user, images, labels).confirm)
    return user.settle()


def replace(user, *answers):
    user.answers[:] = [*answers, "Replace it"]
    return user.write()


def test_real_labels_grow_in_three_steps_and_only_gain_records(user, corpus, tmp_path):
    voc100 = corpus / "voc100"
    photos = sorted((voc100 / "images").iterdir())

    def copy(photos, folder, labels, suffix):
        for path in photos:
            write(folder / "images" / path.name, path.read_bytes())
            write(
                folder / "labels" / f"{path.stem}{suffix}",
                next((voc100 / labels).rglob(path.stem + suffix)).read_bytes(),
            )

    def additions_since(earlier):
        diff = core.diff(earlier, output)
        assert (diff.removed, diff.changed, diff.moved, diff.classes) == ([], [], [], {})
        return len(diff.added)

    output = tmp_path / "voc" / "images-records"
    copy(photos[:30], tmp_path / "voc", "voc", ".xml")
    user.pick(tmp_path / "voc" / "images")
    user.convert.choices.set(split=SHARES)
    assert len(user.write().classes) < 20
    first = shutil.copytree(output, tmp_path / "first")

    copy(photos[30:70], tmp_path / "voc", "voc", ".xml")
    user.convert.reload()
    user.settle()
    assert len(replace(user).classes) == 20
    assert "40 images added, 0 removed, 0 relabelled, none moved" in user.asked[-1]
    assert additions_since(first) == 40
    second = shutil.copytree(output, tmp_path / "second")

    copy(photos[70:], tmp_path / "more", "yolo", ".txt")
    shutil.copy(next((voc100 / "yolo").rglob("*.names")), tmp_path / "more")
    add_source(user, shutil.make_archive(tmp_path / "download", "zip", tmp_path / "more"))
    assert {file.split: file.records for file in replace(user).files} == SHARES
    assert additions_since(second) == 30


@pytest.fixture
def grown(user, tmp_path):
    """The window on a dataset that has changed since it was converted, and the splits that it had then."""
    images = class_folders(tmp_path / "images", cat=range(15), dog=range(15, 30))
    before = splits_of(core.convert(core.Job(images, output=tmp_path / "images-records", split=SHARES)))
    class_folders(images, ant=range(30, 40))
    (images / "cat" / "0.jpg").unlink()
    (images / "cat" / "1.jpg").rename(images / "dog" / "1.jpg")
    before["dog/1.jpg"] = before.pop("cat/1.jpg")
    del before["cat/0.jpg"]
    user.pick(images)
    return before


def test_the_earlier_splits_and_ids_are_kept_unasked_and_the_changes_are_shown_first(user, grown):
    changes = "10 images added, 1 removed, 1 relabelled, none moved. 1 image has a new name. Classes keep their ids."
    assert changes in user.convert.messages.current.text
    assert user.convert.preview.view.classes == {"cat": 0, "dog": 1, "ant": 2}
    assert user.convert.output.split.widget.currentText() == "As before"
    assert user.convert.workspace.whole_job().base == user.convert.choices.values.output
    report = replace(user)
    assert changes in user.asked[0] and grown.items() <= splits_of(report).items()
    assert report.classes == {"cat": 0, "dog": 1, "ant": 2}
    user.settle()
    assert "39 records written" in user.convert.messages.current.text


def test_a_new_name_keeps_them_too(user, grown):
    user.answers[:] = ["Use a new name"]
    report = user.write()
    assert report.files[0].path.parent.name == "images-records-2" and grown.items() <= splits_of(report).items()
    assert user.settle().classes == report.classes and "39 records written" in user.convert.messages.current.text


def test_a_fresh_split_can_be_chosen_and_says_what_it_moves(user, grown, tmp_path):
    report = replace(user, "Split afresh")
    fresh = core.convert(core.Job(tmp_path / "images", output=tmp_path / "fresh", split=SHARES))
    assert [file.path.read_bytes() for file in report.files] == [file.path.read_bytes() for file in fresh.files]
    moved = len(grown.items() - splits_of(report).items())
    assert f"{moved} moved to another split" in user.asked[1] and "2 classes get another id" in user.asked[1]
    user.settle()
    assert user.convert.options.writing.keep_earlier.isChecked()


def test_the_choice_can_be_taken_back_and_another_output_has_no_earlier_ids(user, grown, tmp_path):
    user.press(user.convert.changes_notice, "Split afresh")
    assert user.settle().classes == {"ant": 0, "cat": 1, "dog": 2}
    user.press(user.convert.changes_notice, "Keep splits and ids")
    assert user.settle().classes == {"cat": 0, "dog": 1, "ant": 2}
    user.type("outputPath", tmp_path / "elsewhere")
    assert user.settle().classes["ant"] == 0 and not user.convert.changes_notice.text
    user.convert.choices.set(base=tmp_path / "images-records")
    assert grown.items() <= splits_of(user.write()).items()


def test_a_first_split_and_another_dataset_start_afresh(user, tmp_path):
    images, labels = classified(tmp_path)
    user.pick(images, labels)
    user.write()
    user.convert.choices.set(split=SHARES)
    assert [file.records for file in replace(user).files] == [8, 2]
    user.pick(class_folders(tmp_path / "other" / "images", ant=[50], bee=[51]))
    user.type("outputPath", tmp_path / "images-records")
    assert replace(user).classes == {"ant": 0, "bee": 1}


def test_keeping_the_splits_warns_if_one_stays_empty(user, tmp_path):
    user.pick(*classified(tmp_path))
    user.write()
    user.convert.choices.set(split=SHARES)
    user.settle()
    user.convert.workspace.growth.set_kept(True)
    assert [file.records for file in replace(user, "Convert anyway").files] == [10]
    assert "“val” is empty" in user.asked[0]


def test_an_earlier_result_that_cannot_be_read_is_said_so_and_can_be_replaced(user, tmp_path):
    images, labels = classified(tmp_path)
    shard = core.convert(core.Job(images, labels, tmp_path / "images-records")).files[0].path
    shutil.rmtree(cache_folder())
    write(shard, b"")
    user.pick(images, labels)
    assert "cannot be kept" in user.convert.changes_notice.text
    assert replace(user).written == 10


def test_the_class_list_shows_each_source_and_merges_spellings(user, tmp_path):
    user.pick(class_folders(tmp_path / "first", dog=[1], tabby_cat=[2, 3]))
    add_source(user, class_folders(tmp_path / "second", bird=[4], **{"Tabby Cat": [5]}))
    user.open_page("Classes")
    page = user.convert.classes
    cells = [[page.classes.index(row, column).data() for column in (0, 4, 5)] for row in range(4)]
    assert cells == [["dog", "1", "–"], ["tabby_cat", "2", "–"], ["Tabby Cat", "–", "1"], ["bird", "–", "1"]]
    user.press(page, "Merge them")
    assert user.settle().classes == {"dog": 0, "tabby_cat": 1, "bird": 2}
    assert not page.offer.isVisible()
    user.open_page("Images")
    assert user.thumbnail("previewGrid", 4).image is not None


def test_a_source_has_its_own_import_settings_and_can_be_changed_removed_and_restored(user, tmp_path):
    user.pick(class_folders(tmp_path / "first", cat=[1], dog=[2]))
    dialog = open_source_dialog(user, class_folders(tmp_path / "second", ant=[3, 4], bee=[5]))
    user.press(dialog, "Import settings")
    assert not dialog.settings.editors["task"].widget.isVisible()
    dialog.settings.editors["count"].widget.setValue(2)
    user.wait(lambda: dialog.confirm.isEnabled() and "2 images" in dialog.recognised.text())
    user.click(dialog.confirm)
    assert (len(user.settle()), user.convert.choices.values.count) == (4, None)

    user.press(user.convert.sources, "Change this source")
    dialog = QApplication.activeModalWidget()
    assert dialog.settings.editors["count"].widget.value() == 2
    dialog.reject()
    user.press(user.convert.sources, "Remove this source")
    assert len(user.settle()) == 2
    user.convert.choices.history.undo()
    assert len(user.settle()) == 4


def test_a_source_that_cannot_be_used_says_why(user, tmp_path):
    user.pick(class_folders(tmp_path / "first", cat=[1], dog=[2]))
    dialog = open_source_dialog(user, write(tmp_path / "cut.zip", b"PK"))
    assert "damaged" in dialog.warning.text() and not dialog.confirm.isEnabled()
    dialog.reject()
    QApplication.sendPostedEvents(dialog, QEvent.Type.DeferredDelete)
    second = class_folders(tmp_path / "second", ant=[3], bee=[4])
    add_source(user, second)
    shutil.rmtree(second)
    user.convert.reload()
    assert user.settle() is None and "added source “second”" in user.convert.banner.text
    user.press(user.convert.banner, "Remove this source")
    assert len(user.settle()) == 2


def test_the_sources_of_the_earlier_result_are_offered_again(user, tmp_path):
    first = class_folders(tmp_path / "first", cat=[1], dog=[2])
    core.convert(
        core.Job(first, output=tmp_path / "first-records", add=[class_folders(tmp_path / "b", cat=[3], ant=[4])])
    )
    user.pick(first)
    assert "2 removed" in user.convert.changes_notice.text
    user.press(user.convert.changes_notice, "Add them again")
    assert len(user.settle()) == 4 and not user.convert.changes_notice.text


def test_an_archive_is_typed_or_dropped_like_a_folder_and_its_edits_are_kept(user, tmp_path):
    images, labels = classified(tmp_path / "unpacked")
    archive = tmp_path / shutil.make_archive(tmp_path / "set", "zip", images.parent)
    assert len(user.pick(archive)) == 10 and user.thumbnail("previewGrid").image is not None
    user.convert.choices.edit("Leave out classes", drop_classes=("dog",))
    user.convert.start_anew()
    user.window.open_paths([archive])
    user.settle()
    report = user.write()
    assert (report.written, report.files[0].path.parent) == (5, tmp_path / "set-records")

    of_labels = tmp_path / shutil.make_archive(tmp_path / "labels", "zip", labels.parent, labels.name)
    user.window.open_paths([of_labels, images])
    assert user.settle().labels.detected.labels.paths == (of_labels / "labels.csv",)


def test_an_edit_goes_with_its_source_and_never_to_a_namesake(user, tmp_path):
    user.pick(class_folders(tmp_path / "first", cat=[1], dog=[2]))
    for seed, name in enumerate(("b", "c"), 10):
        write(tmp_path / name / "ant" / "0.jpg", encoded(photo(seed=seed)))
        user.convert.workspace.added_sources.add({"images": tmp_path / name})
    user.settle()
    user.convert.workspace.editing.leave_out([2])
    assert user.convert.workspace.whole_job().leave_out == ("b/ant/0.jpg",)
    user.convert.workspace.added_sources.remove(0)
    view = user.settle()
    assert (view.sample(2).name, view.dataset.left_out.any()) == ("ant/0.jpg", False)


def test_the_dialog_does_not_take_the_first_source_s_labels(user, tmp_path):
    images, labels = classified(tmp_path, 4)
    user.pick(images, labels)
    for number, path in enumerate(images.iterdir()):
        write(tmp_path / "more" / ("ant", "bee")[number % 2] / path.name, encoded(photo(seed=number + 50)))
    dialog = open_source_dialog(user, tmp_path / "more")
    assert "ant, bee" in dialog.recognised.text()
    dialog.reject()


def test_the_earlier_grouping_is_offered_again(user, tmp_path):
    images = class_folders(tmp_path / "images", cat=range(10, 30), dog=range(30, 50))
    core.convert(core.Job(images, output=tmp_path / "images-records", split=SHARES, group_pattern=r"/(\d)"))
    user.pick(images)
    user.press(user.convert.changes_notice, "Group as before")
    user.settle()
    assert user.convert.choices.values.group_pattern == r"/(\d)" and "groups" not in user.convert.changes_notice.text
