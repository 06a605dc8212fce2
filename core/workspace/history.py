"""Undo and redo."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from .events import Event

Values = Mapping[str, Any]


class Step(NamedTuple):
    """One change, as the values that it set and those that it replaced. `title` is marked with `N_`."""

    title: str
    before: Values
    after: Values


class History:
    """The steps that can be undone and redone. It is `locked` while records are being written."""

    def __init__(self, apply: Callable[[Values], object]) -> None:
        self.changed: Event[()] = Event()
        self._apply = apply
        self._done: list[Step] = []
        self._undone: list[Step] = []
        self._locked = False

    @property
    def next_undo(self) -> Step | None:
        return self._done[-1] if self._done and not self._locked else None

    @property
    def next_redo(self) -> Step | None:
        return self._undone[-1] if self._undone and not self._locked else None

    def do(self, step: Step) -> None:
        self._undone.clear()
        self._done.append(step)
        self._take(step.after)

    def undo(self) -> None:
        if self.next_undo:
            self._undone.append(self._done.pop())
            self._take(self._undone[-1].before)

    def redo(self) -> None:
        if self.next_redo:
            self._done.append(self._undone.pop())
            self._take(self._done[-1].after)

    def clear(self) -> None:
        self._done.clear()
        self._undone.clear()
        self.changed.emit()

    def set_locked(self, locked: bool) -> None:
        self._locked = locked
        self.changed.emit()

    def _take(self, values: Values) -> None:
        self._apply(values)
        self.changed.emit()
