"""The frame that both tabs share: room for the grid, and messages that move nothing."""

import pytest
from PySide6.QtCore import QPoint, QRect
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QLineEdit, QWidget

from making import classified, write
from tfrecord_studio.core import Job, convert
from tfrecord_studio.gui.widgets.clamped_label import ClampedLabel

LONG_MESSAGE = "A message that goes on and on. " * 40


def places(user, tab):
    """Where each control is, but for those of the message line itself."""
    user.qtbot.wait(20)
    controls = [
        widget
        for widget in tab.findChildren(QWidget)
        if isinstance(widget, QAbstractButton | QAbstractItemView | QLineEdit)
        and widget.isVisible()
        and not tab.messages.isAncestorOf(widget)
    ]
    return {widget: QRect(widget.mapTo(user.window, QPoint()), widget.size()) for widget in controls}


@pytest.mark.parametrize("language", ["en", "zh_CN"])
def test_both_grids_have_most_of_a_laptops_height_and_messages_move_nothing(user, tmp_path, language):
    user.window.choose_language(language)
    user.qtbot.wait(20)
    images, labels = classified(tmp_path, 6)
    write(images / "0004.jpg", b"")
    convert(Job(images, labels, tmp_path / "out"))
    user.pick(images, labels)
    assert user.convert.workspace.browsing.facets["problem"].counts[-1] == 1
    for tab in (user.convert, user.viewer):
        if tab is user.viewer:
            user.view(tmp_path / "out")
            user.wait(lambda: not user.viewer.workspace.browsing.busy)
        before = places(user, tab)
        tab.banner.say(LONG_MESSAGE, "error", {"One remedy": print, "Another": print})
        tab.saving.banner.say("Saved")
        assert places(user, tab) == before
        assert user.window.size().toTuple() == (1366, 700)
        assert tab.browser.grid.height() >= 0.7 * 700
        assert not tab.counts.others.visibleRegion().isEmpty()


def test_the_newest_message_is_shown_and_the_others_can_be_reached(user):
    tab = user.convert
    tab.banner.say("First")
    tab.saving.banner.say("Second")
    assert tab.saving.banner.isVisible() and not tab.banner.isVisible()
    user.press(tab.messages, "Next message")
    assert tab.banner.isVisible() and not tab.saving.banner.isVisible()
    user.press(tab.banner, "Dismiss")
    assert tab.messages.current is tab.saving.banner


def test_a_remark_does_not_cover_a_graver_message(user):
    tab = user.convert
    tab.edits_notice.say("Three edits no longer apply.", "warning")
    tab.banner.say("Some samples have no split.")
    assert tab.messages.current is tab.edits_notice
    tab.banner.say("That value is wrong.", "error")
    assert tab.messages.current is tab.banner


def test_a_message_that_is_cut_can_be_read_whole(user):
    banner = user.convert.banner
    banner.say(LONG_MESSAGE)
    user.press(banner, "Read all")
    assert user.asked == [LONG_MESSAGE]
    banner.say("Short")
    assert [one.text() for one in banner.findChildren(QAbstractButton) if one.isVisible()] == [""]


@pytest.mark.parametrize("text", ["word " * 60, "猫狗😀" * 60, "x" * 300, "line\n" * 60])
def test_a_clamped_label_keeps_its_size_and_knows_when_it_is_cut(qtbot, text):
    qtbot.addWidget(clamped := ClampedLabel(2))
    clamped.resize(200, 40)
    empty_size = clamped.sizeHint()
    clamped.setText(text)
    assert clamped.is_cut and clamped.sizeHint() == empty_size and clamped.text() == text
    clamped.setText(text[:8])
    assert not clamped.is_cut


def test_the_panels_fold_away_and_options_take_the_inspectors_place(user, tmp_path):
    user.pick(*classified(tmp_path, 4))
    tab = user.convert
    user.click(tab.options.writing_switch)
    assert tab.options.writing.isVisible() and not tab.browser.inspector.isVisible()
    user.press(tab.options.writing, "Close")
    assert tab.browser.inspector.isVisible() and not tab.options.writing_switch.isChecked()
    user.click(tab.side_panel_switch)
    user.click(tab.inspector_switch)
    user.wait(lambda: tab.browser.grid.width() > 1300)


def test_controls_that_do_not_apply_are_not_shown(user, tmp_path):
    def shown(panel):
        return {field for field, editor in panel.editors.items() if editor.widget.isVisibleTo(panel)}

    user.pick(*classified(tmp_path, 4))
    tab = user.convert
    assert "multi_label" in shown(tab.options.reading) and "box_format" not in shown(tab.options.reading)
    assert shown(tab.options.writing).isdisjoint({"charset", "fit", "group_pattern"})
    assert "Objects" not in user.page_titles()
    tab.choices.set(resize=(8, 8), split={"train": 1, "val": 1}, task="ocr")
    user.settle()
    assert shown(tab.options.writing) >= {"charset", "fit", "group_pattern"}
    assert "Classes" not in user.page_titles() and not tab.browser.relabel.isVisible()
