"""The grid with its filters, and the chosen image beside it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QLayout, QLineEdit, QSlider, QSplitter, QTabWidget, QWidget

from ...core.model.causes import CAUSES
from ...core.model.language import tr
from ...core.model.problem_list import ProblemList
from ..background import Background
from ..settings import Settings
from .controls import Choice, button, holder, label, named, page, row, switch
from .grid import Grid
from .image_view import LARGE_SIDE, ImageView
from .notices import OrHint
from .thumbnails import Thumbnail, ThumbnailSource

if TYPE_CHECKING:  # NumPy is imported late, so that the window opens sooner.
    from ...core.model.sample_index import Indices, SampleIndex

_ANY_PROBLEM = "any"
_MAX_CLASSES_OFFERED = 3000


class Browser(QWidget):
    """`card_shown` has the chosen image's index and its large card, or -1 and None."""

    thumbnail_shown = Signal(int, object)

    def __init__(self, settings: Settings, grid_name: str) -> None:
        super().__init__()
        self._settings, self._source = settings, ThumbnailSource()
        self._sample_index: SampleIndex | None = None
        self._problems = ProblemList()
        self._extra: Callable[[], Indices] | None = None
        self.showing_other = False
        self.grid, self.image = Grid(tr("Images"), max(80, settings.thumbnail_side)), ImageView()
        self.grid.setObjectName(grid_name)
        self.grid.chosen.connect(self._load_large)
        self._large, self._filtering = Background(self), Background(self)
        self._large.ready.connect(lambda _, loaded: self._show_large(*loaded))
        self._filtering.ready.connect(lambda _, found: self._show_filtered(*found))

        self.classes = Choice(tr("Class"), lambda _: self._filter(), tr("Show only this class."), 11)
        self.causes = Choice(tr("Problem"), lambda _: self._filter(), tr("Show only images with this problem."), 13)
        self.search = named(QLineEdit(), tr("Find"), tr("Show only images whose name or text holds this."))
        self.search.setPlaceholderText(tr("Find a name or text"))
        self.search.setClearButtonEnabled(True)
        self._typing = QTimer(self, singleShot=True, interval=200)
        self._typing.timeout.connect(self._filter)
        self.search.textEdited.connect(lambda: self._typing.start())
        self._clear = button(tr("Clear filters"), self.clear_filters, tr("Show all images again."), "close")
        self.count = label(look="quiet")
        self._size = named(QSlider(Qt.Orientation.Horizontal), tr("Thumbnail size"), tr("Thumbnail size"))
        self._size.setRange(80, 360)
        self._size.setValue(settings.thumbnail_side)
        self._size.setFixedWidth(80)
        self._size.valueChanged.connect(self._resize_thumbnails)
        overlays = switch(tr("Overlays"), self._switch_overlays, tr("Draw classes, boxes, masks and text."), True)

        self._pane = OrHint(self.grid, "")
        self._splitter = QSplitter()
        self._splitter.addWidget(self._pane)
        self._splitter.setChildrenCollapsible(False)
        self._splitter.setHandleWidth(8)
        filters = row(self.classes, self.causes, (self.search, 2), self._clear, self.count, None, overlays, self._size)
        for control in (self.classes, self.causes, self._clear):
            control.setMinimumWidth(100)  # They give way to a side panel.
        self._page = page(filters, (self._splitter, 1))
        self.setLayout(self._page)
        self.set_sample_index(None, ProblemList())

    def add_parts(self, detail: QLayout, share: int, footer: QWidget | None = None) -> None:
        """`share` is the detail's part of the width, in percent."""
        self._splitter.addWidget(holder(detail))
        self._splitter.setSizes([(100 - share) * 100, share * 100])
        if footer:
            self._page.addWidget(footer)

    @property
    def is_filtered(self) -> bool:
        return self.grid.shown is not None

    def show_thumbnails(self, source: ThumbnailSource, same_images: bool = False) -> None:
        self._source = source
        if not same_images:
            self._reset_filters()
            self.set_sample_index(None, ProblemList())
        self._show_filtered(
            self.grid.shown if same_images and not self.showing_other else None,
            same_images and not self.showing_other,
        )

    def grow(self, source: ThumbnailSource) -> None:
        self._source = source
        self.grid.grow(source)
        self._show_count()

    def set_sample_index(self, sample_index: SampleIndex | None, problems: ProblemList) -> None:
        """Filters work from the moment that every image has been looked at."""
        self._sample_index, self._problems = sample_index, problems
        titles = sorted(sample_index.class_counts)[:_MAX_CLASSES_OFFERED] if sample_index else []
        self.classes.offer({None: tr("All classes")} | {title: title for title in titles}, self.classes.value)
        self.classes.setVisible(bool(titles) or not sample_index)
        causes = {
            code: tr(CAUSES[code].title) for code, places in problems.groups().items() if places[0].index is not None
        }
        self.causes.offer({None: tr("All images"), _ANY_PROBLEM: tr("With any problem")} | causes, self.causes.value)
        for control in (self.classes, self.causes, self.search):
            control.setEnabled(sample_index is not None)
        if sample_index:
            self._filter(same_images=True)

    def narrow(self, title: str, indices: Callable[[], Indices]) -> None:
        self._reset_filters()
        self._extra = indices
        self._clear.setText(self.fontMetrics().elidedText(title, Qt.TextElideMode.ElideMiddle, 240).replace("&", "&&"))
        self._filter()
        self.bring_forward()

    def show_cause(self, code: str) -> None:
        self.narrow(tr(CAUSES[code].title), lambda: self._problems.samples(code))

    def show_other(self, title: str, source: ThumbnailSource) -> None:
        """Images that are no samples, such as the unlabelled ones."""
        self._reset_filters()
        self.showing_other = True
        self._clear.setText(title)
        self.grid.show_thumbnails(source)
        self._show_count()
        self.bring_forward()

    def clear_filters(self) -> None:
        current = -1 if self.showing_other else self.grid.current
        self._reset_filters()
        self._show_filtered(None, False)
        self.grid.go_to(current)

    def reveal(self, index: int) -> None:
        if self.showing_other or not self.grid.go_to(index):
            self.clear_filters()
            self.grid.go_to(index)
        self.bring_forward()

    def bring_forward(self) -> None:
        if (stack := self.parent()) and isinstance(pages := stack.parent(), QTabWidget):
            pages.setCurrentWidget(self)

    def focus_search(self) -> None:
        self.bring_forward()
        self.search.setFocus()

    def step_size(self, steps: int) -> None:
        self._size.setValue(self._size.value() + 30 * steps)

    def _reset_filters(self) -> None:
        self._filtering.forget()
        self._extra = None
        self._clear.setText(tr("Clear filters"))
        self.classes.setCurrentIndex(0)
        self.causes.setCurrentIndex(0)
        self.search.clear()

    def _filter(self, same_images: bool = False) -> None:
        tests: list[Callable[[], Indices]] = [self._extra] if self._extra else []
        if sample_index := self._sample_index:
            if self.classes.value is not None:
                tests.append(partial(sample_index.with_class, self.classes.value))
            if code := self.causes.value:
                tests.append(partial(self._problems.samples, None if code == _ANY_PROBLEM else code))
            if needle := self.search.text().strip():
                tests.append(partial(sample_index.search, needle))
        if tests:
            from numpy import intersect1d

            both = partial(intersect1d, assume_unique=True)
            self._filtering.replace(lambda: (reduce(both, (test() for test in tests)), same_images))
        elif self.is_filtered:
            self.clear_filters()

    def _show_filtered(self, shown: Indices | None, same_images: bool) -> None:
        self.showing_other = False
        self.grid.show_thumbnails(
            self._source, None if shown is None else shown[shown < self._source.size], same_images
        )
        self._show_count()

    def _show_count(self) -> None:
        shown, total = self.grid.cells.count, self.grid.source.size
        self.count.setText(tr("{done:,} of {total:,}", done=shown, total=total) if self.is_filtered else f"{total:,}")
        self._clear.setVisible(self.is_filtered or self.showing_other)
        self._pane.show_content(
            shown > 0, tr("No image fits this filter.") if total else tr("There is nothing to show.")
        )

    def _load_large(self, index: int) -> None:
        if index < 0:
            self._large.forget()
            self._show_large(-1, None)
        else:
            thumbnail = self.grid.source.thumbnail
            self._large.replace(lambda: (index, thumbnail(index, LARGE_SIDE)))

    def _show_large(self, index: int, thumbnail: Thumbnail | None) -> None:
        self.image.show_thumbnail(thumbnail)
        self.thumbnail_shown.emit(index, thumbnail)

    def _resize_thumbnails(self, side: int) -> None:
        self._settings.thumbnail_side = side
        self.grid.set_side(side)

    def _switch_overlays(self, on: bool) -> None:
        self.grid.overlays = self.image.overlays = on
        self.grid.viewport().update()
        self.image.viewport().update()
