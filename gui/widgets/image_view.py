"""One image, large, with zoom and overlays."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QKeyEvent, QPainter

from ...core.model.language import tr
from .controls import named
from .overlays import draw_overlays
from .thumbnails import PLACEHOLDER_SIZE, Thumbnail
from .zoom_view import ZoomView

LARGE_SIDE = 3000  # The longest side, in pixels, at which an image is loaded for this view.
_MARGIN_PX = 4
_TEXT_MARGIN_PX = 22  # Leaves room for a sample's text below its image.
_ZOOM_STEPS_BY_KEY = {"+": 1, "=": 1, "-": -1}


class ImageView(ZoomView):
    """Shows one thumbnail with its labels."""

    def __init__(self) -> None:
        super().__init__()
        named(self, tr("Image"), tr("Scroll to zoom, drag to move, double-click to fit."))
        self.thumbnail: Thumbnail | None = None
        self._overlays = True
        self.show_thumbnail(None)

    @property
    def overlays(self) -> bool:
        return self._overlays

    @overlays.setter
    def overlays(self, on: bool) -> None:
        self._overlays = on
        self.update()

    def show_thumbnail(self, thumbnail: Thumbnail | None) -> None:
        self.thumbnail = thumbnail
        if thumbnail is None:
            self.show_image(None, PLACEHOLDER_SIZE, tr("Choose an image in the grid."))
            return
        has_text = thumbnail.sample.plain_label is not None
        self.fit_margins.setHeight(_TEXT_MARGIN_PX if has_text else _MARGIN_PX)
        self.show_image(thumbnail.image, thumbnail.size, thumbnail.hint)

    def draw_labels(self, painter: QPainter) -> None:
        if self.thumbnail is None:
            return
        if not self.image:
            painter.fillRect(self.frame, self.palette().alternateBase())
        if self._overlays:
            draw_overlays(painter, self.thumbnail, self.frame, QRectF(self.rect()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if steps := _ZOOM_STEPS_BY_KEY.get(event.text()):
            self.zoom(steps)
        else:
            super().keyPressEvent(event)
