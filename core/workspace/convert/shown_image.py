"""The image that is on show in the editor: its labels, and which of its boxes are selected."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ...model.colours import ClassColours
from ...model.geometry import Corners, Size
from ...model.problem import Problem
from ..events import Event
from . import box_geometry
from .editable import EditableBox, EditableSample, ImageRef, UprightImage

if TYPE_CHECKING:
    from .dataset_view import DatasetView
    from .workspace import ConvertWorkspace

_NOT_LOADED = UprightImage()
_NOTHING = EditableSample(name="")


class ShownImage:
    """One image at a time. `selected` has positions in `sample.boxes`, which is empty until the image has loaded.

    For each box, `faults` has the code of the problem for which it is not written as it is, or None.
    """

    def __init__(self, workspace: ConvertWorkspace) -> None:
        self.changed: Event[()] = Event()
        self.ref: ImageRef | None = None
        self.sample = _NOTHING
        self.faults: list[str | None] = []
        self.selected: tuple[int, ...] = ()
        self.colours = ClassColours()
        self._workspace = workspace
        self._upright = _NOT_LOADED
        # What `sample` was read from, which takes a while with hundreds of boxes.
        self._view: DatasetView | None = None
        self._read_for: tuple[ImageRef | None, UprightImage] | None = None

    @property
    def view(self) -> DatasetView | None:
        return self._workspace.preview.view

    @property
    def is_loaded(self) -> bool:
        return self._upright is not _NOT_LOADED

    @property
    def can_edit(self) -> bool:
        is_busy = self._workspace.conversion.runner.busy or self._workspace.preview.edit_follower.making
        return self.ref is not None and not is_busy

    @property
    def can_shape(self) -> bool:
        """Whether boxes can be drawn and moved, which takes the image's size."""
        return self.can_edit and self.is_loaded and self.sample.size is not None

    @property
    def can_mend(self) -> bool:
        return self.can_shape and any(self._fault_of_shape(self.sample.boxes[position]) for position in self.selected)

    @property
    def size(self) -> Size:
        """The image's size. Only for use while `can_shape`."""
        return self.sample.size or (0, 0)

    @property
    def corners(self) -> list[Corners]:
        return [box.corners for box in self.sample.boxes]

    @property
    def classes(self) -> dict[str, int]:
        view = self.view
        return {} if view is None else view.classes

    @property
    def split_names(self) -> list[str]:
        view = self.view
        return [] if view is None else view.split_names

    @property
    def has_boxes(self) -> bool:
        view = self.view
        return view is not None and view.task.has_boxes

    @property
    def has_text(self) -> bool:
        view = self.view
        return view is not None and view.task.has_text

    @property
    def has_own_classes(self) -> bool:
        """Whether the whole image is given classes, as against its boxes or its pixels."""
        return self.view is not None and self.view.task.edited_field == "classes"

    @property
    def is_multi_label(self) -> bool:
        view = self.view
        return view is not None and view.labels.multi_label

    @property
    def index(self) -> int | None:
        """The image's sample, unless it is unlabelled."""
        view = self.view
        return None if view is None or self.ref is None else view.index_of(self.ref)

    @property
    def is_checked(self) -> bool:
        view = self.view
        return view is not None and view.checked is not None and self.index is not None

    @property
    def planned_split(self) -> str | None:
        """The split that the last plan gave the image."""
        splits = self._workspace.preview.splits
        index = self.index
        if splits is None or index is None or splits.numbers[index] >= len(splits.names):
            return None
        return splits.names[splits.numbers.item(index)]

    def problems(self) -> list[Problem]:
        view = self.view
        index = self.index
        return [] if view is None or index is None else view.problems.about(index)

    def show(self, ref: ImageRef | None, upright: UprightImage | None = None) -> None:
        """Take another image, or the same once it has loaded."""
        if ref != self.ref:
            self.selected = ()
        self.ref = ref
        self._upright = upright or _NOT_LOADED
        self.refresh()

    def refresh(self) -> None:
        """Follow the workspace's view. The selection stays on the same boxes."""
        view = self.view
        if view is not self._view or (self.ref, self._upright) != self._read_for:
            self._read(view)
        self.changed.emit()

    def position_of(self, earlier: EditableBox) -> int | None:
        """Where a box is now that the image had earlier."""
        for position, box in enumerate(self.sample.boxes):
            if box.source == earlier.source and (box.source is not None or box.corners == earlier.corners):
                return position
        return None

    def select(self, positions: Iterable[int]) -> None:
        selected = tuple(sorted(positions))
        if selected != self.selected:
            self.selected = selected
            self.changed.emit()

    def _read(self, view: DatasetView | None) -> None:
        self._view = None if self.ref is None else view
        self._read_for = (self.ref, self._upright)
        sample = _NOTHING
        if view is not None and self.ref is not None:
            sample = view.editable(self.ref, self._upright)
            self.colours = view.colours
        if not self.is_loaded:
            sample = replace(sample, boxes=())
        before = self.sample.boxes
        self._take(sample)
        if len(before) != len(self.sample.boxes):
            found = (self.position_of(before[position]) for position in self.selected)
            self.selected = tuple(position for position in found if position is not None)

    def _take(self, sample: EditableSample) -> None:
        self.sample = sample
        self.faults = [self._fault_of(box) for box in sample.boxes]

    def _fault_of(self, box: EditableBox) -> str | None:
        if not box.name:
            return "box-unnamed"
        if box.id is None and self._view is not None and self._view.dataset.edits.classes.drops(box.name):
            return "box-left-out"
        return self._fault_of_shape(box)

    def _fault_of_shape(self, box: EditableBox) -> str | None:
        return box_geometry.fault_of(box.corners, self.sample.size) or ("box-swapped" if box.is_reversed else None)
