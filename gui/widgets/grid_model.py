"""Which image each cell of a grid holds.

An *index* counts the images of the source. A *position* counts the tiles on show, row by row. The two differ only
under a filter or a sort. A *run* is a range of positions. A *cell* is Qt's row and column, and the last row can end in
cells that have no tile.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QAbstractTableModel, QItemSelectionRange, QModelIndex, QObject, Qt

from ...core.model.language import tr
from .controls import tooltip
from .table import ROOT, Index
from .thumbnail_cache import ThumbnailCache
from .thumbnails import Thumbnail

if TYPE_CHECKING:  # NumPy is imported late, so that the window opens sooner.
    import numpy as np
    from numpy.typing import NDArray

    from ...core.model.sample_index import Indices

_TILE_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_DESCRIPTION_ROLES = (Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleTextRole)
_MAX_CAPTION_CHARACTERS = 300
_TILES_PER_LOOK = 50_000
_MAX_RUNS = 200  # Qt takes too long over a selection that is in more pieces.


class GridModel(QAbstractTableModel):
    """`count` tiles in rows of `columns`. `shown` has their indices in any order, or is None for all images."""

    def __init__(self, parent: QObject, cache: ThumbnailCache) -> None:
        super().__init__(parent)
        self._cache = cache
        self.shown: Indices | None = None
        self.count = 0
        self.columns = 1

    def position_of_cell(self, cell: Index) -> int:
        return cell.row() * self.columns + cell.column()

    def position_of_index(self, index: int) -> int:
        """Where the image is on show, or -1."""
        if self.shown is None:
            return index if 0 <= index < self.count else -1
        return _first_true(self.shown == index)

    def cell_at(self, position: int) -> QModelIndex:
        row, column = divmod(position, self.columns)
        return self.index(row, column)

    def index_at(self, position: int) -> int:
        return position if self.shown is None else int(self.shown[position])

    def thumbnail_at(self, position: int) -> Thumbnail | None:
        if not 0 <= position < self.count:
            return None
        return self._cache.get(self.index_at(position))

    def runs_in(self, blocks: Iterable[QItemSelectionRange]) -> list[range]:
        """The tiles in rectangles of cells that do not overlap, in ascending order and in as few runs as can be."""
        pieces = []
        for block in blocks:
            start = self.position_of_cell(block.topLeft())
            end = self.position_of_cell(block.bottomRight()) + 1
            if block.width() == self.columns:
                pieces.append((start, end))
            else:
                pieces += [(left, left + block.width()) for left in range(start, end, self.columns)]
        runs: list[range] = []
        for start, end in sorted(pieces):
            if runs and runs[-1].stop == start:
                start = runs.pop().start
            if start < self.count:
                runs.append(range(start, min(end, self.count)))
        return runs

    def blocks_of(self, run: range) -> list[tuple[int, int]]:
        """The first and last position of up to three rectangles: the end of a row, whole rows and the start of a row."""
        whole_start = min(run.stop, run.start + -run.start % self.columns)
        whole_end = max(whole_start, run.stop - run.stop % self.columns)
        parts = ((run.start, whole_start), (whole_start, whole_end), (whole_end, run.stop))
        return [(start, end - 1) for start, end in parts if start < end]

    def indices_in(self, runs: Sequence[range]) -> Indices:
        """The indices of the images at these positions, in a new array."""
        import numpy as np

        parts = [self._indices_of(run) for run in runs]
        return np.concatenate(parts, dtype=np.int64) if parts else np.zeros(0, np.int64)

    def position_among(self, shown: Indices | None, position: int) -> int:
        """Where a tile is once `shown` is on show. If it is gone, that is where the next is that stays, or the end."""
        import numpy as np

        if position < 0:
            return 0
        if shown is None:
            return self.index_at(position)
        if (own := _first_true(shown == self.index_at(position))) >= 0:
            return own
        stays = np.zeros(self._cache.source.size, bool)
        stays[shown] = True
        for start in range(position, self.count, _TILES_PER_LOOK):
            following = self._indices_of(range(start, min(self.count, start + _TILES_PER_LOOK)))
            if (steps := _first_true(stays.take(following))) >= 0:
                return _first_true(shown == following[steps])
        return len(shown) - 1

    def runs_among(self, shown: Indices | None, runs: Sequence[range]) -> list[range]:
        """Where the tiles in `runs` are once `shown` is on show. Empty if they are scattered too widely to select."""
        import numpy as np

        by_index = np.zeros(self._cache.source.size, bool)
        for run in runs:
            by_index[self._indices_of(run)] = True
        by_position = by_index if shown is None else by_index.take(shown)
        is_edge = np.diff(by_position, prepend=False, append=False)
        if np.count_nonzero(is_edge) > 2 * _MAX_RUNS:
            return []
        return [range(start, end) for start, end in np.flatnonzero(is_edge).reshape(-1, 2).tolist()]

    def _indices_of(self, run: range) -> Indices:
        import numpy as np

        return np.arange(run.start, run.stop) if self.shown is None else self.shown[run.start : run.stop]

    def has_tiles(self, count: int, shown: Indices | None) -> bool:
        """Whether exactly these tiles are on show already."""
        if count != self.count:
            return False
        if shown is None or self.shown is None:
            return shown is self.shown
        return shown is self.shown or bool((shown == self.shown).all())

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
        sample = thumbnail.sample
        lines = [sample.name, sample.caption[:_MAX_CAPTION_CHARACTERS], thumbnail.hint, thumbnail.badge]
        if thumbnail.is_edited:
            lines.append(tr("Edited"))
        if thumbnail.has_problem:
            lines.append(tr("Has a problem"))
        text = "\n".join(line for line in lines if line)
        return tooltip(text) if role == Qt.ItemDataRole.ToolTipRole else text


def _first_true(flags: NDArray[np.bool_]) -> int:
    """The place of the first flag that is set, or -1."""
    return int(flags.argmax()) if flags.any() else -1
