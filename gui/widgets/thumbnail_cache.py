"""The thumbnails that a grid has loaded, and the loading of those that it lacks."""

from collections import OrderedDict
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from ..background import Background
from .thumbnails import Thumbnail, ThumbnailSource

_MAX_BYTES = 64_000_000  # At a device pixel ratio of 1.
_MAX_OUTDATED = 300
_LOADER_THREADS = 2
_OVERSIZE = 1.25  # Tiles stretch to fill the grid's width, so they can be wider than `side_px`.


class ThumbnailCache:
    """Loads thumbnails from `source` in the background, and keeps the most recently used.

    They are sized for tiles of `side_px` on the screen that `widget` is on. `on_loaded` is called on the window's
    thread, with the index of each one that arrives.
    """

    def __init__(self, widget: QWidget, side_px: int, on_loaded: Callable[[int], object]) -> None:
        self.source = ThumbnailSource()
        self.side_px = side_px
        self._widget = widget
        self._on_loaded = on_loaded
        self._thumbnails: OrderedDict[int, Thumbnail] = OrderedDict()
        self._outdated: dict[int, Thumbnail] = {}
        self._bytes = 0
        self._loader = Background(widget, threads=_LOADER_THREADS)
        self._loader.ready.connect(self._store)

    def get(self, index: int) -> Thumbnail | None:
        """The thumbnail, without waiting. A miss starts loading it, and gives the outdated one or None."""
        if index in self._thumbnails:
            self._thumbnails.move_to_end(index)
            return self._thumbnails[index]
        max_side_px = round(self.side_px * _OVERSIZE * self._widget.devicePixelRatioF())
        self._loader.request(index, partial(self.source.thumbnail, index, max_side_px))
        return self._outdated.get(index)

    def invalidate(self) -> None:
        """Have every thumbnail loaded again. The most recent ones stay on show until they are replaced."""
        oldest_first = [*self._outdated.items(), *self._thumbnails.items()]
        self.clear()
        self._outdated = dict(oldest_first[-_MAX_OUTDATED:])

    def clear(self) -> None:
        """Drop every thumbnail, including the outdated ones and those that are being loaded."""
        self._loader.forget()
        self._thumbnails.clear()
        self._outdated.clear()
        self._bytes = 0

    def drop_waiting(self) -> None:
        """Cancel the loads that have not started."""
        self._loader.drop_waiting()

    def _store(self, index: int, thumbnail: Thumbnail) -> None:
        self._outdated.pop(index, None)
        self._thumbnails[index] = thumbnail
        self._bytes += thumbnail.memory_bytes
        max_bytes = _MAX_BYTES * self._widget.devicePixelRatioF() ** 2
        while self._bytes > max_bytes:
            _, oldest = self._thumbnails.popitem(last=False)
            self._bytes -= oldest.memory_bytes
        self._on_loaded(index)
