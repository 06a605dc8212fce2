"""The counts of the side panel, each of which is a filter."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from ...core.model.language import tr
from ...core.workspace.browsing.browsing import Browsing
from ...core.workspace.browsing.facets import facet_title
from .facet_model import FacetModel, Row
from .facet_painter import FacetPainter

_ROW_PADDING_PX = 8
_MIN_ROWS = 2
_WIDTH_PX = 200
_ACTING_KEYS = (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter)


class FacetList(QTableView):
    """Lists some facets of a Browsing. A click toggles a filter, or folds a heading. It asks for the height of its rows.

    `picked` follows each toggle. `menu_asked` has a facet, a value and a global point. `other_asked` has the code of a
    cause that is about no sample. This is a table of one column, because a QListView would visit every row.
    """

    picked = Signal()
    menu_asked = Signal(str, object, QPoint)
    other_asked = Signal(str)

    def __init__(self, browsing: Browsing, facet_keys: Sequence[str]) -> None:
        super().__init__()
        self._browsing = browsing
        self._current: Row | None = None
        self.rows = FacetModel(browsing, facet_keys, self)
        self.setModel(self.rows)
        self.setItemDelegate(FacetPainter(self.rows))
        self.setAccessibleName(facet_title(facet_keys[0], False) if len(facet_keys) == 1 else tr("Filters"))
        self.setAccessibleDescription(tr("Press Space to turn a filter on or off."))

        self.setStyleSheet("FacetList { background: transparent; border: none; }")
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + _ROW_PADDING_PX)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)

        self.clicked.connect(self._act)
        self.selectionModel().currentChanged.connect(self._note_current)
        self.rows.modelReset.connect(self._find_current)
        browsing.facets_changed.connect(self.rows.refresh)
        browsing.query_changed.connect(self.viewport().update)
        self.rows.refresh()

    def sizeHint(self) -> QSize:
        return QSize(_WIDTH_PX, self.rows.rowCount() * self.verticalHeader().defaultSectionSize())

    def minimumSizeHint(self) -> QSize:
        return QSize(0, min(self.rows.rowCount(), _MIN_ROWS) * self.verticalHeader().defaultSectionSize())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        row = self._current
        if row and key in _ACTING_KEYS:
            self._act(self.currentIndex())
        elif row and key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self.rows.set_folded(row.facet, key == Qt.Key.Key_Left)
            self.scrollTo(self.currentIndex())
        elif key in (Qt.Key.Key_Home, Qt.Key.Key_End):  # A table would move along its row.
            self.setCurrentIndex(self.rows.index(0 if key == Qt.Key.Key_Home else self.rows.rowCount() - 1))
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Keyboard:
            index = self.currentIndex()
            self.scrollTo(index)
            point = self.viewport().mapToGlobal(self.visualRect(index).center())
        else:
            point = event.globalPos()
            index = self.indexAt(self.viewport().mapFromGlobal(point))
        row = self.rows.row(index.row()) if index.isValid() else None
        if row and row.kind in ("filter", "other"):
            self.menu_asked.emit(row.facet, row.value, point)

    def _act(self, index: QModelIndex) -> None:
        row = self.rows.row(index.row())
        if row.kind == "heading":
            self.rows.set_folded(row.facet, not row.is_folded)
        elif row.kind == "other":
            self.other_asked.emit(row.value)
        elif row.kind == "filter":
            self._browsing.toggle(row.facet, row.value)
            self.picked.emit()

    def _note_current(self, index: QModelIndex) -> None:
        self._current = self.rows.row(index.row()) if index.isValid() else None

    def _find_current(self) -> None:
        """After other rows are listed, the keys go on from the same row, and the list does not scroll."""
        row = self._current
        self._current = None
        if row:
            self.setAutoScroll(False)
            self.setCurrentIndex(self.rows.find(row))
            self.setAutoScroll(True)
        self.updateGeometry()
