"""The queue of doubtful labels, and what has become of each."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from ...model.errors import StudioError, from_os_error
from ...model.findings import Suspect
from ..events import Event
from .kept_labels import KeptLabels
from .search import Search


class Verdict(NamedTuple):
    """`class_name` is the one that the label was changed to."""

    kind: Literal["open", "kept", "changed", "left-out"]
    class_name: str = ""


OPEN = Verdict("open")
KEPT = Verdict("kept")
LEFT_OUT = Verdict("left-out")


class Review:
    """A *row* counts into `suspects`. A subclass makes its tab's edits, and reads the verdicts from them."""

    def __init__(self, search: Search) -> None:
        self.replaced: Event[()] = Event()  # There are other suspects, or none.
        self.changed: Event[Sequence[int]] = Event()  # With the rows whose verdicts have changed.
        self.failed: Event[StudioError] = Event()
        self.suspects: Sequence[Suspect] = ()
        self._search = search
        self._kept = KeptLabels()
        self._kept_rows: set[int] = set()
        self._edited: dict[int, Verdict] = {}

    @property
    def open_count(self) -> int:
        return len(self.suspects) - len(self._kept_rows | self._edited.keys())

    def verdict(self, row: int) -> Verdict:
        return self._edited.get(row) or (KEPT if row in self._kept_rows else OPEN)

    def next_open(self, after: int = -1) -> int | None:
        """The first open row after this one, or else the first of all."""
        count = len(self.suspects)
        rows = (row % count for row in range(after + 1, after + 1 + count))
        return next((row for row in rows if self.verdict(row) == OPEN), None)

    def place_of(self, row: int) -> tuple[int | None, int | None]:
        """The index of a label's sample, and the place of its box among that sample's. Either may have gone."""
        raise NotImplementedError

    def take_suspects(self) -> None:
        self.suspects = self._search.suspects or ()
        self._kept = KeptLabels()  # Another tab or window may have added to them.
        self._kept_rows = set()
        try:
            self._kept_rows = {row for row, suspect in enumerate(self.suspects) if suspect in self._kept}
        except OSError as error:
            self.failed.emit(from_os_error(error))
        self._edited = {}
        self.replaced.emit()

    def keep(self, row: int) -> None:
        """Say that the present class is right. This changes no label."""
        self._kept_rows.add(row)
        try:
            self._kept.add(self.suspects[row])
        except OSError as error:
            self.failed.emit(from_os_error(error))
        self.changed.emit([row])

    def change_class(self, row: int, name: str) -> None:
        raise NotImplementedError

    def leave_out(self, row: int) -> None:
        raise NotImplementedError

    def class_ids(self) -> Mapping[str, int | None]:
        """The classes that a label can be changed to."""
        raise NotImplementedError

    def _take_verdicts(self, verdicts: Mapping[int, Verdict | None]) -> None:
        """None is for a label that no edit has changed."""
        changed = sorted(row for row, verdict in verdicts.items() if verdict != self._edited.get(row))
        for row in changed:
            if verdict := verdicts[row]:
                self._edited[row] = verdict
            else:
                del self._edited[row]
        if changed:
            self.changed.emit(changed)
