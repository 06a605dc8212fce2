"""The Convert tab's advice on its own, over a real workspace."""

import pytest
from PySide6.QtWidgets import QPushButton, QWidget

from making import classified, write
from tfrecord_studio.core.model.language import word_for_window
from tfrecord_studio.core.workspace.convert.workspace import ConvertWorkspace
from tfrecord_studio.gui.convert.advice import Advice
from tfrecord_studio.gui.convert.encoding_menu import EncodingMenu
from tfrecord_studio.gui.convert.remedies import ConvertRemedies
from tfrecord_studio.gui.main_loop import QtLoop


class Advised(QWidget):
    def __init__(self, qtbot):
        super().__init__()
        self.qtbot = qtbot
        self.workspace = ConvertWorkspace(QtLoop(self))
        self.remedies = ConvertRemedies(self.workspace)
        self.advice = Advice(self.workspace, EncodingMenu(self.workspace.choices, self), self.remedies)
        self.advice.setParent(self)

    def settle(self):
        self.qtbot.waitUntil(lambda: not self.workspace.preview.working, timeout=90_000)

    def buttons(self):
        return {each.text(): each for each in self.advice.findChildren(QPushButton) if not each.isHidden()}


@pytest.fixture
def advised(qtbot):
    word_for_window(True)
    made = Advised(qtbot)
    qtbot.addWidget(made)
    yield made
    made.workspace.close()


def test_a_confirmed_guess_is_not_asked_again_after_an_edit(advised, tmp_path):
    images, labels = classified(tmp_path, 30, classes=("cat", "dog", "nan"))
    advised.workspace.choose(images, [labels])
    advised.settle()
    assert advised.advice.text.startswith("Does the preview look right? “nan” is written as a class")
    advised.buttons()["Yes"].click()
    advised.workspace.editing.leave_out([0])
    advised.settle()
    assert advised.advice.text == ""


def test_the_cause_of_mass_failure_has_its_remedies_and_no_flag(advised, tmp_path):
    images, labels = classified(tmp_path, 4, classes=("catt",))
    advised.workspace.choose(images, [labels])
    advised.workspace.choices.set(label_map=write(tmp_path / "map.txt", "cat\ndog\n"))
    advised.settle()
    assert advised.advice.text.startswith("Class not in the label map (4).")
    assert advised.advice.text.endswith("merge it into another, or leave it out.")
    advised.buttons()["Merge into “cat”"].click()
    advised.settle()
    assert advised.workspace.preview.view.sample_index.class_counts == {"cat": 4}
