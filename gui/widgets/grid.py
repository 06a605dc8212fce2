"""A grid of thumbnails for millions of images. A table, because a list view lays out every item."""

from __future__ import annotations

from collections import OrderedDict
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, QModelIndex, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QGuiApplication, QPainter, QPen, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from ...core.model.language import tr
from ..background import Background
from .controls import tooltip
from .table import ROOT, Index
from .thumbnails import Thumbnail, ThumbnailSource, draw_overlays, draw_tag

if TYPE_CHECKING:  # NumPy is imported late, so that the window opens sooner.
    from ...core.model.sample_index import Indices

_CACHE_BYTES = 64_000_000
_PADDING = 6


class _Cells(QAbstractTableModel):
    def __init__(self, grid: Grid) -> None:
        super().__init__(grid)
        self._grid, self.count, self.columns = grid, 0, 1

    def place(self, index: Index) -> int:
        return index.row() * self.columns + index.column()

    def rowCount(self, parent: Index = ROOT) -> int:
        return -(-self.count // self.columns)

    def columnCount(self, parent: Index = ROOT) -> int:
        return self.columns

    def flags(self, index: Index) -> Qt.ItemFlag:
        usable = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return usable if self.place(index) < self.count else Qt.ItemFlag.NoItemFlags

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role in (Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleTextRole) and (
            thumbnail := self._grid.thumbnail_at(self.place(index))
        ):
            text = "\n".join(filter(None, (thumbnail.sample.name, thumbnail.sample.caption[:300], thumbnail.hint)))
            return tooltip(text) if role == Qt.ItemDataRole.ToolTipRole else text
        return None


class _Painter(QStyledItemDelegate):
    def __init__(self, grid: Grid) -> None:
        super().__init__(grid)
        self._grid = grid

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        grid, palette = self._grid, option.palette
        if (place := grid.cells.place(index)) >= grid.cells.count:
            return
        cell = QRectF(option.rect).adjusted(2, 2, -2, -2)
        painter.save()
        painter.setClipRect(option.rect)
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        if option.state & QStyle.StateFlag.State_Selected:
            tint = QGuiApplication.palette().highlight().color()
            painter.setPen(QPen(tint, 2))
            painter.drawRoundedRect(cell, 6, 6)
        painter.setFont(grid.small_font)
        line = painter.fontMetrics().height() + 2
        room = cell.adjusted(_PADDING, _PADDING, -_PADDING, -line - 2)
        if thumbnail := grid.thumbnail_at(place):
            self._paint_thumbnail(painter, option, thumbnail, room)
            name = thumbnail.sample.name.rpartition("/")[2] or f"#{grid.index_at(place)}"
            name = painter.fontMetrics().elidedText(name[-200:], Qt.TextElideMode.ElideMiddle, int(room.width()))
            painter.setPen(palette.placeholderText().color())
            painter.drawText(
                QRectF(room.left(), room.bottom() + 1, room.width(), line), Qt.AlignmentFlag.AlignCenter, name
            )
        else:
            painter.fillRect(room, palette.alternateBase())
        painter.restore()

    def _paint_thumbnail(
        self, painter: QPainter, option: QStyleOptionViewItem, thumbnail: Thumbnail, room: QRectF
    ) -> None:
        line = painter.fontMetrics().height() + 3
        space = room.adjusted(0, 0, 0, -line if thumbnail.sample.text is not None else 0)
        frame = QRectF(
            space.topLeft(), QSizeF(*thumbnail.size).scaled(space.size(), Qt.AspectRatioMode.KeepAspectRatio)
        )
        frame.moveCenter(space.center())
        painter.setOpacity(0.35 if thumbnail.skipped and thumbnail.image else 1)
        if thumbnail.image:
            painter.drawImage(frame, thumbnail.image)
        else:
            painter.fillRect(frame, option.palette.alternateBase())
            painter.setPen(option.palette.placeholderText().color())
            painter.drawText(
                frame.adjusted(4, 4, -4, -4), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, thumbnail.hint
            )
        if self._grid.overlays:
            draw_overlays(painter, thumbnail, frame, room)
        painter.setOpacity(1)
        if thumbnail.skipped:
            draw_tag(painter, tr("Skipped"), "#dc2626", frame.right(), frame.bottom() - line + 2, room)


class Grid(QTableView):
    """A place counts the images shown; an index counts those on the shelf. `chosen` has an index, or -1."""

    chosen = Signal(int)
    selection_changed = Signal()

    def __init__(self, name: str, side: int) -> None:
        super().__init__()
        self.source, self.overlays, self._side = ThumbnailSource(), True, side
        self.shown: Indices | None = None
        self._thumbnails: OrderedDict[int, Thumbnail] = OrderedDict()
        self._outdated: dict[int, Thumbnail] = {}
        self._bytes = 0
        self._loader = Background(self, threads=2)
        self._loader.ready.connect(self._store)
        self.cells = _Cells(self)
        self.setModel(self.cells)
        self.setItemDelegate(_Painter(self))
        self.setAccessibleName(name)
        self.small_font = self.font()
        self.small_font.setPointSizeF(max(7, self.small_font.pointSizeF() - 1))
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

    def index_at(self, place: int) -> int:
        return place if self.shown is None else int(self.shown[place])

    @property
    def current(self) -> int:
        place = self.cells.place(self.currentIndex()) if self.currentIndex().isValid() else self.cells.count
        return self.index_at(place) if place < self.cells.count else -1

    def selected(self) -> Indices:
        import numpy as np

        blocks = [
            (
                np.arange(block.top(), block.bottom() + 1)[:, None] * self.cells.columns
                + np.arange(block.left(), block.right() + 1)
            ).ravel()
            for block in self.selectionModel().selection().toList()
        ]
        places = np.concatenate(blocks) if blocks else np.zeros(0, np.int64)
        places = places[places < self.cells.count]
        return places if self.shown is None else self.shown[places]

    def thumbnail_at(self, place: int) -> Thumbnail | None:
        """What is at hand; a miss asks for the card."""
        if place >= self.cells.count:
            return None
        if (index := self.index_at(place)) in self._thumbnails:
            self._thumbnails.move_to_end(index)
            return self._thumbnails[index]
        self._loader.request(
            index, partial(self.source.thumbnail, index, round(self._side * 1.25 * self.devicePixelRatioF()))
        )
        return self._outdated.get(index)

    def show_thumbnails(self, source: ThumbnailSource, shown: Indices | None = None, same_images: bool = False) -> None:
        """With `same_images`, the old cards stay until the new are ready, and so does the place."""
        current, position = (self.current, self.verticalScrollBar().value()) if same_images else (-1, 0)
        if source is not self.source:
            self._drop_thumbnails(keep_until_replaced=same_images)
        self.source, self.shown = source, shown
        self._lay_out(source.size if shown is None else len(shown))
        if not self.go_to(current):
            self._go_to_place(0)
        self.updateGeometries()
        self.verticalScrollBar().setValue(position)
        self.chosen.emit(self.current)

    def grow(self, source: ThumbnailSource) -> None:
        """The same shelf with more on it."""
        if not self.source.size:
            self.show_thumbnails(source)
            return
        self.source, rows, new_rows = (
            source,
            self.cells.rowCount(),
            -(-source.size // self.cells.columns),
        )
        if self.shown is None:
            if new_rows > rows:
                self.cells.beginInsertRows(ROOT, rows, new_rows - 1)
            self.cells.count = source.size
            if new_rows > rows:
                self.cells.endInsertRows()
        self.viewport().update()

    def go_to(self, index: int) -> bool:
        place = index if self.shown is None else int(self.shown.searchsorted(index))
        if found := 0 <= place < self.cells.count and self.index_at(place) == index:
            self._go_to_place(place)
        return found

    def step(self, places: int) -> None:
        self._go_to_place(max(0, min(self.cells.count - 1, self.cells.place(self.currentIndex()) + places)))

    def set_side(self, side: int) -> None:
        self._side = side
        self._drop_thumbnails(keep_until_replaced=True)
        self._fit_columns()

    def _go_to_place(self, place: int) -> None:
        index = self.cells.index(*divmod(place, self.cells.columns))
        self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self.scrollTo(index)

    def _drop_thumbnails(self, keep_until_replaced: bool) -> None:
        self._loader.forget()
        recent = [*self._outdated.items(), *self._thumbnails.items()][-300:]
        self._outdated, self._thumbnails, self._bytes = dict(recent) if keep_until_replaced else {}, OrderedDict(), 0

    def _store(self, index: int, thumbnail: Thumbnail) -> None:
        self._outdated.pop(index, None)
        self._thumbnails[index] = thumbnail
        self._bytes += thumbnail.bytes
        while self._bytes > _CACHE_BYTES * self.devicePixelRatioF() ** 2:
            self._bytes -= self._thumbnails.popitem(last=False)[1].bytes
        place = index if self.shown is None else int(self.shown.searchsorted(index))
        self.viewport().update(self.visualRect(self.cells.index(*divmod(place, self.cells.columns))))

    def _scrolled(self) -> None:
        self._loader.drop_waiting()  # Repainting asks again for what is still in sight.
        self.viewport().update()

    def _lay_out(self, count: int) -> None:
        self.cells.beginResetModel()
        self.cells.count, self.cells.columns = count, max(1, self.viewport().width() // self._side)
        self.cells.endResetModel()
        self._size_cells()

    def _size_cells(self) -> None:
        self.horizontalHeader().setDefaultSectionSize(max(20, self.viewport().width() // self.cells.columns))
        self.verticalHeader().setDefaultSectionSize(int(self._side * 0.8) + 22)

    def _fit_columns(self) -> None:
        if max(1, self.viewport().width() // self._side) == self.cells.columns:
            self._size_cells()
        else:
            current = self.current
            self._lay_out(self.cells.count)
            self.go_to(current)
        self.verticalScrollBar().setSingleStep(self._side // 4)
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def moveCursor(self, action: QTableView.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        here, last = self.cells.place(self.currentIndex()), self.cells.count - 1
        moves = {action.MoveLeft: here - 1, action.MoveRight: here + 1, action.MoveHome: 0, action.MoveEnd: last}
        moves[action.MoveDown] = here + self.cells.columns
        if action in moves and last >= 0:
            return self.cells.index(*divmod(max(0, min(last, moves[action])), self.cells.columns))
        return super().moveCursor(action, modifiers)
