"""Leaving records out and relabelling them in the Viewer, with undo."""

from __future__ import annotations

from collections.abc import Hashable
from contextlib import suppress
from typing import TYPE_CHECKING

from ...model.language import N_
from ..events import Event
from ..history import History, Step, Steps, Values
from .records import OpenRecords

if TYPE_CHECKING:
    from ...model.sample_index import Indices
    from .edited_records import Edit, EditedRecords


class RecordEditing:
    """`edited` is there once the records are audited. Edits come back when the same records are opened again in this window."""

    def __init__(self, records: OpenRecords) -> None:
        self.changed: Event[()] = Event()
        self.history = History(self._apply)
        self.edited: EditedRecords | None = None
        self.edits: tuple[Edit, ...] = ()
        self._records = records
        self._key: Hashable = None
        self._put_aside: dict[Hashable, tuple[tuple[Edit, ...], Steps]] = {}
        self._saved: list[tuple[Edit, ...]] = []

    @property
    def can_relabel(self) -> bool:
        """Masks, texts and values cannot be changed."""
        view = self._records.view
        has_labels = self.edited is not None and bool(self.edited.audited.class_names)
        return has_labels and view is not None and view.record_set.schema.task.edited_field in ("classes", "boxes")

    @property
    def has_unsaved_edits(self) -> bool:
        """Of these records, or of any that were open before."""
        all_edits = [self.edits, *(edits for edits, _ in self._put_aside.values())]
        return any(edits and not any(edits is saved for saved in self._saved) for edits in all_edits)

    def note_saved(self, edits: tuple[Edit, ...]) -> None:
        self._saved.append(edits)

    def put_aside(self) -> None:
        if any(self.history.steps):
            self._put_aside[self._key] = (self.edits, self.history.steps)
        self.edited = None
        self.edits = ()
        self.history.replace_steps(Steps())

    def take_up(self) -> None:
        """Edits count the labels as they were read, so they hold only for the same files and the same keys."""
        from ...querying.identity import identity_of

        view = self._records.view
        if view is not None:
            self._key = object()
            with suppress(OSError):  # A file has gone since, which browsing will say.
                self._key = identity_of(view.record_set)
            edits, steps = self._put_aside.pop(self._key, ((), Steps()))
            self.history.replace_steps(steps)
            self._apply({"edits": edits})

    def leave_out(self, indices: Indices, title: str = N_("Leave out")) -> None:
        from .edited_records import Leaving

        if self.edited and not self.edited.left_out[indices].all():
            self._add(title, Leaving(indices, True))

    def bring_back(self, indices: Indices) -> None:
        from .edited_records import Leaving

        if self.edited and self.edited.left_out[indices].any():
            self._add(N_("Bring back"), Leaving(indices, False))

    def relabel(self, indices: Indices, name: str) -> None:
        """Give these records, or all their boxes, another class."""
        import numpy as np

        if self.edited:
            rows = self.edited.present_rows
            self.relabel_rows(rows[np.isin(self.edited.audited.classes.samples[rows], indices)], name)

    def relabel_objects(self, tiles: Indices, name: str | None) -> None:
        """`tiles` count into the classes of the edited index. None deletes the boxes."""
        if self.edited:
            self.relabel_rows(self.edited.present_rows[tiles], name)

    def relabel_rows(self, rows: Indices, name: str | None) -> None:
        from .edited_records import Relabelling

        if self.can_relabel and len(rows):
            self._add(N_("Delete boxes") if name is None else N_("Change class"), Relabelling(rows, name))

    def discard(self) -> None:
        if self.edits:
            self.history.do(Step(N_("Discard edits"), {"edits": self.edits}, {"edits": ()}))

    def _add(self, title: str, edit: Edit) -> None:
        self.history.do(Step(title, {"edits": self.edits}, {"edits": (*self.edits, edit)}))

    def _apply(self, values: Values) -> None:
        from .edited_records import EditedRecords

        audited = self._records.sample_index
        self.edits = values["edits"]
        self.edited = None if audited is None else EditedRecords(audited, self.edits)
        self.changed.emit()
