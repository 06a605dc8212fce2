import threading

import pytest
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu, QMessageBox, QWidget
from warm_children import descendants

from tfrecord_studio.core.workspace.viewer.tensorflow_check import TensorFlowCheck
from tfrecord_studio.gui.editor.stepping_page import SteppingPage
from tfrecord_studio.gui.window import MainWindow

PATIENCE_MS = 90_000


class User:
    """Drives the real window. `answers` are the buttons to press in the questions to come; `asked` has their texts."""

    def __init__(self, qtbot):
        self.qtbot, self.answers, self.asked = qtbot, [], []
        self._watcher = QTimer(interval=20)
        self._watcher.timeout.connect(self._answer)
        self.start()

    def start(self):
        self.window = MainWindow()
        self.window.resize(1366, 700)
        self.window.show()
        self._watcher.start()

    def _answer(self):
        if isinstance(box := QApplication.activeModalWidget(), QMessageBox):
            self.asked.append(box.text())
            wanted = self.answers.pop(0) if self.answers else None
            pressed = [button for button in box.buttons() if button.text() == wanted]
            pressed[0].click() if pressed else box.reject()

    @property
    def convert(self):
        return self.window.convert

    @property
    def conversion(self):
        return self.convert.workspace.conversion

    @property
    def viewer(self):
        return self.window.viewer

    def find(self, name):
        return self.window.findChild(QWidget, name)

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def type(self, name, text):
        field = self.find(name)
        field.setText(str(text))
        self.qtbot.keyClick(field, Qt.Key.Key_Return)

    def click(self, widget):
        assert widget.isEnabled()
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)

    def press(self, parent, text):
        [button] = [
            one for one in parent.findChildren(QWidget) if one.accessibleName() == text and one.isVisibleTo(parent)
        ]
        self.click(button)

    def page_titles(self):
        bar = self.window.current_tab.pages.bar
        return [bar.tabText(tab) for tab in range(bar.count()) if bar.isTabVisible(tab)]

    def open_page(self, title):
        bar = self.window.current_tab.pages.bar
        [tab] = [tab for tab in range(bar.count()) if bar.tabText(tab) == title and bar.isTabVisible(tab)]
        self.qtbot.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(tab).center())
        self.wait(lambda: not self.window.current_tab.workspace.browsing.busy)

    def _count(self, facet, value):
        """The list that has a count, and the count's place on it."""
        counts = self.window.current_tab.counts
        facets = counts.classes if facet == "class" else counts.others
        rows = [facets.rows.row(number) for number in range(facets.rows.rowCount())]
        cell = facets.rows.index([(row.facet, row.value) for row in rows].index((facet, value)))
        self.qtbot.wait(10)
        facets.scrollTo(cell)
        return facets, facets.visualRect(cell).center()

    def _tile(self, position):
        grid = self.window.current_tab.browser.grid
        return grid, grid.visualRect(grid.cells.cell_at(position)).center()

    def _menu(self, view, place):
        self.qtbot.mouseClick(view.viewport(), Qt.MouseButton.RightButton, pos=place)
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, place, view.viewport().mapToGlobal(place))
        QApplication.sendEvent(view.viewport(), event)
        return QApplication.activePopupWidget()

    def click_count(self, facet, value):
        facets, place = self._count(facet, value)
        self.qtbot.mouseClick(facets.viewport(), Qt.MouseButton.LeftButton, pos=place)
        self.wait(lambda: not self.window.current_tab.workspace.browsing.busy)

    def count_menu(self, facet, value):
        return self._menu(*self._count(facet, value))

    def tile_menu(self, position):
        return self._menu(*self._tile(position))

    def double_click_tile(self, position):
        grid, place = self._tile(position)
        self.qtbot.mouseClick(grid.viewport(), Qt.MouseButton.LeftButton, pos=place)
        self.qtbot.mouseDClick(grid.viewport(), Qt.MouseButton.LeftButton, pos=place)

    def choose(self, menu, *titles):
        """Choose an entry of a menu, by the titles that lead to it."""
        *submenu_titles, entry_title = titles
        submenu = menu
        for title in submenu_titles:  # In PySide 6.8, asking an action for its menu gets both deleted.
            [submenu] = [child for child in submenu.findChildren(QMenu) if child.title() == title]
            submenu.aboutToShow.emit()
        [entry] = [entry for entry in submenu.actions() if entry.text() == entry_title]
        assert entry.isEnabled()
        if menu.isWindow():
            menu.hide()
        entry.trigger()

    def settle(self):
        self.wait(lambda: not self.convert.preview.working and not self.convert.workspace.browsing.busy)
        return self.convert.preview.view

    def pick(self, images, labels=None):
        self.type("imagesPath", images)
        if labels:
            self.type("labelsPath", labels)
        return self.settle()

    def write(self):
        self.click(self.find("convertButton"))
        self.wait(lambda: not self.conversion.busy)
        return self.conversion.report

    def view(self, path):
        self.window.tabs.setCurrentWidget(self.viewer)
        self.type("recordsPath", path)
        return self.audited()

    def audited(self):
        records = self.viewer.records
        self.wait(lambda: not records.runner.busy)
        if records.count:
            self.wait(lambda: self.viewer.browser.record)
        return records.view and records.view.record_set

    def thumbnail(self, grid_name, place=0):
        self.wait(lambda: self.find(grid_name).thumbnail_at(place))
        return self.find(grid_name).thumbnail_at(place)

    def close(self):
        self.answers[:] = ["Stop and close"]
        self.viewer.workspace.editing.note_saved(self.viewer.workspace.editing.edits)
        try:
            assert self.window.close(), self.asked[-1]
        finally:
            self._watcher.stop()  # Left running, it would answer the questions of the next tests.


@pytest.fixture
def user(qtbot, request, monkeypatch):
    if not request.node.get_closest_marker("tensorflow_reads_output"):  # It takes a second after each conversion.
        monkeypatch.setattr(TensorFlowCheck, "start_if_asked", lambda _: None)
    threads, processes = set(threading.enumerate()), descendants()
    driver = User(qtbot)
    yield driver
    driver.close()

    def has_left_nothing_running():
        assert set(threading.enumerate()) <= threads
        assert descendants() <= processes

    qtbot.waitUntil(has_left_nothing_running)
    for widget in QApplication.topLevelWidgets():
        if isinstance(widget, MainWindow | SteppingPage):  # A page that was never opened has no parent.
            widget.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    QApplication.instance().setStyleSheet("")  # As at the app's start. Under one, a window takes much longer to build.


@pytest.fixture
def saving_to(monkeypatch):
    """Answers the system's file dialog."""
    return lambda path: monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
