"""Loading a workbook's sheets, in time and memory that follow their content."""

import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError

from ...model import disk
from ...model.language import tr_lazy
from ..text import too_large, unreadable
from .number_formats import is_zero_padding, shown_number
from .xlsx import Position, Xlsx, is_mostly_empty, stack_cells

MAX_WORKBOOK_BYTES = 2_000_000_000  # When unpacked.

_MAX_EMPTY_COLUMNS = 100  # What lies beyond a wider gap is no part of the table.
_MAX_CELLS = 100_000_000  # As in calamine.
_ZIP_SIGNATURE = b"PK"
# zipfile raises RuntimeError for a password, and for a compression that it lacks.
_ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ParseError, ValueError, LookupError)


class Sheet(NamedTuple):
    """The values of the rows that are not empty, by line and equally many in each, and the cells far to their right."""

    rows: dict[int, list[Any]]
    strays: list[Position]


@contextmanager
def open_archive(path: Path) -> Iterator[zipfile.ZipFile | None]:
    """A workbook as an archive, or None for the old .xls. A broken part that is read within raises StudioError."""
    from python_calamine import CalamineError

    try:
        with disk.open_file(path) as file:
            if file.read(len(_ZIP_SIGNATURE)) != _ZIP_SIGNATURE:
                yield None
                return
            with zipfile.ZipFile(file) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
                    raise too_large(path, "2 GB (xlsx)")
                yield archive
    except (CalamineError, *_ARCHIVE_ERRORS) as error:
        raise unreadable(path, tr_lazy("The workbook cannot be read: {error}", error=error)) from error


def load_sheets(path: Path, only_name: str | None) -> dict[str, Sheet]:
    """The sheets that are not empty, by name. Raises StudioError if the workbook is broken or too large."""
    from python_calamine import CalamineWorkbook

    with open_archive(path) as archive, disk.open_file(path) as file:
        workbook = CalamineWorkbook.from_filelike(file)
        xlsx = Xlsx(archive) if archive else None
        names = [only_name] if only_name else workbook.sheet_names
        sheets = {name: _load_sheet(path, workbook, xlsx, name) for name in names}
    return {name: sheet for name, sheet in sheets.items() if sheet.rows}


def _load_sheet(path: Path, workbook: Any, xlsx: Xlsx | None, name: str) -> Sheet:
    from python_calamine import CalamineWorkbook

    xml = xlsx.sheet_xml(name) if xlsx else b""
    padded_cells = _zero_padded_cells(xlsx, xml) if xlsx else []
    stacked = stack_cells(xml) if is_mostly_empty(xml) else None
    del xml  # It is as large as the values that are about to be loaded.
    if xlsx and stacked:
        stacked_xml, positions = stacked
        copy = CalamineWorkbook.from_filelike(xlsx.with_sheet_xml(name, stacked_xml))
        one_column = copy.get_sheet_by_name(name, load_merged_cells=False)
        values = (row[0] for row in one_column.to_python(skip_empty_area=False))
        sheet = _sheet_of_cells(path, zip(positions, values, strict=False))
    else:
        sheet = _sheet_of_rectangle(path, workbook.get_sheet_by_name(name, load_merged_cells=False))
    for (line, column), number_format in padded_cells:
        row = sheet.rows.get(line, [])
        if column < len(row) and isinstance(row[column], float):
            row[column] = shown_number(row[column], number_format) or row[column]
    return sheet


def _zero_padded_cells(xlsx: Xlsx, xml: bytes) -> list[tuple[Position, str]]:
    styles = [style for style, number_format in xlsx.number_formats.items() if is_zero_padding(number_format)]
    return list(xlsx.formatted_cells(xml, styles))


def _sheet_of_rectangle(path: Path, rectangle: Any) -> Sheet:
    """From calamine's sheet, whose rows start at line 1 and at the first column that is not empty."""
    if rectangle.start is None:
        return Sheet({}, [])
    _, first_column = rectangle.start
    rows = ((line, row) for line, row in enumerate(rectangle.iter_rows(), 1) if row.count("") < len(row))
    if first_column + rectangle.width > _MAX_EMPTY_COLUMNS:
        return _sheet_of_cells(path, _filled_cells(rows, first_column))
    margin = [""] * first_column
    return Sheet({line: margin + row if margin else row for line, row in rows}, [])


def _filled_cells(rows: Iterable[tuple[int, list[Any]]], first_column: int) -> Iterator[tuple[Position, Any]]:
    for line, row in rows:
        for column, value in enumerate(row, first_column):
            if value != "":
                yield (line, column), value


def _sheet_of_cells(path: Path, cells: Iterable[tuple[Position, Any]]) -> Sheet:
    values_by_line: dict[int, dict[int, Any]] = defaultdict(dict)
    for (line, column), value in cells:
        if value != "":
            values_by_line[line][column] = value
    width = _table_width({column for values in values_by_line.values() for column in values})
    if width * len(values_by_line) > _MAX_CELLS:
        raise unreadable(path, tr_lazy("A sheet may have up to {limit:,} cells.", limit=_MAX_CELLS))
    sheet = Sheet({}, [])
    for line, values in sorted(values_by_line.items()):
        sheet.rows[line] = [values.get(column, "") for column in range(width)]
        sheet.strays.extend((line, column) for column in values if column >= width)
    return sheet


def _table_width(filled_columns: set[int]) -> int:
    """How many columns there are up to the first wide gap between filled ones."""
    width = 0
    for column in sorted(filled_columns):
        if width and column - width > _MAX_EMPTY_COLUMNS:
            break
        width = column + 1
    return width
