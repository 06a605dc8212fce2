"""The grid with its filters, and the inspector beside it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QApplication, QLayout, QSplitter, QWidget

from ...core.model.language import tr
from ...core.model.proportions import typical_proportions
from ...core.workspace.browsing.browsing import Browsing
from ...core.workspace.browsing.tiles import Tiles
from ..background import Background
from ..settings import Settings
from .composing import composed
from .controls import SPACING, column, holder, row
from .finding_tags import tags_for
from .grid import Grid
from .grid_bar import GridBar
from .groups_bar import GroupsBar
from .image_view import LARGE_SIDE, ImageView
from .notices import OrHint
from .object_tiles import OBJECT_PROPORTIONS, object_source
from .thumbnails import Thumbnail, ThumbnailSource

if TYPE_CHECKING:  # NumPy is imported late, so that the window opens sooner.
    from ...core.model.sample_index import Indices, SampleIndex

_BAR_SPACING_PX = 5


class Browser(QWidget):
    """The page of images that both tabs have. It shows what `browsing` lets through, and a subclass adds the inspector.

    `tiles` says what the grid's tiles stand for. `thumbnail_shown` has the number of the current tile's image and its large
    thumbnail, or -1 and None. `wanted` asks that this page be brought forward, and `similar_asked` is for the current tile.
    """

    thumbnail_shown = Signal(int, object)
    wanted = Signal()
    similar_asked = Signal()
    samples_changed = Signal()

    def __init__(self, settings: Settings, browsing: Browsing, grid_name: str) -> None:
        super().__init__()
        self.browsing = browsing
        self.tiles = Tiles()
        self.samples = ThumbnailSource()
        self._objects: tuple[SampleIndex, ThumbnailSource] | None = None  # Kept, and its thumbnails with it.
        self._images = self.samples  # What the tiles' images are drawn from.
        self._sample_to_reveal: int | None = None
        self._has_proportions = False
        self._is_covered = False
        self._wants_inspector = True
        self._has_room_for_inspector = True

        self.grid = Grid(tr("Images"), settings.thumbnail_side)
        self.grid.setObjectName(grid_name)
        self.image = ImageView()
        self.bar = GridBar(settings, browsing, self.grid, self.image)
        self.groups = GroupsBar()
        self._large_loader = Background(self)
        self._pane = OrHint(self.grid, "")
        grid_column = column(self.bar, self.groups, (self._pane, 1))
        grid_column.setSpacing(_BAR_SPACING_PX)
        self._splitter = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=SPACING)
        self._splitter.addWidget(holder(grid_column))
        self.setLayout(row(self._splitter))
        self.setFocusProxy(self.grid)

        self.grid.chosen.connect(self._load_large)
        self._large_loader.ready.connect(lambda _key, loaded: self._show_large(*loaded))
        search = self.bar.filters.search
        search.returnPressed.connect(self._pane.take_focus)
        QShortcut(Qt.Key.Key_Down, search, self._pane.take_focus).setContext(Qt.ShortcutContext.WidgetShortcut)
        self.bar.other_closed.connect(self.show_dataset)
        browsing.shown_changed.connect(self._follow_browsing)

    @property
    def sample_count(self) -> int:
        return self.samples.size

    @property
    def can_find_similar(self) -> bool:
        return self.grid.current >= 0 and not self.tiles.are_other and self.browsing.shown_index is not None

    def set_inspector(self, layout: QLayout, width_px: int) -> None:
        self.inspector = holder(layout)
        self._splitter.addWidget(self.inspector)
        self._splitter.setStretchFactor(0, 1)
        self._splitter.setSizes([1, width_px])

    def show_inspector(self, is_wanted: bool) -> None:
        self._wants_inspector = is_wanted
        self.inspector.setVisible(is_wanted and self._has_room_for_inspector)

    def make_room(self, is_needed: bool) -> None:
        """Let a panel of options take the inspector's place, or give it back."""
        self._has_room_for_inspector = not is_needed
        self.show_inspector(self._wants_inspector)
        # Qt passes a new least width up by one parent per event, and the panel's could reach the window before ours.
        widget: QWidget | None = self._splitter
        while widget is not None:
            QApplication.sendPostedEvents(widget, QEvent.Type.LayoutRequest)
            widget = widget.parentWidget()

    def set_covered(self, is_covered: bool) -> None:
        """While a large image covers this page, the inspector does not follow the edits."""
        was_covered = self._is_covered
        self._is_covered = is_covered
        if was_covered and not is_covered:
            self._load_large(self.grid.current)

    def show_samples(self, source: ThumbnailSource, same_images: bool = False) -> None:
        """Draw the samples from this source. If each index still means the same image, the user's place is kept."""
        self.samples = source
        if not same_images:
            self._has_proportions = False
            self._show_browsed(keeps_place=False)
        elif self.tiles.are_samples:  # Objects wait for the index that says which boxes there are now.
            self._show_browsed(keeps_place=True)
        self.samples_changed.emit()

    def grow(self, source: ThumbnailSource) -> None:
        """Show a source that has the samples of the present one, and more after them."""
        self.samples = self._images = source
        self.grid.grow(source)
        self._show_count()

    def show_other(self, title: str, source: ThumbnailSource, shown: Indices, keeps_place: bool = False) -> None:
        """Show images that are no samples, such as the unlabelled ones, until a filter changes."""
        self.tiles = Tiles(shown=shown, are_other=True)
        self._images = source
        self.grid.show_thumbnails(source, shown, keeps_place)
        self.bar.show_other(title)
        self._show_count()

    def show_dataset(self) -> None:
        """Bring this page forward, with the samples on it rather than other images."""
        if self.tiles.are_other:
            self._show_browsed(keeps_place=False)
        self.wanted.emit()

    def can_show_cause(self, code: str) -> bool:
        """Whether this problem is about images, and not about a file or the whole dataset."""
        causes = self.browsing.facets.get("problem")
        return causes is not None and code not in causes.others

    def show_cause(self, code: str) -> None:
        """Show only the images that have this problem."""
        self.browsing.choose_only("problem", code)
        self.show_dataset()

    def narrow(self, title: str, condition: Callable[[SampleIndex], Indices]) -> None:
        """Show only the images that also meet this condition, which `title` describes."""
        self.browsing.narrow(title, condition)
        self.show_dataset()

    def reveal(self, index: int) -> None:
        """Go to a sample's image, and clear the filters if they hide it."""
        self.show_dataset()
        if not self.tiles.are_samples or not self.grid.go_to(index):
            self._sample_to_reveal = index
            self.browsing.set_objects(False)
            self.browsing.clear()

    def return_to(self, tiles: Tiles, position: int) -> None:
        """Go to the tile that stood at this position among `tiles`, if it is still on show."""
        if tiles.objects_of is not None and tiles.objects_of is not self.tiles.objects_of:
            self.grid.go_to_position(position)  # The boxes have been numbered anew.
        else:
            self.grid.go_to(tiles.tile_at(position))
        self._pane.take_focus()

    def whole_images(self) -> Callable[[int, int], Thumbnail]:
        """A function that draws the whole image of the tile that now stands at a position, at a longest side."""
        tiles = self.tiles
        draw = self._images.thumbnail

        def whole_image(position: int, max_side_px: int) -> Thumbnail:
            number, box = tiles.place_of(tiles.tile_at(position))
            return replace(composed(draw(number, max_side_px)), focus=box)

        return whole_image

    def focus_search(self) -> None:
        self.show_dataset()
        self.bar.filters.search.setFocus()

    def _follow_browsing(self, same_query: bool) -> None:
        shows_all = self.tiles.are_samples and self.tiles.shown is None and self.browsing.shown is None
        if same_query and (self.tiles.are_other or (shows_all and self._has_proportions)):
            return  # Only the counts have changed.
        self._show_browsed(keeps_place=same_query)
        if self._sample_to_reveal is not None and not self.browsing.busy:
            self.grid.go_to(self._sample_to_reveal)
            self._sample_to_reveal = None

    def _show_browsed(self, keeps_place: bool) -> None:
        self.tiles = Tiles.of(self.browsing, self.samples.size)
        self._images = self.samples
        self.grid.show_thumbnails(self._tile_source(), self.tiles.shown, keeps_place)
        if not keeps_place or not self._has_proportions:
            self._fit_proportions()
        self.bar.show_other(None)
        self._show_count()

    def _tile_source(self) -> ThumbnailSource:
        sample_index = self.tiles.objects_of
        if sample_index is None:
            self._objects = None
            return self.samples
        if self._objects is None or self._objects[0] is not sample_index:
            self._objects = (sample_index, object_source(sample_index, self.samples.thumbnail))
        return self._objects[1]

    def _fit_proportions(self) -> None:
        sample_index = self.browsing.shown_index
        if sample_index is None:
            return
        self._has_proportions = True
        if self.tiles.are_samples:
            shown = slice(None) if self.tiles.shown is None else self.tiles.shown
            self.grid.set_proportions(typical_proportions(sample_index.width[shown], sample_index.height[shown]))
        else:
            self.grid.set_proportions(OBJECT_PROPORTIONS)

    def _show_findings(self) -> None:
        found = self.browsing.shown_found if self.tiles.are_samples else None
        self.grid.show_tags(tags_for(found, self.browsing.query))
        self.groups.show_counts(found.group_counts if found and self.browsing.query.shows_groups else None)

    def _show_count(self) -> None:
        self._show_findings()
        total = self.grid.source.size
        self.bar.show_count(self.grid.cells.count, total)
        if self.tiles.are_other:
            hint = tr("None of these is left.")
        elif self.browsing.is_filtered:
            hint = tr("No image fits this filter.")
        else:
            hint = tr("There is nothing to show.")
        self._pane.show_content(self.grid.cells.count > 0, hint)

    def _load_large(self, tile: int) -> None:
        if self._is_covered:
            return
        if tile < 0:
            self._large_loader.forget()
            self._show_large(-1, None)
            return
        number, _ = self.tiles.place_of(tile)
        draw = partial(self.whole_images(), self.grid.position, LARGE_SIDE)
        self._large_loader.replace(lambda: (number, draw()))

    def _show_large(self, number: int, thumbnail: Thumbnail | None) -> None:
        self.image.show_thumbnail(thumbnail)
        self.thumbnail_shown.emit(number, thumbnail)
