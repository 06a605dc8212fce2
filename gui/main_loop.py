"""Qt's event loop, in the form that workspaces need."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer, Signal


class _Delayed:
    """A call that waits for its time, unless it is cancelled."""

    def __init__(self, callback: Callable[[], object]) -> None:
        self._callback: Callable[[], object] | None = callback

    def cancel(self) -> None:
        self._callback = None

    def fire(self) -> None:
        if self._callback:
            self._callback()


class QtLoop(QObject):
    """A MainLoop whose callbacks run on the window's thread."""

    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def call_soon_threadsafe(self, callback: Callable[[], object]) -> None:
        self._posted.emit(callback)

    def call_later(self, delay: float, callback: Callable[[], object]) -> _Delayed:
        delayed = _Delayed(callback)
        QTimer.singleShot(round(delay * 1000), self, lambda: delayed.fire())  # Qt holds a bound method only weakly.
        return delayed

    def _call(self, callback: Callable[[], object]) -> None:
        callback()
