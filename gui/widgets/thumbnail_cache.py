"""The thumbnails that a grid has loaded, and the loading of those that it lacks."""

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QWidget

from ...core.model.geometry import Size
from ..background import Background
from .composing import composed
from .thumbnails import Thumbnail, ThumbnailSource

_MAX_BYTES = 64_000_000  # At a device pixel ratio of 1.
_MAX_OUTDATED = 300
_LOADER_THREADS = 2
# Thumbnails are loaded a little too large, so that not every step of resizing the window loads them again.
_OVERSIZE = 1.15
_MAX_OVERSIZE = 1.6  # A painter that shrinks an image by much more makes it jagged.


class ThumbnailCache:
    """Loads thumbnails from `source` in the background, and keeps the most recently used.

    `on_loaded` is called on the window's thread, with each one that arrives and its index.
    """

    def __init__(self, widget: QWidget, on_loaded: Callable[[int, Thumbnail], object]) -> None:
        self.source = ThumbnailSource()
        self._room = QSize(1, 1)
        self._loaded_size = QSize(0, 0)  # In the screen's own pixels.
        self._widget = widget
        self._on_loaded = on_loaded
        self._thumbnails: OrderedDict[int, Thumbnail] = OrderedDict()
        self._outdated: dict[int, Thumbnail] = {}
        self._bytes = 0
        self._loader = Background(widget, threads=_LOADER_THREADS)
        self._loader.ready.connect(self._store)

    def fit(self, room: Size) -> None:
        """Size the thumbnails for tiles that have this much room for an image."""
        self._room = QSize(*room)

    def get(self, index: int) -> Thumbnail | None:
        """The thumbnail, without waiting. A miss starts loading it, and gives the outdated one or None."""
        self._follow_size()
        if index in self._thumbnails:
            self._thumbnails.move_to_end(index)
            return self._thumbnails[index]
        self._loader.request(index, partial(_load, self.source, index, self._loaded_size))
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

    def _follow_size(self) -> None:
        """Load again if the tiles have changed much, or the window has moved to a screen of another scale."""
        needed = self._room * self._widget.devicePixelRatioF()
        oversizes = (self._loaded_size.width() / needed.width(), self._loaded_size.height() / needed.height())
        if min(oversizes) < 1 or max(oversizes) > _MAX_OVERSIZE:
            self._loaded_size = needed * _OVERSIZE
            self.invalidate()

    def _store(self, index: int, thumbnail: Thumbnail) -> None:
        self._outdated.pop(index, None)
        self._thumbnails[index] = thumbnail
        self._bytes += thumbnail.memory_bytes
        max_bytes = _MAX_BYTES * self._widget.devicePixelRatioF() ** 2
        while self._bytes > max_bytes:
            _, oldest = self._thumbnails.popitem(last=False)
            self._bytes -= oldest.memory_bytes
        self._on_loaded(index, thumbnail)


def _load(source: ThumbnailSource, index: int, size: QSize) -> Thumbnail:
    """The thumbnail, no larger than `size`. A source only limits the longer side, which a tile may not have room for."""
    thumbnail = source.thumbnail(index, max(size.width(), size.height()))
    if not thumbnail.target:  # Masks are painted at the final size. A pair has its shape only once it is composed.
        thumbnail = _shrunk(thumbnail, size)
    return _shrunk(composed(thumbnail), size)


def _shrunk(thumbnail: Thumbnail, size: QSize) -> Thumbnail:
    image = thumbnail.image
    if not image or (image.width() <= size.width() and image.height() <= size.height()):
        return thumbnail
    scaled = image.scaled(size, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation)
    return replace(thumbnail, image=scaled)
