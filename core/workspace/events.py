"""How a workspace tells of changes, and what it needs from the program's main loop."""

from collections.abc import Callable
from typing import Generic, Protocol, TypeVarTuple

Arguments = TypeVarTuple("Arguments")


class Event(Generic[*Arguments]):
    """Calls its listeners in the order in which they were connected, on the main loop's thread."""

    def __init__(self) -> None:
        self._listeners: list[Callable[[*Arguments], object]] = []

    def connect(self, listener: Callable[[*Arguments], object]) -> None:
        self._listeners.append(listener)

    def emit(self, *arguments: *Arguments) -> None:
        for listener in list(self._listeners):
            listener(*arguments)


def disconnect_listeners(*owners: object) -> None:
    """Remove every listener from the events that these objects have."""
    for owner in owners:
        for value in vars(owner).values():
            if isinstance(value, Event):
                value._listeners.clear()


class Cancellable(Protocol):
    def cancel(self) -> None: ...


class MainLoop(Protocol):
    """The part of asyncio's event loop that workspaces use. The window has one on top of Qt's."""

    def call_soon_threadsafe(self, callback: Callable[[], object]) -> object: ...

    def call_later(self, delay: float, callback: Callable[[], object]) -> Cancellable: ...


class Timer:
    """Calls a function once, some seconds after it was last started."""

    def __init__(self, loop: MainLoop, seconds: float, callback: Callable[[], object]) -> None:
        self._loop = loop
        self._seconds = seconds
        self._callback = callback
        self._pending: Cancellable | None = None

    @property
    def active(self) -> bool:
        return self._pending is not None

    def start(self) -> None:
        self.stop()
        self._pending = self._loop.call_later(self._seconds, self._fire)

    def stop(self) -> None:
        if self._pending:
            self._pending.cancel()
        self._pending = None

    def _fire(self) -> None:
        self._pending = None
        self._callback()
