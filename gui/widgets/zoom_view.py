"""A view of one image that can be zoomed and moved."""

from PySide6.QtCore import QMargins, QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from ...core.model.geometry import Size
from ...core.model.language import tr
from .controls import tool
from .thumbnails import PLACEHOLDER_SIZE

_PREFERRED_SIZE = QSize(320, 240)
_MIN_HEIGHT_PX = 90
_CORNER_RADIUS_PX = 6
_HINT_PADDING_PX = 12
_ZOOM_PER_STEP = 1.25
_WHEEL_DELTA_PER_STEP = 120
_MIN_FITTED_SCALE = 0.001
_MIN_SHARE_OF_FITTED = 0.25
_MAX_SCALE = 400
_MAX_SMOOTHED_SCALE = 4  # Zoomed in beyond it, pixels stay square, so that they can be told apart.
_ALWAYS_IN_VIEW_PX = 40


class ZoomView(QWidget):
    """Shows an image, which is fitted to the view until the user zooms. A subclass draws on it in `draw_labels`.

    `extent` is the size that the image stands for, which is larger than the image if that was loaded small. `scale` is
    the widget's pixels for each pixel of the extent. Drawing is done in the widget's pixels, so that lines and tags keep
    their size at any zoom.
    """

    zoomed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.image: QImage | None = None
        self.extent = PLACEHOLDER_SIZE
        self.scale = 1.0
        self.hint = ""
        self.fit_margins = QSize(4, 4)
        self._origin = QPointF()  # Where the image's top left corner is.
        self._is_fitted = True
        self._pan_from: QPointF | None = None
        self._shrunk: QImage | None = None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(_MIN_HEIGHT_PX)

    @property
    def frame(self) -> QRectF:
        """Where the image is drawn."""
        return QRectF(self._origin, QSizeF(*self.extent) * self.scale)

    def to_image(self, point: QPointF) -> tuple[float, float]:
        offset = (point - self._origin) / self.scale
        return offset.x(), offset.y()

    @property
    def transform(self) -> QTransform:
        """From the pixels of the extent to the widget's."""
        return QTransform(self.scale, 0, 0, self.scale, self._origin.x(), self._origin.y())

    def zoom_buttons(self) -> list[QToolButton]:
        """New buttons that zoom this view, for the caller to lay out."""
        return [
            tool("zoom-out", tr("Zoom out"), lambda: self.zoom(-1)),
            tool("zoom-in", tr("Zoom in"), lambda: self.zoom(1)),
            tool("fit", tr("Fit the image"), self.fit),
        ]

    def show_image(self, image: QImage | None, extent: Size, hint: str = "") -> None:
        """Show another image, fitted. `hint` stands in for a missing one."""
        self.extent = extent
        self.hint = hint
        self.replace_image(image)
        self.fit()

    def replace_image(self, image: QImage | None) -> None:
        """Show the same picture at another resolution, and keep the zoom."""
        self.image = image
        self._shrunk = None
        self.update()

    def fit(self) -> None:
        """Zoom so that the whole image is seen, and keep it so when the view is resized."""
        self.scale = self._fitted_scale()
        self._is_fitted = True
        self._move_to(QRectF(self.rect()).center() - QPointF(*self.extent) * self.scale / 2)
        self.zoomed.emit()

    def zoom(self, steps: float, anchor: QPointF | None = None) -> None:
        """Zoom in by so many steps, or out if negative. What is at `anchor` stays there: by default, under the mouse."""
        if anchor is None:
            mouse = QPointF(self.mapFromGlobal(self.cursor().pos()))
            anchor = mouse if self.underMouse() else QRectF(self.rect()).center()
        lowest = min(self.scale, self._fitted_scale() * _MIN_SHARE_OF_FITTED)
        highest = max(self.scale, _MAX_SCALE)
        x, y = self.to_image(anchor)
        self.scale = min(max(self.scale * _ZOOM_PER_STEP**steps, lowest), highest)
        self._is_fitted = False
        self._move_to(anchor - QPointF(x, y) * self.scale)
        self.zoomed.emit()

    def pan(self, distance: QPointF) -> None:
        self._is_fitted = False
        self._move_to(self._origin + distance)

    def draw_labels(self, painter: QPainter) -> None:
        """Draw whatever lies over the image."""

    def sizeHint(self) -> QSize:
        return _PREFERRED_SIZE

    def paintEvent(self, event: QPaintEvent) -> None:
        bounds = QRectF(self.rect())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(self.palette().mid().color())
            painter.setBrush(self.palette().base())
            painter.drawRoundedRect(bounds.adjusted(0.5, 0.5, -0.5, -0.5), _CORNER_RADIUS_PX, _CORNER_RADIUS_PX)
            painter.setClipRect(self.rect().adjusted(1, 1, -1, -1))
            if self.image:
                self._draw_image(painter, self.image)
            self.draw_labels(painter)
            if not self.image and self.hint:
                self._draw_hint(painter)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._is_fitted:
            self.fit()
        else:
            self._move_to(self._origin)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.angleDelta().y():
            self.zoom(event.angleDelta().y() / _WHEEL_DELTA_PER_STEP, event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() in (Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton):
            self._pan_from = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pan_from is not None:
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
            self.pan(event.position() - self._pan_from)
            self._pan_from = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pan_from = None
        self.unsetCursor()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.fit()

    @property
    def _is_panning(self) -> bool:
        return self._pan_from is not None

    def _fitted_scale(self) -> float:
        free = self.size() - self.fit_margins * 2
        width, height = self.extent
        return max(min(free.width() / (width or 1), free.height() / (height or 1)), _MIN_FITTED_SCALE)

    def _move_to(self, origin: QPointF) -> None:
        """Put the image's corner here, or as near as leaves some of the image in view."""
        size = self.frame.size()
        kept_x = min(_ALWAYS_IN_VIEW_PX, size.width())
        kept_y = min(_ALWAYS_IN_VIEW_PX, size.height())
        x = min(max(origin.x(), kept_x - size.width()), self.width() - kept_x)
        y = min(max(origin.y(), kept_y - size.height()), self.height() - kept_y)
        self._origin = QPointF(x, y)
        self.update()

    def _draw_hint(self, painter: QPainter) -> None:
        """On a backing, so that it can be read among boxes and tags."""
        padding = QMargins() + _HINT_PADDING_PX
        flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
        area = painter.boundingRect(self.rect() - padding, flags, self.hint)
        painter.fillRect(area + padding / 2, self.palette().base())
        painter.setPen(self.palette().placeholderText().color())
        painter.drawText(self.rect() - padding, flags, self.hint)

    def _draw_image(self, painter: QPainter, image: QImage) -> None:
        frame = self.frame
        ratio = self.devicePixelRatioF()
        on_screen = (frame.size() * ratio).toSize().expandedTo(QSize(1, 1))
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        edge = frame.adjusted(-1, -1, 1, 1).intersected(QRectF(self.rect()))
        painter.fillRect(edge, self.palette().mid())  # A white image needs an edge to be seen.
        if on_screen.width() < image.width():
            # A painter shrinks by skipping pixels, which makes fine patterns shimmer. `scaled` averages them.
            if self._shrunk is None or self._shrunk.size() != on_screen:
                smooth = Qt.TransformationMode.SmoothTransformation
                self._shrunk = image.scaled(on_screen, Qt.AspectRatioMode.IgnoreAspectRatio, smooth)
            self._shrunk.setDevicePixelRatio(ratio)
            painter.drawImage(QPointF((frame.topLeft() * ratio).toPoint()) / ratio, self._shrunk)
        else:
            is_smoothed = self._is_fitted or frame.width() / image.width() < _MAX_SMOOTHED_SCALE
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, is_smoothed)
            painter.drawImage(frame, image)
        painter.restore()
