"""Tables with a row per image or per box: CSV, TSV and workbooks, Open Images and VoTT among them."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from ...model.language import tr_lazy
from ...model.sample import Box
from ..context import LabelFormat, ParseContext, Row, Source
from ..documents import BadValue, side
from ..label_map import MAX_CLASS_ID
from ..listing import files_in
from ..splits import split_name
from ..text import unreadable
from .box_convention import box_texts
from .cells import WORKBOOKS, read_cells
from .columns import BOX_ROLES, MARKS, Columns

_SAMPLE_ROWS = 1000


def _sniff(path: Path, head: str) -> bool:
    return path.suffix.lower() in (*WORKBOOKS, ".csv") or ("\0" not in head and head.lstrip()[:1] not in ("<", "{", ""))


def _open_images_names(context: ParseContext, path: Path) -> dict[str, str]:
    for file in files_in(path.parent):
        if re.search(r"class.descriptions.*\.csv", file.name):
            rows = csv.reader(text for _, text in context.lines(file))
            return {row[0]: row[1].strip() for row in rows if len(row) > 1}
    return {}


class _RowReader:
    def __init__(self, context: ParseContext, path: Path, columns: Columns) -> None:
        self._columns, self._context = columns, context
        self._at = at = {column.role: column.place for column in reversed(columns.all)}
        if "image" not in at or (columns.having(*BOX_ROLES) and not columns.box):
            message = tr_lazy("A table needs an image column, and a box all four numbers. Name the columns' roles.")
            raise unreadable(path, message)
        self._box_places = [column.place for column in columns.box]
        self._class_places = [column.place for column in columns.having("class")]
        self._onehot = {column.place: column.title or str(column.place) for column in columns.having("onehot")}
        self._class_marks = re.compile(f"[{re.escape(columns.class_marks)}]") if columns.class_marks else None
        self._is_open_images = "LabelName" in columns.header.titles
        self._descriptions = _open_images_names(context, path) if self._is_open_images else {}
        self._only_class, self._text_place = "", None
        if columns.box:
            if not self._class_places:
                self._only_class = "text" if "text" in at else "object"
                message = tr_lazy("No column holds a class, so every box is called “{name}”.", name=self._only_class)
                context.note("guess-uncertain", message, path)
        elif context.options.task == "ocr" or not (self._class_places or self._onehot):
            self._text_place = at.get("text", at.get("class"))
        elif "text" in at and not context.options.task:
            context.note("guess-uncertain", tr_lazy("There is also a text column. To write it, choose OCR."), path)
        context.task = "detection" if columns.box else "classification" if self._text_place is None else "ocr"
        context.declare_classes({title: place for place, title in enumerate(self._onehot.values())})

    def fill(self, row: Row, cells: list[str]) -> None:
        at, width = self._at, len(self._columns.all)
        if len(cells) < width:
            cells = cells + [""] * (width - len(cells))
        row.name = cells[at["image"]]
        if len(cells) > width and any(cells[width:]):
            message = tr_lazy(
                "The row has {count} cells instead of {width}. Is a separator unquoted?", count=len(cells), width=width
            )
            raise BadValue(message)
        if "split" in at:
            row.split = split_name(cells[at["split"]])
        if "width" in at and "height" in at and cells[at["width"]]:
            row.declared_size = self._side(cells[at["width"]]), self._side(cells[at["height"]])
        if self._text_place is not None:
            row.text = cells[self._text_place]
        elif self._is_open_images and "confidence" in at and cells[at["confidence"]] == "0":
            row.note("row-ignored", tr_lazy("Confidence 0 says that the class is absent."))
        elif self._box_places:
            self._add_box(row, cells)
        else:
            row.classes = tuple(self._classes(cells))
            self._context.multi_label |= len(row.classes) > 1

    def _side(self, cell: str) -> int:
        return side(cell, self._columns.numerals.read)

    def _classes(self, cells: list[str]) -> list[str]:
        names = [cells[place] for place in self._class_places if cells[place]]
        if self._class_marks:
            names = [name for cell in names for part in self._class_marks.split(cell) if (name := part.strip("[]'\" "))]
        for place, title in self._onehot.items():
            if (mark := MARKS.get(cells[place].lower())) is None:
                raise BadValue(
                    tr_lazy("“{value}” under “{title}” is neither 0 nor 1.", value=cells[place], title=title)
                )
            names += [title] * mark
        if self._descriptions:
            names = [self._descriptions.get(name, name) for name in names]
        if "id" in self._at and len(names) == 1 and names[0] not in self._context.own_ids:
            class_id = cells[self._at["id"]]
            if class_id.isdecimal() and int(class_id) <= MAX_CLASS_ID:  # Else the class gets the next free id.
                self._context.declare_classes({names[0]: int(class_id)})
        return names

    def _add_box(self, row: Row, cells: list[str]) -> None:
        columns, at = self._columns, self._at
        texts, names = box_texts([cells[place] for place in self._box_places]), self._classes(cells)
        if not names and not any(texts):
            return  # An image with nothing in it.
        x, y, across, down = map(columns.numerals.read, texts)
        if columns.box_format == "center":
            x, y = x - across / 2, y - down / 2
        if columns.box_format != "corners":
            across, down = x + across, y + down
        difficult = MARKS.get(cells[at["difficult"]].lower()) if "difficult" in at else None
        crowd = MARKS.get(cells[at["crowd"]].lower()) if "crowd" in at else None
        row.boxes = (
            Box(x, y, across, down, names[0] if names else self._only_class, None, row.line, difficult, crowd),
        )
        row.fractions = columns.box_units == "fractions"


def _tell_guesses(context: ParseContext, path: Path, columns: Columns) -> None:
    context.settings |= {"header_line": columns.header.line, "columns": tuple(column.role for column in columns.all)}
    if columns.box:
        context.settings |= {"box_format": columns.box_format, "box_units": columns.box_units}
    context.column_titles = [
        column.title if columns.header.titles else "".join(column.cells[:1]) for column in columns.all
    ]
    for doubt in columns.doubts:
        context.note("guess-uncertain", doubt, path, columns.header.line or None)


def _read(context: ParseContext, source: Source) -> Iterator[Row]:
    path, rows = source.path, read_cells(context, source.path)
    if not (sample := list(islice(rows, _SAMPLE_ROWS))):
        return
    columns = Columns(context, sample)
    _tell_guesses(context, path, columns)
    fill, header = _RowReader(context, path, columns).fill, columns.header
    for line, cells in chain(sample, rows):
        text = ", ".join(cells)
        is_comment = text[0] == "#" and not any(map(context.matcher.could_name_image, cells))
        if line >= header.first_line and cells != header.titles and not is_comment:
            yield Row(name="", line=line, source_text=text).filled(fill, cells)
        elif line != header.line:
            context.note("row-ignored", tr_lazy("A title or comment: {text}", text=text.strip(", ")[:80]), path, line)


FORMAT = LabelFormat("table", _sniff, _read)
