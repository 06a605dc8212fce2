"""The grid on its own: what is selected, and what survives a new source."""

import threading

import numpy as np
import pytest
from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt
from PySide6.QtWidgets import QApplication

from tfrecord_studio.core.model.sample import Sample
from tfrecord_studio.gui.background import Background
from tfrecord_studio.gui.widgets.grid import Grid
from tfrecord_studio.gui.widgets.thumbnails import Thumbnail, ThumbnailSource

COLUMNS = 4
SELECT = QItemSelectionModel.SelectionFlag.Select
DESELECT = QItemSelectionModel.SelectionFlag.Deselect


def source(size, prefix="old", gate=None):
    """Images named "old-0", "old-1" and so on. Given a `gate`, none loads until it is set."""

    def thumbnail(index, max_side_px):
        if gate:
            gate.wait(timeout=30)
        return Thumbnail(Sample(name=f"{prefix}-{index}"))

    return ThumbnailSource(size, thumbnail)


def every_third(size):
    return np.arange(0, size, 3)


def name_at(grid, position):
    thumbnail = grid.thumbnail_at(position)
    return thumbnail and thumbnail.sample.name


def select(grid, top_left, bottom_right, command=SELECT):
    block = QItemSelection(grid.model().index(*top_left), grid.model().index(*bottom_right))
    grid.selectionModel().select(block, command)


def record(signal):
    emitted = []
    signal.connect(lambda *arguments: emitted.append(arguments))
    return emitted


@pytest.fixture
def grid(qtbot):
    grid = Grid("Images", 100)
    grid.resize(470, 300)
    with qtbot.waitExposed(grid):
        grid.show()
    assert grid.model().columnCount() == COLUMNS
    yield grid
    grid.close()
    grid.findChild(Background).shut_down()
    grid.deleteLater()


@pytest.mark.parametrize("filtered", [False, True])
def test_a_new_source_for_the_same_tiles_keeps_the_selection_and_the_scroll_position(grid, filtered):
    grid.show_thumbnails(source(1_000_000), every_third(1_000_000) if filtered else None)
    grid.go_to(600_000)
    select(grid, (10, 1), (12, 2))
    selected = grid.selected().tolist()
    scroll_px = grid.verticalScrollBar().value()
    resets = record(grid.model().modelReset)
    chosen = record(grid.chosen)
    selection_changes = record(grid.selection_changed)

    grid.show_thumbnails(source(1_000_000, "new"), every_third(1_000_000) if filtered else None, same_images=True)

    assert (resets, chosen, selection_changes) == ([], [(600_000,)], [()])
    assert len(selected) == 7
    assert grid.selected().tolist() == selected
    assert grid.verticalScrollBar().value() == scroll_px > 0


@pytest.mark.parametrize("same_images, meanwhile", [(True, "old-0"), (False, None)])
def test_outdated_thumbnails_stay_until_replaced_only_for_the_same_images(qtbot, grid, same_images, meanwhile):
    grid.show_thumbnails(source(10))
    qtbot.waitUntil(lambda: name_at(grid, 0) == "old-0")
    gate = threading.Event()
    grid.show_thumbnails(source(10, "new", gate), same_images=same_images)
    assert name_at(grid, 0) == meanwhile
    gate.set()
    qtbot.waitUntil(lambda: name_at(grid, 0) == "new-0")


def test_a_new_source_is_painted_without_being_asked(qtbot, grid):
    grid.show_thumbnails(source(1))
    qtbot.waitUntil(lambda: name_at(grid, 0) == "old-0")
    QApplication.processEvents()  # Paints what is due, so that only the new source can cause the next painting.
    loaded = []
    new_source = ThumbnailSource(1, lambda index, side: loaded.append(index) or Thumbnail(Sample(name="new")))
    grid.show_thumbnails(new_source, same_images=True)
    qtbot.waitUntil(lambda: loaded == [0])


@pytest.mark.parametrize("shown, current", [([3, 4, 5], 3), ([0, 1, 2], 0), ([2, 3], 3), (None, 3)])
def test_other_tiles_keep_only_the_current_image_if_it_is_among_them(grid, shown, current):
    grid.show_thumbnails(source(10), np.array([1, 3, 5]))
    grid.go_to(3)
    grid.selectAll()
    grid.show_thumbnails(source(10, "new"), shown and np.array(shown), same_images=True)
    assert grid.current == current
    assert grid.selected().tolist() == [current]


def test_other_images_start_at_the_first_even_if_there_are_as_many(grid):
    grid.show_thumbnails(source(100))
    grid.go_to(90)
    grid.show_thumbnails(source(100, "new"))
    assert (grid.current, grid.selected().tolist(), grid.verticalScrollBar().value()) == (0, [0], 0)


@pytest.mark.parametrize("size", [0, 1, COLUMNS, COLUMNS + 1, 1_000_001])
@pytest.mark.parametrize("filtered", [False, True])
def test_select_all_gives_every_image_on_show(grid, size, filtered):
    expected = every_third(size) if filtered else np.arange(size)
    grid.show_thumbnails(source(size), expected if filtered else None)
    grid.selectAll()
    assert np.array_equal(grid.selected(), expected)
    assert grid.selected_count() == len(expected)


@pytest.mark.parametrize(
    "top_left, bottom_right, positions",
    [
        ((0, 1), (1, 2), [1, 2, 5, 6]),
        ((1, 0), (2, 3), [4, 5, 6, 7, 8]),
        ((1, 0), (2, 1), [4, 5, 8]),
        ((1, 2), (2, 3), [6, 7]),
        ((2, 2), (2, 3), []),
    ],
)
def test_a_selected_rectangle_leaves_out_the_empty_cells_of_the_last_row(grid, top_left, bottom_right, positions):
    grid.show_thumbnails(source(27), every_third(27))
    grid.clearSelection()
    select(grid, top_left, bottom_right)
    assert grid.selected().tolist() == [3 * position for position in positions]
    assert grid.selected_count() == len(positions)


def test_overlapping_and_deselected_tiles_are_counted_rightly(grid):
    grid.show_thumbnails(source(10))
    grid.selectAll()
    select(grid, (0, 1), (1, 2))
    select(grid, (1, 1), (1, 1), DESELECT)
    assert sorted(grid.selected()) == [0, 1, 2, 3, 4, 6, 7, 8, 9]
    assert grid.selected_count() == 9


def test_a_growing_source_keeps_the_current_image(grid):
    grid.show_thumbnails(source(5))
    grid.go_to(4)
    for size in (6, 50):
        grid.grow(source(size))
        assert (grid.cells.count, grid.current) == (size, 4)
    assert grid.go_to(49)


def test_the_keys_cross_rows_and_stop_at_the_last_tile(qtbot, grid):
    grid.show_thumbnails(source(6))
    grid.go_to(3)
    visited = []
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Left, Qt.Key.Key_Down, Qt.Key.Key_Right, Qt.Key.Key_Home, Qt.Key.Key_End):
        qtbot.keyClick(grid, key)
        visited.append(grid.current)
    assert visited == [4, 3, 5, 5, 0, 5]
