"""What the banner says about kept edits, and what its buttons do."""

import pytest
from PySide6.QtWidgets import QPushButton, QToolButton, QWidget

from making import classified, write
from tfrecord_studio.core import Job
from tfrecord_studio.core.model.folders import edits_folder
from tfrecord_studio.core.workspace.convert.workspace import ConvertWorkspace
from tfrecord_studio.gui.convert.edits_notice import EditsNotice
from tfrecord_studio.gui.convert.stale_edits_dialog import StaleEditsDialog
from tfrecord_studio.gui.main_loop import QtLoop


class Noticed(QWidget):
    def __init__(self, qtbot):
        super().__init__()
        self.qtbot = qtbot
        self.workspace = ConvertWorkspace(QtLoop(self))
        self.notice = EditsNotice(self.workspace)
        self.notice.setParent(self)

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=90_000)

    def read(self, images, labels):
        self.workspace.choose(images, [labels])
        self.wait(lambda: self.workspace.preview.view is not None)

    def press(self, text):
        [button] = [
            each for each in self.notice.findChildren(QPushButton) if each.text() == text and not each.isHidden()
        ]
        button.click()


@pytest.fixture
def noticed(qtbot):
    made = Noticed(qtbot)
    qtbot.addWidget(made)
    yield made
    made.workspace.close()


@pytest.fixture
def edited(noticed, tmp_path):
    """A dataset with two edits, which is not open."""
    images, labels = classified(tmp_path, 4)
    noticed.read(images, labels)
    noticed.workspace.editing.leave_out([0, 1])
    assert noticed.notice.text == ""
    noticed.workspace.new()
    return images, labels


def test_edits_that_came_back_are_counted_and_can_be_discarded(noticed, edited):
    noticed.read(*edited)
    assert noticed.notice.text == "2 edits from earlier came back."
    noticed.press("Discard edits")
    assert (noticed.notice.text, noticed.workspace.has_edits) == ("", False)


def test_after_a_reload_the_edits_that_do_not_apply_are_named_and_can_be_discarded(noticed, edited):
    images, labels = edited
    noticed.read(images, labels)
    write(labels, "0001.jpg,cat\n0002.jpg,dog\n")
    noticed.wait(lambda: "changed on disk" in noticed.notice.text)
    noticed.press("Reload")
    noticed.wait(lambda: "1 edit does not apply" in noticed.notice.text)
    noticed.press("Show which…")
    dialog = noticed.findChild(StaleEditsDialog)
    reason, name = dialog.names.toPlainText().splitlines()
    assert "cannot be left out" in reason and name.strip() == "0000.jpg"
    dialog.accept()
    assert (noticed.notice.text, noticed.workspace.whole_job().leave_out) == ("", ("0001.jpg",))


def test_dismissing_a_message_shows_the_next(noticed, edited):
    write(edits_folder() / "cut.edits", "{")
    noticed.workspace.open_job(Job(*edited))
    noticed.wait(lambda: noticed.workspace.keeper.rival)
    assert noticed.notice.text.startswith("cut.damaged: This file of edits is damaged")
    noticed.notice.findChild(QToolButton).click()
    assert "another set of 2 edits" in noticed.notice.text
    noticed.press("Add it")
    assert (noticed.notice.text, len(noticed.workspace.whole_job().leave_out)) == ("", 2)


def test_a_failure_to_save_is_shown_until_saving_works(noticed, tmp_path):
    in_the_way = write(edits_folder(), "")
    noticed.read(*classified(tmp_path, 2))
    noticed.workspace.editing.leave_out([0])
    assert f"cannot be kept in {in_the_way}" in noticed.notice.text
    in_the_way.unlink()
    noticed.press("Try again")
    assert noticed.notice.text == ""
