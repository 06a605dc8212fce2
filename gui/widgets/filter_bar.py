"""The row above a grid: the search field, the filters that are on, and the sort."""

from functools import partial

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QLineEdit, QMenu, QSizePolicy, QToolButton, QWidget

from ...core.model.language import tr
from ...core.workspace.browsing.browsing import Browsing
from ...core.workspace.browsing.facets import SORTS, describe_filter, filter_title
from ...core.workspace.browsing.query import Sort
from ..theme import icon
from .chips import ActiveFilter, Chips
from .controls import label, named, row, tab_through, tool

_TYPING_PAUSE_MS = 150
_MIN_SEARCH_WIDTH_PX = 150
_MAX_SEARCH_WIDTH_PX = 260
_MIN_WIDTH_PX = 300
_WIDTH_PX = 480
_SORT_STYLE = "QToolButton::menu-indicator { image: none; }"


class FilterBar(QWidget):
    """Shows the query of a Browsing, and changes it. Its height and its minimum width never change."""

    def __init__(self, browsing: Browsing) -> None:
        super().__init__()
        self._browsing = browsing
        self._name = ""  # The query's, when it was last seen.

        self.search = named(QLineEdit(), tr("Find"), tr("Show only images whose name or text holds this."))
        self.search.setPlaceholderText(tr("Find a name or text"))
        self.search.setClearButtonEnabled(True)
        self.search.setMinimumWidth(_MIN_SEARCH_WIDTH_PX)
        self.search.setMaximumWidth(_MAX_SEARCH_WIDTH_PX)
        self._typing_pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._typing_pause.timeout.connect(self._search)
        self.search.textChanged.connect(lambda: self._typing_pause.start())
        self.search.returnPressed.connect(self._search)

        self.chips = Chips()
        self._waiting = label(tr("Preparing the names…"), look="quiet")
        self._waiting.setSizePolicy(self.chips.sizePolicy())
        self.clear_button = tool("clear-filters", tr("Clear filters"), self._clear)
        self.sort_button = QToolButton()
        self.sort_button.setStyleSheet(_SORT_STYLE)
        self.sort_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.sort_menu = QMenu(self)
        self._key_choices = QActionGroup(self)
        self._direction_choices = QActionGroup(self)
        self.sort_menu.aboutToShow.connect(self._fill_sort_menu)
        self.sort_button.setMenu(self.sort_menu)

        self.setLayout(row((self.search, 2), (self.chips, 3), (self._waiting, 3), self.clear_button, self.sort_button))
        tab_through(self.search, *self.chips.chips, self.chips.more, self.clear_button, self.sort_button)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        browsing.query_changed.connect(self._refresh)
        browsing.facets_changed.connect(self._refresh)
        self._refresh()

    def sizeHint(self) -> QSize:
        return QSize(_WIDTH_PX, self.search.sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return QSize(_MIN_WIDTH_PX, self.search.sizeHint().height())

    def _search(self) -> None:
        self._typing_pause.stop()
        self._name = self.search.text().strip()
        self._browsing.set_name(self._name)

    def _clear(self) -> None:
        self.search.clear()
        self._browsing.clear()

    def _refresh(self) -> None:
        browsing = self._browsing
        has_index = browsing.shown_index is not None
        if browsing.query.name != self._name or not has_index:  # Otherwise the user may have typed on since.
            self._name = browsing.query.name
            self.search.setText(self._name)
        self.search.setEnabled(has_index)
        self.sort_button.setEnabled(has_index)
        self.clear_button.setVisible(browsing.is_filtered)
        self.chips.show_filters(self._active_filters())
        self.chips.setVisible(not browsing.waits_for_names)
        self._waiting.setVisible(browsing.waits_for_names)
        self._show_sort()

    def _active_filters(self) -> list[ActiveFilter]:
        """The name needs no chip, since the search field shows it."""
        browsing = self._browsing
        of_objects = browsing.shows_objects
        filters = [
            ActiveFilter(
                filter_title(one, of_objects), describe_filter(one, of_objects), partial(browsing.toggle, *one)
            )
            for one in browsing.query.filters
        ]
        narrowing = browsing.query.narrowing
        if narrowing:
            filters.insert(0, ActiveFilter(narrowing.title, narrowing.title, browsing.widen))
        if ordering := browsing.query.ordering:
            title = str(ordering.title)
            filters.insert(0, ActiveFilter(title, title, partial(browsing.order_by, None)))
        return filters

    def _show_sort(self) -> None:
        sort = self._browsing.sort
        title = tr(SORTS[sort.key])
        direction = tr("Descending") if sort.descending else tr("Ascending")
        named(self.sort_button, tr("Sort"), tr("Sort: {key} ({direction})", key=title, direction=direction))
        self.sort_button.setIcon(icon("sort-descending" if sort.descending else "sort-ascending"))
        self.sort_button.setText(title)
        Style = Qt.ToolButtonStyle
        is_plain = sort.key == "order" or self._browsing.query.ordering
        self.sort_button.setToolButtonStyle(Style.ToolButtonIconOnly if is_plain else Style.ToolButtonTextBesideIcon)

    def _fill_sort_menu(self) -> None:
        sort = self._browsing.sort
        self.sort_menu.clear()
        for key in self._browsing.sort_keys:
            self._add_sort(self._key_choices, tr(SORTS[key]), sort._replace(key=key))
        self.sort_menu.addSeparator()
        self._add_sort(self._direction_choices, tr("Ascending"), sort._replace(descending=False))
        self._add_sort(self._direction_choices, tr("Descending"), sort._replace(descending=True))

    def _add_sort(self, group: QActionGroup, title: str, sort: Sort) -> None:
        action = self.sort_menu.addAction(title, lambda: self._browsing.set_sort(*sort))
        action.setCheckable(True)
        action.setChecked(sort == self._browsing.sort and not self._browsing.query.ordering)
        group.addAction(action)
