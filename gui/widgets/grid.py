"""A grid of thumbnails for millions of images. It is a table, because a list view lays out every item."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QItemSelectionModel, QItemSelectionRange, QModelIndex, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from .grid_model import GridModel
from .thumbnail_cache import ThumbnailCache
from .thumbnails import Thumbnail, ThumbnailSource
from .tile_painter import TilePainter

if TYPE_CHECKING:  # NumPy is imported late, so that the window opens sooner.
    from ...core.model.sample_index import Indices

_MIN_TILE_WIDTH_PX = 20
_IMAGE_HEIGHT_PER_SIDE = 0.8
_NAME_HEIGHT_PX = 22
_SCROLL_STEPS_PER_SIDE = 4


class Grid(QTableView):
    """Shows the images of a `ThumbnailSource` as tiles that are at least `side_px` wide, and lets the user select them.

    An index counts the images of the source, and a position counts the tiles on show. `chosen` has the index of the
    current image, or -1 if there is none.
    """

    chosen = Signal(int)
    selection_changed = Signal()

    def __init__(self, name: str, side_px: int) -> None:
        super().__init__()
        self._cache = ThumbnailCache(self, side_px, on_loaded=self._repaint_tile)
        self.cells = GridModel(self, self._cache)
        self._painter = TilePainter(self, self.cells)
        self.setModel(self.cells)
        self.setItemDelegate(self._painter)
        self.setAccessibleName(name)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.hide()
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().valueChanged.connect(self._scrolled)
        self.selectionModel().currentChanged.connect(lambda: self.chosen.emit(self.current))
        self.selectionModel().selectionChanged.connect(self.selection_changed)

    @property
    def source(self) -> ThumbnailSource:
        return self._cache.source

    @property
    def shown(self) -> Indices | None:
        """The indices that the filter lets through, in ascending order. None without a filter."""
        return self.cells.shown

    @property
    def overlays(self) -> bool:
        """Whether labels are drawn on the thumbnails."""
        return self._painter.overlays

    @overlays.setter
    def overlays(self, on: bool) -> None:
        self._painter.overlays = on

    @property
    def current(self) -> int:
        """The index of the current image, or -1."""
        cell = self.currentIndex()
        position = self.cells.position_of_cell(cell)
        if not cell.isValid() or position >= self.cells.count:
            return -1
        return self.cells.index_at(position)

    def selected(self) -> Indices:
        """The indices of the selected images, in a new array."""
        import numpy as np

        parts = [self.cells.indices_in(block) for block in self._selected_blocks()]
        if len(parts) == 1:  # Saves copying a million indices after Select all.
            return parts[0]
        return np.concatenate(parts) if parts else np.zeros(0, np.int64)

    def selected_count(self) -> int:
        """The number of selected images, without listing them."""
        return sum(self.cells.count_in(block) for block in self._selected_blocks())

    def thumbnail_at(self, position: int) -> Thumbnail | None:
        """What the tile shows now. A thumbnail that is missing or outdated starts loading."""
        return self.cells.thumbnail_at(position)

    def show_thumbnails(self, source: ThumbnailSource, shown: Indices | None = None, same_images: bool = False) -> None:
        """Show the images of `source`, or only those whose indices are in `shown`, which ascends.

        `same_images` says that each index still means the same image. The old thumbnails then stay until the new ones
        are ready, and the current image and the scroll position are kept. If the tiles are the same too, so is the
        whole selection.
        """
        if source is not self.source:
            self._cache.source = source
            if same_images:
                self._cache.invalidate()
            else:
                self._cache.clear()
        count = source.size if shown is None else len(shown)
        if not same_images:
            self._replace_tiles(count, shown, current=-1, scroll_px=0)
        elif self.cells.has_tiles(count, shown):
            self.viewport().update()
            self.selection_changed.emit()
        else:
            self._replace_tiles(count, shown, current=self.current, scroll_px=self.verticalScrollBar().value())
        self.chosen.emit(self.current)

    def grow(self, source: ThumbnailSource) -> None:
        """Show a source that has the images of the present one, and more after them."""
        if not self.source.size:
            self.show_thumbnails(source)
            return
        self._cache.source = source
        if self.shown is None:
            self.cells.grow(source.size)
        self.viewport().update()

    def go_to(self, index: int) -> bool:
        """Select only this image, and scroll to it. Returns False, and does nothing, if it is not on show."""
        position = self.cells.position_of_index(index)
        is_shown = 0 <= position < self.cells.count and self.cells.index_at(position) == index
        if is_shown:
            self._go_to_position(position)
        return is_shown

    def step(self, tiles: int) -> None:
        """Go forward by so many tiles, or back if negative, and stop at either end."""
        position = self.cells.position_of_cell(self.currentIndex())
        self._go_to_position(self._clamp(position + tiles))

    def set_side(self, side_px: int) -> None:
        self._cache.side_px = side_px
        self._cache.invalidate()
        self._fit_columns()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def moveCursor(self, action: QTableView.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        """Make the keys move as in a list: on from one row to the next, and never to a cell without a tile."""
        position = self.cells.position_of_cell(self.currentIndex())
        targets = {
            action.MoveLeft: position - 1,
            action.MoveRight: position + 1,
            action.MoveDown: position + self.cells.columns,
            action.MoveHome: 0,
            action.MoveEnd: self.cells.count - 1,
        }
        if action in targets and self.cells.count:
            return self.cells.cell_at(self._clamp(targets[action]))
        return super().moveCursor(action, modifiers)

    def _selected_blocks(self) -> list[QItemSelectionRange]:
        """The selection as rectangles of cells. `selectedIndexes` would call into Python for every cell."""
        return self.selectionModel().selection().toList()

    def _clamp(self, position: int) -> int:
        return max(0, min(self.cells.count - 1, position))

    def _go_to_position(self, position: int) -> None:
        cell = self.cells.cell_at(position)
        self.selectionModel().setCurrentIndex(cell, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self.scrollTo(cell)

    def _replace_tiles(self, count: int, shown: Indices | None, current: int, scroll_px: int) -> None:
        """Lay out other tiles, and select the image `current`, or the first one if that is not among them."""
        self.cells.lay_out(count, shown, self._columns_that_fit())
        self._size_cells()
        if not self.go_to(current):
            self._go_to_position(0)
        self.updateGeometries()  # Or the scroll bar would still have its old range.
        self.verticalScrollBar().setValue(scroll_px)

    def _repaint_tile(self, index: int) -> None:
        cell = self.cells.cell_at(self.cells.position_of_index(index))
        self.viewport().update(self.visualRect(cell))

    def _scrolled(self) -> None:
        self._cache.drop_waiting()  # Repainting asks again for what is still in sight.
        self.viewport().update()

    def _columns_that_fit(self) -> int:
        return max(1, self.viewport().width() // self._cache.side_px)

    def _size_cells(self) -> None:
        width = max(_MIN_TILE_WIDTH_PX, self.viewport().width() // self.cells.columns)
        height = int(self._cache.side_px * _IMAGE_HEIGHT_PER_SIDE) + _NAME_HEIGHT_PX
        self.horizontalHeader().setDefaultSectionSize(width)
        self.verticalHeader().setDefaultSectionSize(height)

    def _fit_columns(self) -> None:
        """Fill the width with tiles, and keep the current image."""
        columns = self._columns_that_fit()
        if columns == self.cells.columns:
            self._size_cells()
        else:
            current = self.current
            self.cells.lay_out(self.cells.count, self.shown, columns)
            self._size_cells()
            self.go_to(current)
        self.verticalScrollBar().setSingleStep(self._cache.side_px // _SCROLL_STEPS_PER_SIDE)
        self.viewport().update()
