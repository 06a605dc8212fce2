import os
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFileDialog, QPushButton

from making import by_name, classified, codes, tf_records, write, write_photos
from tfrecord_studio.core import StudioError, convert, load_job
from tfrecord_studio.core.model.options import READING, WRITING
from tfrecord_studio.core.model.progress import ProgressEvent
from tfrecord_studio.core.workspace.viewer.tensorflow_check import TensorFlowResult


def test_every_option_has_a_control(user):
    tab = user.convert
    with_editors = {*tab.options.reading.editors, *tab.options.writing.editors, tab.output.split.option.field, "layout"}
    on_pages = {
        "columns",
        "label_pattern",
        "drop_classes",
        "rename_classes",
        "class_ids",
        "leave_out",
        "relabel",
        "add",
    }
    assert {option.field for option in READING + WRITING} <= with_editors | on_pages


def test_correcting_a_column_and_the_box_convention_changes_the_preview(user, tmp_path):
    images = write_photos(tmp_path / "images", ["a.jpg"])
    user.pick(images, write(tmp_path / "l.csv", "file,label,colour,xmin,ymin,xmax,ymax\na.jpg,cat,black,2,4,20,30\n"))
    user.convert.options.reading.origin.kind.pick(2)
    assert user.settle().classes == {"black": 1}
    user.convert.options.reading.editors["box_format"].widget.pick("xywh")
    assert user.settle().sample(0).boxes[0].corners == (2, 4, 22, 34)
    user.convert.options.reading.roles[3].pick("y1")
    assert user.settle().sample(0).boxes[0].corners == (4, 2, 24, 32)


def test_classes_are_renamed_merged_renumbered_and_left_out(user, tmp_path):
    user.pick(*classified(tmp_path, 8, classes=("<b>x</b>", "Dog", "cat", "dog")))
    user.convert.pages.setCurrentWidget(user.convert.classes)
    model = user.convert.classes.classes

    def change(spelling, column, value):
        model.setData(model.index([row.spelling for row in model.class_rows].index(spelling), column), value)
        return user.settle().classes

    assert change("Dog", 1, "dog") == {"<b>x</b>": 0, "cat": 1, "dog": 2}
    merged_rows = [("dog", "dog", 2, "2", "4"), ("Dog", "dog", 2, "2", "counted above")]
    user.wait(lambda: [model.cells(row) for row in (2, 3)] == merged_rows)
    assert change("dog", 2, "0") == {"dog": 0, "cat": 1, "<b>x</b>": 2}
    assert "cat" not in change("cat", 0, Qt.CheckState.Unchecked)
    assert user.find("convertButton").text() == "Convert 6 of 8"
    assert user.write().written == 6
    assert user.convert.run.result.text.startswith("✓ 6 records written and verified, 0 skipped. 2 left out by you.")
    assert user.asked == []  # The user's own edits are not questioned.


def test_selected_images_are_left_out_or_relabelled_with_undo_and_reported(user, tmp_path):
    images, labels = classified(tmp_path, 6)
    before, page = labels.read_bytes(), user.convert.browser
    user.pick(images, labels)
    page.browsing.toggle("class", "dog")
    user.wait(lambda: page.tiles.shown is not None)
    user.qtbot.keyClick(page.grid, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    user.click(page.leave_out)
    assert user.convert.workspace.whole_job().leave_out == ("0003.jpg", "0004.jpg", "0005.jpg")
    assert user.find("convertButton").text() == "Convert 3 of 6"
    user.convert.choices.history.undo()
    user.settle()
    page.reveal(0)
    user.settle()
    page.commands.change_class("bird")
    user.write()
    assert "class-changed" in (tmp_path / "images-records" / "problems.csv").read_text(encoding="utf-8")
    assert codes(user.settle()) == ["class-changed"]
    assert by_name(tf_records(tmp_path / "images-records"))["0000.jpg"]["image/class/text"] == [b"bird"]
    assert labels.read_bytes() == before


def test_statistics_bars_and_counts_filter_the_grid_and_one_click_drops_copies(user, tmp_path):
    images, labels = classified(tmp_path, 6)
    write(images / "0001.jpg", (images / "0000.jpg").read_bytes())
    write_photos(images / "new", ["x.jpg"])
    user.pick(images, labels)
    tab = user.convert
    tab.pages.setCurrentWidget(tab.statistics)
    user.wait(lambda: "pyqtgraph" in str([type(child) for child in tab.statistics.findChildren(object)]))
    user.press(tab.statistics, "Image without a label: 1")
    assert user.thumbnail("previewGrid").sample.name == "new/x.jpg"
    tab.statistics.pick(tab.preview.charts[0], 1)
    user.settle()
    assert tab.browser.grid.shown.tolist() == [3, 4, 5]
    tab.keep_one.click()
    user.settle()
    assert user.find("convertButton").text() == "Convert 5 of 6"


def test_a_problem_leads_to_its_image_and_line_and_many_skips_are_asked_about(user, tmp_path):
    images, labels = classified(tmp_path, 6)
    write(images / "0004.jpg", b"")
    user.pick(images, labels)
    tab = user.convert
    tab.pages.setCurrentWidget(tab.problems)
    user.press(tab.problems, "Show image")
    assert tab.browser.grid.current == 4
    tab.pages.setCurrentWidget(tab.problems)
    user.press(tab.problems, "Show line")
    assert tab.rows.table.rows.cells(tab.rows.table.currentIndex().row())[:3] == (
        "labels.csv, line 5",
        "0004.jpg, dog",
        "Skipped",
    )
    assert user.write() is None
    assert "1 of 6 images would be skipped" in user.asked[0] and "Empty image file" in user.asked[0]
    user.answers.append("Convert anyway")
    assert user.write().written == 5


def test_the_wrong_folder_gets_one_cause_and_the_right_folder(user, tmp_path):
    right = write_photos(tmp_path / "train", ["1.jpg"])
    user.pick(write_photos(tmp_path / "test", ["1.jpg"]), write(tmp_path / "l.csv", f"{right}/1.jpg,cat\n"))
    assert not user.find("convertButton").isEnabled()
    user.press(user.convert.banner, "Use that folder")
    user.settle()
    assert user.find("imagesPath").text() == str(right)
    assert user.find("convertButton").text() == "Convert 1 of 1"


def test_changed_labels_are_offered_but_the_previewed_ones_are_written(user, tmp_path):
    images, labels = classified(tmp_path, 4)
    user.pick(images, labels)
    write(labels, labels.read_text().replace("dog", "wolf"))
    user.wait(lambda: user.convert.edits_notice.text)
    user.click(user.convert.browser.leave_out)
    assert user.write().classes == {"cat": 0, "dog": 1}
    shown = user.convert.messages.current
    assert ("The records lack the latest changes" in shown.text, shown.tone) == (True, "warning")
    user.press(user.convert.edits_notice, "Reload")
    assert user.settle().classes == {"cat": 0, "dog": 1, "wolf": 2}
    assert user.find("convertButton").text() == "Convert 3 of 4"


@pytest.mark.tensorflow_reads_output
def test_existing_output_is_kept_replaced_backed_up_or_avoided_as_answered(user, tmp_path):
    user.pick(*classified(tmp_path, 2))
    first = user.write()
    assert user.write() is first
    user.answers += ["Replace it", "Keep it as a backup", "Use a new name"]
    assert user.write().backup is None
    assert (user.write().backup / "manifest.json").is_file()
    assert user.write().files[0].path.parent == tmp_path / "images-records-2"


@pytest.mark.tensorflow_reads_output
def test_the_result_counts_what_tensorflow_has_read_and_keeps_its_buttons(user, tmp_path):
    banner = user.convert.run.result
    check = user.viewer.workspace.tensorflow_check
    at_start, counts = [], []
    check.changed.connect(lambda: at_start.append(banner.findChildren(QPushButton)[-1:]))
    check.advanced.connect(
        lambda _: counts.append((banner.text, banner.findChildren(QPushButton)[-1:] == at_start[-1]))
    )
    user.pick(*classified(tmp_path, 4))
    user.write()
    user.wait(lambda: "decoded 4 images" in banner.text)
    assert counts[-1] == ("✓ 4 records written and verified, 0 skipped. TensorFlow has read 4 of 4…", True)

    banner.say("Something else.")
    check.note_progress(ProgressEvent("tensorflow", 2, 4))
    assert banner.text == "Something else."

    banner.dismiss()
    user.convert.run.show_tensorflow(check.result)
    assert banner.text == ""
    user.convert.run.show_tensorflow(TensorFlowResult(check.result.files, "failed", error=StudioError("It broke.")))
    assert banner.text.endswith("It broke.") and banner.tone == "error"


def test_splits_show_their_class_counts_and_a_saved_job_repeats_the_bytes(user, tmp_path, saving_to):
    user.pick(*classified(tmp_path, 20))
    user.convert.output.split.widget.pick("train=80,val=20")
    user.settle()
    user.convert.pages.setCurrentWidget(user.convert.classes)
    assert user.convert.classes.classes.cells(0)[-2:] == ("8", "2")
    assert "train 16" in user.convert.run.summary.text() and "kB" in user.convert.run.summary.text()
    written = {file.path: file.path.read_bytes() for file in user.write().files}
    saving_to(tmp_path / "job.toml")
    user.convert.saving.save_job()
    user.convert.saving.copy_command()
    assert "--split=train=80,val=20" in QApplication.clipboard().text()
    os.rename(tmp_path / "images-records", tmp_path / "first")
    assert {file.path: file.path.read_bytes() for file in convert(load_job(tmp_path / "job.toml")).files} == written
    saving_to(tmp_path / "report.html")
    user.convert.saving.save_report()
    user.wait(lambda: "Saved" in user.convert.saving.banner.text and (tmp_path / "report.html").exists())
    assert "Conversion report" in (tmp_path / "report.html").read_text(encoding="utf-8")


def start_stuck_job(user, tmp_path, fault):
    user.pick(*classified(tmp_path, 60))
    user.convert.choices.set(shards=3, shuffle=False, workers=2)
    user.settle()
    fault("hang", "0059.jpg")
    user.click(user.find("convertButton"))
    user.wait(lambda: len(list(tmp_path.glob(".*/finished/*.json"))) == 2)


def test_cancel_leaves_no_output_and_resume_finishes_it(user, tmp_path, fault):
    start_stuck_job(user, tmp_path, fault)
    user.click(user.find("cancelButton"))
    user.wait(lambda: user.conversion.runner.idle)
    assert not (tmp_path / "images-records").exists()
    fault(None)
    user.click(user.convert.run.resume_button)
    user.wait(lambda: user.conversion.report)
    assert user.conversion.report.resumed_shards == 2
    assert len(tf_records(tmp_path / "images-records")) == 60


def test_closing_during_a_job_asks_first(user, tmp_path, fault):
    start_stuck_job(user, tmp_path, fault)
    assert not user.window.close()
    assert "still running" in user.asked[0] and user.conversion.busy
    user.close()  # The fixture then checks that no process is left.
    assert not (tmp_path / "images-records").exists()


def test_editing_and_reloading_a_large_set_keep_the_filter_and_the_place(user, tmp_path):
    page, sizes = user.convert.browser, []
    images, labels = classified(tmp_path, 900, size=(8, 8))
    for number in range(20_000):  # Only a large folder's first rows are offered early.
        (images / f"unlabelled-{number}.jpg").touch()
    user.pick(images, labels)
    page.browsing.toggle("class", "dog")
    user.wait(lambda: page.tiles.shown is not None)
    page.reveal(800)
    user.convert.preview.view_changed.connect(lambda: sizes.append(len(user.convert.preview.view)))
    user.click(page.leave_out)
    assert user.find("convertButton").text() == "Convert 899 of 900"
    user.convert.reload()
    user.settle()
    assert set(sizes) == {900}
    assert (page.browsing.query.chosen("class"), page.grid.cells.count, page.grid.current) == (["dog"], 450, 800)


def test_a_label_file_that_lost_to_class_folders_is_offered(user, tmp_path):
    names = ["a/1.jpg", "a/2.jpg", "b/3.jpg", "b/4.jpg"]
    write(tmp_path / "labels.csv", "file,label\n" + "".join(f"{name},cat\n" for name in names[:2]))
    assert set(user.pick(write_photos(tmp_path / "images", names)).classes) == {"a", "b"}
    user.press(user.convert.banner, "Use that file")
    assert set(user.settle().classes) == {"cat"}


def test_class_folders_that_lost_to_labels_of_other_images_are_offered(user, tmp_path):
    write(tmp_path / "other.csv", "file,label\n" + "1.jpg,car\n2.jpg,bus\n" * 2)
    user.pick(write_photos(tmp_path / "images", ["a/1.jpg", "a/2.jpg", "b/1.jpg", "b/2.jpg"]))
    user.press(user.convert.banner, "Take the folders as classes")
    assert set(user.settle().classes) == {"a", "b"}


def test_notes_are_counted_apart_from_what_is_skipped(user, tmp_path):
    images = write_photos(tmp_path / "images", ["a.jpg", "b.jpg"])
    user.pick(images, write(tmp_path / "l.csv", "file,label\na,cat\nb,dog\ngone,dog\n"))
    assert user.convert.pages.title_of(user.convert.problems) == "Problems (1 + 2 notes)"


def test_the_label_dialog_starts_beside_the_images(user, tmp_path, monkeypatch):
    images, labels = classified(tmp_path, 2)
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda _, __, start: ([Path(start, labels.name)], ""))
    user.pick(images)
    user.convert.sources.labels.pick_files()
    assert user.find("labelsPath").text() == str(labels)


def test_typing_into_the_open_list_gives_a_value_of_ones_own(user):
    box = user.convert.output.split.widget
    user.click(box.lineEdit())
    assert box.view().isVisible()
    user.qtbot.keyClicks(box.view(), "tr")
    assert not box.view().isVisible()
    user.qtbot.keyClicks(box.lineEdit(), "ain 70%, val 30%")
    user.qtbot.keyClick(box.lineEdit(), Qt.Key.Key_Return)
    assert user.convert.choices.values.split == {"train": 70, "val": 30}


def test_edits_wait_while_writing_and_the_viewer_names_the_folder(user, tmp_path):
    user.pick(*classified(tmp_path, 4))
    user.convert.choices.edit("Two shards", shards=2)
    user.settle()
    user.click(user.find("convertButton"))
    assert not user.convert.browser.leave_out.isEnabled() and not user.convert.classes.table.isEnabled()
    assert not user.convert.choices.history.next_undo
    user.wait(lambda: user.conversion.report)
    assert user.convert.browser.leave_out.isEnabled() and user.convert.choices.history.next_undo
    assert user.find("recordsPath").text() == str(tmp_path / "images-records")


def test_a_filter_that_an_edit_empties_stays_until_the_edit_is_undone(user, tmp_path):
    user.pick(*classified(tmp_path))
    page = user.convert.browser
    page.browsing.toggle("class", "cat")
    user.wait(lambda: page.grid.cells.count == 5)
    page.grid.selectAll()
    page.commands.change_class("dog")
    user.wait(lambda: page.grid.cells.count == 0)
    assert page.browsing.query.chosen("class") == ["cat"]
    user.convert.choices.history.undo()
    user.wait(lambda: page.grid.cells.count == 5)
