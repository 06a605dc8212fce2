"""Short work, such as decoding a thumbnail, on a few threads of the window's own process."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from threading import Lock
from typing import Any

from PySide6.QtCore import QObject, Signal

_MAX_WAITING = 400


class Background(QObject):
    """Serves the newest request first, and merges repeats. `ready` has a request's key and its result."""

    ready = Signal(object, object)
    _ended = Signal(object)

    def __init__(self, parent: QObject, threads: int = 1) -> None:
        super().__init__(parent)
        self._pool = ThreadPoolExecutor(threads)
        self._lock = Lock()
        self._waiting: OrderedDict[Hashable, Callable[[], Any]] = OrderedDict()
        self._running: set[Hashable] = set()
        self._generation = 0
        self._closed = False
        self._ended.connect(self._deliver)

    def request(self, key: Hashable, work: Callable[[], Any]) -> None:
        with self._lock:
            if self._closed or key in self._waiting or key in self._running:
                return
            self._waiting[key] = work
            if len(self._waiting) > _MAX_WAITING:
                self._waiting.popitem(last=False)
        self._pool.submit(self._serve)

    def replace(self, work: Callable[[], Any]) -> None:
        """Only this request's result is wanted now."""
        self.forget()
        self.request(None, work)

    def drop_waiting(self) -> None:
        with self._lock:
            self._waiting.clear()

    def forget(self) -> None:
        """Also discard the results of what is running."""
        with self._lock:
            self._waiting.clear()
            self._running.clear()
            self._generation += 1

    def shut_down(self) -> None:
        self._closed = True
        self.forget()
        self._pool.shutdown(cancel_futures=True)

    def _serve(self) -> None:
        with self._lock:
            if not self._waiting:
                return
            (key, work), generation = self._waiting.popitem(), self._generation
            self._running.add(key)
        try:
            self._ended.emit((generation, key, work(), None))
        except Exception as error:  # Raised again on the window's thread, where it is shown.
            self._ended.emit((generation, key, None, error))

    def _deliver(self, outcome: tuple[int, Hashable, Any, Exception | None]) -> None:
        generation, key, result, error = outcome
        if generation != self._generation:
            return
        if error:  # Its key stays among the running, so that it is not tried again and again.
            raise error
        self._running.discard(key)
        self.ready.emit(key, result)
