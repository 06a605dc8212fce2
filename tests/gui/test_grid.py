"""The grid on its own: the shape of its tiles, what is selected, and what survives a new source."""

import threading

import numpy as np
import pytest
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QImage
from PySide6.QtWidgets import QApplication

from tfrecord_studio.core.model.proportions import typical_proportions
from tfrecord_studio.core.model.sample import Sample
from tfrecord_studio.gui.background import Background
from tfrecord_studio.gui.widgets.grid import Grid
from tfrecord_studio.gui.widgets.thumbnails import Thumbnail, ThumbnailSource
from tfrecord_studio.gui.widgets.tile_shape import INSET_PX

COLUMNS = 4
SELECT = QItemSelectionModel.SelectionFlag.Select
DESELECT = QItemSelectionModel.SelectionFlag.Deselect
SHIFT = Qt.KeyboardModifier.ShiftModifier
CONTROL = Qt.KeyboardModifier.ControlModifier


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


def pictures(count, size_of, text=None):
    """Grey images whose full size is `size_of(index)`."""

    def thumbnail(index, max_side_px):
        width, height = size_of(index)
        scale = min(1, max_side_px / max(width, height))
        image = QImage(round(width * scale), round(height * scale), QImage.Format.Format_RGB32)
        image.fill(Qt.GlobalColor.gray)
        return Thumbnail(Sample(name=str(index), text=text), image)

    return ThumbnailSource(count, thumbnail)


def tile_area(grid, position):
    return grid.visualRect(grid.cells.cell_at(position))


def is_in_sight(grid, position):
    return grid.viewport().rect().intersects(tile_area(grid, position))


def click(qtbot, grid, position, modifiers=Qt.KeyboardModifier.NoModifier):
    qtbot.mouseClick(grid.viewport(), Qt.MouseButton.LeftButton, modifiers, tile_area(grid, position).center())


def ask_for_menu(grid, point, reason=QContextMenuEvent.Reason.Mouse):
    target = grid.viewport() if reason == QContextMenuEvent.Reason.Mouse else grid
    QApplication.sendEvent(target, QContextMenuEvent(reason, point, target.mapToGlobal(point)))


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


@pytest.mark.parametrize(
    "shown, current, selected",
    [
        ([5, 4, 3], 3, [5, 3]),
        (None, 3, [1, 3, 5]),
        ([1, 5, 7], 5, [1, 5]),
        ([0, 7, 8], 7, [7]),
        ([0, 2], 2, [2]),
        ([], -1, []),
    ],
)
def test_after_an_edit_the_selection_follows_its_images_and_the_next_tile_replaces_one_that_is_gone(
    grid, shown, current, selected
):
    grid.show_thumbnails(source(10), np.array([1, 3, 5, 7]))
    grid.go_to(3)
    select(grid, (0, 0), (0, 2))
    chosen = record(grid.chosen)
    grid.show_thumbnails(source(10, "new"), None if shown is None else np.array(shown, int), same_images=True)
    assert (grid.current, grid.selected().tolist(), chosen) == (current, selected, [(current,)])


def test_the_tile_after_many_that_an_edit_takes_out_is_brought_into_sight(grid):
    grid.show_thumbnails(source(1000), np.arange(1000))
    grid.go_to(500)
    grid.show_thumbnails(source(1000, "new"), np.arange(501, 1000), same_images=True)
    assert grid.current == 501 and is_in_sight(grid, 0)


def test_a_selection_that_a_sort_scatters_too_widely_shrinks_to_the_current_tile(grid):
    grid.show_thumbnails(source(10_000))
    select(grid, (0, 0), (1249, 3))
    in_turns = np.arange(10_000).reshape(2, -1).T.ravel()
    grid.show_thumbnails(grid.source, in_turns, same_images=True)
    assert grid.selected().tolist() == [0]


def test_deleted_objects_do_not_leave_their_successors_selected(qtbot, grid):
    grid.show_thumbnails(source(10))
    click(qtbot, grid, 2)
    click(qtbot, grid, 5, SHIFT)
    grid.show_thumbnails(source(6, "new"), same_images=True)
    assert (grid.position, grid.selected().tolist()) == (2, [2])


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


def test_tiles_can_be_in_any_order(qtbot, grid):
    grid.show_thumbnails(source(10), np.array([7, 2, 9, 0]))
    assert (grid.go_to(9), grid.go_to(5), grid.position, grid.current) == (True, False, 2, 9)
    grid.go_to_position(99)
    assert grid.current == 0
    qtbot.waitUntil(lambda: name_at(grid, 0) == "old-7")


def test_shift_and_a_click_select_a_run_in_reading_order(qtbot, grid):
    grid.show_thumbnails(source(11))
    click(qtbot, grid, 3)
    click(qtbot, grid, 8, SHIFT)
    assert grid.selected().tolist() == [3, 4, 5, 6, 7, 8]
    click(qtbot, grid, 1, SHIFT)
    assert grid.selected().tolist() == [1, 2, 3]
    click(qtbot, grid, 7, CONTROL)
    click(qtbot, grid, 9, CONTROL | SHIFT)
    click(qtbot, grid, 2, CONTROL)
    assert grid.selected().tolist() == [1, 3, 7, 8, 9]


def test_shift_and_the_keys_select_a_run_in_reading_order(qtbot, grid):
    grid.show_thumbnails(source(1_000_001))
    qtbot.keyClick(grid, Qt.Key.Key_Home)  # Or Qt would take Shift from an earlier test to be still down.
    grid.setCurrentIndex(grid.model().index(0, 3))
    counts = []
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Down, Qt.Key.Key_Left, Qt.Key.Key_End, Qt.Key.Key_Home):
        qtbot.keyClick(grid, key, SHIFT)
        counts.append(grid.selected_count())
    assert counts == [2, 6, 5, 999_998, 4]


def test_a_page_down_stops_at_the_last_tile(qtbot, grid):
    grid.show_thumbnails(source(6))
    grid.go_to(3)
    qtbot.keyClick(grid, Qt.Key.Key_PageDown)
    assert grid.current == 5


def test_a_double_click_or_enter_opens_a_tile(qtbot, grid):
    grid.show_thumbnails(source(10), np.array([7, 2, 9]))
    opened = record(grid.opened)
    for position in (1, 3):  # The second cell has no tile.
        qtbot.mouseDClick(grid.viewport(), Qt.MouseButton.LeftButton, pos=tile_area(grid, position).center())
    grid.go_to(9)
    qtbot.keyClick(grid, Qt.Key.Key_Return)
    assert opened == [(2,), (9,)]


def test_a_menu_is_about_the_selection_unless_it_is_asked_on_another_tile(grid):
    grid.show_thumbnails(source(6))
    select(grid, (0, 0), (0, 2))
    subjects = []
    grid.menu_asked.connect(lambda point: subjects.append(grid.selected().tolist()))
    for position in (1, 7, 5):  # The second cell has no tile.
        ask_for_menu(grid, tile_area(grid, position).center())
    assert subjects == [[0, 1, 2], [5]]


def test_the_menu_key_asks_for_a_menu_at_the_current_tile(grid):
    grid.show_thumbnails(source(6))
    grid.go_to(5)
    asked = record(grid.menu_asked)
    ask_for_menu(grid, QPoint(1, 1), QContextMenuEvent.Reason.Keyboard)
    assert asked == [(grid.viewport().mapToGlobal(tile_area(grid, 5).center()),)]


def test_a_change_of_columns_keeps_the_selection_and_the_current_tile_at_its_height(qtbot, grid):
    grid.show_thumbnails(source(1000))
    grid.go_to(498)
    click(qtbot, grid, 493, SHIFT)
    top_px = tile_area(grid, 493).top()
    changes = [record(grid.chosen), record(grid.selection_changed)]
    grid.resize(770, 300)
    assert grid.model().columnCount() == 7
    assert (grid.current, grid.selected().tolist(), changes) == (493, list(range(493, 499)), [[], []])
    assert tile_area(grid, 493).top() == top_px
    qtbot.keyClick(grid, Qt.Key.Key_Right, SHIFT)
    assert grid.selected().tolist() == list(range(494, 499))


def test_a_change_of_columns_does_not_scroll_back_to_a_current_tile_that_is_out_of_sight(grid):
    grid.show_thumbnails(source(1000))
    grid.scrollTo(grid.cells.cell_at(600), grid.ScrollHint.PositionAtTop)
    grid.resize(770, 300)
    assert (grid.current, tile_area(grid, 600).top()) == (0, 0)


@pytest.mark.parametrize("proportions, columns", [(0.5, 6), (4 / 3, 4), (4, 2), (12, 1)])
def test_tiles_have_the_proportions_of_their_images_and_sharp_thumbnails(qtbot, grid, proportions, columns):
    grid.show_thumbnails(pictures(50, lambda index: (round(1200 * proportions), 1200)))
    qtbot.waitUntil(lambda: grid.model().columnCount() == columns)
    width = tile_area(grid, 0).width() - 2 * INSET_PX
    qtbot.waitUntil(lambda: bool(grid.thumbnail_at(0)) and grid.thumbnail_at(0).image.width() >= width)
    assert width / proportions < tile_area(grid, 0).height() < width / proportions + 40


def test_thumbnails_have_twice_the_pixels_at_twice_the_scale(qtbot, grid):
    grid.show_thumbnails(pictures(1, lambda index: (4000, 3000)))
    qtbot.waitUntil(lambda: bool(grid.thumbnail_at(0)))
    width = grid.thumbnail_at(0).image.width()
    grid.devicePixelRatioF = lambda: 2.0
    qtbot.waitUntil(lambda: grid.thumbnail_at(0).image.width() == pytest.approx(2 * width, abs=3))


def test_only_the_first_thumbnails_decide_the_shape(qtbot, grid):
    grid.show_thumbnails(pictures(200, lambda index: (400, 100) if index < 100 else (100, 200)))
    qtbot.waitUntil(lambda: grid.model().columnCount() == 2)
    grid.go_to(199)
    qtbot.waitUntil(lambda: all(grid.thumbnail_at(position) for position in range(170, 200)))
    assert grid.model().columnCount() == 2


def test_given_proportions_win_over_the_thumbnails(qtbot, grid):
    grid.show_thumbnails(pictures(3, lambda index: (100, 200)))
    grid.set_proportions(4)
    qtbot.waitUntil(lambda: all(grid.thumbnail_at(position) for position in range(3)))
    assert grid.model().columnCount() == 2


def test_a_text_gets_a_line_of_its_own(qtbot, grid):
    height = grid.verticalHeader().defaultSectionSize()
    grid.show_thumbnails(pictures(1, lambda index: (400, 300), text="STOP"))
    qtbot.waitUntil(lambda: tile_area(grid, 0).height() > height + grid.fontMetrics().height())


def test_the_typical_proportions_are_the_median_of_the_known_sizes():
    assert typical_proportions([300, 0, 100, 9000, 0], [100, 0, 100, 10, 0]) == 3
    assert typical_proportions([], []) == typical_proportions([0], [0]) == 4 / 3
    assert typical_proportions(np.tile([1, 5, 5, 5], 250_000), np.ones(1_000_000, np.uint32)) == 5


def test_a_tile_says_in_words_what_its_marks_mean(qtbot, grid):
    marked = Thumbnail(Sample(name="a.jpg"), badge="Left out", is_edited=True, has_problem=True)
    grid.show_thumbnails(ThumbnailSource(1, lambda index, max_side_px: marked))
    qtbot.waitUntil(lambda: name_at(grid, 0) == "a.jpg")
    text = grid.cells.cell_at(0).data(Qt.ItemDataRole.AccessibleTextRole)
    assert text == "a.jpg\nLeft out\nEdited\nHas a problem"
