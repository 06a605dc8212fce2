"""The image on which boxes are drawn, selected, moved and resized."""

from collections.abc import Callable
from dataclasses import dataclass, field

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QMouseEvent, QPainter

from ...core.model.geometry import Corners
from ...core.model.language import N_, tr
from ...core.workspace.convert import box_geometry
from ...core.workspace.convert.box_geometry import INSIDE, Grip, Hit, Point
from ...core.workspace.convert.open_image import OpenImage
from ..widgets.controls import named
from ..widgets.keypoint_painter import draw_keypoints
from ..widgets.overlays import draw_mask, draw_overlays
from ..widgets.thumbnails import Thumbnail
from ..widgets.zoom_view import ZoomView
from .box_painter import BoxLayer, ShownBox, area_of, draw_crosshair

_MARGIN_PX = 12  # Room to take hold of a box at the image's edge.
_REACH_PX = 6
_MIN_DRAG_PX = 4  # A hand that moves less meant a click.
_SELECTED_ALPHA = 60
_HOVERED_ALPHA = 35
_Cursor = Qt.CursorShape


@dataclass
class _Drag:
    """The left button is down, on `held` or to draw a new box. `corners` has the boxes that it has changed so far."""

    pressed_at: QPointF
    start: Point
    held: Hit | None
    has_moved: bool = False
    corners: dict[int, Corners] = field(default_factory=dict)


def _cursor_for(grip: Grip) -> Qt.CursorShape:
    if grip.x and grip.y:
        return _Cursor.SizeFDiagCursor if grip.x == grip.y else _Cursor.SizeBDiagCursor
    if grip == INSIDE:
        return _Cursor.SizeAllCursor
    return _Cursor.SizeHorCursor if grip.x else _Cursor.SizeVerCursor


class Canvas(ZoomView):
    """Shows an open image. A drag changes only what is drawn here, until the button is released.

    `new_box` is the box that is being drawn. It stays on show while `box_drawn` asks for its class. `fixed` has the labels
    that cannot be edited, such as masks.
    """

    box_drawn = Signal(object)
    class_asked = Signal()
    drawing_changed = Signal()
    menu_asked = Signal(QPoint)

    def __init__(self, image: OpenImage) -> None:
        super().__init__()
        named(self, tr("Image"))
        self.is_drawing = False
        self.new_box: Corners | None = None
        self.fixed: Thumbnail | None = None
        self._shows_labels = True
        self._open = image
        self._boxes = image.sample.boxes
        self._unselected: BoxLayer | None = None
        self._drag: _Drag | None = None
        self._hovered: Hit | None = None
        self._mouse: QPointF | None = None
        self.fit_margins.setWidth(_MARGIN_PX)
        self.fit_margins.setHeight(_MARGIN_PX)
        self.setMouseTracking(True)
        image.changed.connect(self._follow)

    def show_fixed(self, fixed: Thumbnail | None) -> None:
        self.fixed = fixed
        self.update()

    def show_labels(self, on: bool) -> None:
        """Boxes stay on show, since the mouse would still move them."""
        self._shows_labels = on
        self.update()

    def set_drawing(self, on: bool) -> None:
        """While it is on, the next drag draws a box."""
        self.is_drawing = on and self._open.can_shape
        self._drag = None
        self.new_box = None
        self._hover()
        self.drawing_changed.emit()

    def cancel(self) -> bool:
        """End a drag or the drawing without a change. Returns whether there was one."""
        was_busy = self.is_drawing or self._drag is not None
        self.set_drawing(False)
        return was_busy

    def draw_in_middle(self) -> None:
        """Draw a box without the mouse: a third as wide and high as the part of the image that is in view."""
        seen = self.frame.intersected(QRectF(self.rect()))
        third = QPointF(seen.width(), seen.height()) / 3
        start = self.to_image(seen.topLeft() + third)
        end = self.to_image(seen.bottomRight() - third)
        self.new_box = box_geometry.drawn(start, end, self._open.size)
        self._finish_drawing()

    def reveal(self, position: int) -> None:
        """Bring a box into view, if zooming has hidden it."""
        area = self.transform.mapRect(area_of(self._boxes[position].corners))
        bounds = QRectF(self.rect())
        if not area.adjusted(-1, -1, 1, 1).intersects(bounds) and area.intersects(self.frame):
            self.pan(bounds.center() - area.center())

    def draw_labels(self, painter: QPainter) -> None:
        if self._open.sample.size is None:
            return
        if self.fixed and self._shows_labels:
            self._draw_fixed(painter, self.fixed)
        place = (self.transform, QRectF(self.rect()))
        selected = self._open.selected
        if self._unselected is None:  # It is kept, since it has most of the boxes and no drag changes it.
            others = sorted(set(range(len(self._boxes))).difference(selected))
            self._unselected = BoxLayer(map(self._shown, others))
        self._unselected.draw(painter, *place)
        if self._hovered and self._hovered.position not in selected:
            BoxLayer([self._shown(self._hovered.position)]).draw(painter, *place, _HOVERED_ALPHA)
        in_hand = [self._shown(position) for position in selected]
        if self.new_box:
            in_hand.append(ShownBox(area_of(self.new_box), "", self.palette().highlight().color().name()))
        layer = BoxLayer(in_hand)
        layer.draw(painter, *place, _SELECTED_ALPHA)
        layer.draw_handles(painter, *place)
        if self.is_drawing and self._mouse is not None:
            draw_crosshair(painter, self._mouse, QRectF(self.rect()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if event.button() != Qt.MouseButton.LeftButton:
            super().mousePressEvent(event)
        elif self.is_drawing:
            self._drag = _Drag(point, self.to_image(point), held=None)
        elif event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            if hit := self._find(box_geometry.smallest_at, point):
                self._open.select(set(self._open.selected) ^ {hit.position})
        elif held := self._find(box_geometry.held_at, point):
            if held.position not in self._open.selected:
                self._open.select([held.position])
            self._drag = _Drag(point, self.to_image(point), held)
        else:
            self._open.select([])
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._mouse = event.position()
        if self._is_panning:
            super().mouseMoveEvent(event)
        elif self._drag:
            self._drag_to(self._drag, event.position())
        else:
            self._hover()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        drag = self._drag
        if drag and event.button() == Qt.MouseButton.LeftButton:
            self._drag_to(drag, event.position())
            self._drag = None
            if drag.held is None:
                self._finish_drawing()
            elif drag.has_moved:
                self._open.reshape(drag.corners, N_("Move boxes") if drag.held.grip == INSIDE else N_("Resize a box"))
            elif hit := self._find(box_geometry.smallest_at, drag.pressed_at):
                self._open.select([hit.position])
        self._hover()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.is_drawing or event.modifiers() or event.button() != Qt.MouseButton.LeftButton:
            self.mousePressEvent(event)
        elif hit := self._find(box_geometry.smallest_at, event.position()):
            self._open.select([hit.position])
            self.class_asked.emit()
        else:
            self.fit()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """By mouse, the menu is about the box under it. By key, it is about the selection."""
        self.cancel()
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            hit = self._find(box_geometry.smallest_at, QPointF(event.pos()))
            if hit is None or hit.position not in self._open.selected:
                self._open.select([hit.position] if hit else [])
        self.menu_asked.emit(event.globalPos())

    def leaveEvent(self, event: QEvent) -> None:
        self._mouse = None
        self._hover()

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Tab goes through the boxes, and then on to the next control."""
        selected = self._open.selected
        position = max(selected, default=-1) + 1 if forward else min(selected, default=0) - 1
        if not 0 <= position < len(self._boxes):
            return super().focusNextPrevChild(forward)
        self._open.select([position])
        self.reveal(position)
        return True

    def _draw_fixed(self, painter: QPainter, fixed: Thumbnail) -> None:
        if self._open.has_boxes:
            draw_mask(painter, fixed, self.frame)
            draw_keypoints(painter, fixed, self.frame)
        else:
            draw_overlays(painter, fixed, self.frame, QRectF(self.rect()))

    def _follow(self) -> None:
        """A drag ends if its boxes change under it, as by an undo."""
        self._unselected = None
        if self._boxes != self._open.sample.boxes:
            self._boxes = self._open.sample.boxes
            self._drag = None
        if self.is_drawing and not self._open.can_shape:
            self.cancel()
        self._hover()

    def _find(self, search: Callable[..., Hit | None], point: QPointF) -> Hit | None:
        if self._open.sample.size is None:
            return None
        return search(self._open.corners, self._open.selected, self.to_image(point), _REACH_PX / self.scale)

    def _hover(self) -> None:
        if self._drag:
            self._hovered = self._drag.held
        elif self.is_drawing or self._mouse is None:
            self._hovered = None
        else:
            self._hovered = self._find(box_geometry.held_at, self._mouse)
        if self.is_drawing:
            self.setCursor(_Cursor.CrossCursor)
        elif self._hovered and self._open.can_shape:
            self.setCursor(_cursor_for(self._hovered.grip))
        else:
            self.unsetCursor()
        self.update()

    def _drag_to(self, drag: _Drag, point: QPointF) -> None:
        drag.has_moved = drag.has_moved or (point - drag.pressed_at).manhattanLength() >= _MIN_DRAG_PX
        self.update()
        if not (drag.has_moved and self._open.can_shape):
            return
        end = self.to_image(point)
        distance = (end[0] - drag.start[0], end[1] - drag.start[1])
        boxes = self._open.corners
        size = self._open.size
        if drag.held is None:
            self.new_box = box_geometry.drawn(drag.start, end, size)
        elif drag.held.grip == INSIDE:
            positions = self._open.selected or (drag.held.position,)
            moved = box_geometry.moved([boxes[position] for position in positions], distance, size)
            drag.corners = dict(zip(positions, moved, strict=True))
        else:
            position, grip = drag.held
            drag.corners = {position: box_geometry.resized(boxes[position], grip, distance, size)}

    def _finish_drawing(self) -> None:
        if self.new_box:
            self._mouse = None
            self.update()
            self.box_drawn.emit(self.new_box)
            self.set_drawing(False)

    def _shown(self, position: int) -> ShownBox:
        box = self._boxes[position]
        corners = self._drag.corners.get(position, box.corners) if self._drag else box.corners
        colour = self._open.colours.of(box.name, box.id)
        return ShownBox(area_of(corners), box.name or "?", colour, is_faulty=self._open.faults[position] is not None)
