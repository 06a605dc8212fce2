"""The row above a grid: its filters, how many tiles it has, and how they are drawn."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QSlider, QStackedWidget, QWidget

from ...core.model.language import tr
from ...core.workspace.browsing.browsing import Browsing
from ..settings import Settings
from .clamped_label import ClampedLabel
from .controls import button, holder, named, row, toggle
from .filter_bar import FilterBar
from .grid import Grid
from .image_view import ImageView

_MIN_SIDE_PX = 80
_MAX_SIDE_PX = 360
_SIDE_STEP_PX = 30
_SLIDER_WIDTH_PX = 70
_WIDEST_COUNT = "0,000,000 "


class GridBar(QWidget):
    """Its size never changes. While the grid shows images that are no samples, their title stands in for the filters."""

    other_closed = Signal()

    def __init__(self, settings: Settings, browsing: Browsing, grid: Grid, image: ImageView) -> None:
        super().__init__()
        self._settings = settings
        self._grid = grid
        self._image = image
        self.filters = FilterBar(browsing)
        self._other_title = ClampedLabel(look="strong")
        back = button(tr("Back to the dataset"), self.other_closed.emit, icon_name="previous")
        self._other = holder(row(back, (self._other_title, 1)))
        self._filters_or_other = QStackedWidget()
        self._filters_or_other.addWidget(self.filters)
        self._filters_or_other.addWidget(self._other)

        self.count = ClampedLabel(look="quiet")
        self.count.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.count.setFixedWidth(self.fontMetrics().horizontalAdvance(_WIDEST_COUNT))
        self.count.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        overlays = toggle("overlays", tr("Draw classes, boxes, masks and text."), self._switch_overlays, checked=True)
        self._side_slider = named(QSlider(Qt.Orientation.Horizontal), tr("Thumbnail size"), tr("Thumbnail size"))
        self._side_slider.setRange(_MIN_SIDE_PX, _MAX_SIDE_PX)
        self._side_slider.setValue(settings.thumbnail_side)
        self._side_slider.setFixedWidth(_SLIDER_WIDTH_PX)
        self._side_slider.valueChanged.connect(self._resize_thumbnails)
        grid.set_side(self._side_slider.value())
        self.setLayout(row((self._filters_or_other, 1), self.count, overlays, self._side_slider))

    def show_other(self, title: str | None) -> None:
        """Name the images that are on show in place of the samples. None brings the filters back."""
        self._other_title.setText(title or "")
        self._filters_or_other.setCurrentWidget(self.filters if title is None else self._other)

    def show_count(self, shown: int, total: int) -> None:
        self.count.setText(f"{shown:,}")
        self.count.set_tip(tr("{done:,} of {total:,}", done=shown, total=total))

    def step_size(self, steps: int) -> None:
        """Make the thumbnails larger by so many steps, or smaller if negative."""
        self._side_slider.setValue(self._side_slider.value() + _SIDE_STEP_PX * steps)

    def _resize_thumbnails(self, side_px: int) -> None:
        self._settings.thumbnail_side = side_px
        self._grid.set_side(side_px)

    def _switch_overlays(self, on: bool) -> None:
        self._grid.overlays = on
        self._image.overlays = on
