"""One chart of the statistics. Its library takes half a second to import, so this module is loaded on first sight."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import pyqtgraph
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QWidget

_ROW_HEIGHT_PX = 20
_VERTICAL_PADDING_PX = 14
_MAX_LABEL_WIDTH_PX = 130
_AXIS_PADDING_PX = 18
# On the y axis, the middle of each bar is at its number.
_BAR_THICKNESS = 0.7
_END_MARGIN = 0.7


class ChartData(Protocol):
    """What a chart shows: a title, and a label and a count for each bar."""

    @property
    def title(self) -> str: ...

    @property
    def labels(self) -> Sequence[str]: ...

    @property
    def counts(self) -> Sequence[int]: ...


def bar_chart(
    chart: ChartData,
    colours: list[str],
    palette: QPalette,
    clicked: Callable[[int], object],
    label_width: int = _MAX_LABEL_WIDTH_PX,
) -> QWidget:
    """A chart of horizontal bars, so that long class names stay readable. It needs at least one bar.

    A click anywhere in a bar's row calls `clicked` with the bar's number, counted from 0 at the top.
    """
    bars = range(len(chart.counts))
    plot = pyqtgraph.PlotWidget(background=palette.base().color(), enableMenu=False)
    plot.addItem(
        pyqtgraph.BarGraphItem(
            x0=0, y=list(bars), height=_BAR_THICKNESS, width=chart.counts, brushes=colours, pen=pyqtgraph.mkPen(None)
        )
    )
    text_colour = palette.text().color()
    _label_axis(plot, "left", [_short_label(plot, label, label_width) for label in chart.labels], text_colour)
    _label_axis(plot, "right", [f"{count:,}" for count in chart.counts], text_colour)
    plot.hideAxis("bottom")
    plot.hideButtons()
    plot.invertY(True)
    plot.setMouseEnabled(x=False, y=False)
    plot.setRange(xRange=(0, max(chart.counts)), yRange=(-_END_MARGIN, bars[-1] + _END_MARGIN), padding=0)
    plot.setFixedHeight(_ROW_HEIGHT_PX * len(bars) + _VERTICAL_PADDING_PX)
    plot.setCursor(Qt.CursorShape.PointingHandCursor)
    plot.setAccessibleName(chart.title)
    plot.setAccessibleDescription(_describe(chart))
    plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    plot.wheelEvent = lambda event: event.ignore()  # The page scrolls instead.

    def report_click(event: Any) -> None:
        point = plot.getViewBox().mapSceneToView(event.scenePos())
        bar = round(point.y())
        if bar in bars:
            clicked(bar)

    plot.scene().sigMouseClicked.connect(report_click)
    widget: QWidget = plot  # pyqtgraph ships no types.
    return widget


def _short_label(plot: QWidget, label: str, width: int) -> str:
    visible = "␣" if label == " " else label
    return plot.fontMetrics().elidedText(visible, Qt.TextElideMode.ElideRight, width)


def _label_axis(plot: pyqtgraph.PlotWidget, side: str, texts: list[str], colour: QColor) -> None:
    """Write a text beside each bar, on an axis that has no line or ticks."""
    plot.showAxis(side)
    axis = plot.getAxis(side)
    axis.setTicks([list(enumerate(texts))])
    axis.setStyle(tickLength=0, hideOverlappingLabels=False)
    axis.setPen(None)
    axis.setTextPen(colour)
    text_width = max(map(plot.fontMetrics().horizontalAdvance, texts))
    axis.setWidth(text_width + _AXIS_PADDING_PX)


def _describe(chart: ChartData) -> str:
    """The chart in words, for screen readers."""
    return ", ".join(f"{label}: {count}" for label, count in zip(chart.labels, chart.counts, strict=True))
