"""Which image each cell of a grid holds.

An *index* counts the images of the source. A *position* counts the tiles on show, row by row. The two differ only
under a filter. A *cell* is Qt's row and column, and the last row can end in cells that have no tile.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QAbstractTableModel, QItemSelectionRange, QModelIndex, QObject, Qt

from .controls import tooltip
from .table import ROOT, Index
from .thumbnail_cache import ThumbnailCache
from .thumbnails import Thumbnail

if TYPE_CHECKING:  # NumPy is imported late, so that the window opens sooner.
    from ...core.model.sample_index import Indices

_TILE_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_DESCRIPTION_ROLES = (Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleTextRole)
_MAX_CAPTION_CHARACTERS = 300


class GridModel(QAbstractTableModel):
    """`count` tiles in rows of `columns`. `shown` has their indices in ascending order, or is None without a filter."""

    def __init__(self, parent: QObject, cache: ThumbnailCache) -> None:
        super().__init__(parent)
        self._cache = cache
        self.shown: Indices | None = None
        self.count = 0
        self.columns = 1

    def position_of_cell(self, cell: Index) -> int:
        return cell.row() * self.columns + cell.column()

    def position_of_index(self, index: int) -> int:
        """Where the image is on show, or where it would be if the filter let it through."""
        return index if self.shown is None else int(self.shown.searchsorted(index))

    def cell_at(self, position: int) -> QModelIndex:
        row, column = divmod(position, self.columns)
        return self.index(row, column)

    def index_at(self, position: int) -> int:
        return position if self.shown is None else int(self.shown[position])

    def thumbnail_at(self, position: int) -> Thumbnail | None:
        if position >= self.count:
            return None
        return self._cache.get(self.index_at(position))

    def count_in(self, block: QItemSelectionRange) -> int:
        """The number of tiles in a rectangle of cells."""
        last_position = self.position_of_cell(block.bottomRight())
        cells_past_end = max(0, last_position + 1 - self.count)
        return block.width() * block.height() - min(cells_past_end, block.width())

    def indices_in(self, block: QItemSelectionRange) -> Indices:
        """The indices of the images in a rectangle of cells, in ascending order and in a new array."""
        import numpy as np

        start = self.position_of_cell(block.topLeft())
        count = self.count_in(block)
        if block.width() == self.columns:  # Whole rows, as after Select all, are one run, which is much quicker.
            end = start + count
            return np.arange(start, end) if self.shown is None else self.shown[start:end].copy()
        row_starts = start + np.arange(block.height()) * self.columns
        positions = np.add.outer(row_starts, np.arange(block.width())).ravel()[:count]
        return positions if self.shown is None else self.shown[positions]

    def has_tiles(self, count: int, shown: Indices | None) -> bool:
        """Whether exactly these tiles are on show already."""
        if count != self.count:
            return False
        if shown is None or self.shown is None:
            return shown is self.shown
        return bool((shown == self.shown).all())

    def lay_out(self, count: int, shown: Indices | None, columns: int) -> None:
        """Reset the model, which clears the selection."""
        self.beginResetModel()
        self.count = count
        self.shown = shown
        self.columns = columns
        self.endResetModel()

    def grow(self, count: int) -> None:
        """Add tiles at the end, up to `count` in all. The selection stays."""
        old_rows = self.rowCount()
        new_rows = -(-count // self.columns)
        if new_rows > old_rows:
            self.beginInsertRows(ROOT, old_rows, new_rows - 1)
            self.count = count
            self.endInsertRows()
        else:
            self.count = count

    def rowCount(self, parent: Index = ROOT) -> int:
        return -(-self.count // self.columns)  # Rounded up.

    def columnCount(self, parent: Index = ROOT) -> int:
        return self.columns

    def flags(self, cell: Index) -> Qt.ItemFlag:
        return _TILE_FLAGS if self.position_of_cell(cell) < self.count else Qt.ItemFlag.NoItemFlags

    def data(self, cell: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        """A tile's tooltip, and its text for screen readers. `TilePainter` draws the tile itself."""
        if role not in _DESCRIPTION_ROLES:
            return None
        thumbnail = self.thumbnail_at(self.position_of_cell(cell))
        if thumbnail is None:
            return None
        lines = (thumbnail.sample.name, thumbnail.sample.caption[:_MAX_CAPTION_CHARACTERS], thumbnail.hint)
        text = "\n".join(line for line in lines if line)
        return tooltip(text) if role == Qt.ItemDataRole.ToolTipRole else text
