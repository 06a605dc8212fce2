"""The images that the editor steps through."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from .editable import EditableBox, ImageRef, UprightImage

if TYPE_CHECKING:
    from .dataset_view import DatasetView


class Stop(NamedTuple):
    """An image to open. `box` is a place in `view.sample(index).boxes`, to be selected."""

    ref: ImageRef
    box: int | None = None


class Stops:
    """Reads each stop against the view of the moment at which the editor opened, since edits move samples and boxes."""

    def __init__(self, view: DatasetView, stop_at: Callable[[int], Stop]) -> None:
        # That is large, and only boxes need it.
        self._view = view if view.task.has_boxes else replace(view, checked=None)
        self._stop_at = stop_at

    def ref_at(self, position: int) -> ImageRef:
        ref = self._stop_at(position).ref
        return ref if ref.is_unlabelled else self._view.ref_of(ref.number)

    def box_at(self, position: int, upright: UprightImage) -> EditableBox | None:
        """The box to select, as it was at first."""
        ref, box = self._stop_at(position)
        index = self._view.index_of(ref)
        if box is None or index is None:
            return None
        positions = self._view.editable_positions(index)
        if box >= len(positions):  # The grid's tiles can lag behind an edit.
            return None
        return self._view.editable(ref, upright).boxes[positions[box]]
