"""Audited records under the user's edits. The files stay as they are until the records are saved anew."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from ...model.ragged import Ragged
from ...model.rewriting import LabelEdits
from ...model.sample import Sample
from ...model.sample_index import Indices, SampleIndex
from ...model.status import Status

_DELETED = -1


class Leaving(NamedTuple):
    """Records that are left out, or brought back."""

    records: Indices
    are_left_out: bool


class Relabelling(NamedTuple):
    """Rows of the audit's `classes` that get a class, or with None are deleted."""

    rows: Indices
    name: str | None


Edit = Leaving | Relabelling


class EditedRecords:
    """It never changes, so threads may draw from it. A *row* counts into the `audited` index's classes."""

    def __init__(self, audited: SampleIndex, edits: Sequence[Edit]) -> None:
        self.audited = audited
        self.left_out = np.zeros(len(audited), bool)
        self._has_edits = bool(edits)
        numbers = {name: number for number, name in enumerate(audited.class_names)}
        self._classes = audited.classes.values.astype(np.int32)
        for edit in edits:
            if isinstance(edit, Leaving):
                self.left_out[edit.records] = edit.are_left_out
            else:
                self._classes[edit.rows] = (
                    _DELETED if edit.name is None else numbers.setdefault(edit.name, len(numbers))
                )
        self._names = list(numbers)

    @cached_property
    def changed_rows(self) -> Indices:
        return np.flatnonzero(self._classes != self.audited.classes.values)

    @cached_property
    def is_edited(self) -> NDArray[np.bool_]:
        is_edited = self.left_out.copy()
        is_edited[self.audited.classes.samples[self.changed_rows]] = True
        return is_edited

    @cached_property
    def present_rows(self) -> Indices:
        """For each row of `sample_index.classes`, the row that it was."""
        return np.flatnonzero(self._classes != _DELETED)

    @cached_property
    def sample_index(self) -> SampleIndex:
        audited = self.audited
        if not self._has_edits:
            return audited
        samples, values = audited.classes
        deleted = np.bincount(samples[self._classes == _DELETED], minlength=len(audited)).astype(np.uint32)
        return replace(
            audited,
            status=np.where(self.left_out, np.uint8(Status.LEFT_OUT), audited.status),
            classes=Ragged(samples[self.present_rows], self._classes[self.present_rows].astype(values.dtype)),
            class_names=self._names,
            class_ids=dict.fromkeys(self._names) | dict(audited.class_ids),
            box_count=audited.box_count - deleted,
        )

    def name_at(self, row: int) -> str | None:
        """None if it is deleted."""
        number = self._classes.item(row)
        return None if number == _DELETED else self._names[number]

    def box_rows(self, index: int) -> range:
        """A record's boxes come after the classes of its whole image."""
        end = self.audited.classes.rows_of(index).stop
        return range(end - self.audited.box_count.item(index), end)

    def shown(self, index: int, sample: Sample) -> Sample:
        """A record's sample with its edits."""
        if not self.is_edited.item(index):
            return sample
        rows = self.audited.classes.rows_of(index)
        labels = []
        for row, label in enumerate(sample.labelled, rows.start):
            name = self.name_at(row) if row < rows.stop else label.title
            labels.append(label if name == label.title else name and structs.replace(label, name=name, id=None))
        count = len(sample.classes)
        return structs.replace(
            sample, classes=tuple(filter(None, labels[:count])), boxes=tuple(filter(None, labels[count:]))
        )

    def count_edited(self, indices: Indices | None = None) -> int:
        """Among these records, or else all."""
        return int((self.is_edited if indices is None else self.is_edited[indices]).sum())

    def label_edits(self, indices: Indices) -> LabelEdits:
        """Those of these records."""
        samples = self.audited.classes.samples
        rows = self.changed_rows[np.isin(samples[self.changed_rows], indices)]
        records = samples[rows]
        places = rows - samples.searchsorted(records)
        edits: dict[int, dict[int, str | None]] = {}
        for record, place, row in zip(records.tolist(), places.tolist(), rows.tolist(), strict=True):
            edits.setdefault(record, {})[place] = self.name_at(row)
        return edits
