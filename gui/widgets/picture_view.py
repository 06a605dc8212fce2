"""One picture, large, with zoom and overlays."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QGraphicsScene, QGraphicsView, QToolButton

from ...core.model.language import tr
from .cards import Card, draw_overlays
from .controls import named, tool

LARGE_SIDE = 3000
_ZOOM_STEP = 1.25
_MARGIN = 22


class PictureView(QGraphicsView):
    def __init__(self) -> None:
        super().__init__()
        named(self, tr("Picture"), tr("Scroll to zoom, drag to move, double-click to fit."))
        self.card: Card | None = None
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
            tool("fit", tr("Fit the picture"), self.fit),
        ]

    def show_card(self, card: Card | None) -> None:
        self.card = card
        self.setSceneRect(0, 0, *(card.size if card else (4, 3)))
        self.fit()

    def fit(self) -> None:
        whole, view = self.sceneRect(), self.viewport().size()
        margin = 2 * _MARGIN if self.card and self.card.sample.text is not None else 8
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
        if self.card and self.card.image:
            painter.drawImage(frame, self.card.image)
        else:
            painter.fillRect(frame if self.card else QRectF(), self.palette().alternateBase())
            painter.setPen(self.palette().placeholderText().color())
            hint = self.card.hint if self.card else tr("Choose a picture in the grid.")
            painter.drawText(
                room.adjusted(12, 12, -12, -12), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, hint
            )
        if self.card and self.overlays:
            draw_overlays(painter, self.card, frame, room)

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
