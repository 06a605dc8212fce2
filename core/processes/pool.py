"""Running units of work in order: here, in child processes, or on a cluster."""

import gc
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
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
# A child process that is told to leave waits for whoever holds this.
UNINTERRUPTED = Lock()


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def collect_rarely() -> None:
    """For processes of our own. Their work makes many short-lived objects and hardly any cycles."""
    gc.set_threshold(50_000)


def _load(module: str) -> None:
    import_module(module)


class ChildPool(ThreadPoolExecutor):
    """A process pool in which a death fails one call only, and which can be stopped at once."""

    def __init__(self, size: int, preload: str) -> None:
        super().__init__(size)
        self._children = [Child() for _ in range(size)]
        self._idle: SimpleQueue[int] = SimpleQueue()
        self._guard, self._stopping = Lock(), False
        for slot in range(size):
            self._idle.put(slot)
            self.submit(_load, preload)

    def submit(self, fn: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        return super().submit(self._run, fn, args)

    def _run(self, function: Callable[..., Any], args: tuple[Any, ...]) -> Any:
        slot = self._idle.get()
        try:
            with self._guard:
                if not self._stopping and not self._children[slot].alive:
                    self._children[slot].close()
                    self._children[slot] = Child()
            return self._children[slot].call(function, *args)
        finally:
            self._idle.put(slot)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        with self._guard:
            self._stopping = True
        super().shutdown(wait=False, cancel_futures=True)
        for child in self._children:
            child.kill()
        super().shutdown()
        for child in self._children:
            child.close()


class Workers:
    """Until `start` or `use` is called, units run in this process."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._executor: Executor | None = None
        self._deaths: tuple[type[Exception], ...] = (ChildDied,)
        self._size = 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._executor:
            self._executor.shutdown()

    def start(self, size: int | None, preload: str) -> None:
        """Start child processes, unless there are workers already. They import `preload` meanwhile."""
        if not self._executor:
            self._size = size or core_count()
            self._executor = ChildPool(self._size, preload)

    def use(self, executor: Executor, size: int, death: type[Exception]) -> None:
        self._executor, self._size, self._deaths = executor, size, (death,)

    def map(
        self, function: Callable[[Unit], Result], units: Iterable[Unit], rescue: Callable[[Unit], Result] | None = None
    ) -> Iterator[Result]:
        """Results in the units' order. A unit whose worker dies is tried again, and then handed to `rescue`."""
        if not (executor := self._executor):
            for unit in units:
                self._progress.stop_if_cancelled()
                yield function(unit)
            return
        submitted = ((unit, executor.submit(function, unit)) for unit in units)
        running = deque(islice(submitted, self._size * 4))
        while running:
            unit, future = running.popleft()
            if self._died(future):
                future = executor.submit(function, unit)
            if not self._died(future):
                result = future.result()
            elif rescue:
                result = rescue(unit)
            else:
                raise ChildDied(str(future.exception()), "worker-died")
            running.extend(islice(submitted, 1))
            yield result

    def _died(self, future: Future[Any]) -> bool:
        while not wait([future], timeout=0.1).done:
            self._progress.stop_if_cancelled()
        return isinstance(future.exception(), self._deaths)
