"""The side panel for detection: the list of an image's boxes, and the corners of the selected one."""

from functools import partial

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QPoint, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent
from PySide6.QtWidgets import QDoubleSpinBox, QGridLayout, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from ...core.model.causes import CAUSES
from ...core.model.language import N_, tr
from ...core.workspace.convert import box_geometry
from ...core.workspace.convert.editable import EditableBox
from ...core.workspace.convert.open_image import OpenImage
from ..widgets.controls import button, column, label, named, row, swatch, tool, tooltip
from ..widgets.notices import OrHint
from . import keys
from .stepping_page import keep_focus_on_click

_COORDINATES = ("xmin", "ymin", "xmax", "ymax")
_MAX_COORDINATE = 1e7
_DECIMALS = 2
_CLASS_COLUMN_PX = 120
_ROW_PADDING_PX = 8
_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Home, Qt.Key.Key_End, Qt.Key.Key_Space)
_Row = tuple[EditableBox, str, str | None]  # A box, its colour and its fault.


def _short(value: float, decimals: int) -> str:
    return f"{value:.{decimals}f}".rstrip("0").rstrip(".")


class _Coordinate(QDoubleSpinBox):
    """A number of pixels, without needless zeros."""

    def __init__(self, name: str) -> None:
        super().__init__(decimals=_DECIMALS, minimum=-_MAX_COORDINATE, maximum=_MAX_COORDINATE)
        self.setKeyboardTracking(False)
        named(self, name)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 10))

    def textFromValue(self, value: float) -> str:
        return _short(value, _DECIMALS).replace(".", self.locale().decimalPoint()) if self.isEnabled() else ""

    def show_value(self, value: float | None) -> None:
        """None blanks and disables the field. What is being typed stays, unless the value has changed."""
        if self.isEnabled() != (value is not None) or round(value or 0, _DECIMALS) != self.value():
            self.blockSignals(True)
            self.setEnabled(value is not None)
            self.setValue(value or 0)
            self.blockSignals(False)


class _BoxTable(QTableWidget):
    """A row for each box. Keys that do not move through the rows are left to the editor."""

    menu_asked = Signal(QPoint)

    def __init__(self) -> None:
        super().__init__(0, 2)
        named(self, tr("Objects"))
        self.horizontalHeader().hide()
        self.horizontalHeader().setStretchLastSection(True)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setColumnWidth(0, _CLASS_COLUMN_PX)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_box(self, position: int, box: EditableBox, colour: str, fault: str | None) -> None:
        lines = [", ".join(_short(value, 1) for value in box.corners)]
        if fault:
            lines.append(f"⚠ {tr(CAUSES[fault].title)}")
        name = QTableWidgetItem(swatch(colour), box.name or "?")
        for number, item in enumerate((name, QTableWidgetItem("\n".join(lines)))):
            item.setToolTip(tooltip("\n".join([box.name, *lines]).strip()))
            self.setItem(position, number, item)
        self.setRowHeight(position, len(lines) * self.fontMetrics().height() + _ROW_PADDING_PX)

    def selected_rows(self) -> tuple[int, ...]:
        return tuple(sorted(index.row() for index in self.selectionModel().selectedRows()))

    def select_rows(self, rows: tuple[int, ...]) -> None:
        selection = QItemSelection()
        for number in rows:
            selection.select(self.model().index(number, 0), self.model().index(number, 1))
        flags = QItemSelectionModel.SelectionFlag
        self.selectionModel().select(selection, flags.ClearAndSelect)
        if rows:
            self.selectionModel().setCurrentIndex(self.model().index(rows[-1], 0), flags.NoUpdate)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_asked.emit(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _LIST_KEYS:
            super().keyPressEvent(event)
            event.accept()  # At the last row too, where it would otherwise go on to nudge the box.
        else:
            event.ignore()


class ObjectsPanel(QWidget):
    """Lists the boxes with their faults. `picked` has the position of a box that the user selects here."""

    picked = Signal(int)
    class_asked = Signal()

    def __init__(self, image: OpenImage) -> None:
        super().__init__()
        self._image = image
        self._rows: list[_Row] = []
        self._is_following = False
        self._title = label(look="strong")
        self.table = _BoxTable()
        self.table.itemSelectionChanged.connect(self._select)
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

    def _follow(self) -> None:
        image = self._image
        boxes = image.sample.boxes
        self._is_following = True
        self._show_rows([(box, image.colours.of(box.name, box.id), image.fault_of(box)) for box in boxes])
        if self.table.selected_rows() != image.selected:
            self.table.select_rows(image.selected)
        self._is_following = False
        self._title.setText(tr("Objects ({count:,})", count=len(boxes)) if image.is_loaded else tr("Objects"))
        self._pane.show_content(bool(boxes) or not image.is_loaded, tr("No objects. Press W to draw a box."))

        is_one = len(image.selected) == 1 and image.can_shape
        for which, field in enumerate(self.coordinates):
            field.show_value(boxes[image.selected[0]].corners[which] if is_one else None)
        has_selection = bool(image.selected) and image.can_edit
        faults = [box_geometry.fault_of(boxes[position].corners, image.sample.size) for position in image.selected]
        self.class_button.setEnabled(has_selection)
        self.delete_button.setEnabled(has_selection)
        self.duplicate_button.setEnabled(has_selection and image.can_shape)
        self.mend_button.setEnabled(any(faults) and image.can_shape)
        self.empty_button.setVisible(image.ref is not None and image.sample.status is None)
        self.empty_button.setEnabled(image.can_edit and image.is_loaded)

    def _show_rows(self, rows: list[_Row]) -> None:
        """Only the rows that differ are made anew, since an image can have hundreds."""
        self.table.setRowCount(len(rows))
        for position, shown in enumerate(rows):
            if position >= len(self._rows) or self._rows[position] != shown:
                self.table.show_box(position, *shown)
        self._rows = rows

    def _select(self) -> None:
        if not self._is_following:
            rows = self.table.selected_rows()
            self._image.select(rows)
            if len(rows) == 1:
                self.picked.emit(rows[0])

    def _set_coordinate(self, which: int, value: float) -> None:
        image = self._image
        if len(image.selected) == 1:
            position = image.selected[0]
            corners = box_geometry.with_coordinate(image.corners[position], which, value, image.sample.size)
            image.reshape({position: corners}, N_("Resize a box"))
        self._follow()  # The field shows the value that was taken, which may not be the typed one.
