"""The list of an image's boxes."""

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QPoint,
    Qt,
    Signal,
)
from PySide6.QtGui import QContextMenuEvent, QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from ...core.model.causes import CAUSES
from ...core.model.language import tr
from ...core.workspace.convert.editable import EditableBox
from ...core.workspace.convert.open_image import OpenImage
from ..widgets.controls import named, swatch, tooltip
from ..widgets.table import ROOT, Index

_CLASS_COLUMN_PX = 120
_ROW_PADDING_PX = 8
_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Home, Qt.Key.Key_End, Qt.Key.Key_Space)
_DISPLAY = Qt.ItemDataRole.DisplayRole
_DECORATION = Qt.ItemDataRole.DecorationRole
_TOOLTIP = Qt.ItemDataRole.ToolTipRole


def without_zeros(value: float, decimals: int) -> str:
    return f"{value:.{decimals}f}".rstrip("0").rstrip(".")


class _Boxes(QAbstractTableModel):
    """Each box's class, and its corners with its fault below them."""

    def __init__(self, parent: QWidget, image: OpenImage) -> None:
        super().__init__(parent)
        self.boxes: tuple[EditableBox, ...] = ()
        self.faults: list[str | None] = []
        self._image = image

    def refresh(self) -> None:
        is_other_count = len(self.boxes) != len(self._image.sample.boxes)
        if is_other_count:
            self.beginResetModel()
        self.boxes = self._image.sample.boxes
        self.faults = self._image.faults
        if is_other_count:
            self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.boxes)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 2

    def data(self, index: Index, role: int = _DISPLAY) -> object:
        if role not in (_DISPLAY, _DECORATION, _TOOLTIP):
            return None
        box = self.boxes[index.row()]
        is_class = index.column() == 0
        if role == _DECORATION:
            return swatch(self._image.colours.of(box.name, box.id)) if is_class else None
        text = (box.name or "?") if is_class else self._describe(index.row())
        return text if role == _DISPLAY else tooltip(text)

    def _describe(self, position: int) -> str:
        corners = ", ".join(without_zeros(value, 1) for value in self.boxes[position].corners)
        fault = self.faults[position]
        return f"{corners}\n⚠ {tr(CAUSES[fault].title)}" if fault else corners


class BoxTable(QTableView):
    """Its selection is the image's. `picked` has the position of a single box that the user selects here."""

    picked = Signal(int)
    menu_asked = Signal(QPoint)

    def __init__(self, image: OpenImage) -> None:
        super().__init__()
        named(self, tr("Objects"))
        self._image = image
        self._boxes = _Boxes(self, image)
        self._tall_rows: set[int] = set()
        self._is_following = False
        self.setModel(self._boxes)
        self.horizontalHeader().hide()
        self.horizontalHeader().setStretchLastSection(True)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self._row_height(lines=1))
        self.setColumnWidth(0, _CLASS_COLUMN_PX)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.selectionModel().selectionChanged.connect(self._select)
        image.changed.connect(self._follow)

    def selected_rows(self) -> tuple[int, ...]:
        spans = self.selectionModel().selection().toList()
        return tuple(sorted({row for span in spans for row in range(span.top(), span.bottom() + 1)}))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_asked.emit(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Keys that do not move through the rows are left to the editor."""
        if event.key() in _LIST_KEYS:
            super().keyPressEvent(event)
            event.accept()  # At the last row too, where it would otherwise go on to nudge the box.
        else:
            event.ignore()

    def _row_height(self, lines: int) -> int:
        return lines * self.fontMetrics().height() + _ROW_PADDING_PX

    def _follow(self) -> None:
        self._is_following = True
        self._boxes.refresh()
        tall_rows = {position for position, fault in enumerate(self._boxes.faults) if fault}
        for position in tall_rows | self._tall_rows:
            self.setRowHeight(position, self._row_height(lines=2 if position in tall_rows else 1))
        self._tall_rows = tall_rows
        if self.selected_rows() != self._image.selected:
            self._select_rows(self._image.selected)
        self._is_following = False
        self.viewport().update()

    def _select_rows(self, rows: tuple[int, ...]) -> None:
        selection = QItemSelection()
        chosen = set(rows)
        firsts = [row for row in rows if row - 1 not in chosen]
        lasts = [row for row in rows if row + 1 not in chosen]
        for first, last in zip(firsts, lasts, strict=True):
            selection.select(self._boxes.index(first, 0), self._boxes.index(last, 1))
        flags = QItemSelectionModel.SelectionFlag
        self.selectionModel().select(selection, flags.ClearAndSelect)
        if rows:
            self.selectionModel().setCurrentIndex(self._boxes.index(rows[-1], 0), flags.NoUpdate)

    def _select(self) -> None:
        if not self._is_following:
            rows = self.selected_rows()
            self._image.select(rows)
            if len(rows) == 1:
                self.picked.emit(rows[0])
