"""Drives the real window in a process of its own, and prints what it measured as JSON.

window_probe.py start | convert IMAGES LABELS OUTPUT | edit IMAGES LABELS | view RECORDS
"""

# ruff: noqa: E402
import gc
import json
import random
import sys
import time
from pathlib import Path

gc.disable()  # As the launcher does.

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from tfrecord_studio.gui.application import prepare_process
from tfrecord_studio.gui.window import MainWindow

EDITS_OF_EACH_KIND = 20

application = QApplication()
prepare_process()
window = MainWindow()
window.resize(1280, 720)
window.show()
application.processEvents()
figures, last_beat, chance = {"up_at": time.time(), "stall_ms": 0}, time.perf_counter(), random.Random(0)


def beat():
    global last_beat
    now = time.perf_counter()
    figures["stall_ms"], last_beat = max(figures["stall_ms"], (now - last_beat) * 1000), now


def seconds_until(condition):
    started, loop, timer = time.perf_counter(), QEventLoop(), QTimer(interval=5)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    loop.exec()
    return time.perf_counter() - started


def first_screen(grid):
    return seconds_until(lambda: grid.cells.count and all(grid.thumbnail_at(place) for place in range(10)))


def convert(images, labels, output):
    tab = window.convert
    conversion = tab.workspace.conversion
    tab.workspace.choose(Path(images), [Path(labels)])
    figures["first_screen_s"] = first_screen(tab.browser.grid)
    bar, scrolling = tab.browser.grid.verticalScrollBar(), QTimer(interval=400)
    scrolling.timeout.connect(lambda: bar.setValue(chance.randrange(bar.maximum() + 1)))
    scrolling.start()
    seconds_until(lambda: not tab.preview.working)
    tab.choices.set_output(Path(output))
    tab.run.convert_button.click()
    seconds_until(lambda: not conversion.busy)
    assert conversion.report, tab.run.result.text


def milliseconds_to_show(action):
    """From the click until the new counts are there and the window has been painted."""
    preview = window.convert.preview
    before = preview.view
    started = time.perf_counter()
    action()
    while preview.checking:
        application.processEvents()
    window.repaint()
    assert preview.view is not before and preview.view.checked.dataset is preview.view.dataset
    return (time.perf_counter() - started) * 1000


def edit(images, labels):
    """The label file is moved away meanwhile, so that an edit which read it would fail."""
    tab, page = window.convert, window.convert.browser
    tab.workspace.choose(Path(images), [Path(labels)])
    seconds_until(lambda: tab.preview.current)
    actions = {
        "leave_out_ms": page.leave_out.click,
        "relabel_ms": lambda: page.change_class("other"),
        "undo_ms": tab.choices.history.undo,
    }
    hidden = Path(labels).rename(f"{labels}.hidden")
    try:
        seconds_until(lambda: tab.preview.labels_are_outdated)
        for name in list(actions) * EDITS_OF_EACH_KIND:
            page.grid.go_to(chance.randrange(page.grid.cells.count))
            seconds_until(lambda: page.grid.thumbnail_at(page.grid.current))
            figures.setdefault(name, []).append(milliseconds_to_show(actions[name]))
            if chance.random() < 0.5:  # Some edits come while the charts of the last one are being made.
                seconds_until(lambda: tab.preview.current)
        page.grid.selectAll()
        figures["leave_out_all_ms"] = milliseconds_to_show(page.leave_out.click)
        figures["undo_all_ms"] = milliseconds_to_show(tab.choices.history.undo)
        seconds_until(lambda: tab.preview.current)
    finally:
        hidden.rename(labels)


def view(records):
    import psutil

    viewer, grid = window.viewer, window.viewer.browser.grid
    window.tabs.setCurrentWidget(viewer)
    viewer.workspace.open([Path(records)])
    figures["first_screen_s"] = first_screen(grid)
    seconds_until(lambda: viewer.records.report)
    jumps = []
    for index in (chance.randrange(grid.cells.count) for _ in range(30)):
        started = time.perf_counter()
        viewer.browser.go_to.setValue(index)
        seconds_until(lambda index=index: viewer.browser.record.index == index and grid.thumbnail_at(index))
        jumps.append(time.perf_counter() - started)
    figures.update(jump_ms=max(jumps) * 1000, window_mb=psutil.Process().memory_info().rss / 1e6)


heart = QTimer(interval=10, timerType=Qt.TimerType.PreciseTimer)
heart.timeout.connect(beat)
heart.start()
{"start": lambda: None, "convert": convert, "edit": edit, "view": view}[sys.argv[1]](*sys.argv[2:])
print(json.dumps(figures))
window.close()
