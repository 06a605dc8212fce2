"""The side panel's counts, each of which is a filter."""

from PySide6.QtCore import QPoint, Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from ...core.workspace.browsing.browsing import Browsing
from .controls import column
from .facet_list import FacetList


class CountsPanel(QWidget):
    """The classes above the other counts. Each list scrolls alone, so that many classes never hide the problems.

    The signals are those of `FacetList`.
    """

    picked = Signal()
    menu_asked = Signal(str, object, QPoint)
    other_asked = Signal(str)

    def __init__(self, browsing: Browsing) -> None:
        super().__init__()
        self.classes = FacetList(browsing, ("class",))
        self.others = FacetList(browsing, ("problem", "status", "split", "boxes", "size"))
        for facets in (self.classes, self.others):
            # A list takes no more room than its rows need, which leaves the rest to the other.
            facets.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
            facets.picked.connect(self.picked)
            facets.menu_asked.connect(self.menu_asked)
            facets.other_asked.connect(self.other_asked)
        layout = column((self.classes, 1), (self.others, 1))
        layout.addStretch()
        self.setLayout(layout)

    def offer_classes(self, has_classes: bool) -> None:
        self.classes.setVisible(has_classes)
