"""Each key's type, lengths, presence and statistics over all records, and the histogram of one."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication, QShowEvent
from PySide6.QtWidgets import QScrollArea, QSplitter, QWidget

from ...core.model.colours import PALETTE
from ...core.model.language import tr
from ...core.workspace.viewer.workspace import ViewerWorkspace
from ..widgets.clamped_label import ClampedLabel
from ..widgets.controls import SPACING, column, holder, page
from ..widgets.notices import OrHint
from ..widgets.table import Table

if TYPE_CHECKING:
    from ...core.workspace.viewer.querying import Bar

_LABEL_WIDTH_PX = 420
_TABLE_AND_CHART_HEIGHTS = (5000, 4000)  # Only the ratio counts.


class _Chart(NamedTuple):
    title: str
    labels: list[str]
    counts: list[int]


def _number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,}" if isinstance(value, int) else f"{value:.6g}"


class SchemaPage(QWidget):
    """A table with a row for each feature key that the audit has seen. A click on a bar filters, and emits `filtered`."""

    filtered = Signal()

    def __init__(self, workspace: ViewerWorkspace) -> None:
        super().__init__()
        self._records = workspace.records
        self._querying = workspace.querying
        self._keys: list[str] = []
        self.bars: list[Bar] = []
        self.table = Table(tr("Schema"))
        self._chart_title = ClampedLabel(look="strong")
        self._chart_area = QScrollArea(widgetResizable=True)
        self._chart_pane = OrHint(self._chart_area, "")
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=SPACING)
        splitter.addWidget(self.table)
        splitter.addWidget(holder(column(self._chart_title, (self._chart_pane, 1))))
        splitter.setSizes(_TABLE_AND_CHART_HEIGHTS)
        self._pane = OrHint(splitter, "")
        self.setLayout(page(self._pane))
        self.table.stepped.connect(self._ask_for_histogram)
        self._records.restarted.connect(self._show)
        self._records.audited.connect(self._show)
        self._querying.histogram_loaded.connect(self._show_histogram)
        self._querying.statistics_changed.connect(self._show_statistics)
        self._show()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._querying.load_statistics()

    def filter_by(self, bar: int) -> None:
        self._querying.filter(self.bars[bar].condition)
        self.filtered.emit()

    def _cells(self, row: int) -> list[object]:
        report = self._records.report
        assert report is not None  # There are rows.
        key = self._keys[row]
        summary = report.features[key]
        presence = f"{summary.records:,} ({summary.records / report.records:.0%})"
        statistics = (self._querying.statistics or {}).get(key, (None,) * 4)
        return [key, summary.type, summary.lengths, summary.byte_lengths, presence, *map(_number, statistics)]

    def _show(self) -> None:
        report = self._records.report
        self._keys = list(report.features) if report else []
        widths = {
            tr("Key"): 28,
            tr("Type"): 7,
            tr("Values per record"): 14,
            tr("Bytes per value"): 14,
            tr("In records"): 15,
            **dict.fromkeys((tr("Least"), tr("Most"), tr("Mean")), 10),
            tr("Distinct"): 8,
        }
        self.table.show_rows(widths, len(self._keys), self._cells)
        self._chart_title.clear()
        self._chart_pane.show_hint(tr("Choose a feature to see its histogram."))
        if report is None:
            self._pane.show_hint(tr("The schema appears when every record has been looked at."))
            return
        self._pane.show_content(bool(self._keys), tr("These records have no features."))
        if self.isVisible():
            self._querying.load_statistics()

    def _show_statistics(self) -> None:
        for statistics in (self._querying.statistics or {}).values():
            for number, value in enumerate(statistics, len(self.table.rows.titles) - len(statistics)):
                self.table.widen(number, _number(value))
        self.table.refresh()

    def _ask_for_histogram(self, row: int) -> None:
        if 0 <= row < len(self._keys):
            self._chart_title.setText(self._keys[row])
            self._chart_pane.show_hint(tr("Loading…"))
            self._querying.load_histogram(self._keys[row])

    def _show_histogram(self, key: str, bars: list[Bar], is_of_sizes: bool) -> None:
        from ..widgets.bar_chart import bar_chart

        row = self.table.currentIndex().row()
        if row < 0 or self._keys[row] != key:
            return
        self.bars = bars
        title = tr("Records by the size of {key}", key=key) if is_of_sizes else tr("Records by {key}", key=key)
        self._chart_title.setText(f"{title}  ·  {tr('Click a bar to filter.')}" if bars else title)
        if bars:
            chart = _Chart(title, [bar.title.replace("\n", " ") for bar in bars], [bar.records for bar in bars])
            plot = bar_chart(
                chart, [PALETTE[0]] * len(bars), QGuiApplication.palette(), self.filter_by, _LABEL_WIDTH_PX
            )
            self._chart_area.setWidget(holder(column(plot, None)))
        self._chart_pane.show_content(bool(bars), tr("This feature has no values to count."))
