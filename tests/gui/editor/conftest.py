"""The editor alone, in a window with the menu's shortcuts, on a real workspace."""

from functools import partial

import pytest
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMainWindow

from tfrecord_studio.core.workspace.convert.editable import ImageRef
from tfrecord_studio.core.workspace.convert.workspace import ConvertWorkspace
from tfrecord_studio.gui.background import Background
from tfrecord_studio.gui.editor.page import Editor, Stop
from tfrecord_studio.gui.main_loop import QtLoop

PATIENCE_MS = 90_000
MENU_KEYS = ("Ctrl+F", "Ctrl++", "Ctrl+-", "Ctrl+Z", "Ctrl+Shift+Z", "Ctrl+S", "Ctrl+Return")
LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier


class Labeller:
    """Drives an editor by mouse and keys. Places are in the image's pixels. `menu_keys` has those that the menu got."""

    def __init__(self, qtbot, workspace):
        self.qtbot = qtbot
        self.workspace = workspace
        self.history = workspace.choices.history
        self.editor = Editor(workspace)
        self.canvas = self.editor.canvas
        self.closed_at = []
        self.editor.closed.connect(self.closed_at.append)
        self.menu_keys = []
        self.window = QMainWindow()
        menu = self.window.menuBar().addMenu("Edit")
        for key in MENU_KEYS:
            menu.addAction(key, QKeySequence(key), partial(self.menu_keys.append, key))
        self.window.setCentralWidget(self.editor)
        self.window.resize(1350, 580)
        with qtbot.waitActive(self.window):
            self.window.show()
            self.window.activateWindow()

    @property
    def view(self):
        return self.workspace.preview.view

    @property
    def sample(self):
        return self.editor.image.sample

    @property
    def boxes(self):
        return [(box.name, *box.corners) for box in self.sample.boxes]

    @property
    def selected(self):
        return self.editor.image.selected

    @property
    def step_count(self):
        return len(self.history.steps.done)

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)

    def settle(self):
        self.wait(lambda: not self.workspace.preview.working)

    def open(self, name=None):
        """Open all samples and then the unlabelled images, at the one with this name."""
        view = self.view
        names = [view.sample(index).name for index in range(len(view))] + list(view.labels.unlabelled)
        refs = [ImageRef(index) for index in range(len(view))]
        refs += [ImageRef(place, is_unlabelled=True) for place in range(len(view.labels.unlabelled))]
        self.open_stops([Stop(ref) for ref in refs], names.index(name) if name else 0)

    def open_stops(self, stops, position=0):
        self.editor.open(len(stops), stops.__getitem__, position)
        self.loaded()

    def loaded(self):
        self.wait(lambda: self.editor.image.is_loaded)
        QApplication.processEvents()

    def press(self, *keys):
        for key in keys:
            combination = QKeySequence(key)[0]
            QTest.keyClick(self._focused(), combination.key(), combination.keyboardModifiers())

    def hold(self, key):
        """One repeat of a key that is held down."""
        event = QKeyEvent(QEvent.Type.KeyPress, QKeySequence(key)[0].key(), PLAIN, "", True)
        QApplication.sendEvent(self._focused(), event)

    def type(self, text):
        QTest.keyClicks(self._focused(), text)

    def answer(self, text="", key="Return"):
        """Type this into the next dialog."""

        def reply():
            dialog = QApplication.activeModalWidget()
            if dialog is None or not dialog.isActiveWindow():
                QTimer.singleShot(5, self.window, reply)
                return
            self.type(text)
            self.press(key)

        QTimer.singleShot(0, self.window, reply)

    def on_canvas(self, x, y):
        return self.canvas.transform.map(QPointF(x, y))

    def at(self, x, y):
        return self.canvas.mapTo(self.window, self.on_canvas(x, y).toPoint())

    def hover(self, x, y):
        QTest.mouseMove(self.window.windowHandle(), self.at(x, y))

    def click(self, x, y, modifier=PLAIN, slip_px=0):
        QTest.mousePress(self.window.windowHandle(), LEFT, modifier, self.at(x, y))
        QTest.mouseRelease(self.window.windowHandle(), LEFT, modifier, self.at(x, y) + QPoint(slip_px, 0))

    def double_click(self, x, y):
        QTest.mouseDClick(self.window.windowHandle(), LEFT, PLAIN, self.at(x, y))

    def drag(self, start, end, midway=lambda: None):
        handle = self.window.windowHandle()
        first, last = self.at(*start), self.at(*end)
        QTest.mousePress(handle, LEFT, PLAIN, first)
        QTest.mouseMove(handle, (first + last) / 2)
        midway()
        QTest.mouseMove(handle, last)
        QTest.mouseRelease(handle, LEFT, PLAIN, last)

    def push(self, widget, point=None):
        assert widget.isEnabled()
        assert widget.isVisible()
        place = widget.mapTo(self.window, widget.rect().center() if point is None else point)
        QTest.mouseClick(self.window.windowHandle(), LEFT, PLAIN, place)

    def close(self):
        self.editor.close_page()
        self.workspace.disconnect_listeners()
        for background in self.editor.findChildren(Background):
            background.shut_down()
        self.window.close()
        self.window.deleteLater()

    def _focused(self):
        window = QApplication.activeModalWidget() or self.window
        if not window.isActiveWindow():  # Without a window manager, nothing activates it after a dialog.
            window.activateWindow()
            self.wait(window.isActiveWindow)
        return window.focusWidget()


@pytest.fixture(scope="module")
def workspaces(qapp):
    """One workspace for each dataset of a module, since reading a dataset takes a second."""
    owner = QObject()
    made = {}
    yield lambda key: made.get(key) or made.setdefault(key, ConvertWorkspace(QtLoop(owner)))
    for workspace in made.values():
        workspace.close()


@pytest.fixture
def labelling(qtbot, workspaces, tmp_path_factory):
    """`labelling(make)` gives a labeller on the images and labels that `make(folder)` returns, with no edits."""
    labellers = []

    def start(make, **options):
        workspace = workspaces(make)
        labeller = Labeller(qtbot, workspace)
        labellers.append(labeller)
        if workspace.preview.view is None:
            images, labels = make(tmp_path_factory.mktemp("dataset"))
            workspace.choose(images, [labels])
            workspace.choices.set(**options)
            labeller.settle()
        while labeller.history.next_undo:
            labeller.history.undo()
        return labeller

    yield start
    for labeller in labellers:
        labeller.close()
