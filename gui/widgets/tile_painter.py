"""Drawing one tile of a grid."""

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QGuiApplication, QPainter, QPalette, QPen
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from ...core.model.language import tr
from .grid_model import GridModel
from .overlays import draw_overlays, draw_tag
from .table import Index
from .thumbnails import Thumbnail

_MARGIN_PX = 2
_PADDING_PX = 6
_HINT_PADDING_PX = 4
_OUTLINE_WIDTH_PX = 2
_OUTLINE_RADIUS_PX = 6
_MIN_FONT_POINTS = 7
_MAX_NAME_CHARACTERS = 200
_SKIPPED_OPACITY = 0.35
_SKIPPED_COLOUR = "#dc2626"
_RENDER_HINTS = QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
_CENTRED_AND_WRAPPED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap


class TilePainter(QStyledItemDelegate):
    """Draws a thumbnail above its file name, with its labels if `overlays` is on, and an outline if it is selected.

    Each call from Qt into Python is costly, so `paint` is the only method that is overridden.
    """

    def __init__(self, view: QWidget, model: GridModel) -> None:
        super().__init__(view)
        self.overlays = True
        self._model = model
        self._font = view.font()
        self._font.setPointSizeF(max(_MIN_FONT_POINTS, self._font.pointSizeF() - 1))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, cell: Index) -> None:
        position = self._model.position_of_cell(cell)
        if position >= self._model.count:
            return
        tile = QRectF(option.rect).adjusted(_MARGIN_PX, _MARGIN_PX, -_MARGIN_PX, -_MARGIN_PX)
        painter.save()
        painter.setClipRect(option.rect)
        painter.setRenderHints(_RENDER_HINTS)
        painter.setFont(self._font)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setPen(QPen(QGuiApplication.palette().highlight().color(), _OUTLINE_WIDTH_PX))
            painter.drawRoundedRect(tile, _OUTLINE_RADIUS_PX, _OUTLINE_RADIUS_PX)
        name_height = painter.fontMetrics().height() + 2
        bounds = tile.adjusted(_PADDING_PX, _PADDING_PX, -_PADDING_PX, -name_height - _MARGIN_PX)
        if thumbnail := self._model.thumbnail_at(position):
            self._draw_thumbnail(painter, option.palette, thumbnail, bounds)
            name = thumbnail.sample.name.rpartition("/")[2] or f"#{self._model.index_at(position)}"
            name_area = QRectF(bounds.left(), bounds.bottom() + 1, bounds.width(), name_height)
            _draw_name(painter, option.palette, name, name_area)
        else:
            painter.fillRect(bounds, option.palette.alternateBase())
        painter.restore()

    def _draw_thumbnail(self, painter: QPainter, palette: QPalette, thumbnail: Thumbnail, bounds: QRectF) -> None:
        tag_height = painter.fontMetrics().height() + 1
        text_height = 0 if thumbnail.sample.plain_label is None else tag_height + 2
        frame = _fit_frame(thumbnail, bounds.adjusted(0, 0, 0, -text_height))
        if thumbnail.image:
            painter.setOpacity(_SKIPPED_OPACITY if thumbnail.skipped else 1)
            painter.drawImage(frame, thumbnail.image)
        else:
            _draw_hint(painter, palette, thumbnail.hint, frame)
        if self.overlays:
            draw_overlays(painter, thumbnail, frame, bounds)
        painter.setOpacity(1)
        if thumbnail.skipped:
            draw_tag(painter, tr("Skipped"), _SKIPPED_COLOUR, frame.right(), frame.bottom() - tag_height, bounds)


def _fit_frame(thumbnail: Thumbnail, space: QRectF) -> QRectF:
    """The largest rectangle of the thumbnail's shape that fits in the middle of `space`."""
    size = QSizeF(*thumbnail.size).scaled(space.size(), Qt.AspectRatioMode.KeepAspectRatio)
    frame = QRectF(space.topLeft(), size)
    frame.moveCenter(space.center())
    return frame


def _draw_hint(painter: QPainter, palette: QPalette, hint: str, frame: QRectF) -> None:
    painter.fillRect(frame, palette.alternateBase())
    painter.setPen(palette.placeholderText().color())
    text_area = frame.adjusted(_HINT_PADDING_PX, _HINT_PADDING_PX, -_HINT_PADDING_PX, -_HINT_PADDING_PX)
    painter.drawText(text_area, _CENTRED_AND_WRAPPED, hint)


def _draw_name(painter: QPainter, palette: QPalette, name: str, area: QRectF) -> None:
    name = name[-_MAX_NAME_CHARACTERS:]
    elided = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, int(area.width()))
    painter.setPen(palette.placeholderText().color())
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, elided)
