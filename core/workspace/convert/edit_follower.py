"""Making edits, and applying them to a checked dataset, without holding up the main loop."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING

from ...model.progress import ProgressEvent
from ..events import MainLoop, Timer
from ..runner import Activity

if TYPE_CHECKING:
    from ...checking.checked import CheckedDataset
    from ...checking.recheck import Recheck
    from ...dataset import Dataset

_SECONDS_AT_A_TIME = 0.03
_MAX_SAMPLES_COUNTED_AT_ONCE = 100_000


def _counted(checked: CheckedDataset) -> CheckedDataset:
    """The dataset, once it has worked out its problems and counts. NumPy does that, and lets other threads run."""
    checked.problems.groups()
    return checked


class EditFollower(Activity):
    """Calls `done` with the checked dataset under its new edits: at once for most, and step by step for a large one.

    `made` is called after an edit that had to be made in steps. The problems of a large dataset are counted on a thread.
    """

    def __init__(self, loop: MainLoop, done: Callable[[CheckedDataset], object], made: Callable[[], object]) -> None:
        super().__init__()
        self._loop = loop
        self._done = done
        self._made = made
        self._recheck: Recheck | None = None
        self._next_step = Timer(loop, 0, self._step)
        self._thread = ThreadPoolExecutor(1, "counting")
        self._counting: Future[CheckedDataset] | None = None
        self._making: tuple[Iterator[ProgressEvent], Callable[[], object]] | None = None
        self._next_making_step = Timer(loop, 0, self._go_on_making)

    @property
    def busy(self) -> bool:
        return self.takes_long or self._counting is not None

    @property
    def takes_long(self) -> bool:
        """Whether the work is worth showing. Counting takes only a moment."""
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
            self._count(finished)
            return
        self._recheck = recheck
        self._next_step.start()
        self.busy_changed.emit()

    def cancel(self) -> None:
        self._next_step.stop()
        if self._counting:
            self._counting.cancel()
        if self._recheck or self._counting:
            self._recheck = None
            self._counting = None
            self.busy_changed.emit()

    def close(self) -> None:
        self.cancel()
        self._thread.shutdown()

    def _count(self, checked: CheckedDataset) -> None:
        if len(checked) <= _MAX_SAMPLES_COUNTED_AT_ONCE:
            self._done(checked)
            return
        self._counting = self._thread.submit(_counted, checked)
        self._counting.add_done_callback(lambda done: self._loop.call_soon_threadsafe(partial(self._take_count, done)))

    def _take_count(self, done: Future[CheckedDataset]) -> None:
        if done is self._counting:
            self._counting = None
            self._done(done.result())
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
            self._count(finished)
