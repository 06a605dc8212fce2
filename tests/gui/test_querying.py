"""Querying, editing, saving and comparing records, as a user does it in the Viewer."""

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication
from querying.made import payloads, pets, with_boxes
from records.foreign import write_records

from making import tf_records
from tfrecord_studio.core import open_records
from tfrecord_studio.core.model.sql import name_being_typed


def settle(user):
    workspace = user.viewer.workspace
    user.wait(lambda: not (workspace.busy or workspace.browsing.busy))


def view(user, path):
    user.window.tabs.setCurrentWidget(user.viewer)
    user.type("recordsPath", path)
    settle(user)
    assert not user.viewer.records.error, str(user.viewer.records.error)
    return user.viewer


def ask(user, sql):
    user.type("sqlBox", sql)
    settle(user)
    return user.viewer.workspace.browsing.shown


def table_rows(user):
    settle(user)
    rows = user.viewer.table.table.rows
    user.wait(lambda: all("…" not in rows.cells(row) for row in range(rows.count)))
    return [list(rows.cells(row)) for row in range(rows.count)]


def save_as(user, output, fill=lambda dialog: None):
    def answer():
        dialog = QApplication.activeModalWidget()
        dialog.output.show_paths([output])
        fill(dialog)
        dialog.accept()

    QTimer.singleShot(0, answer)
    user.click(user.viewer.save_button)
    settle(user)
    return sorted(output.glob("*.tfrecord"))


@pytest.fixture
def file(tmp_path):
    return write_records(tmp_path / "in" / "pets.tfrecord", pets())


def test_records_without_images_open_as_a_table_that_sorts_and_filters(user, tmp_path):
    records = [{"text": "猫", "n": 2}, {"text": "<b>dog</b>", "n": 10, "tags": [1, 2]}, {"text": "bird", "n": 1}]
    viewer = view(user, write_records(tmp_path / "a.tfrecord", records))
    assert viewer.pages.currentWidget() is viewer.table
    assert table_rows(user) == [["0", "2", "", "猫"], ["1", "10", "1, 2", "<b>dog</b>"], ["2", "1", "", "bird"]]
    for order in ("201", "102"):
        viewer.table.table.horizontalHeader().sectionClicked.emit(1)
        assert "".join(row[0] for row in table_rows(user)) == order
    ask(user, "n < 5 OR tags[1] = 7")
    assert [row[0] for row in table_rows(user)] == ["0", "2"]
    assert viewer.query_banner.text == "2 records fit. “tags” is NULL in the 2 records without that key."


def test_sql_and_the_counts_narrow_each_other_and_a_wrong_expression_changes_nothing(user, file):
    viewer = view(user, file)
    assert ask(user, "width < 100").tolist() == [0, 1, 2, 3, 4, 5]
    user.click_count("class", "dog")
    assert ask(user, "colour = 1").tolist() == [1, 4]
    assert '"image/class/label"' in viewer.query_banner.text
    user.click(viewer.browser.bar.filters.clear_button)
    settle(user)
    assert (viewer.sql.text(), viewer.browser.grid.cells.count) == ("", 12)


def test_the_box_completes_a_name_and_quotes_it(user, file):
    box = view(user, file).sql
    box.setFocus()
    user.qtbot.keyClicks(box, "width > 1 AND lab")
    user.qtbot.keyClick(box, Qt.Key.Key_Tab)
    assert box.text() == 'width > 1 AND "image/class/label" '


@pytest.mark.parametrize(
    ("sql", "name"),
    [
        ("a = 1 AND wi", "wi"),
        ('"image/cl', '"image/cl'),
        ("name = 'wi", None),
        ("x > 12", None),
        ('"a" = ', ""),
        ("猫", "猫"),
    ],
)
def test_only_names_are_completed(sql, name):
    assert name_being_typed(sql) == name


def test_a_feature_has_statistics_and_a_click_on_a_bar_filters(user, file):
    viewer = view(user, file)
    user.open_page("Schema")
    viewer.schema.table.go_to(0)
    settle(user)
    assert list(viewer.schema.table.rows.cells(0))[5:] == ["0", "2", "1", "3"]
    assert [(bar.title, bar.records) for bar in viewer.schema.bars] == [("0", 4), ("1", 4), ("2", 4)]
    viewer.schema.filter_by(2)
    settle(user)
    assert (viewer.sql.text(), viewer.browser.tiles.shown.tolist()) == ('"image/class/label" = 2', [2, 5, 8, 11])
    assert viewer.pages.currentWidget() is viewer.browser


def test_saving_applies_the_filter_and_the_edits_and_the_changes_are_shown(user, file, tmp_path):
    viewer = view(user, file)
    source = payloads(file)
    ask(user, "index < 4")
    for index, command in (
        (0, viewer.browser.commands.leave_out),
        (1, lambda: viewer.browser.commands.change_class("cow")),
    ):
        viewer.browser.grid.go_to(index)
        command()
        settle(user)
    user.wait(lambda: user.thumbnail("recordsGrid", 1).sample.caption == "cow")
    assert user.thumbnail("recordsGrid", 0).badge == "Left out"
    [saved] = save_as(user, tmp_path / "out")
    assert payloads(saved)[1:] == source[2:4]
    assert tf_records(saved)[0] == tf_records(file)[1] | {"image/class/label": [3], "image/class/text": [b"cow"]}
    assert payloads(file) == source

    user.press(viewer.saving.banner, "Open it")
    settle(user)
    user.open_page("Changes")
    viewer.changes.old_path.choose([file])
    settle(user)
    assert viewer.changes.result.text == "2 the same, 1 changed, 0 added, 9 removed, 0 in another split."
    sides = (viewer.changes.before.features.rows, viewer.changes.after.features.rows)
    user.wait(lambda: all(side.count for side in sides))
    assert [side.cells(1) for side in sides] == [("≠ image/class/text", "dog"), ("≠ image/class/text", "cow")]


def test_boxes_are_edited_with_undo_and_the_dialog_renames_drops_and_splits(user, tmp_path):
    records = [with_boxes("a", "cat", "dog", "bird"), *(with_boxes("b" * length, "cat") for length in range(5, 10))]
    viewer = view(user, write_records(tmp_path / "in" / "a.tfrecord", records))
    user.open_page("Objects")
    for command in (viewer.browser.commands.leave_out,) * 2:
        viewer.browser.grid.go_to(0)
        command()
        settle(user)
    viewer.workspace.editing.history.undo()
    settle(user)
    viewer.browser.grid.go_to(1)
    viewer.browser.commands.change_class("dog")

    def fill(dialog):
        dialog.classes.cells["dog"][1].setText("狗")
        dialog.keys.cells["image/object/view"][0].setCheckState(Qt.CheckState.Unchecked)
        dialog.split.setText("train 67%, val 33%")

    written = {one["image/filename"][0]: one for one in tf_records(*save_as(user, tmp_path / "out", fill))}
    assert len(list((tmp_path / "out").glob("*.tfrecord"))) == 2
    assert written[b"a"]["image/object/class/text"] == ["狗".encode()] * 2
    assert (written[b"a"]["image/object/class/label"], "image/object/view" in written[b"a"]) == ([2, 2], False)


def test_edits_come_back_with_their_records_and_closing_asks(user, file, tmp_path):
    viewer = view(user, file)
    viewer.browser.commands.leave_out()
    view(user, write_records(tmp_path / "other.tfrecord", pets(2)))
    assert not viewer.workspace.editing.edits
    assert not user.window.close()
    assert "edits in the Viewer" in user.asked[-1]
    assert view(user, file).workspace.editing.edited.left_out[0]


def test_every_real_file_is_queried_saved_and_compared(user, real_record_files, tmp_path):
    for number, file in enumerate(real_record_files):
        viewer = view(user, file)
        count = len(open_records(file))
        shown = ask(user, "index >= 0")
        assert shown is not None and len(shown) == count, (file, viewer.query_banner.text)
        assert len(payloads(*save_as(user, tmp_path / str(number)))) == count
        viewer.changes.old_path.choose([tmp_path / str(number)])
        settle(user)
        assert viewer.changes.result.text.startswith(f"{count} the same, 0 changed, 0 added, 0 removed, 0 in"), file


def test_an_edit_that_a_filtered_save_passes_over_stays_unsaved(user, file, tmp_path, monkeypatch):
    viewer = view(user, file)
    editing = viewer.workspace.editing
    user.open_page("Table")
    settle(user)
    viewer.table.table.go_to(0)
    monkeypatch.setattr("tfrecord_studio.gui.viewer.table_page.ask_class", lambda *_: "kitty")
    viewer.table.change_class()
    assert table_rows(user)[0][0] == "0 (Edited)"
    ask(user, "index > 9")
    said = []
    save_as(user, tmp_path / "out", lambda dialog: said.append(dialog.edits.text()))
    assert said == ["Your edits of 1 record not on show are not saved."]
    assert (tmp_path / "out" / "classes.txt").read_text().split() == ["cat", "dog", "bird"]
    assert editing.has_unsaved_edits
    editing.discard()
    assert not editing.has_unsaved_edits
