"""Tables with a row per image or per box: CSV, TSV and workbooks, Open Images and VoTT among them."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from ...model.language import tr
from ...model.sample import Box
from ..documents import BadValue, malformed, number, side
from ..listing import files_in, has_image_suffix
from ..reading import LabelFormat, Reading, Row, Source
from ..splits import split_name
from ..text import unreadable
from .cells import WORKBOOKS, Cells, read_cells
from .columns import MARKS, Columns, box_numbers, guess_columns

_SAMPLE_ROWS = 1000
_GROUPED = {mark: re.compile(rf"-?[1-9]\d{{0,2}}\{mark}\d{{3}}") for mark in ",."}


def _sniff(path: Path, head: str) -> bool:
    return path.suffix.lower() in (*WORKBOOKS, ".csv") or ("\0" not in head and head.lstrip()[:1] not in ("<", "{", ""))


def _open_images_names(reading: Reading, path: Path) -> dict[str, str]:
    for file in files_in(path.parent):
        if re.search(r"class.descriptions.*\.csv", file.name):
            rows = csv.reader(text for _, text in reading.lines(file))
            return {row[0]: row[1].strip() for row in rows if len(row) > 1}
    return {}


class _RowReader:
    def __init__(self, reading: Reading, path: Path, columns: Columns, sample: list[Cells]) -> None:
        self.columns, self.reading = columns, reading
        roles = columns.roles
        self.at = {role: place for place, role in reversed(list(enumerate(roles)))}
        self.class_columns = [place for place, role in enumerate(roles) if role == "class"]
        self.onehot = {
            place: (columns.titles[place:] or [str(place)])[0] for place, role in enumerate(roles) if role == "onehot"
        }
        self.box_columns = [self.at[role] for role in ("x1", "y1", "x2", "y2") if role in self.at]
        self.has_boxes = len(self.box_columns) == 4 or "box" in self.at
        if "image" not in self.at or len(self.box_columns) not in (0, 4):
            raise unreadable(
                path, tr("A table needs an image column, and a box all four numbers. Name the columns' roles.")
            )
        self.class_marks = re.compile(f"[{re.escape(columns.class_marks)}]") if columns.class_marks else None
        self.descriptions = _open_images_names(reading, path) if "LabelName" in columns.titles else {}
        self.unnamed_class = "" if self.class_columns or "id" in self.at else "text" if "text" in self.at else "object"
        # "1,234" is a fraction only where other numbers show that the comma is the decimal mark; so for the point.
        numbers = [cells[place] for _, cells in sample for place in self.box_columns if place < len(cells)]
        commas = any("," in cell and not _GROUPED[","].fullmatch(cell) for cell in numbers)
        points = any("." in cell and not _GROUPED["."].fullmatch(cell) for cell in numbers)
        self.ambiguous = _GROUPED[","] if not commas else None if points else _GROUPED["."]
        wants_text = reading.job.task == "ocr" or not (self.class_columns or self.onehot)
        self.text_column = self.at.get("text", self.at.get("class")) if wants_text and not self.has_boxes else None
        reading.task = "detection" if self.has_boxes else "classification" if self.text_column is None else "ocr"
        if "text" in self.at and self.class_columns and not self.has_boxes and not reading.job.task:
            reading.note("guess-uncertain", tr("There is also a text column. To write it, choose OCR."), path)
        reading.declare_classes({title: place for place, title in enumerate(self.onehot.values())})

    def fill(self, row: Row, cells: list[str]) -> None:
        at, width = self.at, len(self.columns.roles)
        row.name = cells[at["image"]] if at["image"] < len(cells) else ""
        if len(cells) < width:
            cells = cells + [""] * (width - len(cells))
        elif any(cells[width:]):
            raise BadValue(
                tr(
                    "The row has {count} cells instead of {width}. Is a separator unquoted?",
                    count=len(cells),
                    width=width,
                )
            )
        if "split" in at:
            row.split = split_name(cells[at["split"]])
        if "width" in at and "height" in at:
            row.size = side(cells[at["width"]]), side(cells[at["height"]])
        if self.text_column is not None:
            row.text = cells[self.text_column]
        elif "confidence" in at and cells[at["confidence"]] == "0" and self.descriptions:
            row.note("row-ignored", tr("Confidence 0 says that the class is absent."))
        elif self.has_boxes:
            self._add_box(row, cells)
        else:
            row.classes = self._classes(cells)
            self.reading.multi_label |= len(row.classes) > 1

    def _classes(self, cells: list[str]) -> tuple[str, ...]:
        names = [cells[place] for place in self.class_columns if cells[place]]
        if self.class_marks:
            names = [name for cell in names for part in self.class_marks.split(cell) if (name := part.strip("[]'\" "))]
        for place, title in self.onehot.items():
            if (mark := MARKS.get(cells[place].lower())) is None:
                raise BadValue(tr("“{value}” under “{title}” is neither 0 nor 1.", value=cells[place], title=title))
            names += [title] * mark
        if self.descriptions:
            names = [self.descriptions.get(name, name) for name in names]
        if "id" in self.at and len(names) == 1 and names[0] not in self.reading.own_ids:
            with malformed():  # A class without a usable id gets the next free one.
                self.reading.declare_classes({names[0]: range(2**31 - 1).index(int(cells[self.at["id"]]))})
        return tuple(names)

    def _add_box(self, row: Row, cells: list[str]) -> None:
        texts = [cells[place] for place in self.box_columns] or box_numbers(cells[self.at["box"]])
        names = self._classes(cells)
        if not any(texts) and not names:
            return  # An image with nothing in it.
        for text in texts:
            if self.ambiguous and len(text) > 4 and self.ambiguous.fullmatch(text):
                raise BadValue(
                    tr("“{value}” could be a fraction or a thousand. Remove the thousands marks.", value=text)
                )
        x, y, across, down = map(number, texts)
        if self.columns.box_format == "center":
            x, y = x - across / 2, y - down / 2
        if self.columns.box_format != "corners":
            across, down = x + across, y + down
        difficult = MARKS.get(cells[self.at["difficult"]].lower()) if "difficult" in self.at else None
        crowd = MARKS.get(cells[self.at["crowd"]].lower()) if "crowd" in self.at else None
        row.boxes = (
            Box(x, y, across, down, names[0] if names else self.unnamed_class, None, row.line, difficult, crowd),
        )
        row.fractions = self.columns.box_units == "fractions"


def _read(reading: Reading, source: Source) -> Iterator[Row]:
    path, rows = source.path, read_cells(reading, source.path)
    if not (sample := list(islice(rows, _SAMPLE_ROWS))):
        return
    columns = guess_columns(reading, sample)
    reading.settings |= {"header_line": columns.header_line, "columns": tuple(columns.roles)}
    example = next((cells for line, cells in sample if line >= columns.first_line), [])
    reading.column_titles = [*(columns.titles or example), *[""] * len(columns.roles)][: len(columns.roles)]
    reader = _RowReader(reading, path, columns, sample)
    if reader.has_boxes:
        reading.settings |= {"box_format": columns.box_format, "box_units": columns.box_units}
    for doubt in columns.doubts:
        reading.note("guess-uncertain", doubt, path, columns.header_line or None)
    for line, cells in chain(sample, rows):
        row = Row("", line, ", ".join(cells))
        is_comment = cells[0].startswith("#") and not any(map(has_image_suffix, cells))
        if (
            line < columns.first_line
            or cells == columns.titles
            or (is_comment and not any(map(reading.matcher.knows, cells)))
        ):
            if line != columns.header_line:
                reading.note(
                    "row-ignored", tr("A title or comment: {text}", text=row.source.strip(", ")[:80]), path, line
                )
            continue
        with malformed() as fault:
            reader.fill(row, cells)
        yield row.note("row-unreadable", fault.message) if fault.message else row


FORMAT = LabelFormat("table", _sniff, _read)
