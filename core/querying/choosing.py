"""The records that a command is about."""

from collections.abc import Sequence
from typing import NamedTuple

from ..model.problem import Problem
from ..model.progress import Progress
from ..model.rewriting import Choice
from ..recordset.record_set import RecordSet


class Chosen(NamedTuple):
    """The records' indices in their order, and what a query could not look at."""

    indices: Sequence[int]
    problems: Sequence[Problem] = ()


def choose(records: RecordSet, choice: Choice, progress: Progress) -> Chosen:
    """Raises UsageError for a wrong expression. Without an expression, no table is made."""
    part = slice(choice.start, None if choice.count is None else choice.start + choice.count)
    if not (choice.where or choice.order_by) or not len(records):
        return Chosen(range(len(records))[part])
    from .table import RecordTable

    with RecordTable(records, progress) as table:
        indices, problems = table.select(choice.where, choice.order_by, progress)
    return Chosen(indices[part].tolist(), problems)
