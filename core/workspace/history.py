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


class Steps(NamedTuple):
    """All that a history holds, so that it can be put aside and taken up again."""

    done: tuple[Step, ...] = ()
    undone: tuple[Step, ...] = ()


class History:
    """The steps that can be undone and redone. It is locked while records are being written."""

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

    @property
    def steps(self) -> Steps:
        return Steps(tuple(self._done), tuple(self._undone))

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

    def join_last_two(self) -> None:
        """Make one step of the last two, as for a run of nudges."""
        later = self._done.pop()
        earlier = self._done.pop()
        self._done.append(Step(later.title, {**later.before, **earlier.before}, {**earlier.after, **later.after}))
        self.changed.emit()

    def replace_steps(self, steps: Steps) -> None:
        self._done = list(steps.done)
        self._undone = list(steps.undone)
        self.changed.emit()

    def set_locked(self, locked: bool) -> None:
        self._locked = locked
        self.changed.emit()

    def _take(self, values: Values) -> None:
        self._apply(values)
        self.changed.emit()
