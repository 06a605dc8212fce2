"""The bridge to long work: a thread that only steers, and a child process that does it."""

import atexit
from collections import deque
from collections.abc import Callable
from threading import Thread
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, QThread, Signal
from shiboken6 import isValid

from ..core.model.errors import StudioError, from_os_error
from ..core.model.progress import ProgressEvent
from ..core.processes.child import Child


class _Request(NamedTuple):
    function: Callable[..., Any]
    args: tuple[Any, ...]
    done: Callable[[Any], object]
    failed: Callable[[StudioError], object]
    partial: Callable[[Any], object] | None


class _Task(QThread):
    heard = Signal(object, object)

    def __init__(self, parent: QObject, child: Child, request: _Request) -> None:
        super().__init__(parent)
        self.child, self.request = child, request
        self.result: Any = None
        self.error: Exception | None = None
        self.keeps_child = False
        self.stopper: Thread | None = None

    def run(self) -> None:
        try:
            self.result = self.child.call(
                self.request.function, *self.request.args, listen=lambda event: self.heard.emit(self, event)
            )
        except Exception as error:  # Raised again, or shown, on the window's thread.
            self.error = from_os_error(error) if isinstance(error, OSError) else error
        if not (self.keeps_child and self.child.alive):
            self.child.close()

    def stop(self) -> None:
        if not self.stopper:  # Stopping waits for the process, which the window must not.
            self.stopper = Thread(target=self.child.stop)
            self.stopper.start()


# Qt aborts the process if a thread is destroyed while it runs, as when a script ends without closing the window.
_running: set[_Task] = set()


@atexit.register
def _end_tasks() -> None:
    for task in _running:
        task.child.kill()
        if isValid(task):
            task.wait()


class Runner(QObject):
    """Runs one function at a time. Each ends in exactly one of `done`, `failed`, or a cancel.

    A new one replaces the running one. With `persistent`, it waits its turn instead, and the process is kept.
    """

    progressed = Signal(object)
    busy_changed = Signal(bool)

    def __init__(self, parent: QObject, persistent: bool = False) -> None:
        super().__init__(parent)
        self._persistent = persistent
        self._current: _Task | None = None
        self._tasks: set[_Task] = set()
        self._waiting: deque[_Request] = deque()
        self._kept: Child | None = None

    @property
    def busy(self) -> bool:
        return self._current is not None

    @property
    def idle(self) -> bool:
        """Also the cancelled ones have gone."""
        return not self._tasks

    def start(
        self,
        function: Callable[..., Any],
        *args: Any,
        done: Callable[[Any], object],
        failed: Callable[[StudioError], object],
        partial: Callable[[Any], object] | None = None,
    ) -> None:
        if not self._persistent:
            self.cancel()
        self._waiting.append(_Request(function, args, done, failed, partial))
        self._start_next()

    def _start_next(self) -> None:
        if self._current or not self._waiting:
            return
        if self._kept and not self._kept.alive:
            self._kept.close()
            self._kept = None
        task = self._current = _Task(self, self._kept or Child(polite=True), self._waiting.popleft())
        task.keeps_child, self._kept = self._persistent, None
        task.heard.connect(self._hear)
        task.finished.connect(self._finish)
        self._tasks.add(task)
        _running.add(task)
        task.start()
        self.busy_changed.emit(True)

    def cancel(self) -> None:
        self._waiting.clear()
        if task := self._current:
            self._current = None
            task.stop()
            self.busy_changed.emit(False)

    def shut_down(self) -> None:
        self.cancel()
        for task in self._tasks:
            task.wait()
            task.child.close()
            _running.discard(task)
        if self._kept:
            self._kept.kill()
            self._kept.close()
            self._kept = None

    def _hear(self, task: _Task, event: object) -> None:
        if task is not self._current:
            return
        if isinstance(event, ProgressEvent):
            self.progressed.emit(event)
        elif task.request.partial:
            task.request.partial(event)

    def _finish(self) -> None:
        task = self.sender()
        if not isinstance(task, _Task):
            return
        request, result, error = task.request, task.result, task.error
        task.result = None
        task.wait()
        self._tasks.discard(task)
        _running.discard(task)
        task.deleteLater()
        if task is not self._current:
            task.child.close()
            return
        self._current, self._kept = None, task.child if task.child.alive else None
        self.busy_changed.emit(False)
        self._start_next()
        if error is None:
            request.done(result)
        elif isinstance(error, StudioError):
            request.failed(error)
        else:
            request.failed(StudioError(str(error).strip().rpartition("\n")[2]))
            raise error
