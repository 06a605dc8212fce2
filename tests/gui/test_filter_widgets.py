"""The side panel's counts and the bar above the grid, on a real Browsing."""

import pytest
from making_indexes import boxed, indexed, labelled
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication

from tfrecord_studio.core.model.problem_list import ProblemList
from tfrecord_studio.core.workspace.browsing.browsing import Browsing
from tfrecord_studio.gui.main_loop import QtLoop
from tfrecord_studio.gui.widgets.controls import column, holder
from tfrecord_studio.gui.widgets.facet_list import FacetList
from tfrecord_studio.gui.widgets.filter_bar import FilterBar

Key = Qt.Key
PETS = [
    labelled("b.jpg", "dog", split="train"),
    labelled("a.jpg", "cat", split="val"),
    labelled("c.jpg", "cat", split="train"),
    labelled("d.jpg", "<b>R&D</b>", split="train"),
]


class Panel:
    def __init__(self, qtbot):
        self.qtbot = qtbot
        self.browsing = Browsing(QtLoop(QApplication.instance()))
        self.bar = FilterBar(self.browsing)
        self.classes = FacetList(self.browsing, ("class",))
        self.others = FacetList(self.browsing, ("problem", "split"))
        self.window = holder(column(self.bar, self.classes, self.others))
        self.window.resize(480, 400)
        qtbot.addWidget(self.window)
        self.window.show()

    def load(self, samples, *causes, same_images=False):
        self.browsing.set_data(*indexed(samples, *causes), same_images=same_images)
        return self.shown

    @property
    def shown(self):
        self.qtbot.waitUntil(lambda: not self.browsing.busy)
        return None if self.browsing.shown is None else self.browsing.shown.tolist()

    def click_row(self, facets, title):
        index = facets.rows.index(titles(facets).index(title))
        self.qtbot.mouseClick(facets.viewport(), Qt.MouseButton.LeftButton, pos=facets.visualRect(index).center())
        return self.shown

    def press(self, widget, *keys):
        for key in keys:
            self.qtbot.keyClick(widget, key)
        return self.shown

    def chips(self):
        return [chip for chip in (*self.bar.chips.chips, self.bar.chips.more) if chip.isVisible()]


def titles(facets):
    return [facets.rows.row(number).title for number in range(facets.rows.rowCount())]


@pytest.fixture
def panel(qtbot):
    made = Panel(qtbot)
    yield made
    made.browsing.close()


def test_a_click_on_a_count_toggles_its_filter_and_its_chip_removes_it(panel):
    panel.load(PETS)
    with panel.qtbot.waitSignal(panel.classes.picked):
        assert panel.click_row(panel.classes, "cat") == [1, 2]
    assert panel.click_row(panel.others, "train") == [2]
    assert [chip.title for chip in panel.chips()] == ["cat", "train"]
    panel.chips()[0].click()
    assert panel.shown == [0, 2, 3]
    assert panel.click_row(panel.others, "train") is None
    assert not panel.chips()


def test_among_boxes_a_problem_is_said_to_be_their_image_s(panel):
    panel.load([boxed("a.jpg", ("cat", 9)), boxed("b.jpg", ("cat", 9), ("dog", 9))], ("box-empty", 1))
    assert panel.click_row(panel.others, "Box without area") == [1]
    assert [chip.title for chip in panel.chips()] == ["Box without area"]
    panel.browsing.set_objects(True)
    assert panel.shown == [1, 2]
    assert titles(panel.others)[0] == "Problems of their images"
    assert [chip.title for chip in panel.chips()] == ["Their image: Box without area"]


def test_the_keys_move_toggle_fold_and_find(panel):
    panel.load(PETS)
    assert panel.press(panel.classes, Key.Key_End, Key.Key_Space, Key.Key_Up, Key.Key_Return) == [0, 1, 2]
    panel.press(panel.classes, Key.Key_Left)
    assert titles(panel.classes) == ["Classes"]
    assert panel.press(panel.classes, Key.Key_Right, Key.Key_D, Key.Key_Space) == [1, 2]


def test_the_menu_key_asks_for_the_current_row_s_menu(panel):
    panel.load(PETS)
    panel.press(panel.classes, Key.Key_End)
    with panel.qtbot.waitSignal(panel.classes.menu_asked) as asked:
        QApplication.sendEvent(panel.classes, QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, QPoint(), QPoint()))
    assert asked.args[:2] == ["class", "dog"]


def test_a_cause_about_no_sample_is_passed_on_and_is_no_filter(panel):
    panel.load(PETS, ("image-unlabelled", None))
    with panel.qtbot.waitSignal(panel.others.other_asked) as asked:
        assert panel.click_row(panel.others, "Image without a label") is None
    assert asked.args == ["image-unlabelled"]


def test_hints_stand_where_there_is_nothing(panel):
    assert titles(panel.others) == ["Problems", "Not counted yet"]
    panel.load([labelled("a.jpg", text="word")])
    assert titles(panel.others) == ["Problems", "No problems were found"]


def test_a_class_name_is_never_markup(panel):
    panel.load(PETS)
    index = panel.classes.rows.index(1)
    assert index.data(Qt.ItemDataRole.AccessibleTextRole) == "<b>R&D</b>: 1 image"
    assert "&lt;b&gt;R&amp;D" in index.data(Qt.ItemDataRole.ToolTipRole)


def test_a_long_list_keeps_its_place_when_an_edit_adds_a_class(panel):
    many = [labelled("a.jpg", f"class {number}") for number in range(300)]
    panel.load(many)
    panel.press(panel.classes, Key.Key_End)
    panel.classes.verticalScrollBar().setValue(100)
    panel.load([*many, labelled("b.jpg", "class 200b")], same_images=True)
    assert panel.classes.currentIndex().data() == "class 299"
    assert panel.classes.indexAt(QPoint(5, 5)).data() == "class 99"


def test_chips_overflow_into_a_menu_and_the_bar_keeps_its_size(panel):
    names = [f"a class with a long name & number {number}" for number in range(6)]
    panel.load([labelled("a.jpg", name) for name in names])
    size = panel.bar.size()
    minimum = panel.window.minimumSizeHint().width()
    for name in names:
        panel.browsing.toggle("class", name)
    panel.browsing.set_sort("name")
    assert panel.shown == [0, 1, 2, 3, 4, 5]
    *chips, more = panel.chips()
    assert more.title == f"+{6 - len(chips)}"
    assert more.geometry().right() < panel.bar.chips.width()
    assert (panel.bar.size(), panel.window.minimumSizeHint().width()) == (size, minimum)
    more.click()
    last = panel.bar.chips.menu.actions()[-1]
    assert "name && number 5" in last.text()
    last.trigger()
    panel.bar.chips.menu.close()
    assert panel.shown == [0, 1, 2, 3, 4]


def test_typing_searches_and_clearing_empties_the_field(panel):
    panel.load(PETS)
    panel.qtbot.keyClicks(panel.bar.search, "A.")
    panel.qtbot.waitUntil(lambda: panel.shown == [1])
    panel.bar.clear_button.click()
    assert (panel.shown, panel.bar.search.text()) == (None, "")


def test_an_edit_leaves_what_is_being_typed_and_other_images_clear_it(panel):
    panel.load(PETS)
    panel.qtbot.keyClicks(panel.bar.search, "a ")
    panel.load(PETS, same_images=True)
    assert panel.bar.search.text() == "a "
    panel.browsing.set_data(None, ProblemList(), same_images=False)
    assert panel.bar.search.text() == ""


def test_the_sort_menu_chooses_a_key_and_a_direction(panel):
    def choose(title):
        panel.bar.sort_menu.aboutToShow.emit()
        [action] = [action for action in panel.bar.sort_menu.actions() if action.text() == title]
        action.trigger()
        return panel.shown

    panel.load(PETS)
    assert choose("Name") == [1, 0, 2, 3]
    assert choose("Descending") == [3, 2, 0, 1]
    assert panel.bar.sort_button.text() == "Name"
