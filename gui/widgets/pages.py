"""Pages whose tabs stand apart from them, in the window's top row."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from ...core.model.language import tr


class Pages(QStackedWidget):
    """A stack of pages, and the `bar` of tabs that chooses among them. Several tabs may lead to one page.

    `tab_chosen` has the number that `add` gave the tab.
    """

    tab_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.bar = QTabBar()
        self.bar.setAccessibleName(tr("Pages"))
        self.bar.setDrawBase(False)
        self.bar.setExpanding(False)
        self._tab_pages: list[QWidget] = []
        self.bar.currentChanged.connect(self._follow_bar)
        self.currentChanged.connect(self._follow_stack)

    def add(self, page: QWidget, title: str) -> int:
        """Add a tab, and its page unless that has one already."""
        self._tab_pages.append(page)
        if self.indexOf(page) < 0:
            self.addWidget(page)
        return self.bar.addTab(title)

    def title_of(self, page: QWidget) -> str:
        return self.bar.tabText(self._tab_pages.index(page))

    def set_title(self, page: QWidget, title: str) -> None:
        self.bar.setTabText(self._tab_pages.index(page), title)

    def offer_tab(self, tab: int, is_offered: bool) -> None:
        """Show or hide a tab. If it is the current one, the first takes its place."""
        if not is_offered and self.bar.currentIndex() == tab:
            self.bar.setCurrentIndex(0)
        if self.bar.isTabVisible(tab) != is_offered:
            self.bar.setTabVisible(tab, is_offered)
            self.bar.updateGeometry()

    def _follow_bar(self, tab: int) -> None:
        self.setCurrentWidget(self._tab_pages[tab])
        self.tab_chosen.emit(tab)

    def _follow_stack(self) -> None:
        page = self.currentWidget()
        if self.bar.count() and page and self._tab_pages[self.bar.currentIndex()] is not page:
            self.bar.setCurrentIndex(self._tab_pages.index(page))
