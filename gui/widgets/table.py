"""A read-only table whose rows are made only when they are seen."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView

from .controls import tooltip

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()


class RowModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.titles: Sequence[str] = ()
        self.count = 0
        self.cells: Callable[[int], Sequence[object]] = lambda row: ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self.count

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        return (
            self.titles[section]
            if role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal
            else None
        )

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole, Qt.ItemDataRole.ToolTipRole):
            return None
        cell = self.cells(index.row())[index.column()]
        text = "" if cell is None else str(cell)[:2000]
        return tooltip(text) if role == Qt.ItemDataRole.ToolTipRole else text


class Table(QTableView):
    """`opened` has the row that was double-clicked or entered; `stepped` the one that became current."""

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
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.activated.connect(lambda index: self.opened.emit(index.row()))
        self.selectionModel().currentRowChanged.connect(lambda index: self.stepped.emit(index.row()))

    def show_rows(self, widths: Mapping[str, int], count: int, cells: Callable[[int], Sequence[object]]) -> None:
        """`widths` has each column's title, and its width in characters."""
        is_new = list(widths) != self.rows.titles
        self.rows.beginResetModel()
        self.rows.titles, self.rows.count, self.rows.cells = list(widths), count, lru_cache(200)(cells)
        self.rows.endResetModel()
        for place, characters in enumerate(widths.values() if is_new else ()):
            self.setColumnWidth(place, characters * self.fontMetrics().horizontalAdvance("0") + 12)

    def go_to(self, row: int) -> None:
        self.setCurrentIndex(self.rows.index(row, 0))
        self.scrollTo(self.currentIndex(), self.ScrollHint.PositionAtCenter)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy) and self.currentIndex().isValid():
            cells = self.rows.cells(self.currentIndex().row())
            QApplication.clipboard().setText("\t".join("" if cell is None else str(cell) for cell in cells))
        else:
            super().keyPressEvent(event)
