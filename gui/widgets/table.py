"""A read-only table whose rows are made only when they are seen."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from .controls import tooltip

Index = QModelIndex | QPersistentModelIndex
RowCells = Callable[[int], Sequence[object]]  # Gives the values of a row. None is an empty cell.
ROOT = QModelIndex()

_TEXT_ROLES = (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole, Qt.ItemDataRole.ToolTipRole)
_MAX_CELL_CHARACTERS = 2000
_CACHED_ROWS = 200
_ROW_PADDING_PX = 10
_COLUMN_PADDING_PX = 12


def _no_cells(row: int) -> Sequence[object]:
    return ()


class RowModel(QAbstractTableModel):
    """`count` rows under the column `titles`. `cells` is asked for a row's values when they are needed."""

    def __init__(self) -> None:
        super().__init__()
        self.titles: Sequence[str] = ()
        self.count = 0
        self.cells = lru_cache(_CACHED_ROWS)(_no_cells)

    def set_rows(self, titles: Sequence[str], count: int, cells: RowCells) -> None:
        self.beginResetModel()
        self.titles = titles
        self.count = count
        self.cells = lru_cache(_CACHED_ROWS)(cells)
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self.count

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return self.titles[section]
        return None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in _TEXT_ROLES:
            return None
        value = self.cells(index.row())[index.column()]
        text = "" if value is None else str(value)[:_MAX_CELL_CHARACTERS]
        return tooltip(text) if role == Qt.ItemDataRole.ToolTipRole else text


class Table(QTableView):
    """A view of a `RowModel`, in which one row at a time is selected and can be copied.

    `opened` has the row that was double-clicked or entered, and `stepped` has the row that became current.
    """

    opened = Signal(int)
    stepped = Signal(int)

    def __init__(self, name: str, rows: RowModel | None = None) -> None:
        super().__init__()
        self.rows = rows or RowModel()
        self.rows.setParent(self)
        self.setModel(self.rows)
        self.setAccessibleName(name)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + _ROW_PADDING_PX)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.activated.connect(lambda index: self.opened.emit(index.row()))
        self.selectionModel().currentRowChanged.connect(lambda index: self.stepped.emit(index.row()))

    def show_rows(self, widths: Mapping[str, int], count: int, cells: RowCells) -> None:
        """Replace all rows. `widths` has each column's title, and its width in characters.

        While the titles stay the same, so do the widths that the user has set.
        """
        titles = list(widths)
        has_new_columns = titles != self.rows.titles
        self.rows.set_rows(titles, count, cells)
        if has_new_columns:
            character_width = self.fontMetrics().horizontalAdvance("0")
            for column, characters in enumerate(widths.values()):
                self.setColumnWidth(column, characters * character_width + _COLUMN_PADDING_PX)

    def widen(self, column: int, text: str) -> None:
        """Make room for this text."""
        width = self.fontMetrics().horizontalAdvance(text) + _COLUMN_PADDING_PX
        self.setColumnWidth(column, max(self.columnWidth(column), width))

    def refresh(self) -> None:
        """Ask for the same rows' values again."""
        self.rows.cells.cache_clear()
        self.viewport().update()

    def go_to(self, row: int) -> None:
        """Select a row, and scroll it to the middle."""
        self.setCurrentIndex(self.rows.index(row, 0))
        self.scrollTo(self.currentIndex(), self.ScrollHint.PositionAtCenter)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy) and self.currentIndex().isValid():
            self._copy_row(self.currentIndex().row())
        else:
            super().keyPressEvent(event)

    def _copy_row(self, row: int) -> None:
        texts = ["" if value is None else str(value) for value in self.rows.cells(row)]
        QApplication.clipboard().setText("\t".join(texts))
