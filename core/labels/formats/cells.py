"""A CSV, TSV or workbook as rows of text."""

import csv
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from ...model.language import tr_lazy
from ...model.options import SEPARATORS
from ..context import ParseContext, stamp
from ..listing import has_image_suffix
from ..text import MAX_LINE_CHARACTERS, read_lines, unreadable

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
MAX_WORKBOOK_BYTES = 2_000_000_000
Cells = tuple[int, list[str]]  # A line's number, and its cells without the space around them.

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))


def is_workbook(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(4)
    return head in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0") and path.suffix.lower() in (*WORKBOOKS, ".csv")


def _cell_text(value: object) -> str:
    return str(int(value)) if isinstance(value, float | bool) and float(value).is_integer() else str(value).strip()


def _workbook_rows(context: ParseContext, path: Path) -> Iterator[Cells]:
    from python_calamine import CalamineError, CalamineWorkbook

    context.stamps[str(path)] = stamp(path)
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:  # The old .xls is no archive.
        if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise unreadable(path, tr_lazy("Label files may have up to {limit}.", limit="2 GB (xlsx)"))
    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        names = [context.options.sheet] if context.options.sheet else book.sheet_names
        sheets = {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in names}
    except CalamineError as error:
        raise unreadable(path, tr_lazy("The workbook cannot be read: {error}", error=error)) from error
    # A cover sheet may come first, so take the first that names an image.
    filled = [name for name, rows in sheets.items() if rows]
    with_images = [
        name
        for name in filled
        if any(context.matcher.could_name_image(_cell_text(cell)) for row in sheets[name][:50] for cell in row)
    ]
    for name in (with_images or filled)[:1]:
        context.settings["sheet"] = name
        if len(with_images) > 1:
            others = ", ".join(with_images[1:])
            context.note(
                "guess-uncertain",
                tr_lazy("Only the sheet “{name}” is read, not {others}.", name=name, others=others),
                path,
            )
        yield from ((line, list(map(_cell_text, row))) for line, row in enumerate(sheets[name], 1))


def _split(lines: list[str], separator: str) -> list[list[str]]:
    rows = []
    with suppress(csv.Error):  # Then this is not the separator, and the rows so far will show it.
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=True):
            rows.append([cell.strip() for cell in row])
    return [row for row in rows if any(row)]


def _guess_separator(context: ParseContext, lines: list[str]) -> str:
    """The one that sets file names apart and gives even rows. The comma is late, as it is also a decimal mark."""

    def merit(name: str) -> tuple[bool, int, int]:
        rows = _split(lines, SEPARATORS[name])
        parted = [row for row in rows if len(row) > 1]
        if not parted:
            return False, 0, 0
        other_marks = set(",;\t|") - {SEPARATORS[name]}
        clean = ([cell for cell in row if other_marks.isdisjoint(cell)] for row in parted)
        named = sum(any(map(context.matcher.could_name_image, row)) for row in clean)
        even = max(Counter(map(len, parted)).values())
        return True, round(2 * named / len(rows)), round(2 * even / len(rows))

    return max(("tab", "semicolon", "comma", "pipe", "space"), key=merit)


def _text_rows(context: ParseContext, path: Path) -> Iterator[Cells]:
    lines = read_lines(path, context.encoding(path))
    head = list(islice(lines, 200))
    name = context.options.separator
    if hint := re.fullmatch(r'"?sep=(.)"?\s*', head[0] if head else ""):  # Excel's own note of the separator.
        name, head[0] = name or next((name for name, mark in SEPARATORS.items() if mark == hint[1]), None), "\n"
    name = context.settings["separator"] = name or _guess_separator(context, head)
    separator, numbered = SEPARATORS[name], enumerate(chain(head, lines), 1)
    for line, text in numbered:
        if '"' not in text:
            yield line, list(map(str.strip, text.split(None if name == "space" else separator)))
            continue
        # A quoted cell may go on over further lines, which the reader then takes from the same iterator.
        # It gets to the NUL only if the file ends inside the cell.
        reader = csv.reader(
            chain([text], (more for _, more in numbered), ["\0"]), delimiter=separator, skipinitialspace=True
        )
        try:
            cells = [cell.strip() for cell in next(reader)]
        except csv.Error as error:
            raise unreadable(path, tr_lazy("A quotation mark opens a cell here and never closes it."), line) from error
        if reader.line_num > 1 and any(
            "\0" in cell or (separator in cell and _holds_row(cell, separator)) for cell in cells
        ):
            raise unreadable(path, tr_lazy("A quotation mark opens a cell here and never closes it."), line)
        yield line, cells


def _holds_row(cell: str, separator: str) -> bool:
    return any(has_image_suffix(piece.strip(' "')) for text in cell.split("\n")[1:] for piece in text.split(separator))


def read_cells(context: ParseContext, path: Path) -> Iterator[Cells]:
    """The rows that are not blank."""
    rows = _workbook_rows(context, path) if is_workbook(path) else _text_rows(context, path)
    return (row for row in rows if any(row[1]))
