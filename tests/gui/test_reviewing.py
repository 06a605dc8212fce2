"""Finding and fixing labels in the whole window, by mouse and keys."""

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QInputDialog

from making import by_name, classified, tf_records, write, write_photos
from tfrecord_studio.core import Job, convert
from tfrecord_studio.gui.convert.box_chooser import BoxChooser

BOXES = "file,xmin,ymin,xmax,ymax,class\n" + "".join(
    f"{name},2,2,20,20,cat\n{name},24,10,60,40,{second}\n"
    for name, second in (("a.jpg", "dog"), ("b.jpg", "cat"), ("c.jpg", "dog"))
)


@pytest.fixture
def boxes(user, tmp_path):
    images = write_photos(tmp_path / "images", ["a.jpg", "b.jpg", "c.jpg", "new.jpg"])
    labels = write(tmp_path / "boxes.csv", BOXES)
    user.pick(images, labels)
    return images, labels


def type_into_next_dialog(user, text, rows=()):
    def answer():
        dialog = QApplication.activeModalWidget()
        if dialog is None:
            QTimer.singleShot(10, answer)
        elif isinstance(dialog, BoxChooser):
            for number in rows:
                dialog.list.item(number).setSelected(True)
            dialog.accept()
            QTimer.singleShot(10, answer)
        elif isinstance(dialog, QInputDialog):
            dialog.setTextValue(text)
            dialog.accept()
        else:
            user.qtbot.keyClicks(dialog.focusWidget(), text)
            user.qtbot.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)

    QTimer.singleShot(0, answer)


def written_classes(user, tmp_path):
    user.write()
    records = by_name(tf_records(tmp_path / "images-records"))
    return {name: [text.decode() for text in record["image/object/class/text"]] for name, record in records.items()}


def show_objects(user):
    user.open_page("Objects")
    user.settle()
    return user.convert.browser.grid


def test_only_the_chosen_boxes_change_class_or_go_and_the_fixes_outlive_the_window(user, boxes, tmp_path):
    grid = show_objects(user)
    user.click_count("class", "dog")
    assert [user.thumbnail("previewGrid", place).sample.name for place in range(grid.cells.count)] == ["a.jpg", "c.jpg"]
    user.qtbot.keyClick(grid, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    type_into_next_dialog(user, "wolf")
    user.choose(user.tile_menu(0), "Change class…")
    user.settle()
    assert grid.cells.count == 0
    user.click_count("class", "cat")
    user.choose(user.tile_menu(2), "Delete box")
    user.settle()

    user.close()
    user.window.deleteLater()
    user.start()
    user.press(user.convert.middle, "Continue")
    user.settle()
    assert written_classes(user, tmp_path) == {"a.jpg": ["cat", "wolf"], "b.jpg": ["cat"], "c.jpg": ["cat", "wolf"]}
    assert boxes[1].read_text() == BOXES


def test_the_folder_alone_brings_back_the_labels_that_were_edited_with_it(user, tmp_path):
    images, labels = classified(tmp_path, 4)
    labels = write(tmp_path / "far" / "away" / "labels.csv", labels.read_text())
    user.pick(images, labels)
    user.click(user.convert.browser.leave_out)
    user.close()
    user.window.deleteLater()
    user.start()
    user.pick(images)
    assert (user.find("labelsPath").text(), user.find("convertButton").text()) == (str(labels), "Convert 3 of 4")


def test_changing_the_class_of_images_asks_which_of_their_boxes(user, boxes, tmp_path):
    grid = user.convert.browser.grid
    type_into_next_dialog(user, "owl", rows=[1])  # The second of two cats.
    user.choose(user.tile_menu(1), "Change class…")
    user.settle()
    grid.selectAll()
    type_into_next_dialog(user, "wolf", rows=[1])  # Of cat, dog and owl.
    user.click(user.convert.browser.relabel)
    user.settle()
    assert written_classes(user, tmp_path) == {
        "a.jpg": ["cat", "wolf"],
        "b.jpg": ["cat", "owl"],
        "c.jpg": ["cat", "wolf"],
    }


def test_a_fix_is_no_problem_and_only_an_edited_image_can_be_restored(user, boxes):
    tab = user.convert
    grid = show_objects(user)
    user.click(tab.browser.leave_out)
    user.settle()
    assert tab.pages.title_of(tab.problems) == "Problems (1 note)"
    assert tab.sources.counts.text() == "3 images, 5 boxes, 2 classes"
    assert tab.messages.hint.text().startswith("Last step: Delete")
    user.open_page("Images")
    assert tab.browser.restore.isEnabled()
    user.qtbot.keyClick(grid, Qt.Key.Key_Right)
    assert not tab.browser.restore.isEnabled()


def test_a_large_dataset_counts_its_problems_on_a_thread_and_follows_quick_edits(user, tmp_path, monkeypatch):
    monkeypatch.setattr("tfrecord_studio.core.workspace.convert.edit_follower._MAX_SAMPLES_COUNTED_AT_ONCE", 0)
    user.pick(*classified(tmp_path, 4))
    editing = user.convert.workspace.editing
    editing.leave_out([3])
    assert user.convert.preview.checking
    editing.relabel([1], "bird")
    assert list(user.settle().problems.groups()) == ["left-out", "class-changed"]
    assert user.find("convertButton").text() == "Convert 3 of 4"
    assert user.write().written == 3


def test_filters_outlive_a_reload_that_finds_fewer_images(user, boxes):
    user.click_count("class", "dog")
    write(boxes[1], "".join(line for line in BOXES.splitlines(True) if not line.startswith("a.jpg")))
    user.convert.reload()
    assert len(user.settle()) == 2
    assert user.convert.browser.grid.shown.tolist() == [1]


def test_a_double_click_edits_that_box_and_escape_returns_to_the_grid(user, boxes, tmp_path):
    grid = show_objects(user)
    user.click_count("class", "dog")
    user.double_click_tile(1)
    editor = user.convert.editor
    user.wait(lambda: editor.image.selected)
    assert editor.isVisible() and not grid.isVisible() and editor.image.sample.name == "c.jpg"
    user.qtbot.keyClick(editor.canvas, Qt.Key.Key_Delete)
    user.settle()
    user.qtbot.keyClick(editor.canvas, Qt.Key.Key_Escape)
    assert grid.isVisible() and grid.cells.count == 1
    assert written_classes(user, tmp_path)["c.jpg"] == ["cat"]


def test_a_class_is_renamed_merged_and_left_out_from_its_menu(user, boxes):
    user.click_count("class", "dog")
    type_into_next_dialog(user, "R&D")
    user.choose(user.count_menu("class", "dog"), "Rename…")
    assert set(user.settle().classes) == {"cat", "R&D"}
    assert user.convert.browser.grid.shown.tolist() == [0, 2]
    user.choose(user.count_menu("class", "R&D"), "Leave this class out")
    assert set(user.settle().classes) == {"cat"}
    user.convert.choices.history.undo()
    user.settle()
    type_into_next_dialog(user, "cat")
    user.choose(user.count_menu("class", "R&D"), "Merge into…")
    assert user.settle().sample_index.class_counts == {"cat": 6}


def test_images_move_between_splits_whose_counts_are_filters(user, boxes, tmp_path):
    user.choose(user.tile_menu(1), "Move to split", "val")
    user.settle()
    user.click_count("split", "val")
    assert user.convert.browser.grid.shown.tolist() == [1]
    user.write()
    [val] = (tmp_path / "images-records").glob("val-*")
    assert list(by_name(tf_records(val))) == ["b.jpg"]


def test_an_unlabelled_image_is_reached_from_its_count_and_given_a_class(user, tmp_path):
    images, labels = classified(tmp_path, 4)
    write_photos(images, ["x.jpg", "y.jpg"], (30, 20))
    user.pick(images, labels)
    user.click_count("problem", "image-unlabelled")
    type_into_next_dialog(user, "bird")
    user.choose(user.tile_menu(1), "Give a class…")
    user.settle()
    assert user.convert.browser.grid.cells.count == 1 and user.thumbnail("previewGrid").sample.name == "x.jpg"
    user.press(user.convert.browser, "Back to the dataset")
    assert user.convert.browser.grid.cells.count == 5
    user.write()
    assert by_name(tf_records(tmp_path / "images-records"))["y.jpg"]["image/class/text"] == [b"bird"]


def test_a_problems_remedy_is_in_its_menu_and_in_the_inspector(user, tmp_path):
    images, labels = classified(tmp_path, 4)
    write(images / "0001.jpg", (images / "0000.jpg").read_bytes())
    user.pick(images, labels)
    user.choose(user.count_menu("problem", "image-duplicate"), "Keep one of each duplicate")
    user.settle()
    assert user.find("convertButton").text() == "Convert 3 of 4"
    user.convert.choices.history.undo()
    user.settle()
    user.click_count("problem", "image-duplicate")
    notes = user.convert.browser.notes
    user.wait(lambda: "same bytes" in " ".join(notes.lines))
    user.qtbot.wait(10)
    user.press(notes, "Keep one of each duplicate")
    user.settle()
    assert user.find("convertButton").text() == "Convert 3 of 4"


def test_a_left_out_image_is_marked_and_brought_back_with_its_other_edits(user, tmp_path):
    user.pick(*classified(tmp_path, 4))
    page = user.convert.browser
    page.commands.change_class("bird")
    user.settle()
    user.click(page.leave_out)
    user.settle()
    user.wait(lambda: page.grid.thumbnail_at(0).badge == "Left out" and page.bring_back.isVisible())
    user.click(page.bring_back)
    assert user.settle().sample(0).caption == "bird"
    user.wait(lambda: not page.grid.thumbnail_at(0).badge and page.grid.thumbnail_at(0).is_edited)


def test_new_empties_the_tab_and_discard_takes_the_edits_back(user, boxes):
    user.click(user.convert.browser.leave_out)
    user.convert.pages.setCurrentWidget(user.convert.problems)
    user.choose(user.window.menuBar(), "&File", "New")
    user.settle()
    assert user.find("imagesPath").text() == "" and not user.find("previewGrid").isVisible()
    user.pick(*boxes)
    assert user.find("previewGrid").isVisible()
    assert user.find("convertButton").text() == "Convert 2 of 3"
    user.answers.append("Discard edits")
    user.choose(user.window.menuBar(), "&Edit", "Discard edits…")
    user.settle()
    assert user.find("convertButton").text() == "Convert 3 of 3"


def test_the_command_for_box_edits_runs_a_saved_job(user, boxes, tmp_path, saving_to):
    user.choose(user.tile_menu(0), "Move to split", "val")
    user.settle()
    user.convert.saving.copy_command()
    saving_to(tmp_path / "job.toml")
    user.press(user.convert.saving.banner, "Save the job…")
    assert "--job" in QApplication.clipboard().text() and "a.jpg" in (tmp_path / "job.toml").read_text()


def test_the_viewer_has_the_same_counts_objects_and_large_image(user, boxes, tmp_path):
    convert(Job(*boxes, tmp_path / "out", shuffle=False))
    user.view(tmp_path / "out")
    user.open_page("Objects")
    user.click_count("class", "dog")
    assert user.viewer.browser.grid.cells.count == 2
    user.double_click_tile(1)
    assert user.viewer.large_view.isVisible()
    user.qtbot.keyClick(user.viewer.large_view, Qt.Key.Key_A)
    user.qtbot.keyClick(user.viewer.large_view, Qt.Key.Key_Escape)
    user.wait(lambda: user.viewer.browser.record.index == 0)
