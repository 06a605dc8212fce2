"""A grid of thumbnails for millions of images. It is a table, because a list view lays out every item."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QResizeEvent

from ...core.model.proportions import PHOTO_PROPORTIONS
from .finding_tags import Tags
from .grid_model import GridModel
from .thumbnail_cache import ThumbnailCache
from .thumbnails import Thumbnail, ThumbnailSource
from .tile_painter import TilePainter
from .tile_shape import ProportionsEstimate, lay_out_tiles
from .tile_view import TileView

if TYPE_CHECKING:  # NumPy is imported late, so that the window opens sooner.
    from ...core.model.sample_index import Indices

_SCROLL_STEPS_PER_SIDE = 4
_MIN_CHANGE_OF_PROPORTIONS = 1.1  # Less is not worth moving every tile for.


class Grid(TileView):
    """Shows the images of a `ThumbnailSource` as tiles of their typical shape. A photo's is at least `side_px` wide."""

    def __init__(self, name: str, side_px: int) -> None:
        super().__init__()
        self._side_px = side_px
        self._proportions = PHOTO_PROPORTIONS
        self._has_pairs = False
        self._estimate: ProportionsEstimate | None = None
        self._cache = ThumbnailCache(self, on_loaded=self._show_loaded)
        self._set_cells(GridModel(self, self._cache))
        self._painter = TilePainter(self, self.cells)
        self.setItemDelegate(self._painter)
        self.setAccessibleName(name)
        self.verticalScrollBar().valueChanged.connect(self._scrolled)
        self._fit_tiles()

    @property
    def source(self) -> ThumbnailSource:
        return self._cache.source

    @property
    def shown(self) -> Indices | None:
        """The indices of the images on show, in the order of their tiles. None for all of them, in their own order."""
        return self.cells.shown

    @property
    def overlays(self) -> bool:
        """Whether labels are drawn on the thumbnails."""
        return self._painter.overlays

    @overlays.setter
    def overlays(self, on: bool) -> None:
        self._painter.overlays = on
        self.viewport().update()

    def show_tags(self, tags: Tags | None) -> None:
        self._painter.tags = tags
        self.viewport().update()

    def thumbnail_at(self, position: int) -> Thumbnail | None:
        """What the tile shows now. A thumbnail that is missing or outdated starts loading."""
        return self.cells.thumbnail_at(position)

    def show_thumbnails(self, source: ThumbnailSource, shown: Indices | None = None, same_images: bool = False) -> None:
        """Show the images of `source`, or only those whose indices are in `shown`, in that order.

        `same_images` says that these are the images from before, after an edit. The old thumbnails then stay until the
        new ones are ready, and the selection, the current image and the scroll position are kept. If the source has
        another size, the indices may have shifted, and only the place is kept.
        """
        keeps_indices = same_images and source.size == self.source.size
        if source is not self.source:
            self._cache.source = source
            if keeps_indices:
                self._cache.invalidate()
            else:
                self._cache.clear()
            if not same_images:
                self._estimate = ProportionsEstimate()
                self._painter.has_texts = False
                self._has_pairs = False
        count = source.size if shown is None else len(shown)
        with QSignalBlocker(self):
            if not same_images:
                self._replace_tiles(count, shown, position=0, selected=[], scroll_px=0)
            elif not keeps_indices:
                self._keep_place(count, shown)
            elif not self.cells.has_tiles(count, shown):
                self._follow_images(count, shown)
        self._fit_tiles()
        self.selection_changed.emit()
        self.chosen.emit(self.current)

    def grow(self, source: ThumbnailSource) -> None:
        """Show a source that has the images of the present one, and more after them."""
        if not self.source.size:
            self.show_thumbnails(source)
            return
        self._cache.source = source
        if self.shown is None:
            self.cells.grow(source.size)
        self.viewport().update()

    def set_side(self, side_px: int) -> None:
        self._side_px = side_px
        self._fit_tiles()

    def set_proportions(self, width_per_height: float) -> None:
        """Shape the tiles for such images. Until this is called for a new source, its first thumbnails decide."""
        self._estimate = None
        smaller, larger = sorted((width_per_height, self._proportions))
        if larger > smaller * _MIN_CHANGE_OF_PROPORTIONS:
            self._proportions = width_per_height
            self._fit_tiles()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_tiles()

    def _follow_images(self, count: int, shown: Indices | None) -> None:
        """Show other tiles of the same images. Those that stay are still selected."""
        current = self.current
        was_in_sight = self.position in self._positions_in_sight()
        position = self.cells.position_among(shown, self.position)
        selected = self._selected_runs()
        is_only_current = selected == [range(self.position, self.position + 1)]
        selected = [] if is_only_current else self.cells.runs_among(shown, selected)
        self._replace_tiles(count, shown, position, selected, self.verticalScrollBar().value())
        if was_in_sight and self.current != current:
            self.scrollTo(self.currentIndex())

    def _keep_place(self, count: int, shown: Indices | None) -> None:
        """Show tiles whose indices may mean other images now. If there are fewer, the selected ones have gone."""
        was_in_sight = self.position in self._positions_in_sight()
        selected = self._selected_runs()
        position = selected[0].start if selected and count < self.cells.count else self.position
        self._replace_tiles(count, shown, position, [], self.verticalScrollBar().value())
        if was_in_sight:
            self.scrollTo(self.currentIndex())

    def _replace_tiles(
        self, count: int, shown: Indices | None, position: int, selected: list[range], scroll_px: int
    ) -> None:
        """Lay out other tiles. The one at `position` is the current one, and is selected if no other is."""
        self.cells.lay_out(count, shown, self.cells.columns)
        self._anchor = self._clamp(position)
        if count:
            self._select(selected or [range(self._anchor, self._anchor + 1)], self._anchor)
        self._scroll_to(scroll_px)

    def _fit_tiles(self) -> None:
        """Fill the width with tiles. The current tile, or else the first in sight, stays at its height on the screen."""
        layout = lay_out_tiles(
            self.viewport().width(),
            self._side_px,
            self._proportions * (2 if self._has_pairs else 1),
            lines_px=self._painter.lines_px,
            has_texts=self._painter.has_texts,
        )
        width, height = layout.cell_size
        position = self.position
        in_sight = self._positions_in_sight()
        held = position if position in in_sight else in_sight.start
        old_scroll_px = self.verticalScrollBar().value()
        old_height = self.verticalHeader().defaultSectionSize()
        # A row that is cut off at the top must not slip out of sight when it gets lower.
        held_top_px = held // self.cells.columns * old_height - old_scroll_px
        if held_top_px < 0:
            held_top_px = int(held_top_px * height / old_height)
        has_moved = layout.columns != self.cells.columns or height != old_height
        if layout.columns != self.cells.columns:
            selected = self._selected_runs()
            with QSignalBlocker(self):
                self.cells.lay_out(self.cells.count, self.shown, layout.columns)
                self._select(selected, position)
        self.horizontalHeader().setDefaultSectionSize(width)
        self._cache.fit(layout.image_size)
        if has_moved:
            self.verticalHeader().setDefaultSectionSize(height)
            self._scroll_to(held // layout.columns * height - held_top_px if old_scroll_px else 0)
            if position in in_sight:
                self.scrollTo(self.currentIndex())
        self.viewport().update()

    def _scroll_to(self, scroll_px: int) -> None:
        self.updateGeometries()  # Or the scroll bar would still have its old range.
        self.verticalScrollBar().setValue(scroll_px)
        self.verticalScrollBar().setSingleStep(self._side_px // _SCROLL_STEPS_PER_SIDE)

    def _positions_in_sight(self) -> range:
        row_height = self.verticalHeader().defaultSectionSize()
        top = self.verticalScrollBar().value()
        first_row = top // row_height
        last_row = (top + self.viewport().height() - 1) // row_height
        return range(first_row * self.cells.columns, min(self.cells.count, (last_row + 1) * self.cells.columns))

    def _show_loaded(self, index: int, thumbnail: Thumbnail) -> None:
        in_sight = self._positions_in_sight()
        for position in in_sight:
            if self.cells.index_at(position) == index:
                self.viewport().update(self.visualRect(self.cells.cell_at(position)))
        if thumbnail.sample.plain_label is not None and not self._painter.has_texts:
            self._painter.has_texts = True
            self._fit_tiles()
        if thumbnail.is_pair and not self._has_pairs:
            self._has_pairs = True
            self._fit_tiles()
        if self._estimate and (proportions := self._estimate.add(thumbnail, len(in_sight))):
            self.set_proportions(proportions)

    def _scrolled(self) -> None:
        self._cache.drop_waiting()  # Repainting asks again for what is still in sight.
        self.viewport().update()
