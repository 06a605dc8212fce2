"""A table that takes keys and clicks as a file manager does: its tiles are one list, in reading order."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from .grid_model import GridModel
from .table import Index

if TYPE_CHECKING:  # NumPy is imported late, so that the window opens sooner.
    from ...core.model.sample_index import Indices

_Command = QItemSelectionModel.SelectionFlag
_OPENING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class TileView(QTableView):
    """The current tile and the selection. An index counts the images, and a position counts the tiles on show.

    `chosen` has the index of the current image, or -1 if there is none. `opened` has the index of the image that was
    double-clicked or that Enter was pressed on. `menu_asked` has the place on the screen for a menu about the selection.
    """

    chosen = Signal(int)
    opened = Signal(int)
    menu_asked = Signal(QPoint)
    selection_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._anchor = 0  # The position from which Shift selects.
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.hide()
            header.setMinimumSectionSize(1)
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def _set_cells(self, cells: GridModel) -> None:
        self.cells = cells
        self.setModel(cells)
        self.selectionModel().currentChanged.connect(lambda: self.chosen.emit(self.current))
        self.selectionModel().selectionChanged.connect(self.selection_changed)

    @property
    def position(self) -> int:
        """The position of the current tile, or -1."""
        return self._position_of_tile(self.currentIndex())

    @property
    def current(self) -> int:
        """The index of the current image, or -1."""
        position = self.position
        return -1 if position < 0 else self.cells.index_at(position)

    def selected(self) -> Indices:
        """The indices of the selected images, in the order of their tiles and in a new array."""
        return self.cells.indices_in(self._selected_runs())

    def selected_count(self) -> int:
        """The number of selected images, without listing them."""
        return sum(map(len, self._selected_runs()))

    def go_to(self, index: int) -> bool:
        """Select only this image, and scroll to it. Returns False, and does nothing, if it is not on show."""
        position = self.cells.position_of_index(index)
        if position >= 0:
            self.go_to_position(position)
        return position >= 0

    def go_to_position(self, position: int) -> None:
        """Select only this tile, or the nearest if there is no such tile, and scroll to it."""
        self._anchor = self._clamp(position)
        cell = self.cells.cell_at(self._anchor)
        self.selectionModel().setCurrentIndex(cell, _Command.ClearAndSelect)
        self.scrollTo(cell)

    def step(self, tiles: int) -> None:
        """Go forward by so many tiles, or back if negative, and stop at either end."""
        self.go_to_position(self.position + tiles)

    def setCurrentIndex(self, cell: Index) -> None:
        self._anchor = self._clamp(self.cells.position_of_cell(cell))
        super().setCurrentIndex(cell)

    def moveCursor(self, action: QTableView.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        """Make the keys move as in a list: on from one row to the next, and never to a cell without a tile."""
        position = self.position
        columns = self.cells.columns
        page = columns * max(1, self.viewport().height() // self.verticalHeader().defaultSectionSize())
        targets = {
            action.MoveLeft: position - 1,
            action.MoveRight: position + 1,
            action.MoveDown: position + columns,
            action.MovePageDown: position + page,
            action.MovePageUp: max(position - page, position % columns),
            action.MoveHome: 0,
            action.MoveEnd: self.cells.count - 1,
        }
        if action in targets and self.cells.count:
            return self.cells.cell_at(self._clamp(targets[action]))
        return super().moveCursor(action, modifiers)

    def setSelection(self, rect: QRect, command: QItemSelectionModel.SelectionFlag) -> None:
        """Select a run of tiles where a table would select a rectangle. `rect` ends at the mouse or the current tile."""
        cell = self.indexAt(rect.bottomRight())
        if not cell.isValid():
            return
        end = self._clamp(self.cells.position_of_cell(cell))
        if not command & _Command.Current:  # Qt sets this flag for Shift and for dragging.
            self._anchor = end
        first, last = sorted((self._anchor, end))
        self.selectionModel().select(self._selection_of([range(first, last + 1)]), command)

    def keyboardSearch(self, search: str) -> None:
        """Ignore typing, for which Qt would ask every row for its text."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_plain = not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        if event.key() in _OPENING_KEYS and is_plain and self.current >= 0:
            self.opened.emit(self.current)
        else:
            super().keyPressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        position = self._position_of_tile(self.indexAt(event.position().toPoint()))
        if position >= 0 and event.button() == Qt.MouseButton.LeftButton and not event.modifiers():
            self.go_to_position(position)
            self.opened.emit(self.current)
        else:
            self.mousePressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        cell = self.indexAt(event.pos()) if by_mouse else self.currentIndex()
        position = self._position_of_tile(cell)
        if position < 0:
            return
        if not self.selectionModel().isSelected(cell):
            self.go_to_position(position)
        if by_mouse:
            self.menu_asked.emit(event.globalPos())
        else:
            self.scrollTo(cell)
            self.menu_asked.emit(self.viewport().mapToGlobal(self.visualRect(cell).center()))

    def _position_of_tile(self, cell: QModelIndex) -> int:
        """The cell's position, or -1 if it has no tile."""
        position = self.cells.position_of_cell(cell)
        return position if cell.isValid() and position < self.cells.count else -1

    def _clamp(self, position: int) -> int:
        return max(0, min(self.cells.count - 1, position))

    def _selected_runs(self) -> list[range]:
        """The selected positions. `selectedIndexes` would call into Python for every cell."""
        return self.cells.runs_in(self.selectionModel().selection().toList())

    def _selection_of(self, runs: Iterable[range]) -> QItemSelection:
        selection = QItemSelection()
        for run in runs:
            for first, last in self.cells.blocks_of(run):
                selection.select(self.cells.cell_at(first), self.cells.cell_at(last))
        return selection

    def _select(self, runs: Iterable[range], position: int) -> None:
        """Select these positions, and make the tile at `position` the current one."""
        self.selectionModel().setCurrentIndex(self.cells.cell_at(position), _Command.NoUpdate)
        self.selectionModel().select(self._selection_of(runs), _Command.ClearAndSelect)
