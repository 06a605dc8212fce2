"""Running units of work in order: here, in child processes, or on a cluster."""

import gc
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from functools import partial
from importlib import import_module
from itertools import islice
from queue import SimpleQueue
from threading import Lock
from typing import Any, Self, TypeVar

from ..model.progress import Progress
from .child import Child, ChildDied

Unit = TypeVar("Unit")
Result = TypeVar("Result")

FEW_IMAGES = 48  # So many small images are done before a pool has started.
# A child process that is told to exit waits for whoever holds this.
UNINTERRUPTED = Lock()
_UNITS_IN_FLIGHT_PER_WORKER = 4
_SECONDS_BETWEEN_CANCEL_CHECKS = 0.1
_ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000


def core_count() -> int:
    """The number of cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def collect_rarely() -> None:
    """Run the garbage collector less often. Our work makes many short-lived objects and hardly any cycles.

    Only for processes of our own, never for the caller's.
    """
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)


def _preload(module: str) -> None:
    import_module(module)  # Not returned, because a module cannot be pickled.


class ChildPool(ThreadPoolExecutor):
    """A process pool in which a crash fails one call only, and which can be stopped at once.

    Each call runs on a thread, which borrows an idle child and waits for its reply. The children are polite, since they
    would otherwise slow us down while we import, read the labels and hand out their work.
    """

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self._children = [Child(polite=True) for _ in range(size)]
        self._idle_slots: SimpleQueue[int] = SimpleQueue()
        self._restart_lock = Lock()
        self._stopping = False
        for slot in range(size):
            self._idle_slots.put(slot)

    def submit(self, fn: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        return super().submit(self._call_in_child, fn, *args, **kwargs)

    def _call_in_child(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        slot = self._idle_slots.get()
        try:
            with self._restart_lock:
                if not self._stopping and not self._children[slot].alive:
                    self._children[slot].close()
                    self._children[slot] = Child(polite=True)
            return self._children[slot].call(function, *args, **kwargs)
        finally:
            self._idle_slots.put(slot)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        """Cancel the waiting calls, kill the running ones and wait for the threads, whatever the arguments say."""
        with self._restart_lock:
            self._stopping = True
        super().shutdown(wait=False, cancel_futures=True)
        for child in self._children:
            child.kill()
        super().shutdown()
        for child in self._children:
            child.close()


class Workers:
    """Runs a function over units of work. Until `start` or `use` is called, they run in this process."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._executor: Executor | None = None
        self._crash_error: type[Exception] = ChildDied
        self.size = 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        """End our child processes, if there are any. A cluster is left by whoever has joined it."""
        if isinstance(self._executor, ChildPool):
            self._executor.shutdown()
            self._executor = None
            self.size = 1

    def start(self, size: int | None, preload: str | None = None) -> None:
        """Start child processes, unless there are workers already. They import the module `preload` meanwhile."""
        if not self._executor:
            self.size = size or core_count()
            self._executor = ChildPool(self.size)
            if preload:
                self.preload(preload)

    def preload(self, module: str) -> None:
        """Have the workers import a module once they have done what they were given so far."""
        self.offer(_preload, [module] * self.size)

    def use(self, executor: Executor, size: int, crash_error: type[Exception]) -> None:
        """Run units on `executor`, which has `size` workers and raises `crash_error` when one dies."""
        self._executor = executor
        self.size = size
        self._crash_error = crash_error

    def map(
        self,
        function: Callable[..., Result],
        units: Iterable[Unit],
        rescue: Callable[[Unit], Result] | None = None,
        ahead: int = _UNITS_IN_FLIGHT_PER_WORKER,
        answer: Callable[[Unit, Any], object] | None = None,
    ) -> Iterator[Result]:
        """The result of `function` for each unit, in the units' order. Raises Cancelled.

        A unit whose worker dies is tried again. After a second crash it goes to `rescue`, or else ChildDied is raised.
        So many units as `ahead` are held for each worker. With `answer`, which is not for a cluster, the function also gets
        `ask=`, and that calls `answer` here, with the unit and the question.
        """

        def keywords(unit: Unit) -> dict[str, Any]:
            return {"ask": partial(answer, unit)} if answer else {}

        executor = self._executor
        if not executor:
            for unit in units:
                self._progress.stop_if_cancelled()
                yield function(unit, **keywords(unit))
            return
        # A unit is submitted only when it is taken from this generator.
        submissions = ((unit, executor.submit(function, unit, **keywords(unit))) for unit in units)
        in_flight = deque(islice(submissions, self.size * ahead))
        while in_flight:
            unit, future = in_flight.popleft()
            if self._ends_in_crash(future):
                future = executor.submit(function, unit, **keywords(unit))
            has_crashed = self._ends_in_crash(future)
            if has_crashed and rescue:
                result = rescue(unit)
            elif error := future.exception():
                self.withdraw([later for _, later in in_flight])  # The caller may try the same work again.
                raise ChildDied(str(error), "worker-died") if has_crashed else error
            else:
                result = future.result()
            in_flight.extend(islice(submissions, 1))
            yield result

    def offer(self, function: Callable[[Unit], Result], units: Iterable[Unit]) -> list[Future[Result]]:
        """Give the workers something that need not be done. Without workers, it is not."""
        return [self._executor.submit(function, unit) for unit in units] if self._executor else []

    def withdraw(self, futures: list[Future[Result]]) -> list[Result]:
        """Cancel the units that have not started, and wait for the others. Returns the results of those that succeed."""
        started = [future for future in futures if not future.cancel()]
        return [future.result() for future in started if not (self._ends_in_crash(future) or future.exception())]

    def _ends_in_crash(self, future: Future[Any]) -> bool:
        """Wait for `future`, and say whether its worker died. Raises Cancelled."""
        while not wait([future], timeout=_SECONDS_BETWEEN_CANCEL_CHECKS).done:
            self._progress.stop_if_cancelled()
        return isinstance(future.exception(), self._crash_error)
