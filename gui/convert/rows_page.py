"""Each row of the label files beside what was made of it."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from ...core.model.geometry import show_corners
from ...core.model.language import tr
from ...core.model.problem import Problem, describe_place
from ...core.model.status import Status
from ..widgets.browser import Browser
from ..widgets.controls import page
from ..widgets.notices import OrHint
from ..widgets.table import Table

if TYPE_CHECKING:
    from ...core.workspace.convert.dataset_view import DatasetView

_MAX_BOXES_SHOWN = 10


def _cells(view: DatasetView, number: int) -> tuple[object, ...]:
    row = view.labels.rows[number]
    index = view.labels.sample_of_row(number)
    sample = view.sample(index)
    boxes = [box for box in sample.boxes if box.line in (row.line, None)]
    labels = [f"{label.title} [{label.id}]" for label in sample.classes]
    labels += [f"{box.title} [{box.id}] {show_corners(box.corners)}" for box in boxes[:_MAX_BOXES_SHOWN]]
    if view.status(index) is not Status.WRITTEN:
        result = tr("Left out") if view.status(index) is Status.LEFT_OUT else tr("Skipped")
    elif sample.boxes and not boxes:
        result = tr("Dropped")
    else:
        result = "" if view.checked is None else "✓"
    place = str(describe_place(row.file, row.line))
    if sample.target_image:
        labels.append(sample.target_image.file.name)
    return (
        place,
        row.source_text,
        result,
        sample.name,
        "; ".join(labels) if sample.labelled or labels else sample.caption,
    )


class RowsPage(QWidget):
    """A table of the label rows. Opening one shows its image."""

    def __init__(self, browser: Browser) -> None:
        super().__init__()
        self._browser = browser
        self._view: DatasetView | None = None
        self.table = Table(tr("Rows"))
        self.table.opened.connect(self._show_image)
        self._pane = OrHint(self.table, tr("The labels have no rows."))
        self.setLayout(page(self._pane))

    def show_view(self, view: DatasetView) -> None:
        self._view = view
        widths = {tr("Where"): 24, tr("Source"): 44, tr("Result"): 8, tr("Image"): 24, tr("Read as"): 20}
        scroll_position = self.table.verticalScrollBar().value()
        self.table.show_rows(widths, len(view.labels.rows), partial(_cells, view))
        self.table.verticalScrollBar().setValue(scroll_position)
        self._pane.show_content(len(view.labels.rows) > 0)

    def reveal(self, problem: Problem) -> None:
        if self._view is None or problem.index is None or problem.index >= len(self._view.labels):
            return  # An image that only an edit has labelled has no row.
        labels = self._view.labels
        numbers = labels.row_numbers(problem.index)
        self.table.go_to(next((number for number in numbers if labels.rows[number].line == problem.line), numbers[0]))

    def _show_image(self, number: int) -> None:
        if self._view is not None:
            self._browser.reveal(self._view.labels.sample_of_row(number))
