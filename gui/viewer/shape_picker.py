"""Other shapes for raw pixels, offered as images."""

from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QImage, QPixmap
from PySide6.QtWidgets import QLineEdit, QToolButton, QWidget

from ...core.model.language import tr
from ..background import Background
from ..widgets.controls import label, named, row, switch, tab_through
from ..widgets.thumbnails import to_qimage

if TYPE_CHECKING:
    from ...core.recordset.record import Record

_OFFERED = 6
_SIDE = 44


def _candidates(record: "Record") -> tuple[Any, list[tuple[Any, QImage]]]:
    from ...core.images.raw import draw_raw, guess_shapes

    stored = record.image.stored
    current = record.image.drawn_shape()
    stated = record.image.stated_shape()
    shapes = (
        [stated]
        if stated
        else list(record.schema.guessed_shapes or guess_shapes([stored.data], stored.dtype))[:_OFFERED]
    )
    shapes = [shape._replace(bgr=bool(current and current.bgr)) for shape in shapes]
    images = []
    for shape in dict.fromkeys([*shapes, *filter(None, [current])]):
        image = draw_raw(stored.data, shape)
        image.thumbnail((3 * _SIDE, 3 * _SIDE))
        images.append((shape, to_qimage(image)))
    return current, images


class ShapePicker(QWidget):
    """`chosen` has a shape as --raw-shape takes it, or "" to guess again."""

    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._current: Any = None
        self._images, self._drawing = row(), Background(self)
        self._drawing.ready.connect(lambda _, found: self._show(*found))
        self.buttons: list[QToolButton] = []
        self.bgr = switch(
            "BGR",
            self._swap_colours,
            tr("OpenCV stores blue first. Tick this if red and blue look swapped."),
        )
        self.typed = named(
            QLineEdit(), tr("Raw shape"), tr("Height x width x channels, such as 227x227x3. Empty guesses again.")
        )
        self.typed.setPlaceholderText("HxWxC")
        self.typed.setFixedWidth(130)
        self.typed.returnPressed.connect(lambda: self.chosen.emit(self.typed.text().strip()))
        self.setLayout(row(label(tr("Raw shape"), "strong"), self._images, None, self.bgr, self.typed))
        self.setFixedHeight(_SIDE + 14)  # The style sheet lets buttons be squeezed to one line.
        self.hide()

    def _swap_colours(self, bgr: bool) -> None:
        self.chosen.emit(str(self._current._replace(bgr=bgr)))

    def offer_for(self, record: "Record | None") -> None:
        self._drawing.forget()
        if record and record.image.stored.form == "raw":
            self._drawing.replace(partial(_candidates, record))
        else:
            self.hide()

    def _show(self, current: Any, images: list[tuple[Any, QImage]]) -> None:
        for old in self.buttons:
            old.hide()
            old.deleteLater()
        self._current, self.buttons = current, []
        for shape, image in images:
            choice = named(QToolButton(), str(shape), tr("Draw the pixels as {shape}.", shape=shape))
            choice.setText(f"{shape.height}×{shape.width}\n×{shape.channels}" + " CHW" * shape.planar)
            choice.setIcon(
                QIcon(QPixmap.fromImage(image.scaled(3 * _SIDE, 3 * _SIDE, Qt.AspectRatioMode.KeepAspectRatio)))
            )
            choice.setIconSize(QSize(_SIDE, _SIDE))
            choice.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            choice.setCheckable(True)
            choice.setChecked(shape == current)
            choice.clicked.connect(lambda _=False, shape=shape: self.chosen.emit(str(shape)))
            self._images.addWidget(choice)
            self.buttons.append(choice)
        tab_through(self.bgr, *self.buttons, self.bgr)
        self.bgr.setChecked(bool(current and current.bgr))
        self.bgr.setEnabled(bool(current and current.channels > 1))
        self.typed.setText(str(current or ""))
        self.show()
