"""A workbook's sheet as rows of text."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from zipfile import ZipFile

from ...model import disk
from ...model.language import tr_lazy
from ..context import ParseContext
from .number_formats import shown_number
from .ods import numbers_shown_otherwise
from .sheets import Sheet, load_sheets, open_archive
from .xlsx import Position, Xlsx, column_letters

NumberedRow = tuple[int, list[str]]  # A line's number, and its cells without the space around them.

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
CONTAINER_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # A ZIP archive, and the old .xls.
_SIGNATURE_BYTES = 4
_SAMPLE_SHEET_ROWS = 50
_TEXT_ROLES = ("image", "class", "text", "split")  # In any other column, a number means its value however it is shown.


def is_workbook(path: Path) -> bool:
    """Whether a file is a workbook by its content, be it named .csv."""
    with disk.open_file(path) as file:
        signature = file.read(_SIGNATURE_BYTES)
    return signature in CONTAINER_SIGNATURES and path.suffix.lower() in (*WORKBOOK_SUFFIXES, ".csv")


def workbook_rows(context: ParseContext, path: Path) -> Iterator[NumberedRow]:
    """The rows of the job's sheet, or else of the first that names an image. Raises StudioError if the file is broken."""
    context.record_stamp(path)
    only_name = context.options.sheet
    sheets = context.remember(("sheets", path, only_name), lambda: load_sheets(path, only_name))
    if not sheets:
        return
    # A cover sheet may come first.
    names_with_images = [name for name, sheet in sheets.items() if _names_an_image(context, sheet)]
    name, *unread_names = names_with_images or list(sheets)[:1]
    sheet = sheets[name]
    context.settings["sheet"] = name
    if unread_names:
        message = tr_lazy("Only the sheet “{name}” is read, not {others}.", name=name, others=", ".join(unread_names))
        context.note("guess-uncertain", message, path)
    if sheet.strays:
        message = tr_lazy(
            "Not read, for lying far to the right of the table: {count:cell|cells}, from {cell} on.",
            count=len(sheet.strays),
            cell=_cell_name(sheet.strays[0]),
        )
        context.note("row-ignored", message, path, line=sheet.strays[0][0])
    context.after_reading = partial(_note_cells_shown_otherwise, context, path, name, sheet)
    for line, values in sheet.rows.items():
        yield line, list(map(_cell_text, values))


def _names_an_image(context: ParseContext, sheet: Sheet) -> bool:
    values = chain.from_iterable(islice(sheet.rows.values(), _SAMPLE_SHEET_ROWS))
    return any(context.matcher.could_name_image(_cell_text(value)) for value in values)


def _cell_text(value: object) -> str:
    """A workbook's value as text. Its numbers are all floats, so 7.0 gives "7"; True gives "1"."""
    if isinstance(value, float):
        return str(int(value) if value.is_integer() else value)
    if isinstance(value, str):
        return value.strip()
    return str(int(value) if isinstance(value, bool) else value)


def _cell_name(position: Position) -> str:
    line, column = position
    return f"{column_letters(column)}{line}"


def _note_cells_shown_otherwise(context: ParseContext, path: Path, name: str, sheet: Sheet) -> None:
    """Note each column that is kept or used as text, and in which the spreadsheet shows a number or a date in another way."""
    header_line = context.settings.get("header_line") or 0
    for column, role in enumerate(context.settings.get("columns", ())):
        if role not in _TEXT_ROLES and column not in context.kept_indices:
            continue
        find_line = partial(_first_line_shown_otherwise, path, name, sheet, column, header_line)
        line = context.remember(("shown otherwise", path, name, column, header_line), find_line)
        if line:
            message = tr_lazy(
                "Cell {cell} is read as “{text}”, but its format may show it otherwise. "
                "To keep what is shown, save the sheet as CSV.",
                cell=_cell_name((line, column)),
                text=_cell_text(sheet.rows[line][column]),
            )
            context.note("guess-uncertain", message, path, line)


def _first_line_shown_otherwise(path: Path, name: str, sheet: Sheet, column: int, header_line: int) -> int | None:
    """The first line below the header on which a column has a date, or a number that its format changes."""
    numbers: dict[int, float] = {}
    for line, row in sheet.rows.items():
        value = row[column] if column < len(row) and line > header_line else ""
        if isinstance(value, (str, bool)):
            continue
        if not isinstance(value, (float, int)):  # A date or a time.
            return line
        numbers[line] = value
    if not numbers:
        return None
    with open_archive(path) as archive:
        return next(_reformatted_lines(archive, name, column, numbers), None) if archive else None


def _reformatted_lines(archive: ZipFile, name: str, column: int, numbers: dict[int, float]) -> Iterator[int]:
    """The lines on which an .xlsx or .ods file does not show a column's `numbers`, given by line, as they are read."""
    xlsx = Xlsx(archive)
    if xlsx.number_formats:
        cells = xlsx.formatted_cells(xlsx.sheet_xml(name), xlsx.number_formats, column_letters(column))
        for (line, _), number_format in cells:
            if line in numbers and shown_number(numbers[line], number_format) != _cell_text(numbers[line]):
                yield line
    reformatted = numbers_shown_otherwise(archive)
    yield from (line for line, number in numbers.items() if number in reformatted)
