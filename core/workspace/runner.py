"""Long work for a workspace: a child process does it, and a thread waits for that."""

import atexit
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from threading import Thread
from typing import Any

from ..model.errors import StudioError, from_os_error
from ..model.language import tr_lazy
from ..model.progress import ProgressEvent
from ..processes.child import Child
from .events import Event, MainLoop


class Activity:
    """Work that takes a while, as far as a progress bar needs to know it."""

    def __init__(self) -> None:
        self.progressed: Event[ProgressEvent] = Event()
        self.busy_changed: Event[()] = Event()

    @property
    def busy(self) -> bool:
        raise NotImplementedError


@dataclass(eq=False)
class _Call:
    """A function with its arguments and its listeners; and, once it has started, its process and its threads."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    done: Callable[[Any], object]
    failed: Callable[[StudioError], object]
    offered: Callable[[Any], object] | None
    child: Child | None = None
    threads: tuple[Thread, ...] = ()

    def start_thread(self, target: Callable[[], object]) -> None:
        thread = Thread(target=target, daemon=True)
        self.threads += (thread,)
        thread.start()

    def wait(self) -> None:
        for thread in self.threads:
            thread.join()


_running: set[_Call] = set()


@atexit.register
def _end_calls() -> None:
    """A script may end without closing the window, and no thread must then call into a main loop that has gone."""
    for call in _running:
        if call.child:
            call.child.kill()
        call.wait()


class Runner(Activity):
    """Runs one function at a time in a child process. Each call ends in exactly one of `done`, `failed` and a cancel.

    A new call replaces the running one. With `persistent`, it waits for its turn instead, and the process is kept.
    """

    def __init__(self, loop: MainLoop, persistent: bool = False) -> None:
        super().__init__()
        self._loop = loop
        self._persistent = persistent
        self._current: _Call | None = None
        self._unfinished: set[_Call] = set()
        self._waiting: deque[_Call] = deque()
        self._kept_child: Child | None = None

    @property
    def busy(self) -> bool:
        return self._current is not None

    @property
    def idle(self) -> bool:
        """Whether the processes of cancelled calls have gone too."""
        return not self._unfinished

    def start(
        self,
        function: Callable[..., Any],
        *arguments: Any,
        done: Callable[[Any], object],
        failed: Callable[[StudioError], object],
        offered: Callable[[Any], object] | None = None,
    ) -> None:
        """The function also gets `progress=`. What it offers through that goes to `offered`."""
        if not self._persistent:
            self.cancel()
        self._waiting.append(_Call(function, arguments, done, failed, offered))
        self._start_next()

    def cancel(self) -> None:
        self._waiting.clear()
        call = self._current
        if call:
            self._current = None
            if call.child:
                call.start_thread(call.child.stop)  # Stopping waits for the process, which the main loop must not.
            self.busy_changed.emit()

    def close(self) -> None:
        """Cancel, and wait until every process and thread has gone."""
        self.cancel()
        for call in list(self._unfinished):
            self._forget(call)
            if call.child:
                call.child.close()
        if self._kept_child:
            self._kept_child.kill()
            self._kept_child.close()
            self._kept_child = None

    def _start_next(self) -> None:
        if self._current or not self._waiting:
            return
        if self._kept_child and not self._kept_child.alive:
            self._kept_child.close()
            self._kept_child = None
        call = self._current = self._waiting.popleft()
        self._unfinished.add(call)
        try:
            call.child = self._kept_child or Child(polite=True)
        except OSError as error:  # The system may be out of memory, or of processes.
            message = tr_lazy("A worker process cannot be started: {error}", error=error.strerror or error)
            self._loop.call_soon_threadsafe(partial(self._finish, call, None, StudioError(message, "worker-died")))
        else:
            self._kept_child = None
            _running.add(call)
            call.start_thread(partial(self._run, call, call.child))
        self.busy_changed.emit()

    def _run(self, call: _Call, child: Child) -> None:
        """This alone runs on the call's thread."""
        post = self._loop.call_soon_threadsafe
        result = None
        error: Exception | None = None
        try:
            result = child.call(
                call.function, *call.arguments, listen=lambda event: post(partial(self._hear, call, event))
            )
        except OSError as raised:
            error = from_os_error(raised)
        except Exception as raised:  # It is shown, or raised again, on the main loop's thread.
            error = raised
        if not (self._persistent and child.alive):
            child.close()
        post(partial(self._finish, call, result, error))

    def _hear(self, call: _Call, event: object) -> None:
        if call is not self._current:
            return
        if isinstance(event, ProgressEvent):
            self.progressed.emit(event)
        elif call.offered:
            call.offered(event)

    def _finish(self, call: _Call, result: Any, error: Exception | None) -> None:
        self._forget(call)
        child = call.child
        if call is not self._current:
            if child:
                child.close()
            return
        self._current = None
        self._kept_child = child if child and child.alive else None
        self.busy_changed.emit()
        self._start_next()
        if error is None:
            call.done(result)
        elif isinstance(error, StudioError):
            call.failed(error)
        else:  # A bug: the caller hears its last line, and the crash reporter all of it.
            call.failed(StudioError(str(error).strip().rpartition("\n")[2]))
            raise error

    def _forget(self, call: _Call) -> None:
        call.wait()
        self._unfinished.discard(call)
        _running.discard(call)
