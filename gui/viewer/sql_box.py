"""The field for a SQL condition, which completes the names of columns."""

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCompleter, QLineEdit

from ...core.model.causes import DAMAGE_CODES
from ...core.model.language import join_sentences, tr
from ...core.model.problem import Problem
from ...core.model.sql import as_typed, name_being_typed
from ...core.workspace.viewer.workspace import ViewerWorkspace
from ..widgets.controls import named
from ..widgets.notices import Banner

_MAX_CHARACTERS = 100_000
_TAKING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Tab)


class SqlBox(QLineEdit):
    """Enter filters the records. The text follows the filter, also when a chart sets it or *Clear filters* takes it away."""

    def __init__(self, workspace: ViewerWorkspace) -> None:
        super().__init__()
        self._querying = workspace.querying
        self._browsing = workspace.browsing
        self._records = workspace.records
        self._selection = ""
        tip = tr(
            "A DuckDB expression. Put a feature's key in double quotes, and a text in single ones. Down lists the columns."
        )
        named(self, tr("SQL condition"), tip)
        self.setObjectName("sqlBox")
        self.setMaxLength(_MAX_CHARACTERS)
        self.setClearButtonEnabled(True)
        self._names = QStringListModel(self)
        self.names = QCompleter(self._names, self)
        self.names.setWidget(self)
        self.names.setFilterMode(Qt.MatchFlag.MatchContains)
        self.names.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.names.activated.connect(self._insert_name)
        self.textEdited.connect(self._follow_typing)
        self.returnPressed.connect(lambda: self._querying.filter(self.text()))
        self._browsing.query_changed.connect(self._follow_filter)
        self._browsing.facets_changed.connect(self._follow_filter)
        workspace.records.restarted.connect(self.clear)
        self._follow_filter()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = self.names.popup()
        is_open = popup is not None and popup.isVisible()
        if popup and is_open and event.key() in _TAKING_KEYS:
            popup.hide()
            is_chosen = popup.currentIndex().isValid()
            if is_chosen or event.key() == Qt.Key.Key_Tab:
                self._insert_name(popup.currentIndex().data() if is_chosen else self.names.currentCompletion())
                return
        if event.key() == Qt.Key.Key_Down and not is_open:
            self._offer_names(at_least=0)
        else:
            super().keyPressEvent(event)

    def focusNextPrevChild(self, is_next: bool) -> bool:
        """While names are on offer, Tab takes one."""
        popup = self.names.popup()
        return not (popup and popup.isVisible()) and super().focusNextPrevChild(is_next)

    def _before_cursor(self) -> str:
        """Qt counts in UTF-16."""
        return (
            self.text()
            .encode("utf-16-le", "surrogatepass")[: 2 * self.cursorPosition()]
            .decode("utf-16-le", "surrogatepass")
        )

    def _follow_typing(self) -> None:
        if not self.text():
            self._querying.filter("")
        self._offer_names(at_least=1)

    def _offer_names(self, at_least: int) -> None:
        typed = name_being_typed(self._before_cursor())
        if typed is not None and len(typed) >= at_least:
            self._names.setStringList(self._querying.columns)
            self.names.setCompletionPrefix(typed.removeprefix('"'))
            self.names.complete()
        elif popup := self.names.popup():
            popup.hide()

    def _insert_name(self, name: str) -> None:
        for _ in name_being_typed(self._before_cursor()) or "":
            self.backspace()
        self.insert(f"{as_typed(name)} ")

    def _example(self) -> str:
        view = self._records.view
        if view and not view.record_set.layout and self._records.keys:
            return f"index < 100 AND {as_typed(self._records.keys[0])} IS NOT NULL"
        return "width < 100 AND boxes > 2"

    def _follow_filter(self) -> None:
        is_ready = self._browsing.shown_index is not None
        self.setEnabled(is_ready)
        example = tr("SQL, such as: {example}", example=self._example())
        self.setPlaceholderText(example if is_ready else tr("SQL can be used when every record has been looked at."))
        selection = self._browsing.query.selection
        title = selection.title if selection else ""
        if title != self._selection:  # Otherwise the user may have typed on since.
            self._selection = title
            self.setText(title)


class QueryBanner(Banner):
    """Says what is wrong with an expression, or which records its answer has not seen."""

    def __init__(self, workspace: ViewerWorkspace) -> None:
        super().__init__()
        self._records = workspace.records
        workspace.querying.failed.connect(self.fail)
        workspace.querying.answered.connect(self._tell_gaps)
        workspace.records.restarted.connect(self.hide)

    def _tell_gaps(self, count: int, problems: list[Problem]) -> None:
        gaps = [problem.message for problem in problems]
        damage = self._records.indexing_problems
        if not DAMAGE_CODES.isdisjoint(damage.groups()):
            gaps.append(tr("Not all could be read: {problem}", problem=damage[0].describe()))
        if gaps:
            self.say(join_sentences([tr("{count:record fits|records fit}.", count=count), *gaps]), "warning")
        else:
            self.hide()
