"""Turning the cells of a table's row into labels."""

import csv
import re
from collections.abc import Callable, Sequence
from itertools import compress
from operator import itemgetter
from pathlib import Path

from ...model.label_row import LabelRow
from ...model.language import tr_lazy
from ...model.problem import MAX_QUOTED_CHARACTERS
from ...model.sample import DEFAULT_CLASS, Box
from ...model.stage_options import ReadOptions
from ..context import ParseContext
from ..label_map import MAX_CLASS_ID
from ..listing import files_in
from ..rows import add_bounding_box
from ..splits import split_name
from ..text import unreadable
from ..values import BadValue, parse_dimension
from .box_convention import are_fractions, split_box_cells
from .class_lists import separators_in, split_classes
from .columns import BOX_ROLES, FLAG_VALUES, SIGN_VALUES, Columns, boxes_in
from .table_readings import PLURAL_TITLES
from .table_sample import TableSample
from .value_rows import table_value_parser

_OPEN_IMAGES_CLASS_FILE = re.compile(r"class.descriptions.*\.csv")
_BOX_NUMBERS = len(BOX_ROLES)
_ZERO = re.compile(r"0+([.,]0*)?|false|no", re.IGNORECASE)


class RowParser:
    """Parses the rows of one table. Making it sets the context's task, and raises StudioError if columns are missing.

    It gets each column's index from `Columns.use`, so the columns that it does not read are known.
    """

    def __init__(self, context: ParseContext, options: ReadOptions, table: TableSample) -> None:
        columns = table.columns
        named = table.named_columns([*context.kept.names, *options.target_columns])
        self._named_indices = dict(zip(named, columns.use(list(named.values())), strict=True))
        image_index = columns.use_first("image")
        has_partial_box = columns.has(*BOX_ROLES) and not columns.box()
        if image_index is None or has_partial_box or len(columns.with_role("point")) % 2:
            message = tr_lazy("A table needs an image column, and a box all four numbers. Name the columns' roles.")
            raise unreadable(table.path, message)
        self._context = context
        self._column_count = len(columns.all)
        self._parse_number = table.numbers.parse
        self._image_index = image_index
        self._split_index = columns.use_first("split")
        self._width_index = columns.use_first("width")
        self._height_index = columns.use_first("height")

        self._box_indices: list[int] = []
        self._text_index: int | None = None
        self._add_values: Callable[[LabelRow, list[str]], None] | None = None
        self._class_indices: list[int] = []
        self._class_separator: re.Pattern[str] | None = None
        self._confidence_index: int | None = None
        has_classes = columns.has("class", "onehot")
        has_boxes = columns.box() or columns.has("point")
        if options.task == "regression" or (columns.has("value") and not options.task):
            self._add_values = table_value_parser(context, table)
        elif has_boxes and not (options.task == "classification" and has_classes):
            context.task = "detection"
            self._prepare_classes(table)
            self._prepare_boxes(options, table)
        elif columns.has("text", "class") and (options.task == "ocr" or not has_classes):
            context.task = "ocr"
            self._text_index = columns.use_first("text" if columns.has("text") else "class")
        else:
            context.task = "classification"
            self._prepare_classes(table)
            self._class_separator = _class_separator(columns, options.multi_label)
            if columns.has("text") and not options.task:
                message = tr_lazy("There is also a text column. To write it, choose OCR.")
                context.note("guess-uncertain", message, table.path)

        unused = columns.unused()
        self._unused_names = tuple(column.name for column in unused)
        # The image's cell comes last, so that the result is a tuple however few the columns are.
        self._unused_cells = itemgetter(*(column.index for column in unused), image_index)

    def _prepare_classes(self, table: TableSample) -> None:
        columns = table.columns
        class_columns = columns.with_role("class")
        has_boxes = self._context.task == "detection"
        self._class_indices = columns.use(class_columns[:1] if has_boxes else class_columns)  # A box has one class.
        self._class_id_index = columns.use_first("id")
        self._confidence_index = columns.use_first("confidence")
        one_hot_columns = columns.with_role("onehot")
        one_hot_names = [column.title or str(column.index) for column in one_hot_columns]
        self._one_hot_classes = dict(zip(columns.use(one_hot_columns), one_hot_names, strict=True))
        are_signs = all(column.holds_signs() for column in one_hot_columns)
        self._one_hot_values = FLAG_VALUES | SIGN_VALUES if are_signs else FLAG_VALUES
        self._context.declare_classes({name: class_id for class_id, name in enumerate(one_hot_names)})
        is_open_images = "LabelName" in table.header.titles
        self._name_by_code = _read_open_images_classes(self._context, table.path) if is_open_images else {}

    def _prepare_boxes(self, options: ReadOptions, table: TableSample) -> None:
        context = self._context
        columns = table.columns
        box_columns = columns.box() or columns.with_role("point")
        self._box_indices = columns.use(box_columns)
        self._difficult_index = columns.use_first("difficult")
        self._crowd_index = columns.use_first("crowd")
        self._box_format = (options.box_format or "corners") if columns.box() else "polygon"
        first_boxes = boxes_in(box_columns[:_BOX_NUMBERS], table.numbers)
        units = options.box_units or ("fractions" if are_fractions(first_boxes) else "pixels")
        self._fractions = units == "fractions"
        context.settings["box_format"] = self._box_format
        context.settings["box_units"] = units
        self._default_class = ""
        if not columns.has("class", "onehot"):
            self._default_class = "text" if columns.has("text") else DEFAULT_CLASS
            message = tr_lazy("No column holds a class, so every box is called “{name}”.", name=self._default_class)
            context.note("guess-uncertain", message, table.path)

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
        if self._unused_names:
            unused_cells = self._unused_cells(cells)
            row.unused = self._unused_names if all(unused_cells) else tuple(compress(self._unused_names, unused_cells))
        if self._named_indices:
            self._context.kept.fill(row, {name: cells[index] for name, index in self._named_indices.items()})
        if self._split_index is not None:
            row.split = split_name(cells[self._split_index])
        if self._width_index is not None and self._height_index is not None and cells[self._width_index]:
            width = parse_dimension(cells[self._width_index], self._parse_number)
            height = parse_dimension(cells[self._height_index], self._parse_number)
            row.declared_size = (width, height)

        if self._text_index is not None:
            row.text = cells[self._text_index]
        elif self._add_values:
            self._add_values(row, cells)
        elif self._confidence_index is not None and _ZERO.fullmatch(cells[self._confidence_index]):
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
            names = split_classes(names, self._class_separator)
        for index, name in self._one_hot_classes.items():
            is_set = self._one_hot_values.get(cells[index].lower())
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
        class_name = class_names[0] if class_names else self._default_class
        row.fractions = self._fractions
        if self._box_format == "polygon":
            numbers = map(self._parse_number, number_texts)
            add_bounding_box(row, tr_lazy("polygon"), zip(numbers, numbers, strict=True), class_name)
        elif len(number_texts) == _BOX_NUMBERS:
            row.boxes = (self._parse_box(number_texts, class_name, row, cells),)
        elif len(number_texts) % _BOX_NUMBERS:
            value = " ".join(number_texts)[:MAX_QUOTED_CHARACTERS]
            raise BadValue(tr_lazy("A box has four numbers, and this is “{value}”.", value=value))
        else:
            starts = range(0, len(number_texts), _BOX_NUMBERS)
            groups = [number_texts[start : start + _BOX_NUMBERS] for start in starts]
            row.boxes = tuple(self._parse_box(group, class_name, row, cells) for group in groups)

    def _parse_box(self, number_texts: Sequence[str], class_name: str, row: LabelRow, cells: list[str]) -> Box:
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
        return Box(
            xmin=xmin,
            ymin=ymin,
            xmax=xmax,
            ymax=ymax,
            name=class_name,
            line=row.line,
            difficult=difficult,
            is_crowd=is_crowd,
        )


def _class_separator(columns: Columns, multi_label: bool) -> re.Pattern[str] | None:
    """What parts several classes in one cell, if the title or the job says that there are several."""
    class_columns = columns.with_role("class")
    if not class_columns or not (multi_label or class_columns[0].normalised_title in PLURAL_TITLES):
        return None
    separators = separators_in(class_columns[0].cells)
    if multi_label and not separators:
        # Where images come on several rows or classes in several columns, a space is part of a name.
        images_repeat = any(column.has_repeats() for column in columns.with_role("image"))
        if len(class_columns) == 1 and not images_repeat:
            separators = " "
    return re.compile(f"[{re.escape(separators)}]") if separators else None


def _read_open_images_classes(context: ParseContext, table_path: Path) -> dict[str, str]:
    """The class name of each code such as /m/01yrx, from the file beside the table. Empty if there is none."""
    for path in files_in(table_path.parent):
        if _OPEN_IMAGES_CLASS_FILE.search(path.name):
            rows = csv.reader(text for _, text in context.lines(path))
            return {cells[0]: cells[1].strip() for cells in rows if len(cells) > 1}
    return {}
