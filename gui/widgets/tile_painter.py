"""Drawing one tile of a grid."""

from PySide6.QtCore import QRect, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QGuiApplication, QPainter, QPalette, QPen
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from ..theme import icon
from .finding_tags import Tag, Tags
from .grid_model import GridModel
from .overlays import draw_labels_on_image, draw_tag
from .table import Index
from .thumbnails import Thumbnail
from .tile_shape import INSET_PX

_BAND_ALPHA = 60
_MARGIN_PX = 2
_HINT_PADDING_PX = 4
_OUTLINE_WIDTH_PX = 2
_OUTLINE_RADIUS_PX = 6
_MARK_PX = 14
_MIN_FONT_POINTS = 7
_MAX_CHARACTERS = 300
_MAX_TEXT_SHARE = 0.6  # Of the room for an image and its text.
_UNWRITTEN_OPACITY = 0.35
_PROBLEM_BADGE_COLOUR = "#dc2626"
_PLAIN_BADGE_COLOUR = "#475569"
_RENDER_HINTS = QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
_CENTRED_AND_WRAPPED = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
# A Chinese font reaches lower than the line does, and an underscore beside it would be cut off.
_CENTRED_UNCLIPPED = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip
_CENTRED_AND_BROKEN = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWrapAnywhere


class TilePainter(QStyledItemDelegate):
    """Draws a thumbnail above its file name, with its labels if `overlays` is on, and an outline if it is selected.

    `has_texts` says that tiles need a line for a plain label. Each call from Qt into Python is costly, so `paint` is
    the only method that is overridden.
    """

    def __init__(self, view: QWidget, model: GridModel) -> None:
        super().__init__(view)
        self.overlays = True
        self.has_texts = False
        self.tags: Tags | None = None
        self._model = model
        self._font = _resized(view.font(), -1)
        self._text_font = _resized(view.font(), 1)
        self._name_height = QFontMetrics(self._font).height() + 1
        self._text_height = QFontMetrics(self._text_font).height() + 2

    @property
    def lines_px(self) -> int:
        """The height of what is written below an image."""
        return self._name_height + (self._text_height if self.has_texts else 0)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, cell: Index) -> None:
        position = self._model.position_of_cell(cell)
        if position >= self._model.count:
            return
        painter.save()
        painter.setClipRect(option.rect)
        painter.setRenderHints(_RENDER_HINTS)
        painter.setFont(self._font)
        tag = self.tags and self.tags(self._model.index_at(position))
        if tag and tag.has_band:
            _draw_band(painter, tag, QRectF(option.rect))
        _draw_outline(painter, option)
        bounds = QRectF(option.rect).adjusted(INSET_PX, INSET_PX, -INSET_PX, -INSET_PX - self._name_height)
        if thumbnail := self._model.thumbnail_at(position):
            self._draw_thumbnail(painter, option.palette, thumbnail, bounds)
            name = thumbnail.sample.name.rpartition("/")[2] or f"#{self._model.index_at(position)}"
            name_area = QRectF(bounds.left(), bounds.bottom() + 2, bounds.width(), self._name_height)
            _draw_name(painter, option.palette, name, _marks(thumbnail), name_area)
        else:
            painter.fillRect(bounds, option.palette.alternateBase())
        if tag:
            draw_tag(painter, tag.title, tag.colour, bounds.left(), bounds.bottom(), bounds)
        painter.restore()

    def _draw_thumbnail(self, painter: QPainter, palette: QPalette, thumbnail: Thumbnail, bounds: QRectF) -> None:
        if self.overlays and thumbnail.sample.plain_label is not None:
            text_height = self._draw_text(painter, palette, thumbnail.sample.caption, bounds)
            bounds = bounds.adjusted(0, 0, 0, -text_height)
        has_frame = thumbnail.image or thumbnail.sample.boxes
        frame = _fit_frame(thumbnail, bounds) if has_frame else bounds
        if thumbnail.image:
            painter.setOpacity(_UNWRITTEN_OPACITY if thumbnail.badge else 1)
            painter.drawImage(frame, thumbnail.image)
            painter.setOpacity(1)
        else:
            painter.fillRect(frame, palette.alternateBase())
        if self.overlays:
            draw_labels_on_image(painter, thumbnail, frame, bounds)
        if not thumbnail.image:
            _draw_hint(painter, palette, thumbnail.hint, bounds)
        if thumbnail.badge:
            colour = _PROBLEM_BADGE_COLOUR if thumbnail.has_problem else _PLAIN_BADGE_COLOUR
            draw_tag(painter, thumbnail.badge, colour, bounds.right(), bounds.bottom(), bounds)

    def _draw_text(self, painter: QPainter, palette: QPalette, text: str, bounds: QRectF) -> int:
        """Write a plain label at the foot of `bounds`, smaller and on more lines if it is long. Returns its height."""
        text = text[:_MAX_CHARACTERS].replace("\n", " ")
        width = int(bounds.width())
        height = self._text_height
        if QFontMetrics(self._text_font).horizontalAdvance(text) <= width:
            painter.setFont(self._text_font)
        else:
            metrics = painter.fontMetrics()
            max_lines = max(1, int(bounds.height() * _MAX_TEXT_SHARE) // metrics.lineSpacing())
            line_ends_px = (max_lines - 1) * metrics.height()  # A line can end short by one character.
            text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, max_lines * width - line_ends_px)
            height = max(height, metrics.boundingRect(QRect(0, 0, width, 0), _CENTRED_AND_BROKEN, text).height())
        painter.setPen(palette.text().color())
        painter.drawText(QRectF(bounds.left(), bounds.bottom() - height + 2, width, height), _CENTRED_AND_BROKEN, text)
        painter.setFont(self._font)
        return height


def _resized(font: QFont, points: int) -> QFont:
    resized = QFont(font)
    resized.setPointSizeF(max(_MIN_FONT_POINTS, font.pointSizeF() + points))
    return resized


def _draw_outline(painter: QPainter, option: QStyleOptionViewItem) -> None:
    """A solid outline for a selected tile, and a dotted one for the current tile while it is not selected."""
    is_selected = option.state & QStyle.StateFlag.State_Selected
    if is_selected or option.state & QStyle.StateFlag.State_HasFocus:
        style = Qt.PenStyle.SolidLine if is_selected else Qt.PenStyle.DotLine
        painter.setPen(QPen(QGuiApplication.palette().highlight(), _OUTLINE_WIDTH_PX, style))
        tile = QRectF(option.rect).adjusted(_MARGIN_PX, _MARGIN_PX, -_MARGIN_PX, -_MARGIN_PX)
        painter.drawRoundedRect(tile, _OUTLINE_RADIUS_PX, _OUTLINE_RADIUS_PX)


def _draw_band(painter: QPainter, tag: Tag, tile: QRectF) -> None:
    colour = QColor(tag.colour)
    colour.setAlpha(_BAND_ALPHA)
    painter.fillRect(tile.adjusted(0, 1, 0, -1), colour)


def _fit_frame(thumbnail: Thumbnail, space: QRectF) -> QRectF:
    """The largest rectangle of the thumbnail's shape that fits in the middle of `space`."""
    size = QSizeF(*thumbnail.size).scaled(space.size(), Qt.AspectRatioMode.KeepAspectRatio)
    frame = QRectF(space.topLeft(), size)
    frame.moveCenter(space.center())
    return frame


def _draw_hint(painter: QPainter, palette: QPalette, hint: str, bounds: QRectF) -> None:
    """Say why there is no image, on a backing that keeps the words clear of the boxes."""
    text_area = bounds.adjusted(_HINT_PADDING_PX, 0, -_HINT_PADDING_PX, 0)
    painter.setPen(palette.placeholderText().color())
    words = painter.fontMetrics().boundingRect(text_area.toRect(), _CENTRED_AND_WRAPPED, hint)
    painter.fillRect(words, palette.alternateBase())
    painter.drawText(text_area, _CENTRED_AND_WRAPPED, hint)


def _marks(thumbnail: Thumbnail) -> list[str]:
    """The names of the icons that stand before the file name."""
    marks = {"mark-problem": thumbnail.has_problem, "mark-edited": thumbnail.is_edited}
    return [name for name, applies in marks.items() if applies]


def _draw_name(painter: QPainter, palette: QPalette, name: str, marks: list[str], area: QRectF) -> None:
    """Write the name in the middle of `area`, after its marks, which would hide some of the image if they lay on it."""
    metrics = painter.fontMetrics()
    marks_width = len(marks) * (_MARK_PX + _MARGIN_PX)
    elided = metrics.elidedText(name[-_MAX_CHARACTERS:], Qt.TextElideMode.ElideMiddle, int(area.width()) - marks_width)
    left = round(area.center().x() - (marks_width + metrics.horizontalAdvance(elided)) / 2)
    for mark in marks:
        icon(mark).paint(painter, QRect(left, round(area.center().y() - _MARK_PX / 2), _MARK_PX, _MARK_PX))
        left += _MARK_PX + _MARGIN_PX
    painter.setPen(palette.placeholderText().color())
    painter.drawText(QRectF(left, area.top(), area.width(), area.height()), _CENTRED_UNCLIPPED, elided)
