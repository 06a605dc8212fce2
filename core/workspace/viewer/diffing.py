"""Comparing the open records with an earlier version of them."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...model.errors import StudioError
from ...model.language import tr
from ..events import Event, MainLoop
from ..runner import Runner
from . import calls
from .records import OpenRecords

if TYPE_CHECKING:
    from ...inspection.diff import Diff
    from ...recordset.record_set import RecordSet
    from .record_set_view import RecordSetView


class Difference(NamedTuple):
    """One line of the list. `old` and `new` are the indices of its records, where it has them."""

    kind: str
    name: str
    details: str = ""
    old: int | None = None
    new: int | None = None
    keys: tuple[str, ...] = ()


class Diffing:
    """The latest `diff` from the records at `old_paths`, which `old` shows, to the open ones."""

    def __init__(self, loop: MainLoop, records: OpenRecords) -> None:
        self.finished: Event[()] = Event()
        self.failed: Event[StudioError] = Event()
        self.runner = Runner(loop)
        self.old_paths: list[Path] = []
        self.old: RecordSetView | None = None
        self.diff: Diff | None = None
        self._records = records

    @property
    def count(self) -> int:
        diff = self.diff
        return sum(map(len, (diff.classes, diff.changed, diff.added, diff.removed, diff.moved))) if diff else 0

    def difference(self, number: int) -> Difference:
        """Class ids come first, since they spoil every record that has them."""
        diff = self.diff
        assert diff is not None
        if number < len(diff.classes):
            name, (old_id, new_id) = list(diff.classes.items())[number]
            return Difference(tr("Class id"), name, f"{old_id} → {new_id}")
        number -= len(diff.classes)
        if number < len(diff.changed):
            change = diff.changed[number]
            return Difference(
                tr("Changed"), change.name, ", ".join(change.keys), change.old, change.new, tuple(change.keys)
            )
        number -= len(diff.changed)
        if number < len(diff.added):
            return Difference(tr("Added"), diff.added[number], new=diff._added_indices[number])
        number -= len(diff.added)
        if number < len(diff.removed):
            return Difference(tr("Removed"), diff.removed[number], old=diff._removed_indices[number])
        move = diff.moved[number - len(diff.removed)]
        return Difference(tr("Moved"), move.name, f"{move.old_split} → {move.new_split}", move.old, move.new)

    def start(self, old_paths: list[Path]) -> None:
        view = self._records.view
        if view is not None and self._records.is_indexed:
            self.old_paths = old_paths
            self.runner.start(calls.diff, old_paths, view.record_set, done=self._finish, failed=self.failed.emit)

    def reset(self) -> None:
        self.runner.cancel()
        self.old = None
        self.diff = None

    def _finish(self, result: tuple[RecordSet, Diff]) -> None:
        from .record_set_view import RecordSetView

        self.old = RecordSetView()
        self.old.record_set, self.diff = result
        self.finished.emit()
