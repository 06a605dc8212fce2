"""Drives the real window in a process of its own, and prints what it measured as JSON.

window_probe.py start | convert IMAGES LABELS OUTPUT | edit IMAGES LABELS | review IMAGES LABELS | view RECORDS
"""

# ruff: noqa: E402
import gc
import json
import random
import sys
import time
from functools import partial
from pathlib import Path

gc.disable()  # As the launcher does.

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from tfrecord_studio.gui.application import prepare_process
from tfrecord_studio.gui.window import MainWindow

EDITS_OF_EACH_KIND = 20
EDITOR_STEPS = 60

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
    started, loop, timer = time.perf_counter(), QEventLoop(), QTimer(interval=2)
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
    """From the click until the problems and the count to be written are there and painted. The side panel comes later."""
    preview, browsing = window.convert.preview, window.convert.workspace.browsing
    before = preview.view
    shown = milliseconds_until(action, lambda: not preview.checking)
    assert preview.view is not before and preview.view.checked.dataset is preview.view.dataset
    figures.setdefault("side_panel_ms", []).append(shown + 1000 * seconds_until(lambda: not browsing.busy))
    return shown


def edit(images, labels):
    """The label file is moved away meanwhile, so that an edit which read it would fail."""
    tab, page = window.convert, window.convert.browser
    tab.workspace.choose(Path(images), [Path(labels)])
    seconds_until(lambda: tab.preview.current)
    actions = {
        "leave_out_ms": page.leave_out.click,
        "relabel_ms": lambda: page.commands.change_class("other"),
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


def milliseconds_until(action, is_done):
    """From the action until its result is there and the window has been painted."""
    started = time.perf_counter()
    action()
    seconds_until(is_done)
    application.processEvents()
    return (time.perf_counter() - started) * 1000


def filter_and_sort(browsing):
    """Each facet alone and then on top of the others, names, and every sort of all and of the filtered."""

    def measure(key, action, *arguments):
        figures.setdefault(key, []).append(milliseconds_until(lambda: action(*arguments), lambda: not browsing.busy))
        seconds_until(
            lambda: not window.convert.browser.grid.cells.count or window.convert.browser.grid.thumbnail_at(0)
        )

    def sort_every_way():
        for key in browsing.sort_keys:
            for descending in (False, True):
                measure("sort_ms", browsing.set_sort, key, descending)

    sort_every_way()
    for text in ("7", "0123/", "_99", "no such name", ""):
        measure("filter_ms", browsing.set_name, text)
    for facet, listed in list(browsing.facets.items()):
        if listed.values:
            measure("filter_ms", browsing.toggle, facet, listed.values[listed.counts.index(max(listed.counts))])
    measure("filter_ms", browsing.set_name, "1")
    sort_every_way()
    measure("filter_ms", browsing.clear)
    measure("sort_ms", browsing.set_sort, "order")


def step_through_editor(tab):
    """The next image is asked for as soon as the last is there, which leaves little time to load it ahead."""
    editor, browsing = tab.editor, tab.workspace.browsing
    tab.browser.grid.go_to(0)
    tab.edit_current()
    seconds_until(lambda: editor.image.is_loaded)
    for step in range(1, EDITOR_STEPS):
        name = tab.preview.view.sample(step).name
        is_shown = lambda name=name: editor.image.is_loaded and editor.image.sample.name == name  # noqa: E731
        figures.setdefault("next_image_ms", []).append(milliseconds_until(lambda: editor.step(1), is_shown))
        if step % 3 == 0:
            move = partial(editor.image.reshape, {0: (5, 5, 50 + step, 60)}, "Move a box")
            figures.setdefault("box_edit_ms", []).append(milliseconds_until(move, lambda: not tab.preview.checking))
    editor.close_page()
    seconds_until(lambda: tab.preview.current and not browsing.busy)
    assert len(tab.preview.view.edited) == len(figures["box_edit_ms"])


def review(images, labels):
    tab, browsing = window.convert, window.convert.workspace.browsing
    tab.workspace.choose(Path(images), [Path(labels)])
    seconds_until(lambda: tab.preview.current and not browsing.busy)
    # The names are prepared once, in the background. A search or a sort that comes before that waits for them.
    figures["search_ready_s"] = milliseconds_until(partial(browsing.set_name, "5"), lambda: not browsing.busy) / 1000
    browsing.set_sort("name")
    figures["names_ready_s"] = figures["search_ready_s"] + seconds_until(lambda: not browsing.busy)
    browsing.set_sort("order")
    browsing.clear()
    for objects in (True, False):
        switch = partial(tab.show_objects, objects)
        figures.setdefault("filter_ms", []).append(milliseconds_until(switch, lambda: not browsing.busy))
        filter_and_sort(browsing)
    step_through_editor(tab)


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
{"start": lambda: None, "convert": convert, "edit": edit, "review": review, "view": view}[sys.argv[1]](*sys.argv[2:])
print(json.dumps(figures))
window.close()
