"""The Problems page on its own, with its remedies as buttons and in context menus; and the controls without syntax."""

from functools import partial

import pytest
from PySide6.QtWidgets import QMenu

from tfrecord_studio.core.model.language import word_for_window
from tfrecord_studio.core.model.problem import Problem
from tfrecord_studio.core.model.problem_list import ProblemList
from tfrecord_studio.core.workspace.convert.choices import Choices
from tfrecord_studio.gui.convert.option_editors import OptionEditor
from tfrecord_studio.gui.widgets.problems_page import ProblemsPage

PROBLEMS = [
    Problem("image-empty", "Empty.", image="a.jpg", index=0),
    Problem("image-empty", "Empty.", image="b&c.jpg", index=1),
    Problem("check-quick", "Quick."),
]


@pytest.fixture
def clicked():
    return []


@pytest.fixture
def page(qtbot, clicked):
    def remedies(code, problem):
        titles = [f"Mend {problem.image if problem else 'all'}", "Settings…"] if code == "image-empty" else []
        return {title: partial(clicked.append, title) for title in titles}

    page = ProblemsPage(True, remedies)
    qtbot.addWidget(page)
    page.show_problems(ProblemList(PROBLEMS), finished=True)
    return page


def menu_at(view, row):
    view.customContextMenuRequested.emit(view.visualRect(view.model().index(row, 2)).center())
    return view.findChild(QMenu)


def test_the_cause_and_the_current_problem_each_have_their_buttons(page, clicked):
    page.show()
    page.table.go_to(1)
    assert page.cause_remedies.titles == ["Mend all", "Settings…"]
    assert page.problem_remedies.titles == ["Mend b&c.jpg"]
    page.problem_remedies.buttons[0].click()
    assert clicked == ["Mend b&c.jpg"]
    page.show_cause("check-quick")
    assert page.cause_remedies.isHidden() and page.problem_remedies.isHidden()


def test_a_cause_can_be_chosen_before_the_page_is_shown(page):
    page.show_cause("check-quick")
    page.show()
    assert page.causes.currentRow() == 1


def test_context_menus_are_about_what_is_under_the_mouse(page, clicked):
    page.show()
    shown = []
    page.image_asked.connect(shown.append)
    menu = menu_at(page.table, 1)
    entries = {action.text(): action for action in menu.actions()}
    entries["Mend b&&c.jpg"].trigger()
    entries["Show image"].trigger()
    menu.close()
    page.causes.customContextMenuRequested.emit(page.causes.visualItemRect(page.causes.item(0)).center())
    page.causes.findChild(QMenu).actions()[0].trigger()
    assert (clicked, shown) == (["Mend b&c.jpg", "Mend all"], [1])


def test_a_split_is_typed_and_refused_in_the_windows_own_words(qtbot):
    word_for_window(True)
    choices = Choices({})
    refused = []
    choices.refused.connect(refused.append)
    editor = OptionEditor("split", choices)
    qtbot.addWidget(editor.widget)
    for text in ("train 60 , test 40", "most"):
        editor.widget.lineEdit().setText(text)
        editor.widget.lineEdit().editingFinished.emit()
        assert editor.widget.currentText() == "train 60%, test 40%"
    assert choices.values.split == {"train": 60, "test": 40}
    assert list(map(str, refused)) == ["“Split” takes names with their shares, such as train 80%, val 20%, not “most”."]


def test_keys_are_renamed_in_rows_that_follow_the_job(qtbot):
    choices = Choices({})
    editor = OptionEditor("rename_keys", choices)
    qtbot.addWidget(editor.widget)
    rows = editor.widget.rows
    for field, text in zip(rows[0], ("image/encoded", "a,b"), strict=True):
        field.setText(text)
        field.editingFinished.emit()
    assert choices.values.rename_keys == {"image/encoded": "a,b"}
    choices.set(rename_keys={"a": "b", "c": "d"})
    assert [(old.text(), new.text()) for old, new in rows] == [("a", "b"), ("c", "d"), ("", "")]
    rows[0][1].clear()
    rows[0][1].editingFinished.emit()
    assert choices.values.rename_keys == {"c": "d"}
