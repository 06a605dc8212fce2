"""Each source line beside what was made of it."""

from typing import Any

from PySide6.QtWidgets import QWidget

from ...core.model.dataset import Dataset
from ...core.model.language import tr
from ...core.model.problem import Problem, describe_place
from ...core.model.sample import show_corners
from ..widgets.controls import page
from ..widgets.notices import OrHint
from ..widgets.table import Table
from .images_page import ImagesPage, lines_of


class RowsPage(QWidget):
    def __init__(self, images: ImagesPage) -> None:
        super().__init__()
        self._dataset: Dataset | None = None
        self.table = Table(tr("Rows"))
        self._images = images
        self.table.opened.connect(self._show_image)
        self._pane = OrHint(self.table, tr("The labels have no rows."))
        self.setLayout(page(self._pane))

    def show_dataset(self, dataset: Dataset, kept: Any = None) -> None:
        self._dataset = dataset

        def cells(row: int) -> tuple[object, ...]:
            source = dataset.lines[row]
            entry = dataset.entries[source.entry]
            sample = entry.sample if entry.skipped else entry.result
            boxes = [box for box in sample.boxes if box.line in (source.line, None)]
            labels = [f"{one.title} [{one.id}]" for one in sample.classes]
            labels += [f"{box.title} [{box.id}] {show_corners(box.corners)}" for box in boxes[:10]]
            skipped = entry.skipped if kept is None else not kept[source.entry]
            if skipped:
                status = tr("Skipped")
            elif sample.boxes and not boxes:
                status = tr("Dropped")
            else:
                status = "" if kept is None else "✓"
            return (
                describe_place(source.file, source.line),
                source.text,
                status,
                sample.name,
                sample.text or "; ".join(labels),
            )

        widths = {tr("Where"): 24, tr("Source"): 44, tr("Result"): 8, tr("Image"): 24, tr("Read as"): 20}
        position = self.table.verticalScrollBar().value()
        self.table.show_rows(widths, len(dataset.lines), cells)
        self.table.verticalScrollBar().setValue(position)
        self._pane.show_content(len(dataset.lines) > 0)

    def _show_image(self, row: int) -> None:
        if self._dataset:
            self._images.reveal(self._dataset.lines[row].entry)

    def reveal(self, problem: Problem) -> None:
        if (dataset := self._dataset) and problem.index is not None and (rows := lines_of(dataset, problem.index)):
            self.table.go_to(next((row for row in rows if dataset.lines[row].line == problem.line), rows[0]))
