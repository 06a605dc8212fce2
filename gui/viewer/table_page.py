"""The records as a table: a row for each, and a column for each feature."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ...core.model.colours import ClassColours
from ...core.model.language import tr
from ...core.workspace.viewer.workspace import ViewerWorkspace
from ..widgets.browser import Browser
from ..widgets.class_picker import ask_class
from ..widgets.controls import add_edit_keys, column, label, row
from ..widgets.filter_bar import FilterBar
from ..widgets.notices import OrHint
from ..widgets.table import Index, RowModel, Table
from ..widgets.thumbnail_cache import ThumbnailCache
from ..widgets.thumbnails import Thumbnail, ThumbnailSource, thumbnail_of

if TYPE_CHECKING:
    from ...core.model.sample_index import Indices
    from ...core.workspace.viewer.record_set_view import RecordSetView

_THUMBNAIL_SIZE = QSize(56, 42)
_ROW_PADDING_PX = 8
_MAX_CELL_CHARACTERS = 500
_MAX_COLUMNS = 1000
_INDEX_CHARACTERS = 14
_IMAGE_CHARACTERS = 8
_COLUMN_CHARACTERS = (12, 40)  # The least and the most that a column starts with.


def _load_row(view: RecordSetView, colours: ClassColours, index: int, side: int) -> Thumbnail:
    """Its payload has the text of each feature."""
    drawn = view.draw(index, side)
    thumbnail = thumbnail_of(drawn._replace(target=None), colours)
    features = drawn.record.feature_rows() if drawn.record else []
    thumbnail.payload = {one.key: one.values[:_MAX_CELL_CHARACTERS].replace("\n", " ") for one in features}
    return thumbnail


class _Rows(RowModel):
    """The first column has a record's number and its thumbnail. Records are read on other threads, as they come into sight."""

    def __init__(self, page: TablePage) -> None:
        super().__init__()
        self._page = page

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DecorationRole and index.column() == 0:
            thumbnail = self._page.loaded(index.row())
            return thumbnail.image if thumbnail else None
        return super().data(index, role)


class TablePage(QWidget):
    """It has the records that the grid has, in the same order. A click on a heading sorts both."""

    def __init__(self, workspace: ViewerWorkspace, browser: Browser) -> None:
        super().__init__()
        self._workspace = workspace
        self._browsing = workspace.browsing
        self._records = workspace.records
        self._keys: list[str] = []
        self._cache = ThumbnailCache(self, on_loaded=lambda _, thumbnail: self._take_row(thumbnail))
        self._has_fitted_columns = False
        self._cache.fit((_THUMBNAIL_SIZE.width(), _THUMBNAIL_SIZE.height()))
        self.table = Table(tr("Table"), _Rows(self))
        self._line_height = self.table.verticalHeader().defaultSectionSize()
        self.table.horizontalHeader().setSectionsClickable(True)
        self.table.horizontalHeader().setSortIndicatorShown(True)
        self.table.horizontalHeader().sectionClicked.connect(self._sort)
        self.table.verticalScrollBar().valueChanged.connect(self._follow_scrolling)
        self.table.opened.connect(lambda position: browser.reveal(self._index_at(position)))
        add_edit_keys(self.table, self._leave_out, self.change_class)
        self.count = label(look="quiet")
        self._pane = OrHint(self.table, "")
        self.setLayout(column(row((FilterBar(self._browsing), 1), self.count), (self._pane, 1)))
        self.setFocusProxy(self.table)
        self._browsing.shown_changed.connect(self._show)
        self._records.restarted.connect(self._forget)
        self._records.indexed.connect(self._show)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._browsing.set_objects(False)
        self._show()

    def loaded(self, position: int) -> Thumbnail | None:
        return self._cache.get(self._index_at(position))

    def _index_at(self, position: int) -> int:
        shown = self._browsing.shown
        return position if shown is None or self._browsing.shows_objects else shown.item(position)

    def _cells(self, position: int) -> list[str]:
        index = self._index_at(position)
        edited = self._workspace.editing.edited
        number = str(index)
        if edited and edited.is_edited[index]:
            number += f" ({tr('Left out') if edited.left_out[index] else tr('Edited')})"
        thumbnail = self.loaded(position)
        return [number, *(thumbnail.payload.get(key, "") if thumbnail else "…" for key in self._keys)]

    def _take_row(self, thumbnail: Thumbnail) -> None:
        """Only a row can tell how long the numbers are. Later ones widen nothing, since the user may have set the widths."""
        if not self._has_fitted_columns and self.table.rows.count:
            self._has_fitted_columns = True
            for number, key in enumerate(self._keys, 1):
                self.table.widen(number, thumbnail.payload.get(key, "")[: _COLUMN_CHARACTERS[1]])
        self.table.refresh()

    def _forget(self) -> None:
        self._has_fitted_columns = False
        self._cache.clear()
        self._cache.source = ThumbnailSource()
        self.table.show_rows({}, 0, self._cells)

    def _show(self, same_query: bool = False) -> None:
        view = self._records.view
        if not self.isVisible() or view is None or not self._records.is_indexed or self._browsing.shows_objects:
            self.table.show_rows(dict.fromkeys(self.table.rows.titles, 0), 0, self._cells)
            self._pane.show_hint(tr("Opening…"))
            return
        self._cache.source = ThumbnailSource(self._records.count, partial(_load_row, view, ClassColours()))
        has_images = any(file.schema.image.image_key for file in view.record_set.files)
        height = _THUMBNAIL_SIZE.height() + _ROW_PADDING_PX if has_images else self._line_height
        self.table.verticalHeader().setDefaultSectionSize(height)
        self._keys = self._records.keys[:_MAX_COLUMNS]
        shown = self._browsing.shown
        count = self._records.count if shown is None else len(shown)
        position = self.table.currentIndex().row()
        scroll = self.table.verticalScrollBar().value()
        self.table.show_rows(self._widths(has_images), count, self._cells)
        if same_query and position >= 0:
            self.table.selectRow(min(position, count - 1))
        self.table.verticalScrollBar().setValue(scroll if same_query else 0)
        self.count.setText(tr("{done:,} of {total:,}", done=count, total=self._records.count))
        self._show_sort()
        self._pane.show_content(count > 0, tr("No record fits this filter."))

    def _widths(self, has_images: bool) -> dict[str, int]:
        """A feature may be called "#" too, so the first title has a space that no key is given."""
        report = self._records.report
        least, most = _COLUMN_CHARACTERS
        widths = {"\N{NO-BREAK SPACE}#": _INDEX_CHARACTERS + _IMAGE_CHARACTERS * has_images}
        for key in self._keys:
            summary = report.features.get(key) if report else None
            is_text = summary is not None and summary.most_bytes > 0 and summary.least_bytes < 10 * most
            content = (summary.most_bytes + 2 if is_text else 8) * summary.most if summary else 0
            widths[key] = max(len(key) + 3, least, min(most, content))
        return widths

    def _show_sort(self) -> None:
        key, descending = self._workspace.querying.sorted_by or (None, False)
        order = Qt.SortOrder.DescendingOrder if descending else Qt.SortOrder.AscendingOrder
        self.table.horizontalHeader().setSortIndicator(self._keys.index(key) + 1 if key in self._keys else -1, order)

    def _sort(self, section: int) -> None:
        querying = self._workspace.querying
        if section == 0:
            self._browsing.set_sort(
                "order", self._browsing.sort == ("order", False) and not self._browsing.query.ordering
            )
        else:
            key = self._keys[section - 1]
            querying.sort(key, descending=querying.sorted_by == (key, False))
        self._show_sort()

    def _follow_scrolling(self) -> None:
        self._cache.drop_waiting()
        self.table.refresh()  # This asks again for what is still in sight.

    def _selected(self) -> Indices:
        import numpy as np

        position = self.table.currentIndex().row()
        return np.array([self._index_at(position)] if position >= 0 else [], np.int64)

    def _leave_out(self) -> None:
        editing = self._workspace.editing
        indices = self._selected()
        if editing.edited:
            toggle = editing.bring_back if editing.edited.left_out[indices].all() else editing.leave_out
            toggle(indices)

    def change_class(self) -> None:
        editing = self._workspace.editing
        indices = self._selected()
        if not (editing.edited and editing.can_relabel and len(indices)):
            return
        if name := ask_class(self, editing.edited.sample_index.class_ids):
            editing.relabel(indices, name)
