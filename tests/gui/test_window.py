import plistlib
import subprocess
import sys
from types import SimpleNamespace

import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QIcon
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QWidget,
)

from making import classified
from tfrecord_studio.core import Job, convert
from tfrecord_studio.core.model.progress import ProgressEvent
from tfrecord_studio.gui.crashes import CrashReporter, log_path
from tfrecord_studio.gui.settings import Settings
from tfrecord_studio.gui.theme import icon
from tfrecord_studio.gui.widgets.controls import swatch
from tfrecord_studio.gui.widgets.progress_line import ProgressLine


def drop(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    window.dropEvent(
        QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    )


def test_what_is_dropped_goes_where_it_belongs(user, tmp_path):
    images, labels = classified(tmp_path / "数据 [1]", 4)
    drop(user.window, labels, images)
    assert len(user.settle()) == 4
    assert (user.find("imagesPath").text(), user.find("labelsPath").text()) == (str(images), str(labels))
    convert(Job(images, labels, tmp_path / "out"))
    drop(user.window, tmp_path / "out")
    assert user.window.current_tab is user.viewer and len(user.audited()) == 4


def test_the_first_screen_offers_the_demo_and_the_language_switch_keeps_the_job(user):
    user.press(user.convert, "Try the demo")
    user.settle()
    assert user.find("convertButton").text() == "Convert 36 of 37"
    user.window.choose_language("zh_CN")
    user.wait(lambda: user.window.tabs.tabText(0) == "转换")
    user.settle()
    problem = next(iter(user.convert.preview.view.problems))
    assert not problem.message.replace("“scene_99.jpg”", "").isascii() and not problem.remedy.isascii()


def test_the_language_switch_keeps_the_viewers_records(user, tmp_path):
    convert(Job(*classified(tmp_path, 4), tmp_path / "out"))
    record_set = user.view(tmp_path / "out")
    report = user.viewer.records.report
    english = user.viewer.sentence.text()
    user.viewer.browser.reveal(2)
    user.open_page("Compare")
    user.window.choose_language("zh_CN")
    user.wait(lambda: user.window.tabs.tabText(0) == "转换")
    viewer = user.viewer
    assert not viewer.workspace.busy
    assert user.audited() is record_set and viewer.records.report is report
    assert user.window.current_tab is viewer and user.find("recordsPath").text() == str(tmp_path / "out")
    assert viewer.sentence.text() not in ("", english)
    assert viewer.browser.grid.cells.count == 4 and viewer.schema.table.rows.count == len(report.features)
    assert (viewer.pages.currentWidget(), viewer.browser.grid.selected().tolist()) == (viewer.compare, [2])
    assert viewer.compare.start.isEnabled() and viewer.training.image_size.text() == "224x224"


def test_a_hidden_problems_page_keeps_its_chosen_cause_across_an_edit(user):
    user.window.open_demo()
    user.settle()
    tab = user.convert
    causes = tab.problems.causes
    tab.pages.setCurrentWidget(tab.problems)
    causes.setCurrentRow(1)
    chosen = causes.currentItem().text()
    tab.pages.setCurrentWidget(tab.browser)
    user.click(tab.browser.leave_out)
    user.settle()
    assert tab.choices.history.next_undo
    tab.pages.setCurrentWidget(tab.problems)
    assert causes.currentRow() > 0 and causes.currentItem().text() == chosen


def test_choices_and_recent_files_are_remembered(user, tmp_path):
    images, labels = classified(tmp_path, 2)
    user.pick(images, labels)
    user.convert.options.writing.editors["compression"].widget.pick("gzip")
    user.convert.browser.bar.step_size(1)
    user.window.choose_theme("dark")
    assert QApplication.palette().window().color().lightness() < 60
    user.close()
    settings = Settings.load()
    assert (settings.theme, settings.thumbnail_side, settings.options["compression"]) == ("dark", 180, "gzip")
    assert settings.recent[0].paths == (str(images), str(labels))


def test_every_control_has_an_accessible_name_and_the_window_fits_a_small_screen(user, tmp_path):
    user.pick(*classified(tmp_path, 2))
    user.convert.options.reading_switch.click()
    kinds = QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit
    controls = [widget for widget in user.window.tabs.findChildren(QWidget) if isinstance(widget, kinds)]
    ours = [
        widget
        for widget in controls
        if type(widget.parent()).__name__ not in ("QTabBar", "QComboBoxPrivateContainer", "QFrame")
        and not isinstance(widget.parent(), kinds)
    ]
    assert len(ours) > 80
    assert [widget for widget in ours if not widget.accessibleName()] == []
    least = user.window.minimumSizeHint()
    assert least.width() <= 1276 and least.height() <= 680


def test_an_unexpected_exception_gives_a_dialog_and_a_log(qtbot, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr("faulthandler.enable", lambda *_: None)
    monkeypatch.setattr("logging.root.handlers", [])
    (reporter := CrashReporter()).install()
    sys.excepthook(ValueError, ValueError("the planted fault"), None)
    qtbot.addWidget(reporter.dialog)
    next(button for button in reporter.dialog.buttons() if button.text() == "Copy details").click()
    assert "the planted fault" in QApplication.clipboard().text()
    assert "the planted fault" in log_path().read_text(encoding="utf-8")


@pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are Linux's")
def test_the_applications_menu_entry_starts_this_installation(qapp, tmp_path, monkeypatch):
    from tfrecord_studio.gui.launchers import add_to_applications_menu

    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert f'Exec="{sys.executable}" -m tfrecord_studio.gui' in add_to_applications_menu().read_text(encoding="utf-8")


def test_the_window_does_not_import_tensorflow():
    script = "import sys; from PySide6.QtWidgets import QApplication as A; from tfrecord_studio.gui.window import MainWindow; "
    script += "a = A(); w = MainWindow(); w.close(); print(sorted({'tensorflow', 'pyqtgraph', 'PIL', 'numpy'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.strip() == "[]"


@pytest.mark.parametrize("language", ["en", "zh_CN"])
def test_side_panels_fit_a_small_screen_beside_problems_and_filters(user, language):
    user.window.choose_language(language)
    user.qtbot.wait(50)
    user.window.open_demo()
    user.settle()
    user.convert.browser.show_cause("image-missing")
    user.wait(lambda: user.convert.browser.tiles.shown is not None)
    user.window.resize(1276, 700)
    options = user.convert.options
    for switch in (options.writing_switch, options.reading_switch, options.reading_switch, options.reading_switch):
        switch.click()
        user.qtbot.wait(50)
        assert user.window.width() == 1276
    box = user.convert.options.reading.editors["box_format"].widget
    assert box.fontMetrics().horizontalAdvance(box.currentText()) <= box.room


def test_a_panel_does_not_widen_the_window_while_a_layout_is_still_changing(user):
    user.window.open_demo()
    user.settle()
    user.convert.browser.show_cause("image-missing")
    user.wait(lambda: user.convert.browser.tiles.shown is not None)
    user.window.resize(1276, 700)
    for turns in range(12):
        for _ in range(4):
            user.convert.options.reading_switch.click()
            for _ in range(turns):
                QApplication.processEvents()
            assert user.window.width() == 1276


def test_a_swatch_keeps_its_colour_in_a_selected_row(qapp):
    assert swatch("#c2410c").pixmap(48, 48, QIcon.Mode.Selected).toImage().pixelColor(24, 24).name() == "#c2410c"


def test_the_tab_key_reaches_late_controls_where_they_stand(user, tmp_path):
    user.pick(*classified(tmp_path, 2))
    user.convert.options.reading_switch.click()
    user.convert.banner.say("A question", actions={"Yes": print, "No": print})
    names, widget = [], user.convert.options.reading_switch
    while (widget := widget.nextInFocusChain()) is not user.convert.options.reading_switch:
        if widget.isVisibleTo(user.window) and widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
            names.append(widget.accessibleName())
    assert names[names.index("Yes") :][:3] == ["Yes", "No", "Dismiss"]
    assert next(filter(None, names[names.index("Header line") + 1 :])).startswith("1: ")


def test_a_narrow_progress_line_drops_whole_parts(qtbot):
    qtbot.addWidget(line := ProgressLine())
    for width, has_count in ((900, True), (170, False)):
        line.show()
        line.setFixedWidth(width)
        line._show(ProgressEvent("check", 10_000, 100_000))
        assert ("10,000 of 100,000" in line.caption.text()) == has_count


def test_the_macos_launcher_is_a_bundle_with_its_properties_and_icon(tmp_path, monkeypatch):
    from tfrecord_studio.gui import launchers

    monkeypatch.setattr(launchers.Path, "home", lambda: tmp_path)
    monkeypatch.setattr(launchers, "sys", SimpleNamespace(platform="darwin", executable="/my python/bin/python"))
    contents = launchers.add_to_applications_menu() / "Contents"
    properties = plistlib.loads((contents / "Info.plist").read_bytes())
    assert "exec '/my python/bin/python' -m" in (contents / "MacOS" / properties["CFBundleExecutable"]).read_text()
    assert Image.open(contents / "Resources" / properties["CFBundleIconFile"]).getbbox()
    assert properties["CFBundlePackageType"] == "APPL"


@pytest.mark.parametrize("state", [QIcon.State.Off, QIcon.State.On])
def test_a_disabled_icon_is_faded_also_on_a_checked_button(qapp, state):
    image = icon("down").pixmap(32, QIcon.Mode.Disabled, state).toImage()
    opacities = [image.pixelColor(x, y).alphaF() for x in range(32) for y in range(32)]
    assert 0 < max(opacities) < 0.5
