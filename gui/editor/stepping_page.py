"""What the editor and the large view share: the top row, stepping through the images, zoom, and the keys."""

import math

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractButton, QBoxLayout, QWidget

from ...core.model.language import tr
from ..widgets.clamped_label import ClampedLabel
from ..widgets.controls import Item, button, label, named, row, tool, tooltip
from ..widgets.zoom_view import ZoomView
from . import keys
from .keys import Binding, Commands

_NEIGHBOURS = (0, 1, 2, -1)  # In the direction of the last step, and in the order in which they are loaded.
_MAX_LOADED_SIDE_PX = 2560  # Four such images take 80 MB.
_MAX_SHARP_PIXELS = 16_000_000  # These take 64 MB.
_MS_BEFORE_SHARPENING = 150


def keep_focus_on_click(*buttons: QAbstractButton) -> None:
    """Let a click on these leave the focus where it is, so that the image's keys go on working."""
    for one in buttons:
        one.setFocusPolicy(Qt.FocusPolicy.TabFocus)


class SteppingPage(QWidget):
    """Shows one of `count` images at a time, in `view`. `closed` has the last position.

    A subclass loads and shows the images, and lays the page out.
    """

    closed = Signal(int)

    def __init__(self, view: ZoomView) -> None:
        super().__init__()
        self.is_open = False
        self.count = 0
        self.position = 0
        self._view = view
        self._direction = 1
        self.back_button = button(tr("Back"), self.close_page, "Esc", "back")
        self.previous_button = tool("previous", keys.with_keys(keys.PREVIOUS), lambda: self.step(-1))
        self.next_button = tool("next", keys.with_keys(keys.NEXT), lambda: self.step(1))
        self.counter = label(look="quiet")
        self.name = named(ClampedLabel(look="strong", elide=Qt.TextElideMode.ElideMiddle), tr("Image"))
        self.hint = ClampedLabel(look="quiet")
        self._sharpen_timer = QTimer(self, singleShot=True, interval=_MS_BEFORE_SHARPENING)
        self._sharpen_timer.timeout.connect(self._sharpen_if_blurred)
        view.zoomed.connect(self._sharpen_timer.start)
        self.setFocusProxy(view)

    def step(self, steps: int) -> None:
        self._direction = 1 if steps > 0 else -1
        if 0 <= self.position + steps < self.count:
            self.go_to(self.position + steps)

    def go_to(self, position: int) -> None:
        self.position = position
        self.counter.setText(tr("{done:,} of {total:,}", done=position + 1, total=self.count))
        self.previous_button.setEnabled(position > 0)
        self.next_button.setEnabled(position < self.count - 1)
        self._show_position()

    def close_page(self) -> None:
        if self.is_open:
            self.is_open = False
            self._let_go()
            self.closed.emit(self.position)

    def event(self, event: QEvent) -> bool:
        """Keep the page's keys from the menus, which use some of them for the grid."""
        is_override = event.type() == QEvent.Type.ShortcutOverride
        if is_override and isinstance(event, QKeyEvent) and self._binding_of(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        binding = self._binding_of(event)
        if binding is None:
            super().keyPressEvent(event)
        elif not (event.isAutoRepeat() and self._ignores_repeat(binding)):
            self._commands()[binding]()

    def _begin(self, count: int, position: int) -> None:
        self.is_open = True
        self.count = count
        self._direction = 1
        if count:
            self.go_to(min(max(position, 0), count - 1))
            self.setFocus()
        else:
            self.close_page()

    def _top_row(self, *tools: Item) -> QBoxLayout:
        steppers = (self.back_button, self.previous_button, self.next_button)
        zoom_buttons = self._view.zoom_buttons()
        for zoom_button, binding in zip(zoom_buttons, (keys.ZOOM_OUT, keys.ZOOM_IN, keys.FIT), strict=True):
            zoom_button.setToolTip(tooltip(keys.with_keys(binding)))
        keep_focus_on_click(*steppers, *zoom_buttons)
        return row(*steppers, self.counter, (self.name, 1), *tools, *zoom_buttons)

    def _commands(self) -> Commands:
        return {
            keys.PREVIOUS: lambda: self.step(-1),
            keys.NEXT: lambda: self.step(1),
            keys.ZOOM_IN: lambda: self._view.zoom(1),
            keys.ZOOM_OUT: lambda: self._view.zoom(-1),
            keys.FIT: self._view.fit,
            keys.ESCAPE: self.close_page,
        }

    def _binding_of(self, event: QKeyEvent) -> Binding | None:
        if not self.is_open:
            return None
        return next((binding for binding in self._commands() if keys.is_pressed(binding, event)), None)

    def _ignores_repeat(self, binding: Binding) -> bool:
        """A key that is held down steps only as fast as the images load, so that each is seen."""
        steps = {keys.NEXT: 1, keys.ACCEPT: 1, keys.PREVIOUS: -1, keys.ACCEPT_AND_BACK: -1}.get(binding)
        if steps is None:
            return binding not in (keys.ZOOM_IN, keys.ZOOM_OUT, keys.UNDO, keys.REDO, *keys.NUDGES)
        return not (0 <= self.position + steps < self.count and self._is_loaded(self.position + steps))

    def _positions_to_load(self) -> list[int]:
        positions = [self.position + offset * self._direction for offset in _NEIGHBOURS]
        return [position for position in positions if 0 <= position < self.count]

    def _side_to_load(self) -> int:
        """The longest side at which an image fills the window. The view itself may not be laid out yet."""
        longest = max(self.window().width(), self.window().height())
        return min(round(longest * self.devicePixelRatioF()), _MAX_LOADED_SIDE_PX)

    def _sharpen_if_blurred(self) -> None:
        """Load more of an image's pixels once it is shown larger than it was loaded."""
        image = self._view.image
        if self.is_open and image and self._view.frame.width() * self.devicePixelRatioF() > image.width() + 1:
            longest, shortest = sorted(image.size().toTuple(), reverse=True)
            self._sharpen(round(math.sqrt(_MAX_SHARP_PIXELS * longest / shortest)))

    def _show_position(self) -> None:
        raise NotImplementedError

    def _is_loaded(self, position: int) -> bool:
        raise NotImplementedError

    def _sharpen(self, max_side: int) -> None:
        """Load the image on show again with this longest side, unless that would add nothing."""
        raise NotImplementedError

    def _let_go(self) -> None:
        """Free the images."""
        raise NotImplementedError
