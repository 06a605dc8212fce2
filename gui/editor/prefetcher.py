"""Loading the image on show and its neighbours, so that a step needs no wait."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import QObject

from ..background import Background

Key = TypeVar("Key", bound=Hashable)
Loaded = TypeVar("Loaded")

_THREADS = 2  # The image on show need not wait for a neighbour that is being loaded.


class Prefetcher(Generic[Key, Loaded]):
    """Keeps only the images that were last wanted, which bounds its memory.

    `on_loaded` is called on the window's thread, with the key of each one that arrives.
    """

    def __init__(self, parent: QObject, on_loaded: Callable[[Key], object]) -> None:
        self._on_loaded = on_loaded
        self._wanted: Sequence[Key] = ()
        self._load: Callable[[Key], Loaded] | None = None
        self._loaded: dict[Key, Loaded] = {}
        self._background = Background(parent, threads=_THREADS)
        self._background.ready.connect(self._store)

    def get(self, key: Key) -> Loaded | None:
        return self._loaded.get(key)

    def want(self, keys: Sequence[Key], load: Callable[[Key], Loaded]) -> None:
        """Have these loaded one after the other, and forget all others."""
        self._wanted = keys
        self._load = load
        self._loaded = {key: self._loaded[key] for key in keys if key in self._loaded}
        self._background.drop_waiting()
        self._request_next()

    def clear(self) -> None:
        self._background.forget()
        self._wanted = ()
        self._loaded.clear()
        self._load = None

    def _request_next(self) -> None:
        missing = [key for key in self._wanted if key not in self._loaded]
        if missing and self._load:
            self._background.request(missing[0], partial(self._load, missing[0]))

    def _store(self, key: Key, loaded: Loaded) -> None:
        if key in self._wanted:
            self._loaded[key] = loaded
            self._request_next()
            self._on_loaded(key)
