"""One image, large, with zoom and overlays."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QGraphicsScene, QGraphicsView, QToolButton

from ...core.model.language import tr
from .controls import named, tool
from .thumbnails import Thumbnail, draw_overlays

LARGE_SIDE = 3000
_ZOOM_STEP = 1.25
_MARGIN = 22


class ImageView(QGraphicsView):
    def __init__(self) -> None:
        super().__init__()
        named(self, tr("Image"), tr("Scroll to zoom, drag to move, double-click to fit."))
        self.thumbnail: Thumbnail | None = None
        self.overlays, self._fitted = True, True
        self.setScene(QGraphicsScene(self))
        self.setDragMode(self.DragMode.ScrollHandDrag)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setTransformationAnchor(self.ViewportAnchor.AnchorUnderMouse)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumHeight(90)

    def zoom_buttons(self) -> list[QToolButton]:
        return [
            tool("zoom-out", tr("Zoom out"), lambda: self.zoom(-1)),
            tool("zoom-in", tr("Zoom in"), lambda: self.zoom(1)),
            tool("fit", tr("Fit the image"), self.fit),
        ]

    def show_thumbnail(self, thumbnail: Thumbnail | None) -> None:
        self.thumbnail = thumbnail
        self.setSceneRect(0, 0, *(thumbnail.size if thumbnail else (4, 3)))
        self.fit()

    def fit(self) -> None:
        whole, view = self.sceneRect(), self.viewport().size()
        margin = 2 * _MARGIN if self.thumbnail and self.thumbnail.sample.text is not None else 8
        scale = min((view.width() - 8) / (whole.width() or 1), (view.height() - margin) / (whole.height() or 1))
        self.resetTransform()
        self.scale(max(scale, 0.001), max(scale, 0.001))
        self._fitted = True
        self.viewport().update()

    def zoom(self, steps: float) -> None:
        factor = _ZOOM_STEP**steps
        if 0.01 < self.transform().m11() * factor < 400:
            self.scale(factor, factor)
            self._fitted = False

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        frame, room = self.viewportTransform().mapRect(self.sceneRect()), QRectF(self.viewport().rect())
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        # Enlarged pixels stay square, so that they can be told apart.
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self.transform().m11() < 4)
        if self.thumbnail and self.thumbnail.image:
            painter.drawImage(frame, self.thumbnail.image)
        else:
            painter.fillRect(frame if self.thumbnail else QRectF(), self.palette().alternateBase())
            painter.setPen(self.palette().placeholderText().color())
            hint = self.thumbnail.hint if self.thumbnail else tr("Choose an image in the grid.")
            painter.drawText(
                room.adjusted(12, 12, -12, -12), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, hint
            )
        if self.thumbnail and self.overlays:
            draw_overlays(painter, self.thumbnail, frame, room)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(event.angleDelta().y() / 120)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if steps := {"+": 1, "=": 1, "-": -1}.get(event.text()):
            self.zoom(steps)
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._fitted:
            self.fit()
