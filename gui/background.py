"""Short work, such as decoding a thumbnail, on a few threads of the window's own process."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from threading import Lock

from msgspec import Struct
from PySide6.QtCore import QObject, Signal

_MAX_WAITING = 400


class _Outcome(Struct, frozen=True, kw_only=True):
    """What a request returned or raised, on its way to the window's thread."""

    generation: int
    key: Hashable
    result: object = None
    error: Exception | None = None


class Background(QObject):
    """Runs functions on threads, the newest request first.

    `ready` has a request's key and its result. It is emitted on the window's thread, and what a function raises is
    raised again there.
    """

    ready = Signal(object, object)
    _finished = Signal(object)

    def __init__(self, parent: QObject, threads: int = 1) -> None:
        super().__init__(parent)
        self._pool = ThreadPoolExecutor(threads)
        self._lock = Lock()
        self._waiting: OrderedDict[Hashable, Callable[[], object]] = OrderedDict()
        self._running: set[Hashable] = set()
        self._generation = 0  # Counts the calls of `forget`. A result from an earlier generation is discarded.
        self._closed = False
        self._finished.connect(self._deliver)

    def request(self, key: Hashable, work: Callable[[], object]) -> None:
        """Queue `work`, unless a request with this key is waiting or running. A full queue drops its oldest."""
        with self._lock:
            if self._closed or key in self._waiting or key in self._running:
                return
            self._waiting[key] = work
            if len(self._waiting) > _MAX_WAITING:
                self._waiting.popitem(last=False)
        self._pool.submit(self._run_newest)

    def replace(self, work: Callable[[], object]) -> None:
        """Forget all earlier requests, and queue `work` with the key None."""
        self.forget()
        self.request(None, work)

    def drop_waiting(self) -> None:
        """Cancel the requests that have not started."""
        with self._lock:
            self._waiting.clear()

    def forget(self) -> None:
        """Cancel the requests that have not started, and discard the results of those that have."""
        with self._lock:
            self._waiting.clear()
            self._running.clear()
            self._generation += 1

    def shut_down(self) -> None:
        """Forget all requests, take no more, and wait for the threads to end."""
        self._closed = True
        self.forget()
        self._pool.shutdown(cancel_futures=True)

    def _run_newest(self) -> None:
        with self._lock:
            if not self._waiting:
                return
            key, work = self._waiting.popitem()
            generation = self._generation
            self._running.add(key)
        try:
            result = work()
        except Exception as error:  # Raised again on the window's thread, where it is shown.
            self._finished.emit(_Outcome(generation=generation, key=key, error=error))
        else:
            self._finished.emit(_Outcome(generation=generation, key=key, result=result))

    def _deliver(self, outcome: _Outcome) -> None:
        if outcome.generation != self._generation:
            return
        if outcome.error:  # Its key stays among the running, so that it is not tried again and again.
            raise outcome.error
        self._running.discard(outcome.key)
        self.ready.emit(outcome.key, outcome.result)
