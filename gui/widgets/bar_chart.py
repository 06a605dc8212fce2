"""One health chart. Its library takes half a second to import, so this module is loaded on first sight."""

from collections.abc import Callable
from typing import Any

import pyqtgraph
from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QWidget

from ...core.inspection.statistics import Chart

_BAR_HEIGHT = 20
_LABEL_WIDTH = 130


def bar_chart(chart: Chart, colours: list[str], palette: QPalette, clicked: Callable[[int], object]) -> QWidget:
    """Horizontal bars, so that long class names stay readable. A click anywhere on a bar's line counts."""
    plot = pyqtgraph.PlotWidget(background=palette.base().color(), enableMenu=False)
    places, most, ink = range(len(chart.counts)), max(chart.counts), palette.text().color()
    plot.addItem(
        pyqtgraph.BarGraphItem(
            x0=0, y=list(places), height=0.7, width=chart.counts, brushes=colours, pen=pyqtgraph.mkPen(None)
        )
    )
    metrics = plot.fontMetrics()
    names = [
        metrics.elidedText("␣" if name == " " else name, Qt.TextElideMode.ElideRight, _LABEL_WIDTH)
        for name in chart.labels
    ]
    for side, texts in (("left", names), ("right", [f"{count:,}" for count in chart.counts])):
        plot.showAxis(side)
        axis = plot.getAxis(side)
        axis.setTicks([list(zip(places, texts, strict=True))])
        axis.setStyle(tickLength=0, hideOverlappingLabels=False)
        axis.setPen(None)
        axis.setTextPen(ink)
        axis.setWidth(max(map(metrics.horizontalAdvance, texts)) + 18)
    plot.hideAxis("bottom")
    plot.hideButtons()
    plot.invertY(True)
    plot.setMouseEnabled(False, False)
    plot.setRange(xRange=(0, most), yRange=(-0.7, len(places) - 0.3), padding=0)
    plot.setFixedHeight(_BAR_HEIGHT * len(places) + 14)
    plot.setCursor(Qt.CursorShape.PointingHandCursor)
    plot.setAccessibleName(chart.title)
    plot.setAccessibleDescription(
        ", ".join(f"{name}: {count}" for name, count in zip(chart.labels, chart.counts, strict=True))
    )
    plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    plot.wheelEvent = lambda event: event.ignore()  # The page scrolls instead.

    def pick(event: Any) -> None:
        if (bar := round(plot.getViewBox().mapSceneToView(event.scenePos()).y())) in places:
            clicked(bar)

    plot.scene().sigMouseClicked.connect(pick)
    widget: QWidget = plot
    return widget
