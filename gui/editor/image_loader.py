"""Bringing images onto the editor's canvas."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from ...core.model.language import tr
from ...core.workspace.convert.editable import ImageRef, UprightImage
from ...core.workspace.convert.open_image import OpenImage
from ..background import Background
from ..widgets.composing import composed
from ..widgets.thumbnails import PLACEHOLDER_SIZE, Thumbnail, thumbnail_of, to_qimage
from .canvas import Canvas
from .prefetcher import Prefetcher

if TYPE_CHECKING:
    from ...core.workspace.convert.dataset_view import DatasetView


class _Loaded(NamedTuple):
    """The pixels in Qt's form, and what else is known of the image. `upright` has no second copy of the pixels.

    `fixed` has the labels that cannot be edited, as they are in the `view`.
    """

    pixels: QImage | None
    upright: UprightImage
    fixed: Thumbnail | None
    view: DatasetView


def _fixed_labels(view: DatasetView, max_side: int, ref: ImageRef) -> Thumbnail:
    return composed(thumbnail_of(view.draw_upright_labels(ref, max_side), view.colours))


def _load(view: DatasetView, max_side: int, ref: ImageRef) -> _Loaded:
    upright = view.draw_upright(ref, max_side)
    pixels = to_qimage(upright.image) if upright.image else None
    fixed = _fixed_labels(view, max_side, ref) if view.has_fixed_labels else None
    if fixed:
        pixels = fixed.image if fixed.is_pair else pixels
        fixed = replace(fixed, image=pixels)  # So that the pixels are kept only once.
    return _Loaded(pixels, upright._replace(image=None), fixed, view)


class ImageLoader(QObject):
    """Changes the pixels and the labels together, so that an image is never seen with another's boxes.

    `shown` has the `UprightImage` of each image that has come on show.
    """

    shown = Signal(object)

    def __init__(self, canvas: Canvas, image: OpenImage) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._image = image
        self._is_sharpened = False
        self._images: Prefetcher[ImageRef, _Loaded] = Prefetcher(self, self._show_if_current)
        self._sharpener = Background(self)
        self._sharpener.ready.connect(lambda _key, loaded: self._show_sharper(loaded))
        self._max_side = 0
        self._fixed_view: DatasetView | None = None  # The one whose fixed labels are on show, or on their way.
        self._redrawer = Background(self)
        self._redrawer.ready.connect(lambda _key, fixed: canvas.show_fixed(fixed))
        image.changed.connect(self._follow_edits)

    def is_loaded(self, ref: ImageRef) -> bool:
        return self._images.get(ref) is not None

    def show(self, view: DatasetView, refs: Sequence[ImageRef], max_side: int) -> None:
        """Show the first of these images, and have the others ready."""
        self._sharpener.forget()
        self._max_side = max_side
        self._images.want(refs, partial(_load, view, max_side))
        self._show(refs[0])

    def sharpen(self, view: DatasetView, max_side: int) -> None:
        pixels = self._canvas.image
        is_reduced = pixels is not None and pixels.size().toTuple() != self._image.sample.size
        if self._image.ref is not None and is_reduced and not self._is_sharpened:
            self._is_sharpened = True
            self._max_side = max_side
            self._sharpener.replace(partial(_load, view, max_side, self._image.ref))

    def clear(self) -> None:
        self._images.clear()
        self._sharpener.forget()
        self._show_fixed(None)
        self._image.show(None)
        self._canvas.show_image(None, PLACEHOLDER_SIZE)

    def _show_if_current(self, ref: ImageRef) -> None:
        if ref == self._image.ref:
            self._show(ref)

    def _show(self, ref: ImageRef) -> None:
        loaded = self._images.get(ref)
        self._is_sharpened = False
        self._show_fixed(loaded)
        if loaded is None:
            self._image.show(ref)
            self._canvas.show_image(None, PLACEHOLDER_SIZE, tr("Loading…"))
            return
        self._image.show(ref, loaded.upright)
        extent = loaded.fixed.size if loaded.fixed and loaded.fixed.is_pair else self._image.sample.size
        self._canvas.show_image(loaded.pixels, extent or PLACEHOLDER_SIZE, loaded.upright.hint)
        self.shown.emit(loaded.upright)

    def _show_sharper(self, loaded: _Loaded) -> None:
        if loaded.pixels and loaded.upright.size == self._image.sample.size:  # The file may have changed since.
            self._canvas.replace_image(loaded.pixels)
            self._show_fixed(loaded)
            self._follow_edits()

    def _show_fixed(self, loaded: _Loaded | None) -> None:
        self._redrawer.forget()
        self._fixed_view = loaded.view if loaded and loaded.fixed else None
        self._canvas.show_fixed(loaded.fixed if loaded else None)

    def _follow_edits(self) -> None:
        """A mask goes with its box when that is deleted, and takes the colour of its new class."""
        view = self._image.view
        ref = self._image.ref
        if self._fixed_view is not None and view is not None and ref and view.dataset is not self._fixed_view.dataset:
            self._fixed_view = view
            self._redrawer.replace(partial(_fixed_labels, view, self._max_side, ref))
