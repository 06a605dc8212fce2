"""Making edits, and applying them to a checked dataset, without holding up the main loop."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from ...model.progress import ProgressEvent
from ..events import MainLoop, Timer
from ..runner import Activity

if TYPE_CHECKING:
    from ...checking.checked import CheckedDataset
    from ...checking.recheck import Recheck
    from ...dataset import Dataset

_SECONDS_AT_A_TIME = 0.03


class EditFollower(Activity):
    """Calls `done` with the checked dataset under its new edits: at once for most, and step by step for a large one.

    `made` is called after an edit that had to be made in steps.
    """

    def __init__(self, loop: MainLoop, done: Callable[[CheckedDataset], object], made: Callable[[], object]) -> None:
        super().__init__()
        self._done = done
        self._made = made
        self._recheck: Recheck | None = None
        self._next_step = Timer(loop, 0, self._step)
        self._making: tuple[Iterator[ProgressEvent], Callable[[], object]] | None = None
        self._next_making_step = Timer(loop, 0, self._go_on_making)

    @property
    def busy(self) -> bool:
        return self._recheck is not None or self.making

    @property
    def making(self) -> bool:
        """Whether an edit of many samples is being put together, and is not among the choices yet."""
        return self._making is not None

    def make(self, steps: Iterator[ProgressEvent], commit: Callable[[], object]) -> None:
        """Go through the steps that put an edit together, and then `commit` it."""
        if self._take_steps(steps):
            commit()
            return
        self._making = (steps, commit)
        self._next_making_step.start()
        self.busy_changed.emit()

    def stop_making(self) -> None:
        """Give up an edit whose labels, or whose earlier edits, are no longer the current ones."""
        self._next_making_step.stop()
        if self._making:
            self._making = None
            self.busy_changed.emit()

    def start(self, checked: CheckedDataset, dataset: Dataset) -> None:
        from ...checking.recheck import Recheck

        self.cancel()
        recheck = Recheck(checked, dataset)
        finished = recheck.advance(_SECONDS_AT_A_TIME)
        if finished is not None:
            self._done(finished)
            return
        self._recheck = recheck
        self._next_step.start()
        self.busy_changed.emit()

    def cancel(self) -> None:
        self._next_step.stop()
        if self._recheck:
            self._recheck = None
            self.busy_changed.emit()

    def _take_steps(self, steps: Iterator[ProgressEvent]) -> bool:
        """Returns whether the last step is taken."""
        deadline = time.monotonic() + _SECONDS_AT_A_TIME
        for event in steps:
            if time.monotonic() >= deadline:
                if self.making:
                    self.progressed.emit(event)
                return False
        return True

    def _go_on_making(self) -> None:
        if not self._making:
            return
        steps, commit = self._making
        if self._take_steps(steps):
            self.stop_making()
            commit()
            self._made()
        else:
            self._next_making_step.start()

    def _step(self) -> None:
        if not self._recheck:
            return
        finished = self._recheck.advance(_SECONDS_AT_A_TIME)
        if finished is None:
            self.progressed.emit(ProgressEvent("edit", self._recheck.done, self._recheck.total))
            self._next_step.start()
        else:
            self.cancel()
            self._done(finished)
