"""The first rows of a table: its header, its columns and how it writes numbers."""

from collections import Counter
from collections.abc import Iterable
from itertools import zip_longest
from pathlib import Path

from ...model.errors import UsageError
from ...model.language import tr_lazy
from ..context import ParseContext
from ..kept import no_such_column
from .columns import BOX_ROLES, Column, Columns
from .header import find_header
from .numerals import NumberParser, is_numeral
from .workbooks import NumberedRow

SAMPLE_ROWS = 1000
_IMAGE_AND_BOX_COLUMNS = 1 + len(BOX_ROLES)


def is_comment(context: ParseContext, cells: list[str]) -> bool:
    """Whether a row starts with a # that is not part of an image's name."""
    return cells[0].startswith("#") and not any(map(context.matcher.could_name_image, cells))


class TableSample:
    """What is known of a table before any column has a role, but for those that the job gives."""

    def __init__(self, context: ParseContext, path: Path, first_rows: list[NumberedRow]) -> None:
        self.path = path
        self.header = find_header(first_rows, context.options.header_line, context.matcher.could_name_image)
        data_rows = []
        for line, cells in first_rows:
            if line >= self.header.first_data_line and cells != self.header.titles and not is_comment(context, cells):
                data_rows.append(cells)
        distinct_cells = {cell for cells in data_rows for cell in cells}
        self.numbers = NumberParser(distinct_cells, context.settings.get("separator"))
        self.columns = self._make_columns(data_rows, context.options.columns)
        for name in context.kept.names:
            for column in self.columns.named(name):
                column.is_kept = True
        if context.options.target_columns:
            self.columns.change_role("value", "ignore")
        for name in context.options.target_columns:
            for column in self.columns.named(name):
                column.role = "value"

    def named_columns(self, names: Iterable[str]) -> dict[str, Column]:
        """The column of each name. Raises UsageError unless there is exactly one."""
        by_name = {}
        for name in names:
            columns = self.columns.named(name)
            if not columns:
                raise no_such_column(name, [column.name for column in self.columns.all], self.path)
            if len(columns) > 1:
                raise UsageError(tr_lazy("Several columns are called “{name}”. Rename one.", name=name), file=self.path)
            by_name[name] = columns[0]
        return by_name

    def _make_columns(self, data_rows: list[list[str]], roles: tuple[str, ...]) -> Columns:
        count = max(len(self.header.titles), len(roles))
        if data_rows and not self.header.titles:
            count = max(count, _guess_column_count(data_rows))
        columns = []
        for index, title, role in zip_longest(range(count), self.header.titles, roles):
            cells = [row[index] if index < len(row) else "" for row in data_rows]
            columns.append(Column(index=index, title=title or "", cells=cells, role=role or "ignore"))
        return Columns(columns)


def _guess_column_count(rows: list[list[str]]) -> int:
    """The commonest width of the rows, unless most of them are short for being images without a box."""
    width_counts = Counter(map(len, rows))
    commonest_width = max(width_counts, key=lambda width: width_counts[width])
    if commonest_width >= _IMAGE_AND_BOX_COLUMNS:
        return commonest_width
    wide_rows = [cells for cells in rows if len(cells) > _IMAGE_AND_BOX_COLUMNS]
    some_have_a_box = any(sum(map(is_numeral, cells)) >= len(BOX_ROLES) for cells in wide_rows)
    return max(width_counts) if some_have_a_box else commonest_width
