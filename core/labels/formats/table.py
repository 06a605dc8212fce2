"""Tables with a row per image or per box: CSV, TSV and workbooks, Open Images and VoTT among them."""

from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from msgspec.structs import replace

from ...model.errors import StudioError, UsageError
from ...model.label_row import LabelRow
from ...model.labels import DetectedFormat, LabelSet, UnreadTable
from ...model.language import tr_lazy
from ...tasks import TASKS
from ..context import LabelFormat, ParseContext, Reading, Source
from ..rows import fill_row
from .cells import read_cells
from .table_readings import table_readings
from .table_rows import RowParser
from .table_sample import SAMPLE_ROWS, TableSample, is_comment
from .workbooks import WORKBOOK_SUFFIXES


def _sniff(path: Path, head: str) -> bool:
    """Takes any text that is not XML or a JSON object, so this format is tried last."""
    if path.suffix.lower() in (*WORKBOOK_SUFFIXES, ".csv"):
        return True
    text = head.lstrip()
    return bool(text) and "\0" not in text and not text.startswith(("<", "{"))


def _readings(context: ParseContext, source: Source) -> list[Reading]:
    first_rows = list(islice(read_cells(context, source.path), SAMPLE_ROWS))
    readings = table_readings(context, TableSample(context, source.path, first_rows)) if first_rows else []
    task = context.options.task
    writes_no_labels = task and not TASKS[task].row_labels  # Then no choice of a label is worth a question.
    return readings[:1] if writes_no_labels else readings


def _read(context: ParseContext, source: Source) -> Iterator[LabelRow]:
    path = source.path
    rows = read_cells(context, path)
    first_rows = list(islice(rows, SAMPLE_ROWS))
    if not first_rows:
        return
    table = TableSample(context, path, first_rows)
    try:
        add_cells = _row_parser(context, table).add_cells
    except UsageError:
        raise
    except StudioError as error:
        raise _with_columns(error, context, table) from error
    _report_structure(context, table)
    header = table.header
    for line, cells in chain(first_rows, rows):
        text = ", ".join(cells)
        is_data = line >= header.first_data_line and cells != header.titles
        if is_data and not (text[0] == "#" and is_comment(context, cells)):
            yield fill_row(LabelRow(line=line, source_text=text), add_cells, cells)
        elif line != header.line:
            context.note_comment(text.strip(", "), path, line)


def _row_parser(context: ParseContext, table: TableSample) -> RowParser:
    options = context.options
    if not options.columns:  # No reading was chosen, as when a file is only tried. The best supported will do.
        options = replace(options, **table_readings(context, table)[0].options)
        table.columns = table.columns.with_roles(dict(zip(table.columns.all, options.columns, strict=True)))
    return RowParser(context, options, table)


def _with_columns(error: StudioError, context: ParseContext, table: TableSample) -> UnreadTable:
    """The error, with what is known of the table's columns."""
    _report_structure(context, table)
    problem = error.problem
    unread = UnreadTable(problem.unworded, problem.code, problem.file, problem.line)
    labels = LabelSet("table", (table.path,))
    unread.detected = DetectedFormat(labels, settings=context.settings, column_titles=context.column_titles)
    return unread


def _report_structure(context: ParseContext, table: TableSample) -> None:
    """Leave in the context how the table is read, so that the user can see it and correct it."""
    header = table.header
    columns = table.columns.all
    context.settings["header_line"] = header.line
    context.settings["columns"] = tuple(column.role for column in columns)
    context.kept_indices = [column.index for column in columns if column.is_kept]
    if header.titles:
        context.column_titles = [column.title for column in columns]
    else:  # The first row shows what each column holds.
        context.column_titles = [column.cells[0] if column.cells else "" for column in columns]
    if header.is_uncertain:
        message = tr_lazy("Line {line} is taken as the header.", line=header.line)
        context.note("guess-uncertain", message, table.path, header.line)


FORMAT = LabelFormat(name="table", sniff=_sniff, read=_read, readings=_readings)
