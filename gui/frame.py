"""The frame that both tabs have: a side panel, the pages, and rows of fixed height at the foot."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from ..core.model.language import tr
from ..core.workspace.browsing.query import Value
from ..core.workspace.finding.review import Review
from ..core.workspace.finding.search import Search
from ..core.workspace.remedies import Remedies
from .editor.stepping_page import SteppingPage
from .finding.controls import FindControls
from .finding.review_page import ReviewPage
from .widgets.browser import Browser
from .widgets.context_menu import Commands, open_menu
from .widgets.controls import column, holder, row, toggle
from .widgets.counts_panel import CountsPanel
from .widgets.message_line import MessageLine
from .widgets.pages import Pages
from .widgets.problems_page import ProblemsPage

_SIDE_PANEL_WIDTH_PX = 260
_MARGIN_PX = 8
PAGES_LEFT_PX = _SIDE_PANEL_WIDTH_PX + 2 * _MARGIN_PX
_SPACING_PX = 5


class Place(NamedTuple):
    """Where the user is in a tab: the tab of the page, and the current tile of the grid."""

    page: int
    tile: int


class Frame(QWidget):
    """Lays out a tab, and links the parts that both tabs have. A subclass makes the parts that are named below.

    `top_bar` has the pages' tabs and the buttons that fold the panels; `MainTabs` gives it its place. A large image can
    `cover` all but the foot.
    """

    counts: CountsPanel
    problems: ProblemsPage
    remedies: Remedies
    messages: MessageLine

    def __init__(self) -> None:
        super().__init__()
        self.pages = Pages()
        self._body = QStackedWidget()
        self._panels = QSplitter(childrenCollapsible=False, handleWidth=_MARGIN_PX)
        self._large_page: SteppingPage | None = None
        self._on_return: Callable[[int], object] | None = None

    @property
    def place(self) -> Place:
        return Place(self.pages.bar.currentIndex(), self._browser.grid.current)

    def return_to(self, place: Place) -> None:
        self.pages.bar.setCurrentIndex(place.page)
        self._browser.grid.go_to(place.tile)

    def add_browser(self, browser: Browser, title: str) -> None:
        """Add the first page. It has a tab for its images, and one for their objects."""
        self._browser = browser
        self._images_tab = self.pages.add(browser, title)
        self._objects_tab = self.pages.add(browser, tr("Objects"))
        self.pages.bar.setTabToolTip(self._objects_tab, tr("One tile for each box, so that a wrong class stands out."))
        self.offer_objects(False)
        browser.wanted.connect(self._show_browser)
        browser.browsing.query_changed.connect(self._follow_query)
        self.pages.tab_chosen.connect(self._follow_tab)

    def add_finding(self, search: Search, review: Review) -> None:
        """Make the controls of the search for bad data, and add the page that is there while it has labels to review."""
        self.finding = FindControls(search, review, self._browser)
        self.review = ReviewPage(review, self._browser)
        tab = self.pages.add(self.review, tr("Review"))

        def offer_review(*_: object) -> None:
            self.pages.offer_tab(tab, bool(review.suspects))
            self.pages.set_title(self.review, f"{tr('Review')} ({review.open_count:,})")

        review.replaced.connect(offer_review)
        review.changed.connect(offer_review)
        self.finding.review_asked.connect(self.uncover)
        self.finding.review_asked.connect(lambda: self.pages.setCurrentWidget(self.review))
        self.review.image_asked.connect(self._browser.reveal)
        offer_review()

    def lay_out(self, sources: QWidget, middle: QWidget, foot: QWidget) -> None:
        """`sources` goes above the counts, and `middle` holds the pages."""
        side_layout = column(sources, (self.counts, 1))
        side_layout.addStretch()  # For when the counts are hidden.
        side_panel = holder(side_layout)
        self._panels.addWidget(side_panel)
        self._panels.addWidget(middle)
        self._panels.setStretchFactor(1, 1)
        self._panels.setSizes([_SIDE_PANEL_WIDTH_PX, 1])
        self._body.addWidget(self._panels)
        layout = column((self._body, 1), self.messages, foot)
        layout.setContentsMargins(_MARGIN_PX, _SPACING_PX, _MARGIN_PX, _SPACING_PX)
        layout.setSpacing(_SPACING_PX)
        self.setLayout(layout)

        self.side_panel_switch = toggle("panel-left", tr("Side panel"), side_panel.setVisible, checked=True)
        self.inspector_switch = toggle("panel-right", tr("Inspector"), self._browser.show_inspector, checked=True)
        top_row = row(self.pages.bar, None, self.finding.button, self.side_panel_switch, self.inspector_switch)
        top_row.setAlignment(self.pages.bar, Qt.AlignmentFlag.AlignBottom)
        self.top_bar = holder(top_row)

        self.pages.bar.tabBarClicked.connect(self.uncover)
        self.pages.currentChanged.connect(self._follow_page)
        self.counts.picked.connect(self._show_picked)
        self.counts.menu_asked.connect(self._open_count_menu)
        self.counts.other_asked.connect(self._show_cause)
        self.problems.image_asked.connect(self._browser.reveal)
        self.problems.cause_asked.connect(self._browser.show_cause)

    def offer_objects(self, has_boxes: bool) -> None:
        self.pages.offer_tab(self._objects_tab, has_boxes)
        self._follow_query()

    def show_objects(self, objects: bool) -> None:
        """Go to the grid of objects, if there is one, or else to that of images."""
        self.uncover()
        self.pages.bar.setCurrentIndex(self._browser_tab(objects))

    def show_only(self, facet: str, value: Value) -> None:
        self._browser.browsing.choose_only(facet, value)
        self._browser.show_dataset()

    def show_problem_list(self, code: str) -> None:
        self.pages.setCurrentWidget(self.problems)
        self.problems.show_cause(code)

    def count_commands(self, facet: str, value: Value) -> list[Commands]:
        """The sections of the context menu of one count."""
        if facet != "problem":
            return [{tr("Show only these"): partial(self.show_only, facet, value)}]
        code = str(value)
        show = {
            tr("Show only these"): partial(self._show_cause, code),
            tr("List them"): partial(self.show_problem_list, code),
        }
        return [show, self.remedies(code, None)]

    def cover(self, page: SteppingPage, on_return: Callable[[int], object] | None = None) -> None:
        """Show a large image in place of the panels. When it closes, `on_return` gets its last position."""
        if self._body.indexOf(page) < 0:
            self._body.addWidget(page)
            page.closed.connect(self._show_panels)
        self._large_page = page
        self._on_return = on_return
        self._body.setCurrentWidget(page)
        self._follow_page()

    def uncover(self) -> None:
        if self._large_page:
            self._large_page.close_page()

    def _show_panels(self, position: int) -> None:
        self._large_page = None
        self._body.setCurrentWidget(self._panels)
        self._follow_page()
        if self._on_return:
            self._on_return(position)
        elif page := self.pages.currentWidget():
            page.setFocus()

    def _follow_page(self) -> None:
        """The hint and the inspector are about the grid."""
        shows_grid = self._large_page is None and self.pages.currentWidget() is self._browser
        self._browser.set_covered(self._large_page is not None)
        self.messages.hint.setVisible(shows_grid)
        self.inspector_switch.setEnabled(shows_grid)
        self.side_panel_switch.setEnabled(self._large_page is None)

    def _show_picked(self) -> None:
        """A count has been clicked, so its images should be in sight."""
        self._browser.show_dataset()

    def _show_browser(self) -> None:
        self.show_objects(self._browser.browsing.query.objects)

    def _show_cause(self, code: str) -> None:
        """Show the images that have this problem or, if it is about none, its list."""
        if self._browser.can_show_cause(code):
            self._browser.show_cause(code)
        else:
            self.show_problem_list(code)

    def _follow_tab(self, tab: int) -> None:
        self.uncover()
        if tab in (self._images_tab, self._objects_tab):
            self._browser.browsing.set_objects(tab == self._objects_tab)

    def _follow_query(self) -> None:
        if self.pages.currentWidget() is self._browser:
            self.pages.bar.setCurrentIndex(self._browser_tab(self._browser.browsing.query.objects))

    def _browser_tab(self, objects: bool) -> int:
        return self._objects_tab if objects and self.pages.bar.isTabVisible(self._objects_tab) else self._images_tab

    def _open_count_menu(self, facet: str, value: Value, place: QPoint) -> None:
        open_menu(self, place, *self.count_commands(facet, value))
