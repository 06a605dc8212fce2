"""Counts and charts, each of which leads to the images behind it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Protocol

from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QBoxLayout, QPushButton, QScrollArea, QWidget

from ...core.model.causes import CAUSES
from ...core.model.colours import PALETTE, ClassColours
from ...core.model.language import tr
from ...core.model.problem_list import ProblemList
from .browser import Browser
from .controls import Item, button, column, holder, label, page, row, tab_through
from .notices import OrHint

if TYPE_CHECKING:  # NumPy and pyqtgraph are imported late, so that the window opens sooner.
    from ...core.model.sample_index import Indices, SampleIndex
    from .bar_chart import ChartData

    class SampleChart(ChartData, Protocol):
        """A chart that can find the samples behind a bar. Its `key` says what it counts, such as "classes"."""

        @property
        def key(self) -> str: ...

        def samples(self, sample_index: SampleIndex, bar: int) -> Indices: ...


_COUNTED_CODES = ("image-duplicate", "duplicate-conflict", "split-leak", "image-unlabelled", "class-similar")
_COUNTS_PER_ROW = 3
_TITLE_HEIGHT_BARS = 3  # A chart's title and margins are about as high as so many bars.


class _Statistics(NamedTuple):
    """Everything that the page shows."""

    sample_index: SampleIndex
    charts: Sequence[SampleChart]
    problems: ProblemList


def _bar_colours(chart: SampleChart, sample_index: SampleIndex) -> list[str]:
    if chart.key == "classes":
        colours = ClassColours(sample_index.class_ids)
        return [colours.of(name) for name in chart.labels]
    return [PALETTE[0]] * len(chart.labels)


class StatisticsPage(QWidget):
    """Counts of some problems above two columns of charts, with `actions` at the top right.

    A click on a bar filters `browser`. A click on a count emits `cause_asked` with its code. The page gets new statistics
    after every edit, and so is drawn only while it is visible.
    """

    cause_asked = Signal(str)

    def __init__(self, browser: Browser, *actions: QWidget) -> None:
        super().__init__()
        self._browser = browser
        self._statistics: _Statistics | None = None
        self._is_drawn = False
        self._area = QScrollArea()
        self._area.setWidgetResizable(True)
        self._area.setAccessibleName(tr("Statistics"))
        hint = label(tr("Click a count or a bar to see its images."), "quiet")
        content = column(row(hint, None, *actions), (self._area, 1))
        self._pane = OrHint(holder(content), "")
        self.setLayout(page(self._pane))
        self.clear()

    def clear(self) -> None:
        """Forget the statistics, and how far they were scrolled."""
        self._statistics = None
        self._area.verticalScrollBar().setValue(0)
        self._pane.show_hint(tr("The charts appear when every image has been looked at."))

    def show_statistics(self, sample_index: SampleIndex, charts: Sequence[SampleChart], problems: ProblemList) -> None:
        """Replace the statistics. The page stays scrolled as it is."""
        self._statistics = _Statistics(sample_index=sample_index, charts=charts, problems=problems)
        self._is_drawn = False
        self._pane.show_content()
        self._draw()

    def pick(self, chart: SampleChart, bar: int) -> None:
        """Filter the browser to the samples that a bar counts."""
        if self._statistics is not None:
            title = f"{chart.title}: {chart.labels[bar]}"
            self._browser.narrow(title, lambda sample_index: chart.samples(sample_index, bar))

    def showEvent(self, event: QShowEvent) -> None:
        self._draw_soon()

    def changeEvent(self, event: QEvent) -> None:
        """Draw again for another theme, since a chart takes its colours when it is made."""
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.StyleChange):
            self._is_drawn = False
            self._draw_soon()

    def _draw_soon(self) -> None:
        QTimer.singleShot(0, self, self._draw)

    def _draw(self) -> None:
        if self._is_drawn or self._statistics is None or not self.isVisible():
            return
        self._is_drawn = True
        counts = self._count_rows(self._statistics.problems)
        charts = self._chart_columns(self._statistics)
        scroll_bar = self._area.verticalScrollBar()
        scrolled_px = scroll_bar.value()
        self._area.setWidget(holder(column(*counts, (charts, 1))))
        scroll_bar.setValue(scrolled_px)
        tab_through(self._area, *self._area.findChildren(QPushButton))

    def _count_rows(self, problems: ProblemList) -> list[Item]:
        """Rows with a button for each counted cause that occurs, or a sentence if none does."""
        groups = problems.groups()
        buttons = [self._count_button(code, len(groups[code])) for code in _COUNTED_CODES if code in groups]
        if not buttons:
            return [label(tr("No duplicates, leaks, unlabelled images or look-alike class names."), wrap=True)]
        starts = range(0, len(buttons), _COUNTS_PER_ROW)
        return [row(*buttons[start : start + _COUNTS_PER_ROW], None) for start in starts]

    def _count_button(self, code: str, count: int) -> QPushButton:
        cause = CAUSES[code]
        return button(f"{tr(cause.title)}: {count:,}", partial(self.cause_asked.emit, code), tip=tr(cause.remedy))

    def _chart_columns(self, statistics: _Statistics) -> QBoxLayout:
        """The charts in two columns. Each chart goes into the one that is shorter so far."""
        from .bar_chart import bar_chart

        columns = [column(), column()]
        heights_in_bars = [0, 0]
        for chart in statistics.charts:
            colours = _bar_colours(chart, statistics.sample_index)
            shorter = heights_in_bars.index(min(heights_in_bars))
            heights_in_bars[shorter] += len(chart.labels) + _TITLE_HEIGHT_BARS
            columns[shorter].addWidget(label(chart.title, "strong", wrap=True))
            columns[shorter].addWidget(bar_chart(chart, colours, QApplication.palette(), partial(self.pick, chart)))
        left, right = columns
        left.addStretch()
        right.addStretch()
        return row((left, 1), (right, 1))
