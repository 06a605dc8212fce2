"""The grid with its filters, and the chosen image beside it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLayout, QSlider, QSplitter, QTabWidget, QWidget

from ...core.model.causes import CAUSES
from ...core.model.language import tr
from ...core.model.problem_list import ProblemList
from ..background import Background
from ..settings import Settings
from .controls import holder, label, named, page, row, switch
from .filters import Filters, meeting_all
from .grid import Grid
from .image_view import LARGE_SIDE, ImageView
from .notices import OrHint
from .thumbnails import Thumbnail, ThumbnailSource

if TYPE_CHECKING:  # NumPy is imported late, so that the window opens sooner.
    from ...core.model.sample_index import Indices, SampleIndex
    from .filters import Condition

_MIN_SIDE_PX = 80
_MAX_SIDE_PX = 360
_SIDE_STEP_PX = 30
_SLIDER_WIDTH_PX = 80
_SPLITTER_HANDLE_PX = 8


class Browser(QWidget):
    """The page of images that both tabs have. A subclass adds the details beside the grid.

    `thumbnail_shown` has the chosen image's index and its large thumbnail, or -1 and None. `showing_other` is true while
    the grid shows images that are no samples.
    """

    thumbnail_shown = Signal(int, object)

    def __init__(self, settings: Settings, grid_name: str) -> None:
        super().__init__()
        self._settings = settings
        self._source = ThumbnailSource()
        self.showing_other = False
        self.grid = Grid(tr("Images"), max(_MIN_SIDE_PX, settings.thumbnail_side))
        self.grid.setObjectName(grid_name)
        self.grid.chosen.connect(self._load_large)
        self.image = ImageView()
        self._large_loader = Background(self)
        self._large_loader.ready.connect(lambda _key, loaded: self._show_large(*loaded))

        self.filters = Filters(self)
        self.filters.changed.connect(self._filter)
        self.filters.clear_asked.connect(self.clear_filters)
        self._filtering = Background(self)
        self._filtering.ready.connect(lambda _key, found: self._show_filtered(*found))
        self.count = label(look="quiet")
        self._side_slider = named(QSlider(Qt.Orientation.Horizontal), tr("Thumbnail size"), tr("Thumbnail size"))
        self._side_slider.setRange(_MIN_SIDE_PX, _MAX_SIDE_PX)
        self._side_slider.setValue(settings.thumbnail_side)
        self._side_slider.setFixedWidth(_SLIDER_WIDTH_PX)
        self._side_slider.valueChanged.connect(self._resize_thumbnails)
        overlays = switch(tr("Overlays"), self._switch_overlays, tr("Draw classes, boxes, masks and text."), True)

        self._pane = OrHint(self.grid, "")
        self._splitter = QSplitter()
        self._splitter.addWidget(self._pane)
        self._splitter.setChildrenCollapsible(False)
        self._splitter.setHandleWidth(_SPLITTER_HANDLE_PX)
        filters = self.filters
        filter_controls = (filters.classes, filters.causes, (filters.search, 2), filters.clear_button)
        self._page = page(row(*filter_controls, self.count, None, overlays, self._side_slider), (self._splitter, 1))
        self.setLayout(self._page)
        self.set_sample_index(None, ProblemList())

    def add_parts(self, detail: QLayout, detail_percent: int, footer: QWidget | None = None) -> None:
        """Put `detail` beside the grid, with this share of the width, and `footer` below both."""
        self._splitter.addWidget(holder(detail))
        # Only the ratio counts, but a size below a widget's minimum would be raised to that.
        self._splitter.setSizes([(100 - detail_percent) * 100, detail_percent * 100])
        if footer:
            self._page.addWidget(footer)

    @property
    def is_filtered(self) -> bool:
        return self.grid.shown is not None

    def show_thumbnails(self, source: ThumbnailSource, same_images: bool = False) -> None:
        """Show these images. If each index still means the same image, the filters and the user's place are kept."""
        self._source = source
        if not same_images:
            self._reset_filters()
            self.set_sample_index(None, ProblemList())
        keeps_place = same_images and not self.showing_other
        self._show_filtered(self.grid.shown if keeps_place else None, keeps_place)

    def grow(self, source: ThumbnailSource) -> None:
        """Show a source that has the images of the present one, and more after them."""
        self._source = source
        self.grid.grow(source)
        self._show_count()

    def set_sample_index(self, sample_index: SampleIndex | None, problems: ProblemList) -> None:
        """Give the filters what they search. There is an index once every image has been looked at."""
        self.filters.offer(sample_index, problems)
        if sample_index:
            self._filter(same_images=True)

    def narrow(self, title: str, condition: Condition) -> None:
        """Show only the images that meet this condition, which `title` describes."""
        self._reset_filters(title, condition)
        self._filter()
        self.bring_forward()

    def show_cause(self, code: str) -> None:
        """Show only the images that have this problem."""
        self.narrow(tr(CAUSES[code].title), self.filters.with_cause(code))

    def show_other(self, title: str, source: ThumbnailSource) -> None:
        """Show images that are no samples, such as the unlabelled ones."""
        self._reset_filters(title)
        self.showing_other = True
        self.grid.show_thumbnails(source)
        self._show_count()
        self.bring_forward()

    def clear_filters(self) -> None:
        """Show all images, and keep the current one."""
        current = -1 if self.showing_other else self.grid.current
        self._reset_filters()
        self._show_filtered(None, same_images=False)
        self.grid.go_to(current)

    def reveal(self, index: int) -> None:
        """Go to an image, and clear the filters if they hide it."""
        if self.showing_other or not self.grid.go_to(index):
            self.clear_filters()
            self.grid.go_to(index)
        self.bring_forward()

    def bring_forward(self) -> None:
        """Make this the current page of the tab widget that holds it."""
        stack = self.parent()
        pages = stack.parent() if stack else None
        if isinstance(pages, QTabWidget):
            pages.setCurrentWidget(self)

    def focus_search(self) -> None:
        self.bring_forward()
        self.filters.search.setFocus()

    def step_size(self, steps: int) -> None:
        """Make the thumbnails larger by so many steps, or smaller if negative."""
        self._side_slider.setValue(self._side_slider.value() + _SIDE_STEP_PX * steps)

    def _reset_filters(self, title: str = "", condition: Condition | None = None) -> None:
        self._filtering.forget()
        self.filters.reset(title, condition)

    def _filter(self, same_images: bool = False) -> None:
        conditions = self.filters.conditions()
        if conditions:
            self._filtering.replace(lambda: (meeting_all(conditions), same_images))
        elif self.is_filtered:
            self.clear_filters()

    def _show_filtered(self, shown: Indices | None, same_images: bool) -> None:
        self.showing_other = False
        if shown is not None:
            shown = shown[shown < self._source.size]
        self.grid.show_thumbnails(self._source, shown, same_images)
        self._show_count()

    def _show_count(self) -> None:
        shown = self.grid.cells.count
        total = self.grid.source.size
        self.count.setText(tr("{done:,} of {total:,}", done=shown, total=total) if self.is_filtered else f"{total:,}")
        self.filters.clear_button.setVisible(self.is_filtered or self.showing_other)
        hint = tr("No image fits this filter.") if total else tr("There is nothing to show.")
        self._pane.show_content(shown > 0, hint)

    def _load_large(self, index: int) -> None:
        if index < 0:
            self._large_loader.forget()
            self._show_large(-1, None)
        else:
            thumbnail = self.grid.source.thumbnail
            self._large_loader.replace(lambda: (index, thumbnail(index, LARGE_SIDE)))

    def _show_large(self, index: int, thumbnail: Thumbnail | None) -> None:
        self.image.show_thumbnail(thumbnail)
        self.thumbnail_shown.emit(index, thumbnail)

    def _resize_thumbnails(self, side_px: int) -> None:
        self._settings.thumbnail_side = side_px
        self.grid.set_side(side_px)

    def _switch_overlays(self, on: bool) -> None:
        self.grid.overlays = on
        self.image.overlays = on
        self.grid.viewport().update()
