"""What a tile says of its sample at a glance."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from ...model.causes import CAUSES, EDIT_CODES
from ...model.problem_list import CODES
from ...model.status import Status

if TYPE_CHECKING:
    from .dataset_view import DatasetView


class SampleMarks(NamedTuple):
    """`has_problem` is for what was skipped, dropped or repaired against the user's will, and not for mere notes."""

    status: Status
    is_edited: bool
    has_problem: bool


def marks_of(view: DatasetView, index: int) -> SampleMarks:
    status = view.status(index)
    edited = view.edited
    place = edited.searchsorted(edited.dtype.type(index))
    codes = []
    if view.sample_index is not None:
        rows = view.sample_index.problems
        codes = [CODES[number] for number in rows.values[rows.rows_of(index)].tolist()]
    has_fault = any(CAUSES[code].action != "noted" and code not in EDIT_CODES for code in codes)
    return SampleMarks(
        status=status,
        is_edited=bool(place < len(edited) and edited[place] == index),
        has_problem=status is Status.SKIPPED or (status is Status.WRITTEN and has_fault),
    )
