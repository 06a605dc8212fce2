"""Counts and charts, each of which leads to the images behind it."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QPushButton, QScrollArea, QWidget

from ...core.model.causes import CAUSES
from ...core.model.colours import PALETTE, class_colour
from ...core.model.language import tr
from ...core.model.problem_list import ProblemList
from .browser import Browser
from .controls import button, column, holder, label, page, row, tab_through
from .notices import OrHint

if TYPE_CHECKING:  # NumPy is imported late, so that the window opens sooner.
    from ...core.inspection.statistics import Chart
    from ...core.model.sample_index import SampleIndex

_COUNTED_CODES = ("image-duplicate", "duplicate-conflict", "split-leak", "image-unlabelled", "class-similar")


class StatisticsPage(QWidget):
    cause_asked = Signal(str)

    def __init__(self, browser: Browser, *actions: QWidget) -> None:
        super().__init__()
        self._browser, self._area = browser, QScrollArea()
        self._content: tuple[SampleIndex, list[Chart], ProblemList] | None = None
        self._drawn = False
        self._area.setWidgetResizable(True)
        self._area.setAccessibleName(tr("Statistics"))
        hint = label(tr("Click a count or a bar to see its images."), "quiet")
        self._pane = OrHint(holder(column(row(hint, None, *actions), (self._area, 1))), "")
        self.setLayout(page(self._pane))
        self.clear()

    def clear(self) -> None:
        self._content = None
        self._pane.show_hint(tr("The charts appear when every image has been looked at."))

    def show_statistics(self, sample_index: SampleIndex, charts: list[Chart], problems: ProblemList) -> None:
        self._content, self._drawn = (sample_index, charts, problems), False
        self._pane.show_content()
        self._draw()

    def pick(self, chart: Chart, bar: int) -> None:
        if self._content:
            self._browser.narrow(f"{chart.title}: {chart.labels[bar]}", partial(chart.samples, self._content[0], bar))

    def showEvent(self, event: QShowEvent) -> None:
        QTimer.singleShot(0, self, self._draw)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.StyleChange):
            self._drawn = False
            QTimer.singleShot(0, self, self._draw)

    def _draw(self) -> None:
        if self._drawn or not self._content or not self.isVisible():
            return
        from .bar_chart import bar_chart

        (sample_index, charts, problems), self._drawn = self._content, True
        counts = []
        for code in _COUNTED_CODES:
            if count := len(problems.groups().get(code, ())):
                counts.append(
                    button(
                        f"{tr(CAUSES[code].title)}: {count:,}",
                        partial(self.cause_asked.emit, code),
                        tr(CAUSES[code].remedy),
                    )
                )
        lines = [row(*counts[first : first + 3], None) for first in range(0, len(counts), 3)]
        sound = (
            []
            if counts
            else [label(tr("No duplicates, leaks, unlabelled images or look-alike class names."), wrap=True)]
        )
        columns, heights = [column(), column()], [0, 0]
        for chart in charts:
            colours = [
                class_colour(name, sample_index.class_ids.get(name)) if chart.key == "classes" else PALETTE[0]
                for name in chart.labels
            ]
            shorter = heights.index(min(heights))
            heights[shorter] += len(colours) + 3
            columns[shorter].addWidget(label(chart.title, "strong", wrap=True))
            columns[shorter].addWidget(bar_chart(chart, colours, QApplication.palette(), partial(self.pick, chart)))
        for side in columns:
            side.addStretch()
        self._area.setWidget(holder(column(*lines, *sound, (row((columns[0], 1), (columns[1], 1)), 1))))
        tab_through(self._area, *self._area.findChildren(QPushButton))
