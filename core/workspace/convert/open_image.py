"""The image that is open in the editor: its labels, the selected boxes, and the edits that can be made of them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from ...model.colours import ClassColours
from ...model.language import N_
from ...model.problem import Problem
from ...model.sample import Corners, Size
from ..events import Event
from ..history import Step
from . import box_geometry
from .editable import EditableBox, EditableSample, ImageRef, UprightImage

if TYPE_CHECKING:
    from .dataset_view import DatasetView
    from .workspace import ConvertWorkspace

_NOT_LOADED = UprightImage()
_NOTHING = EditableSample(name="")


class _Draft(NamedTuple):
    """A change that is on show, but not yet in the workspace. Drafts of the same `run` become one undo step."""

    sample: EditableSample
    save: Callable[[], object]
    run: Hashable


class OpenImage:
    """One image at a time. `selected` has positions in `sample.boxes`, which is empty until the image has loaded.
    For each box, `faults` has the code of the problem for which it is not written as it is, or None.

    Typing and nudging come many times a second, so they only make a draft. `save_draft` hands that to the workspace, as
    every other edit does first.
    """

    def __init__(self, workspace: ConvertWorkspace) -> None:
        self.changed: Event[()] = Event()
        self.drafted: Event[()] = Event()
        self.stepped: Event[Step] = Event()  # An edit of this image has entered the history.
        self.ref: ImageRef | None = None
        self.sample = _NOTHING
        self.faults: list[str | None] = []
        self.selected: tuple[int, ...] = ()
        self.last_class = ""
        self.colours = ClassColours()
        self._workspace = workspace
        self._upright = _NOT_LOADED
        self._view: DatasetView | None = None  # That `sample` was read from.
        self._read_for: tuple[ImageRef | None, UprightImage] | None = None
        self._draft: _Draft | None = None
        self._last_run: Hashable = None
        self._last_step: Step | None = None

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
        view = self._workspace.preview.view
        return {} if view is None else view.classes

    @property
    def split_names(self) -> list[str]:
        view = self._workspace.preview.view
        return [] if view is None else view.split_names

    @property
    def has_boxes(self) -> bool:
        view = self._workspace.preview.view
        return view is not None and view.task.has_boxes

    @property
    def has_text(self) -> bool:
        view = self._workspace.preview.view
        return view is not None and view.task.has_text

    @property
    def is_multi_label(self) -> bool:
        view = self._workspace.preview.view
        return view is not None and view.labels.multi_label

    @property
    def index(self) -> int | None:
        """The image's sample, unless it is unlabelled."""
        view = self._workspace.preview.view
        return None if view is None or self.ref is None else view.index_of(self.ref)

    @property
    def is_checked(self) -> bool:
        view = self._workspace.preview.view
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
        view = self._workspace.preview.view
        index = self.index
        return [] if view is None or index is None else view.problems.about(index)

    def show(self, ref: ImageRef | None, upright: UprightImage | None = None) -> None:
        """Take another image, or the same once it has loaded."""
        if ref != self.ref:
            self.save_draft()
            self._draft = None
            self._last_run = None
            self.selected = ()
        self.ref = ref
        self._upright = upright or _NOT_LOADED
        self.refresh()

    def refresh(self) -> None:
        """Follow the workspace's view. The selection stays on the same boxes."""
        view = self._workspace.preview.view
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

    def add_box(self, corners: Corners, name: str) -> None:
        self.last_class = name
        self._add([EditableBox(corners=corners, name=name)], N_("Draw a box"))

    def duplicate(self) -> None:
        if self.can_shape and self.selected:
            originals = [self.sample.boxes[position] for position in self.selected]
            copies = box_geometry.copied([box.corners for box in originals], self.size)
            boxes = [
                replace(box, corners=copy, source=None, is_reversed=False)
                for box, copy in zip(originals, copies, strict=True)
            ]
            self._add(boxes, N_("Duplicate boxes"))

    def delete(self) -> None:
        if self.can_edit and self.selected:
            kept = [box for position, box in enumerate(self.sample.boxes) if position not in self.selected]
            self.selected = ()
            self._set_boxes(kept, N_("Delete boxes"))

    def mark_empty(self) -> None:
        """Say that an unlabelled image has no objects."""
        self._set_boxes([], N_("Mark as having no objects"))

    def relabel(self, name: str) -> None:
        """Give the selected boxes another class."""
        self.last_class = name
        boxes = enumerate(self.sample.boxes)
        relabelled = [replace(box, name=name) if position in self.selected else box for position, box in boxes]
        if tuple(relabelled) != self.sample.boxes:
            self._set_boxes(relabelled, N_("Change class"))

    def reshape(self, corners: Mapping[int, Corners], title: str) -> None:
        """Give the boxes at these positions other corners."""
        boxes = self._with_corners(corners)
        if boxes != self.sample.boxes:
            self._set_boxes(boxes, title)

    def mend(self) -> None:
        """Bring the selected boxes into the image, in order and with an area."""
        if self.can_shape:
            boxes = self.corners
            mended = {position: box_geometry.mended(boxes[position], self.size) for position in self.selected}
            self.reshape(mended, N_("Fix boxes"))

    def nudge(self, dx: int, dy: int, resizes: bool = False) -> None:
        """Move the selected boxes, or only their right and bottom edges."""
        if not (self.can_shape and self.selected and self.ref):
            return
        old = [self.sample.boxes[position].corners for position in self.selected]
        if resizes:
            which = 2 if dx else 3
            new = [box_geometry.with_coordinate(box, which, box[which] + dx + dy, self.size) for box in old]
        else:
            new = box_geometry.moved(old, (dx, dy), self.size)
        if new != old:
            boxes = self._with_corners(dict(zip(self.selected, new, strict=True)))
            title = N_("Resize a box") if resizes else N_("Move boxes")
            save = partial(self._workspace.editing.set_boxes, self.ref, self._upright, boxes, title)
            self._take_draft(_Draft(replace(self.sample, boxes=boxes), save, run=(title, self.selected)))

    def type_text(self, text: str) -> None:
        if self.can_edit and self.ref:
            save = partial(self._workspace.editing.set_text, self.ref, text)
            self._take_draft(_Draft(replace(self.sample, text=text), save, run="text"))

    def choose_class(self, name: str, toggles: bool = False) -> None:
        """Give the image this class. If it may have several, add it, or with `toggles` remove it if it is there."""
        self.last_class = name
        own = self.sample.classes
        others = tuple(other for other in own if other and other != name) if self.is_multi_label else ()
        removes = toggles and self.is_multi_label and name in own
        names = others if removes else (*others, name)
        if self.ref and set(names) != set(own):
            self.edit(partial(self._workspace.editing.set_classes, self.ref, names))

    def move_to_split(self, split: str | None) -> None:
        if self.ref:
            self.edit(partial(self._workspace.editing.move_image, self.ref, split))

    def set_left_out(self, is_left_out: bool) -> None:
        editing = self._workspace.editing
        if self.index is not None:
            self.edit(partial(editing.leave_out if is_left_out else editing.bring_back, [self.index]))

    def restore(self) -> None:
        if self.ref:
            self.edit(partial(self._workspace.editing.restore_image, self.ref))

    def save_draft(self) -> None:
        draft = self._draft
        if draft and self.can_edit:
            self._draft = None
            self.edit(draft.save, draft.run)

    def abandon(self) -> None:
        """Let go of the image and save nothing, since the labels have been replaced and `ref` may mean another."""
        self._draft = None
        self.show(None)

    def edit(self, make: Callable[[], object], run: Hashable = None) -> None:
        """Make one undo step. It is joined to the one before if both are of the same `run`."""
        if not self.can_edit:
            return
        self.save_draft()
        history = self._workspace.choices.history
        earlier = history.next_undo
        make()
        if history.next_undo is not earlier:
            if run is not None and run == self._last_run and earlier is self._last_step:
                history.join_last_two()
            self._last_run = run
            self._last_step = history.next_undo
            if self._last_step:
                self.stepped.emit(self._last_step)
        self.refresh()

    def _read(self, view: DatasetView | None) -> None:
        self._view = None if self.ref is None else view
        self._read_for = (self.ref, self._upright)
        sample = _NOTHING
        if view is not None and self.ref is not None:
            sample = view.editable(self.ref, self._upright)
            self.colours = ClassColours(view.classes if view.sample_index is None else view.sample_index.class_ids)
        if not self.is_loaded:
            sample = replace(sample, boxes=())
        if self._draft:
            sample = replace(sample, text=self._draft.sample.text, boxes=self._draft.sample.boxes)
        before = self.sample.boxes
        self._take(sample)
        if len(before) != len(sample.boxes):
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

    def _take_draft(self, draft: _Draft) -> None:
        if self._draft and self._draft.run != draft.run:
            self.save_draft()
        self._draft = draft
        self._take(draft.sample)
        self._read_for = None  # If the workspace refuses the draft, its own labels must come back.
        self.changed.emit()
        self.drafted.emit()

    def _with_corners(self, corners: Mapping[int, Corners]) -> tuple[EditableBox, ...]:
        boxes = enumerate(self.sample.boxes)
        return tuple(
            replace(box, corners=corners[position], is_reversed=False) if position in corners else box
            for position, box in boxes
        )

    def _add(self, boxes: Sequence[EditableBox], title: str) -> None:
        count = len(self.sample.boxes)
        self._set_boxes([*self.sample.boxes, *boxes], title)
        self.select(range(count, len(self.sample.boxes)))

    def _set_boxes(self, boxes: Sequence[EditableBox], title: str) -> None:
        if self.ref and self.is_loaded:
            self.edit(partial(self._workspace.editing.set_boxes, self.ref, self._upright, boxes, title))
