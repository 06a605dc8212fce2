"""The side panel for detection: the list of an image's boxes, and the corners of the selected one."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QDoubleSpinBox, QGridLayout, QWidget

from ...core.model.language import N_, tr
from ...core.workspace.convert import box_geometry
from ...core.workspace.convert.open_image import OpenImage
from ..widgets.controls import button, column, label, named, row, tool
from ..widgets.notices import OrHint
from . import keys
from .box_table import BoxTable, without_zeros
from .stepping_page import keep_focus_on_click

_COORDINATES = ("xmin", "ymin", "xmax", "ymax")
_MAX_COORDINATE = 1e7
_DECIMALS = 2


class _Coordinate(QDoubleSpinBox):
    """A number of pixels, without needless zeros."""

    def __init__(self, name: str) -> None:
        super().__init__(decimals=_DECIMALS, minimum=-_MAX_COORDINATE, maximum=_MAX_COORDINATE)
        self.setKeyboardTracking(False)
        named(self, name)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 10))

    def textFromValue(self, value: float) -> str:
        return without_zeros(value, _DECIMALS).replace(".", self.locale().decimalPoint()) if self.isEnabled() else ""

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # The wheel zooms, and must not change a box when the mouse has strayed here.

    def show_value(self, value: float | None) -> None:
        """None blanks and disables the field. What is being typed stays, unless the value has changed."""
        if self.isEnabled() != (value is not None) or round(value or 0, _DECIMALS) != self.value():
            self.blockSignals(True)
            self.setEnabled(value is not None)
            self.setValue(value or 0)
            self.blockSignals(False)


class ObjectsPanel(QWidget):
    """The controls below the list act on the selected boxes."""

    class_asked = Signal()

    def __init__(self, image: OpenImage) -> None:
        super().__init__()
        self._image = image
        self._title = label(look="strong")
        self.table = BoxTable(image)
        self.table.doubleClicked.connect(self.class_asked)
        self._pane = OrHint(self.table, "")
        self.coordinates = [_Coordinate(name) for name in _COORDINATES]
        grid = QGridLayout()
        for which, (name, field) in enumerate(zip(_COORDINATES, self.coordinates, strict=True)):
            field.valueChanged.connect(partial(self._set_coordinate, which))
            grid.addWidget(label(name, "quiet"), which // 2, which % 2 * 2)
            grid.addWidget(field, which // 2, which % 2 * 2 + 1)
            grid.setColumnStretch(which % 2 * 2 + 1, 1)
        self.class_button = button(tr("Change class…"), self.class_asked.emit, keys.with_keys(keys.CHANGE_CLASS))
        self.mend_button = button(tr("Fix"), image.mend, tr("Bring the selected boxes into the image, with an area."))
        self.duplicate_button = tool("copy", keys.with_keys(keys.DUPLICATE), image.duplicate)
        self.delete_button = tool("bin", keys.with_keys(keys.DELETE), image.delete)
        self.empty_button = button(
            tr("Mark as having no objects"), image.mark_empty, tr("Write this image as an example of background.")
        )
        buttons = (self.class_button, self.mend_button, self.duplicate_button, self.delete_button)
        keep_focus_on_click(self.empty_button, *buttons)
        button_row = row((self.class_button, 1), *buttons[1:])
        self.setLayout(column(self._title, (self._pane, 1), self.empty_button, grid, button_row))
        image.changed.connect(self._follow)

    def finish_typing(self) -> None:
        for field in self.coordinates:
            if field.hasFocus():
                field.interpretText()

    def _follow(self) -> None:
        image = self._image
        boxes = image.sample.boxes
        self._title.setText(tr("Objects ({count:,})", count=len(boxes)) if image.is_loaded else tr("Objects"))
        self._pane.show_content(bool(boxes) or not image.is_loaded, tr("No objects. Press W to draw a box."))

        is_one = len(image.selected) == 1 and image.can_shape
        for which, field in enumerate(self.coordinates):
            field.show_value(boxes[image.selected[0]].corners[which] if is_one else None)
        has_selection = bool(image.selected) and image.can_edit
        self.class_button.setEnabled(has_selection)
        self.delete_button.setEnabled(has_selection)
        self.duplicate_button.setEnabled(has_selection and image.can_shape)
        self.mend_button.setEnabled(image.can_mend)
        self.empty_button.setVisible(image.ref is not None and image.sample.status is None)
        self.empty_button.setEnabled(image.can_edit and image.is_loaded)

    def _set_coordinate(self, which: int, value: float) -> None:
        image = self._image
        if len(image.selected) == 1:
            position = image.selected[0]
            corners = box_geometry.with_coordinate(image.corners[position], which, value, image.sample.size)
            image.reshape({position: corners}, N_("Resize a box"))
        self._follow()  # The field shows the value that was taken, which may not be the typed one.
