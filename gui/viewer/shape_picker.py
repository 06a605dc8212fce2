"""Other shapes for raw pixels, offered as images."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QGridLayout, QLineEdit, QSizePolicy, QToolButton, QWidget

from ...core.model.language import tr
from ..background import Background
from ..widgets.controls import CAPTION_SPACING, column, label, named, row, switch, tab_through
from ..widgets.thumbnails import to_qimage

if TYPE_CHECKING:
    from ...core.workspace.viewer.record_view import RecordView
    from ...core.workspace.viewer.shape_guesses import DrawnShape, ShapeGuesses

_ICON_SIDE_PX = 44
_DRAWN_SIDE_PX = 3 * _ICON_SIDE_PX  # Sharp on a dense screen too.
_BUTTON_PADDING_PX = 12
_BUTTONS_PER_ROW = 3
_CAPTION_LINES = 2


class ShapePicker(QWidget):
    """A button for each likely shape, and a field for any other. It is hidden unless a record has raw pixels.

    `chosen` has a shape as --raw-shape takes it, or "" to guess again.
    """

    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._with_colours_swapped: str | None = None
        self._guesser = Background(self)
        self._guesser.ready.connect(lambda _key, guesses: self._show(guesses))
        self.buttons: list[QToolButton] = []
        self._button_grid = QGridLayout()
        self._button_grid.setSpacing(CAPTION_SPACING)
        self.bgr = switch(
            "BGR",
            lambda _: self.chosen.emit(self._with_colours_swapped),
            tr("OpenCV stores blue first. Tick this if red and blue look swapped."),
        )
        self.typed = named(
            QLineEdit(), tr("Raw shape"), tr("Height x width x channels, such as 227x227x3. Empty guesses again.")
        )
        self.typed.setPlaceholderText("HxWxC")
        self.typed.returnPressed.connect(lambda: self.chosen.emit(self.typed.text().strip()))
        self.setLayout(column(row(label(tr("Raw shape"), "strong"), (self.typed, 1), self.bgr), self._button_grid))
        self.hide()

    def offer_for(self, record: RecordView | None) -> None:
        """Show the shapes that fit a record's raw pixels once they are drawn, or hide if it has none."""
        self._guesser.forget()
        if record and record.has_raw_pixels:
            self._guesser.replace(partial(record.shape_guesses, _DRAWN_SIDE_PX))
        else:
            self.hide()

    def _show(self, guesses: ShapeGuesses) -> None:
        for old_button in self.buttons:
            old_button.hide()
            old_button.deleteLater()
        self.buttons = [self._shape_button(drawn, drawn.shape == guesses.current) for drawn in guesses.drawn]
        for number, new_button in enumerate(self.buttons):
            self._button_grid.addWidget(new_button, *divmod(number, _BUTTONS_PER_ROW))
        tab_through(self.bgr, *self.buttons)
        self._with_colours_swapped = guesses.with_colours_swapped
        self.bgr.setChecked(guesses.is_bgr)
        self.bgr.setEnabled(guesses.with_colours_swapped is not None)
        self.typed.setText(guesses.current)
        self.typed.setCursorPosition(0)  # Of a shape that is too long, the start says most.
        self.show()

    def _shape_button(self, drawn: DrawnShape, is_current: bool) -> QToolButton:
        image = to_qimage(drawn.image).scaled(_DRAWN_SIDE_PX, _DRAWN_SIDE_PX, Qt.AspectRatioMode.KeepAspectRatio)
        shape_button = named(QToolButton(), drawn.shape, tr("Draw the pixels as {shape}.", shape=drawn.shape))
        shape_button.setText(drawn.caption)
        shape_button.setIcon(QIcon(QPixmap.fromImage(image)))
        shape_button.setIconSize(QSize(_ICON_SIDE_PX, _ICON_SIDE_PX))
        shape_button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        shape_button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        # The style sheet would let it be squeezed to one line.
        shape_button.setFixedHeight(_ICON_SIDE_PX + _CAPTION_LINES * self.fontMetrics().height() + _BUTTON_PADDING_PX)
        shape_button.setCheckable(True)
        shape_button.setChecked(is_current)
        shape_button.clicked.connect(lambda: self.chosen.emit(drawn.shape))
        return shape_button
