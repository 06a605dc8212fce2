"""The kept columns and the group of a sample, whatever its task."""

from collections.abc import Sequence
from itertools import chain

from msgspec.structs import replace

from ..model.label_row import LabelRow
from ..model.language import tr_lazy
from ..model.sample import Sample
from .contexts import MergeContext

_MAX_CELLS_SHOWN = 5


def with_kept_columns(sample: Sample, rows: list[LabelRow], context: MergeContext) -> Sample:
    """The sample with the `meta` and the `group` of its rows."""
    columns = zip(*(row.meta for row in rows if row.meta), strict=True)
    meta = tuple(_kept_cells(cells, rows[0], context) for cells in columns)
    group = None if rows[0].group is None else _group(rows, context)
    return replace(sample, meta=meta, group=group)


def _kept_cells(cells_by_row: Sequence[Sequence[str]], first_row: LabelRow, context: MergeContext) -> tuple[str, ...]:
    """The one cell that the rows agree on, or else that of each row."""
    filled = tuple(chain.from_iterable(cells_by_row))
    if len(set(filled)) <= 1:
        return filled[:1]
    message = tr_lazy("Its rows have {cells} in a kept column. All are written, in their order.", cells=_show(filled))
    context.report("column-differs", message, first_row)
    return filled


def _group(rows: list[LabelRow], context: MergeContext) -> str | None:
    groups = [cell for row in rows for cell in row.group or ()]
    if not groups:
        context.report("group-blank", tr_lazy("The group is blank."), rows[0])
        return None
    if len(set(map(str.casefold, groups))) > 1:
        message = tr_lazy("Its rows have the groups {cells}. It stays with the first.", cells=_show(groups))
        context.report("column-differs", message, rows[0])
    return groups[0]


def _show(cells: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(cells))
    shown = ", ".join(f"“{cell}”" for cell in distinct[:_MAX_CELLS_SHOWN])
    return f"{shown}, …" if len(distinct) > _MAX_CELLS_SHOWN else shown
