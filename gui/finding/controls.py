"""The button that starts a search for bad data, and the message that says what was found."""

from collections.abc import Callable, Collection
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMenu, QToolButton

from ...core.model.findings import FLAW_CODES, WRONG_LABELS
from ...core.model.language import join_sentences, tr
from ...core.model.options import FINDING_KINDS
from ...core.workspace.browsing.query import GROUPED, Value
from ...core.workspace.finding.review import Review
from ...core.workspace.finding.search import Search
from ...core.workspace.remedies import Actions
from ..theme import icon
from ..widgets.browser import Browser
from ..widgets.context_menu import add_commands
from ..widgets.controls import named
from ..widgets.notices import Banner
from .model_question import ask_for_model, choose_model_folder


class FindControls(QObject):
    """The `button` and the `banner`, for a tab to lay out."""

    review_asked = Signal()

    def __init__(self, search: Search, review: Review, browser: Browser) -> None:
        super().__init__(browser)
        self._search = search
        self._review = review
        self._browser = browser
        self._again: Callable[[], object] = partial(self._start, [WRONG_LABELS])  # What last needed the model.
        self._has_news = False
        self.banner = Banner()
        tip = tr("Look for near-duplicates, poor images and wrong classes. Nothing is changed.")
        self.button = named(QToolButton(), tr("Find bad data"), tip)
        self.button.setText(tr("Find bad data"))
        self.button.setIcon(icon("find-bad"))
        self.button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.button.setPopupMode(QToolButton.ToolButtonPopupMode.MenuButtonPopup)
        self.button.setProperty("split", True)
        self.button.clicked.connect(self.find_all)
        self.menu = QMenu(self.button)
        self.menu.aboutToShow.connect(self._fill_menu)
        self.button.setMenu(self.menu)
        self.button.setEnabled(bool(search.kinds))

        search.ended.connect(self._note_news)
        review.failed.connect(self.banner.fail)
        browser.browsing.facets_changed.connect(self._follow_counts)
        browser.similar_asked.connect(self.find_similar)

    def find_all(self) -> None:
        self.find(self._search.kinds)

    def find(self, kinds: Collection[str]) -> None:
        if WRONG_LABELS in kinds and not self._search.model.is_settled:
            answer = ask_for_model(self._browser, self._search.model, can_do_without=len(kinds) > 1)
            if answer is None:
                return
            if answer == "without":
                kinds = [kind for kind in kinds if kind != WRONG_LABELS]
        self._start(kinds)

    def find_similar(self) -> None:
        """Sort the grid by likeness to its current tile."""
        browser = self._browser
        if not browser.can_find_similar:
            return
        similar = partial(self._search.find_similar, *browser.tiles.box_of(browser.grid.current))
        if not self._search.kinds or self._search.model.is_settled or ask_for_model(browser, self._search.model):
            self.banner.hide()
            self._again = similar
            similar()

    def _start(self, kinds: Collection[str]) -> None:
        self.banner.hide()
        self._again = partial(self._start, [WRONG_LABELS])
        self._search.start(kinds)

    def _fill_menu(self) -> None:
        self.menu.clear()
        add_commands(self.menu, {tr(FINDING_KINDS[kind]): partial(self.find, [kind]) for kind in self._search.kinds})
        self.menu.addSeparator()
        choose = partial(choose_model_folder, self._browser, self._search.model)
        add_commands(self.menu, {tr("Choose the model's folder…"): choose})

    def _note_news(self) -> None:
        self._has_news = True
        if not self._search.findings.kinds:
            self.banner.hide()
        self._follow_counts()

    def _follow_counts(self) -> None:
        """The counts of a result come a moment after it."""
        search = self._search
        self.button.setEnabled(bool(search.kinds))
        found = self._browser.browsing.shown_found
        if self._has_news and (not search.quick.kinds or (found and found.findings is search.quick)):
            self._has_news = False
            self._tell()

    def _tell(self) -> None:
        search = self._search
        sentences, actions = self._results()
        failure = search.failure
        has_no_model = failure is not None and failure.code == "model-unavailable"
        if has_no_model:
            search.model.may_download = False
            sentences.insert(0, tr("The model is not available."))
        elif search.needs_model:
            sentences.append(tr("Finding wrong classes needs a model."))
        if has_no_model or search.needs_model:
            actions = {tr("Get the model…"): self._get_model, **actions}
        if failure:  # Its details can be long, and so come last.
            self.banner.say(join_sentences([*sentences, failure.message]), "warning", actions)
        elif sentences:
            self.banner.say(join_sentences(sentences), "info" if actions else "good", actions)

    def _get_model(self) -> None:
        if ask_for_model(self._browser, self._search.model):
            self.banner.hide()
            self._again()

    def _results(self) -> tuple[list[str], Actions]:
        """A sentence for each kind that has been searched, and a button for each that has something to show."""
        sentences = []
        actions: Actions = {}
        found = self._browser.browsing.shown_found if self._search.quick.kinds else None
        if found and found.findings.near_duplicates:
            groups = found.group_counts.groups
            sentences.append(
                tr("{n:group|groups} of near-duplicates.", n=groups) if groups else tr("No near-duplicates.")
            )
            if groups:
                actions[tr("Near-duplicates")] = partial(self._show, *GROUPED)
        if found and found.findings.flaws:
            poor = found.poor_count
            sentences.append(tr("{n:poor image|poor images}.", n=poor) if poor else tr("No poor images."))
            if poor:
                actions[tr("Poor images")] = self._show_poor_images
        if self._review.suspects:
            sentences.append(tr("{n:doubtful label|doubtful labels}.", n=len(self._review.suspects)))
            actions = {tr("Review"): self.review_asked.emit, **actions}  # It comes late, and must not move the others.
        return sentences, actions

    def _show_poor_images(self) -> None:
        listed = self._browser.browsing.facets["problem"].values
        self._show("problem", *([code for code in FLAW_CODES if code in listed] or FLAW_CODES[:1]))

    def _show(self, facet: str, *values: Value) -> None:
        self._browser.browsing.show_finding(facet, *values)
        self._browser.show_dataset()
