"""Turning the cells of a table's row into labels."""

import csv
import re
from pathlib import Path

from ...model.label_row import LabelRow
from ...model.language import tr_lazy
from ...model.sample import Box
from ..context import ParseContext
from ..label_map import MAX_CLASS_ID
from ..listing import files_in
from ..splits import split_name
from ..text import unreadable
from ..values import BadValue, parse_dimension
from .box_convention import split_box_cells
from .columns import BOX_ROLES, FLAG_VALUES, Columns
from .table_structure import TableStructure

_OPEN_IMAGES_CLASS_FILE = re.compile(r"class.descriptions.*\.csv")
_LIST_PUNCTUATION = "[]'\" "  # Around the classes in a cell such as ['cat', 'dog'].


class RowParser:
    """Parses the rows of one table. Making it sets the context's task, and raises StudioError if columns are missing."""

    def __init__(self, context: ParseContext, path: Path, structure: TableStructure) -> None:
        columns = structure.columns
        image_index = columns.first_index("image")
        has_partial_box = columns.with_role(*BOX_ROLES) and not columns.box()
        if image_index is None or has_partial_box:
            message = tr_lazy("A table needs an image column, and a box all four numbers. Name the columns' roles.")
            raise unreadable(path, message)

        self._context = context
        self._column_count = len(columns.all)
        self._parse_number = structure.numbers.parse
        self._box_format = structure.box_format
        self._fractions = structure.box_units == "fractions"
        separators = re.escape(structure.class_separators)
        self._class_separator = re.compile(f"[{separators}]") if separators else None

        self._image_index = image_index
        self._split_index = columns.first_index("split")
        self._width_index = columns.first_index("width")
        self._height_index = columns.first_index("height")
        self._class_id_index = columns.first_index("id")
        self._difficult_index = columns.first_index("difficult")
        self._crowd_index = columns.first_index("crowd")
        self._box_indices = [column.index for column in columns.box()]
        self._class_indices = [column.index for column in columns.with_role("class")]
        self._one_hot_classes = {
            column.index: column.title or str(column.index) for column in columns.with_role("onehot")
        }

        is_open_images = "LabelName" in structure.header.titles
        self._confidence_index = columns.first_index("confidence") if is_open_images else None
        self._name_by_code = _read_open_images_classes(context, path) if is_open_images else {}

        self._text_index: int | None = None  # Set only for OCR.
        self._default_class = ""
        self._choose_task(path, columns)
        context.declare_classes({name: class_id for class_id, name in enumerate(self._one_hot_classes.values())})

    def _choose_task(self, path: Path, columns: Columns) -> None:
        context = self._context
        text_index = columns.first_index("text")
        if self._box_indices:
            context.task = "detection"
            if not self._class_indices:
                self._default_class = "object" if text_index is None else "text"
                message = tr_lazy("No column holds a class, so every box is called “{name}”.", name=self._default_class)
                context.note("guess-uncertain", message, path)
            return
        has_classes = self._class_indices or self._one_hot_classes
        if context.options.task == "ocr" or not has_classes:
            self._text_index = columns.first_index("class") if text_index is None else text_index
        elif text_index is not None and not context.options.task:
            context.note("guess-uncertain", tr_lazy("There is also a text column. To write it, choose OCR."), path)
        context.task = "classification" if self._text_index is None else "ocr"

    def add_cells(self, row: LabelRow, cells: list[str]) -> None:
        """Fill a row from its cells. Raises one of the MALFORMED_ERRORS if they make no sense."""
        column_count = self._column_count
        if len(cells) < column_count:
            cells = cells + [""] * (column_count - len(cells))
        row.name = cells[self._image_index]
        if len(cells) > column_count and any(cells[column_count:]):
            message = tr_lazy(
                "The row has {count} cells instead of {width}. Is a separator unquoted?",
                count=len(cells),
                width=column_count,
            )
            raise BadValue(message)
        if self._split_index is not None:
            row.split = split_name(cells[self._split_index])
        if self._width_index is not None and self._height_index is not None and cells[self._width_index]:
            width = parse_dimension(cells[self._width_index], self._parse_number)
            height = parse_dimension(cells[self._height_index], self._parse_number)
            row.declared_size = (width, height)

        if self._text_index is not None:
            row.text = cells[self._text_index]
        elif self._confidence_index is not None and cells[self._confidence_index] == "0":
            row.note("row-ignored", tr_lazy("Confidence 0 says that the class is absent."))
        elif self._box_indices:
            self._add_box(row, cells)
        else:
            row.classes = tuple(self._class_names(cells))
            if len(row.classes) > 1:
                self._context.multi_label = True

    def _class_names(self, cells: list[str]) -> list[str]:
        names = [cells[index] for index in self._class_indices if cells[index]]
        if self._class_separator:
            names = _split_class_cells(names, self._class_separator)
        for index, name in self._one_hot_classes.items():
            is_set = FLAG_VALUES.get(cells[index].lower())
            if is_set is None:
                raise BadValue(tr_lazy("“{value}” under “{title}” is neither 0 nor 1.", value=cells[index], title=name))
            if is_set:
                names.append(name)
        if self._name_by_code:
            names = [self._name_by_code.get(name, name) for name in names]
        if self._class_id_index is not None and len(names) == 1 and names[0] not in self._context.own_ids:
            class_id = cells[self._class_id_index]
            if class_id.isdecimal() and int(class_id) <= MAX_CLASS_ID:  # Else the class gets the next free id.
                self._context.declare_classes({names[0]: int(class_id)})
        return names

    def _add_box(self, row: LabelRow, cells: list[str]) -> None:
        number_texts = split_box_cells([cells[index] for index in self._box_indices])
        class_names = self._class_names(cells)
        if not class_names and not any(number_texts):
            return  # An image with nothing in it.
        numbers = map(self._parse_number, number_texts)
        if self._box_format == "corners":
            xmin, ymin, xmax, ymax = numbers
        else:
            xmin, ymin, width, height = numbers
            if self._box_format == "center":
                xmin -= width / 2
                ymin -= height / 2
            xmax = xmin + width
            ymax = ymin + height
        difficult = None if self._difficult_index is None else FLAG_VALUES.get(cells[self._difficult_index].lower())
        is_crowd = None if self._crowd_index is None else FLAG_VALUES.get(cells[self._crowd_index].lower())
        box = Box(
            xmin=xmin,
            ymin=ymin,
            xmax=xmax,
            ymax=ymax,
            name=class_names[0] if class_names else self._default_class,
            line=row.line,
            difficult=difficult,
            is_crowd=is_crowd,
        )
        row.boxes = (box,)
        row.fractions = self._fractions


def _split_class_cells(cells: list[str], separator: re.Pattern[str]) -> list[str]:
    names = []
    for cell in cells:
        for part in separator.split(cell):
            name = part.strip(_LIST_PUNCTUATION)
            if name:
                names.append(name)
    return names


def _read_open_images_classes(context: ParseContext, table_path: Path) -> dict[str, str]:
    """The class name of each code such as /m/01yrx, from the file beside the table. Empty if there is none."""
    for path in files_in(table_path.parent):
        if _OPEN_IMAGES_CLASS_FILE.search(path.name):
            rows = csv.reader(text for _, text in context.lines(path))
            return {cells[0]: cells[1].strip() for cells in rows if len(cells) > 1}
    return {}
