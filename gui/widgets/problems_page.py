"""Problems grouped by cause, each leading to its image, line and file."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from ...core.model.causes import ACTIONS
from ...core.model.language import tr
from ...core.model.problem import Problem
from ...core.model.problem_list import ProblemGroup, ProblemList
from ..desktop import open_file, show_in_folder
from .controls import button, column, holder, label, named, page, row, swatch
from .notices import OrHint
from .table import Table

_ACTION_COLOURS = {"skipped": "#dc2626", "dropped": "#ea580c", "repaired": "#0891b2", "noted": "#8b93a3"}
_LOOKED_AT = 100


class ProblemsPage(QWidget):
    image_asked = Signal(int)
    line_asked = Signal(object)
    cause_asked = Signal(str)

    def __init__(self, for_labels: bool) -> None:
        super().__init__()
        self._problems, self._images = ProblemList(), Path()
        self._groups: list[tuple[str, ProblemGroup]] = []
        self.causes, self.table = named(QListWidget(), tr("Causes")), Table(tr("Problems"))
        self.causes.setFixedWidth(300)
        self.causes.setWordWrap(True)
        self.causes.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.causes.currentRowChanged.connect(self._show_cause)
        self.table.opened.connect(self._show_image)
        self.table.stepped.connect(self._show_problem)
        self._remedy, self._whole = label(look="strong", wrap=True), label(look="quiet", wrap=True)
        self._image = button(tr("Show image"), self._show_image)
        self._all = button(
            tr("Show all of these"),
            lambda: self.cause_asked.emit(self._current().code),
            tr("Filter the grid to this cause."),
        )
        self._line = button(tr("Show line"), lambda: self.line_asked.emit(self._current()))
        self._file = button(tr("Open label file"), lambda: open_file(self._current().file or ""))
        self._folder = button(tr("Show in folder"), self._show_in_folder)
        self._for_labels = for_labels
        actions = row(None, self._image, self._all, *([self._line, self._file] if for_labels else []), self._folder)
        lists = row(self.causes, (column(self._remedy, (self.table, 1), self._whole), 1))
        self._pane = OrHint(holder(column((lists, 1), actions)), "")
        self.setLayout(page(self._pane))

    def show_problems(self, problems: ProblemList, finished: bool, images: Path | None = None) -> None:
        code = self._groups[self.causes.currentRow()][0] if self._groups else None
        self._problems, self._images, self._groups = problems, images or Path(), []
        self.causes.clear()
        self._groups = list(problems.groups().items())
        for _, places in self._groups:
            first = places[0]
            text = f"{first.cause}\n{tr(ACTIONS[first.action])}: {len(places):,}"
            self.causes.addItem(QListWidgetItem(swatch(_ACTION_COLOURS[first.action]), text))
        self.causes.setCurrentRow(next((place for place, group in enumerate(self._groups) if group[0] == code), 0))
        self._pane.show_content(
            bool(self._groups), tr("No problems were found.") if finished else tr("No problems so far.")
        )

    def _current(self) -> Problem:
        return self._groups[self.causes.currentRow()][1][max(0, self.table.currentIndex().row())]

    def _show_cause(self, place: int) -> None:
        if not 0 <= place < len(self._groups):
            return
        places = self._groups[place][1]

        def cells(number: int) -> tuple[object, ...]:
            problem = places[number]
            return problem.place, problem.image, problem.message

        self._remedy.setText(places[0].remedy)
        widths = {tr("Where"): 22 if self._for_labels else 44, tr("Image"): 20, tr("What happened"): 20}
        self.table.show_rows(widths, len(places), cells)
        self.table.setColumnHidden(0, not any(problem.place for problem in places.first(_LOOKED_AT)))
        self.table.go_to(0)

    def _show_problem(self) -> None:
        problem = self._current()
        self._whole.setText(problem.describe()[:500])
        self._image.setEnabled(problem.index is not None)
        self._all.setEnabled(problem.index is not None or problem.code == "image-unlabelled")
        self._line.setEnabled(problem.index is not None)
        self._file.setEnabled(bool(problem.file))
        self._folder.setEnabled(bool(problem.image or problem.file))

    def _show_image(self) -> None:
        if (index := self._current().index) is not None:
            self.image_asked.emit(index)

    def _show_in_folder(self) -> None:
        problem = self._current()
        show_in_folder(self._images / problem.image if problem.image and self._for_labels else problem.file or "")
