"""The review of the doubtful labels of records. Its answers are the Viewer's edits."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..finding.review import LEFT_OUT, Review, Verdict
from ..finding.search import Search
from .editing import RecordEditing

if TYPE_CHECKING:
    from .edited_records import EditedRecords


class RecordReview(Review):
    def __init__(self, search: Search, editing: RecordEditing) -> None:
        super().__init__(search)
        self._editing = editing

    @property
    def _records(self) -> EditedRecords:
        assert self._editing.edited is not None  # There are suspects.
        return self._editing.edited

    def place_of(self, row: int) -> tuple[int | None, int | None]:
        suspect = self.suspects[row]
        if suspect.box is None:
            return suspect.number, None
        are_there = [self._records.name_at(one) is not None for one in self._records.box_rows(suspect.number)]
        return suspect.number, sum(are_there[: suspect.box]) if are_there[suspect.box] else None

    def class_ids(self) -> dict[str, int | None]:
        return dict(self._records.sample_index.class_ids)

    def change_class(self, row: int, name: str) -> None:
        import numpy as np

        self._editing.bring_back(np.array([self.suspects[row].number]))
        if self._records.name_at(self._label_row(row)) != name:
            self._editing.relabel_rows(np.array([self._label_row(row)]), name)

    def keep(self, row: int) -> None:
        self.change_class(row, self.suspects[row].class_name)
        super().keep(row)

    def leave_out(self, row: int) -> None:
        import numpy as np

        if self.suspects[row].box is None:
            self._editing.leave_out(np.array([self.suspects[row].number]))
        elif self.verdict(row) != LEFT_OUT:
            self._editing.relabel_rows(np.array([self._label_row(row)]), None)

    def take_suspects(self) -> None:
        super().take_suspects()
        self.follow_edits()

    def follow_edits(self) -> None:
        if self.suspects:
            is_edited = self._records.is_edited
            rows = {row for row, suspect in enumerate(self.suspects) if is_edited[suspect.number]} | self._edited.keys()
            self._take_verdicts({row: self._edited_verdict(row) for row in rows})

    def _label_row(self, row: int) -> int:
        """Where a suspect is among the audit's classes."""
        suspect = self.suspects[row]
        if suspect.box is not None:
            return self._records.box_rows(suspect.number)[suspect.box]
        audited = self._records.audited
        rows = audited.classes.rows_of(suspect.number)
        names = [audited.class_names[number] for number in audited.classes.values[rows]]
        return int(rows.start) + names.index(suspect.class_name)

    def _edited_verdict(self, row: int) -> Verdict | None:
        suspect = self.suspects[row]
        name = self._records.name_at(self._label_row(row))
        if name is None or self._records.left_out[suspect.number]:
            return LEFT_OUT
        return None if name == suspect.class_name else Verdict("changed", name)
