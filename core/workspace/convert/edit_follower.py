"""Applying edits to a checked dataset without holding up the main loop."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ...model.progress import ProgressEvent
from ..events import MainLoop, Timer
from ..runner import Activity

if TYPE_CHECKING:
    from ...checking.checked import CheckedDataset, Recheck
    from ...dataset import Dataset

_SECONDS_AT_A_TIME = 0.03


class EditFollower(Activity):
    """Calls `done` with the checked dataset under its new edits: at once for most, and step by step for a large one."""

    def __init__(self, loop: MainLoop, done: Callable[[CheckedDataset], object]) -> None:
        super().__init__()
        self._done = done
        self._recheck: Recheck | None = None
        self._next_step = Timer(loop, 0, self._step)

    @property
    def busy(self) -> bool:
        return self._recheck is not None

    def start(self, checked: CheckedDataset, dataset: Dataset) -> None:
        from ...checking.checked import Recheck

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
