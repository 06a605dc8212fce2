"""Problems grouped by cause, each leading to its image, line and file."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QBoxLayout, QListWidget, QListWidgetItem, QWidget

from ...core.model.causes import ACTIONS, CAUSES, EDIT_CODES
from ...core.model.colours import ACTION_COLOURS
from ...core.model.language import tr
from ...core.model.problem import Problem
from ...core.model.problem_list import ProblemGroup, ProblemList
from ...core.workspace.remedies import Actions, Remedies
from ..desktop import open_file, show_in_folder
from .context_menu import open_menu
from .controls import button, column, holder, label, named, page, row, swatch
from .notices import OrHint
from .remedy_buttons import RemedyButtons
from .table import Table

_CAUSES_WIDTH_PX = 300
_LABEL_PLACE_WIDTH_CHARACTERS = 22
_RECORD_PLACE_WIDTH_CHARACTERS = 44
_COLUMN_WIDTH_CHARACTERS = 20
_MAX_DESCRIPTION_CHARACTERS = 300
_PLACE_COLUMN = 0
_ROWS_SEARCHED_FOR_PLACE = 20  # About a screenful, which the table makes anyway.


class _Cause(NamedTuple):
    """An entry in the list of causes."""

    code: str
    problems: ProblemGroup

    def list_item(self) -> QListWidgetItem:
        cause = CAUSES[self.code]
        text = f"{tr(cause.title)}\n{tr(ACTIONS[cause.action])}: {len(self.problems):,}"
        return QListWidgetItem(swatch(ACTION_COLOURS["noted" if self.code in EDIT_CODES else cause.action]), text)


def _cells(problems: ProblemGroup, index: int) -> tuple[str | None, ...]:
    problem = problems[index]
    return problem.place, problem.image, problem.message


class ProblemsPage(QWidget):
    """A list of causes beside a table of the chosen cause's problems. They are about labels, or else about records.

    `image_asked` has a sample's index, `line_asked` a problem, and `cause_asked` a code. The `remedies` for a whole
    cause are buttons above the table, and those for the current problem are below it. Context menus have them too.

    The page gets new problems after every edit, and making one `Problem` of a dataset means checking its sample again.
    So it is filled only while it is visible, and makes only the problems that are on screen.
    """

    image_asked = Signal(int)
    line_asked = Signal(object)
    cause_asked = Signal(str)

    def __init__(self, for_labels: bool, remedies: Remedies) -> None:
        super().__init__()
        self._remedies = remedies
        self._for_labels = for_labels
        self._waiting_problems: ProblemList | None = None  # Given, but not in the widgets yet.
        self._is_finished = False
        self._image_path: Callable[[str], str] = str
        self._shown_causes: list[_Cause] = []
        self._chosen_code: str | None = None

        self.causes = named(QListWidget(), tr("Causes"))
        self.setFocusProxy(self.causes)
        self.causes.setFixedWidth(_CAUSES_WIDTH_PX)
        self.causes.setWordWrap(True)
        self.causes.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.causes.currentRowChanged.connect(self._fill_table)
        self.causes.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.causes.customContextMenuRequested.connect(self._open_cause_menu)

        self.table = Table(tr("Problems"))
        self.table.opened.connect(self._ask_for_image)
        self.table.stepped.connect(self._show_current_problem)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._open_problem_menu)

        self._remedy = label(look="strong", wrap=True)
        self._description = label(look="quiet", wrap=True)
        self.cause_remedies = RemedyButtons()
        self.problem_remedies = RemedyButtons()
        details = column(self._remedy, self.cause_remedies, (self.table, 1), self._description, self.problem_remedies)
        lists = row(self.causes, (details, 1))
        self._pane = OrHint(holder(column((lists, 1), self._make_buttons())), "")
        self.setLayout(page(self._pane))

    def _make_buttons(self) -> QBoxLayout:
        self._image_button = button(tr("Show image"), self._ask_for_image)
        self._cause_button = button(tr("Show all of these"), self._ask_for_cause, tr("Filter the grid to this cause."))
        self._line_button = button(tr("Show line"), self._ask_for_line)
        self._file_button = button(tr("Open label file"), self._open_label_file)
        self._folder_button = button(tr("Show in folder"), self._show_in_folder)
        label_buttons = [self._line_button, self._file_button] if self._for_labels else []
        self._buttons = [self._image_button, self._cause_button, *label_buttons, self._folder_button]
        return row(None, *self._buttons)

    def show_problems(self, problems: ProblemList, finished: bool, image_path: Callable[[str], str] = str) -> None:
        """Replace the problems, and stay with the chosen cause if it is still there.

        `finished` says that no more will be found. `image_path` says where the image of a name is.
        """
        self._waiting_problems = problems
        self._is_finished = finished
        self._image_path = image_path
        self._clear()
        if self.isVisible():
            self._fill()

    def show_cause(self, code: str) -> None:
        """Choose a cause, now or when the page is next filled."""
        self._chosen_code = code
        codes = [cause.code for cause in self._shown_causes]
        if code in codes:
            self.causes.setCurrentRow(codes.index(code))

    def showEvent(self, event: QShowEvent) -> None:
        self._fill()

    def _clear(self) -> None:
        """Let go of the problems that were shown, which keep their whole dataset in memory."""
        if self._shown_causes:
            self._shown_causes = []
            self.causes.clear()
            self.cause_remedies.offer({})
            self.problem_remedies.offer({})
            self.table.show_rows(self._column_widths(), 0, lambda index: ())

    def _fill(self) -> None:
        if self._waiting_problems is None:
            return
        found = self._waiting_problems.groups()
        groups = {code: found[code] for code in sorted(found, key=EDIT_CODES.__contains__)}  # The user's edits last.
        self._waiting_problems = None
        if self._chosen_code not in groups:
            self._chosen_code = None
        chosen_row = list(groups).index(self._chosen_code) if self._chosen_code else 0
        self._shown_causes = [_Cause(code, problems) for code, problems in groups.items()]
        for cause in self._shown_causes:
            self.causes.addItem(cause.list_item())
        self.causes.setCurrentRow(chosen_row)
        hint = tr("No problems were found.") if self._is_finished else tr("No problems so far.")
        self._pane.show_content(bool(groups), hint)

    def _column_widths(self) -> dict[str, int]:
        return {
            tr("Where"): _LABEL_PLACE_WIDTH_CHARACTERS if self._for_labels else _RECORD_PLACE_WIDTH_CHARACTERS,
            tr("Image"): _COLUMN_WIDTH_CHARACTERS,
            tr("What happened"): _COLUMN_WIDTH_CHARACTERS,
        }

    def _fill_table(self, index: int) -> None:
        if not 0 <= index < len(self._shown_causes):  # The list is being cleared.
            return
        code, problems = self._shown_causes[index]
        self._chosen_code = code
        self._remedy.setText(tr(CAUSES[code].remedy))
        self.cause_remedies.offer(self._remedies(code, None))
        self.table.show_rows(self._column_widths(), len(problems), partial(_cells, problems))
        self.table.setColumnHidden(_PLACE_COLUMN, not self._has_places())
        self.table.go_to(0)

    def _has_places(self) -> bool:
        """Whether any of the table's first rows says where its problem is."""
        rows = self.table.rows
        searched = range(min(rows.count, _ROWS_SEARCHED_FOR_PLACE))
        return any(rows.cells(index)[_PLACE_COLUMN] for index in searched)

    def _current_problem(self) -> Problem:
        cause = self._shown_causes[self.causes.currentRow()]
        index = max(0, self.table.currentIndex().row())
        return cause.problems[index]

    def _show_current_problem(self) -> None:
        problem = self._current_problem()
        has_sample = problem.index is not None
        self._description.setText(problem.describe()[:_MAX_DESCRIPTION_CHARACTERS])
        remedies = self._remedies(problem.code, problem)
        offered_above = self.cause_remedies.titles
        self.problem_remedies.offer({title: slot for title, slot in remedies.items() if title not in offered_above})
        self._image_button.setEnabled(has_sample)
        self._cause_button.setEnabled(has_sample or problem.code == "image-unlabelled")
        self._line_button.setEnabled(has_sample)
        self._file_button.setEnabled(bool(problem.file))
        self._folder_button.setEnabled(bool(problem.image or problem.file))

    def _open_cause_menu(self, point: QPoint) -> None:
        item = self.causes.itemAt(point) or self.causes.currentItem()
        if item is None:
            return
        self.causes.setCurrentItem(item)
        code = self._shown_causes[self.causes.currentRow()].code
        showing: Actions = {self._cause_button.text(): self._ask_for_cause} if self._cause_button.isEnabled() else {}
        open_menu(self.causes, self.causes.viewport().mapToGlobal(point), self._remedies(code, None), showing)

    def _open_problem_menu(self, point: QPoint) -> None:
        if not self._shown_causes:
            return
        if self.table.indexAt(point).isValid():
            self.table.setCurrentIndex(self.table.indexAt(point))
        problem = self._current_problem()
        showing: Actions = {each.text(): each.click for each in self._buttons if each.isEnabled()}
        open_menu(self.table, self.table.viewport().mapToGlobal(point), self._remedies(problem.code, problem), showing)

    def _ask_for_image(self) -> None:
        index = self._current_problem().index
        if index is not None:
            self.image_asked.emit(index)

    def _ask_for_cause(self) -> None:
        self.cause_asked.emit(self._current_problem().code)

    def _ask_for_line(self) -> None:
        self.line_asked.emit(self._current_problem())

    def _open_label_file(self) -> None:
        open_file(self._current_problem().file or "")

    def _show_in_folder(self) -> None:
        problem = self._current_problem()
        if self._for_labels and problem.image:
            show_in_folder(self._image_path(problem.image))
        else:
            show_in_folder(problem.file or "")
