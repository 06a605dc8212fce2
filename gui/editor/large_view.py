"""The large image for looking only, as the Viewer shows it."""

from collections.abc import Callable
from functools import partial

from ...core.model.language import tr
from ...core.model.sample import Sample
from ..background import Background
from ..widgets.controls import column, switch
from ..widgets.image_view import ImageView
from ..widgets.thumbnails import Thumbnail
from .keys import looking_hint
from .prefetcher import Prefetcher
from .stepping_page import SteppingPage, keep_focus_on_click

ThumbnailAt = Callable[[int, int], Thumbnail]  # Takes a position and the longest side. It is called on other threads.


class LargeView(SteppingPage):
    """Steps through thumbnails, each with its labels."""

    def __init__(self) -> None:
        image = ImageView()
        super().__init__(image)
        self.image = image
        self._thumbnail_at: ThumbnailAt | None = None
        self._may_be_sharper = False
        self._thumbnails: Prefetcher[int, Thumbnail] = Prefetcher(self, self._show_if_current)
        self._sharpener = Background(self)
        self._sharpener.ready.connect(lambda _key, thumbnail: self._show_sharper(thumbnail))
        overlays = switch(tr("Overlays"), self._switch_overlays, tr("Draw classes, boxes, masks and text."), True)
        keep_focus_on_click(overlays)
        self.hint.setText(looking_hint())
        self.setLayout(column(self._top_row(overlays), (image, 1), self.hint))

    def open(self, count: int, thumbnail_at: ThumbnailAt, position: int) -> None:
        self._let_go()
        self._thumbnail_at = thumbnail_at
        self._begin(count, position)

    def _show_position(self) -> None:
        thumbnail_at = self._thumbnail_at
        if thumbnail_at is not None:
            side = self._side_to_load()
            self._sharpener.forget()
            self._thumbnails.want(self._positions_to_load(), lambda position: thumbnail_at(position, side))
            self._show_if_current(self.position)

    def _show_if_current(self, position: int) -> None:
        if position == self.position:
            thumbnail = self._thumbnails.get(position) or Thumbnail(Sample(name=""), hint=tr("Loading…"))
            self._may_be_sharper = True
            self.name.setText(thumbnail.sample.name)
            self.image.show_thumbnail(thumbnail)

    def _is_loaded(self, position: int) -> bool:
        return self._thumbnails.get(position) is not None

    def _sharpen(self, max_side: int) -> None:
        thumbnail = self.image.thumbnail
        if self._thumbnail_at and thumbnail and self._may_be_sharper and thumbnail.size != thumbnail.sample.size:
            self._may_be_sharper = False
            self._sharpener.replace(partial(self._thumbnail_at, self.position, max_side))

    def _show_sharper(self, thumbnail: Thumbnail) -> None:
        if thumbnail.image:
            self.image.thumbnail = thumbnail
            self.image.replace_image(thumbnail.image)

    def _let_go(self) -> None:
        self._thumbnail_at = None
        self._thumbnails.clear()
        self._sharpener.forget()
        self.image.show_thumbnail(None)

    def _switch_overlays(self, on: bool) -> None:
        self.image.overlays = on
