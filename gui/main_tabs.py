"""The window's top row."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QTabWidget

from .frame import PAGES_LEFT_PX, Frame
from .theme import icon
from .widgets.controls import SPACING


class MainTabs(QTabWidget):
    """The window's tabs. To save a row, the current tab's `top_bar` stands beside them, above its pages."""

    def __init__(self) -> None:
        super().__init__()
        self._top_bars = QStackedWidget(self)
        self.currentChanged.connect(self._top_bars.setCurrentIndex)

    def add_frame(self, frame: Frame, icon_name: str, title: str) -> None:
        self._top_bars.addWidget(frame.top_bar)
        self.addTab(frame, icon(icon_name), title)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        tab_bar = self.tabBar()
        left = max(PAGES_LEFT_PX, tab_bar.sizeHint().width())
        self._top_bars.setGeometry(left, 0, self.width() - left - SPACING, tab_bar.height())
