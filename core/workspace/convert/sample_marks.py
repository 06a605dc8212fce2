"""What a tile says of its sample at a glance."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ...model.causes import CAUSES, EDIT_CODES
from ...model.problem_list import CODES
from ...model.status import Status

if TYPE_CHECKING:
    from ...model.sample_index import Indices
    from .dataset_view import DatasetView


class SampleMarks(NamedTuple):
    """`has_problem` is for what was skipped, dropped or repaired against the user's will, and not for mere notes."""

    status: Status
    is_edited: bool
    has_problem: bool


def has_edit_among(view: DatasetView, indices: Sequence[int] | Indices) -> bool:
    edited = view.edited
    return bool((edited.searchsorted(indices, "left") != edited.searchsorted(indices, "right")).any())


def marks_of(view: DatasetView, index: int) -> SampleMarks:
    status = view.status(index)
    codes = []
    if view.sample_index is not None:
        rows = view.sample_index.problems
        codes = [CODES[number] for number in rows.values[rows.rows_of(index)].tolist()]
    has_fault = any(CAUSES[code].action != "noted" and code not in EDIT_CODES for code in codes)
    return SampleMarks(
        status=status,
        is_edited=has_edit_among(view, [index]),
        has_problem=status is Status.SKIPPED or (status is Status.WRITTEN and has_fault),
    )
