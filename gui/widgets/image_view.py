"""One image, large, with zoom and overlays."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QGraphicsScene, QGraphicsView, QToolButton

from ...core.model.language import tr
from .controls import named, tool
from .overlays import draw_overlays
from .thumbnails import PLACEHOLDER_SIZE, Thumbnail

LARGE_SIDE = 3000  # The longest side, in pixels, at which an image is loaded for this view.
_MIN_HEIGHT_PX = 90
_MARGIN_PX = 4
_TEXT_MARGIN_PX = 22  # Leaves room for a sample's text below its image.
_HINT_PADDING_PX = 12
_ZOOM_PER_STEP = 1.25
_ZOOM_STEPS_BY_KEY = {"+": 1, "=": 1, "-": -1}
_WHEEL_DELTA_PER_STEP = 120
_MIN_FITTED_SCALE = 0.001
_MIN_SCALE = 0.01
_MAX_SCALE = 400
_MAX_SMOOTHED_SCALE = 4  # Beyond it pixels stay square, so that they can be told apart.


class ImageView(QGraphicsView):
    """Shows one thumbnail, which is fitted to the view until the user zooms.

    The scene is empty and only gives the image's size. Drawing is done in the viewport's pixels, so that lines and
    tags keep their size at any zoom.
    """

    def __init__(self) -> None:
        super().__init__()
        named(self, tr("Image"), tr("Scroll to zoom, drag to move, double-click to fit."))
        self.thumbnail: Thumbnail | None = None
        self.overlays = True
        self._is_fitted = True
        self.setScene(QGraphicsScene(self))
        self.setDragMode(self.DragMode.ScrollHandDrag)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setTransformationAnchor(self.ViewportAnchor.AnchorUnderMouse)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumHeight(_MIN_HEIGHT_PX)

    def zoom_buttons(self) -> list[QToolButton]:
        """New buttons that zoom this view, for the caller to lay out."""
        return [
            tool("zoom-out", tr("Zoom out"), lambda: self.zoom(-1)),
            tool("zoom-in", tr("Zoom in"), lambda: self.zoom(1)),
            tool("fit", tr("Fit the image"), self.fit),
        ]

    def show_thumbnail(self, thumbnail: Thumbnail | None) -> None:
        self.thumbnail = thumbnail
        width, height = thumbnail.size if thumbnail else PLACEHOLDER_SIZE
        self.setSceneRect(0, 0, width, height)
        self.fit()

    def fit(self) -> None:
        """Zoom so that the whole image is seen, and keep it so when the view is resized."""
        has_text = self.thumbnail is not None and self.thumbnail.sample.plain_label is not None
        vertical_margin = _TEXT_MARGIN_PX if has_text else _MARGIN_PX
        free_width = self.viewport().width() - 2 * _MARGIN_PX
        free_height = self.viewport().height() - 2 * vertical_margin
        scene = self.sceneRect()
        scale_x = free_width / (scene.width() or 1)
        scale_y = free_height / (scene.height() or 1)
        scale = max(min(scale_x, scale_y), _MIN_FITTED_SCALE)
        self.resetTransform()
        self.scale(scale, scale)
        self._is_fitted = True
        self.viewport().update()

    def zoom(self, steps: float) -> None:
        """Zoom in by so many steps, or out if negative."""
        factor = _ZOOM_PER_STEP**steps
        if _MIN_SCALE < self._current_scale() * factor < _MAX_SCALE:
            self.scale(factor, factor)
            self._is_fitted = False

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        frame = self.viewportTransform().mapRect(self.sceneRect())
        bounds = QRectF(self.viewport().rect())
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self._current_scale() < _MAX_SMOOTHED_SCALE)
        if self.thumbnail is None:
            self._draw_hint(painter, tr("Choose an image in the grid."), bounds)
            return
        if self.thumbnail.image:
            painter.drawImage(frame, self.thumbnail.image)
        else:
            painter.fillRect(frame, self.palette().alternateBase())
            self._draw_hint(painter, self.thumbnail.hint, bounds)
        if self.overlays:
            draw_overlays(painter, self.thumbnail, frame, bounds)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(event.angleDelta().y() / _WHEEL_DELTA_PER_STEP)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if steps := _ZOOM_STEPS_BY_KEY.get(event.text()):
            self.zoom(steps)
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._is_fitted:
            self.fit()

    def _current_scale(self) -> float:
        return self.transform().m11()

    def _draw_hint(self, painter: QPainter, hint: str, bounds: QRectF) -> None:
        text_area = bounds.adjusted(_HINT_PADDING_PX, _HINT_PADDING_PX, -_HINT_PADDING_PX, -_HINT_PADDING_PX)
        painter.setPen(self.palette().placeholderText().color())
        painter.drawText(text_area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, hint)
