"""The edits that can be made of the image that is open in the editor."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from ...model.geometry import Corners
from ...model.language import N_
from ..events import Event
from ..history import Step
from . import box_geometry
from .editable import EditableBox, EditableSample, ImageRef, UprightImage
from .shown_image import ShownImage

if TYPE_CHECKING:
    from .workspace import ConvertWorkspace


class _Draft(NamedTuple):
    """A change that is on show, but not yet in the workspace. Drafts of the same `run` become one undo step."""

    sample: EditableSample
    save: Callable[[], object]
    run: Hashable


class OpenImage(ShownImage):
    """Each edit is one undo step, and does nothing unless `can_edit`.

    Typing and nudging come many times a second, so they only make a draft. `save_draft` hands that to the workspace, as
    every other edit does first.
    """

    def __init__(self, workspace: ConvertWorkspace) -> None:
        super().__init__(workspace)
        self.drafted: Event[()] = Event()
        self.stepped: Event[Step] = Event()  # An edit of this image has entered the history.
        self.last_class = ""
        self._draft: _Draft | None = None
        self._last_run: Hashable = None
        self._last_step: Step | None = None

    def show(self, ref: ImageRef | None, upright: UprightImage | None = None) -> None:
        if ref != self.ref:
            self.save_draft()
            self._draft = None
            self._last_run = None
        super().show(ref, upright)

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
            self._edit(partial(self._workspace.editing.set_classes, self.ref, names))

    def move_to_split(self, split: str | None) -> None:
        if self.ref:
            self._edit(partial(self._workspace.editing.move_image, self.ref, split))

    def set_left_out(self, is_left_out: bool) -> None:
        editing = self._workspace.editing
        if self.index is not None:
            self._edit(partial(editing.leave_out if is_left_out else editing.bring_back, [self.index]))

    def restore(self) -> None:
        if self.ref:
            self._edit(partial(self._workspace.editing.restore_image, self.ref))

    def save_draft(self) -> None:
        draft = self._draft
        if draft and self.can_edit:
            self._draft = None
            self._read_for = None  # If the workspace refuses the draft, its own labels must come back.
            self._edit(draft.save, draft.run)

    def abandon(self) -> None:
        """Let go of the image and save nothing, since the labels have been replaced and `ref` may mean another."""
        self._draft = None
        self.show(None)

    def _edit(self, make: Callable[[], object], run: Hashable = None) -> None:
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

    def _take(self, sample: EditableSample) -> None:
        """A draft stays on show while the workspace's view changes."""
        if self._draft:
            sample = replace(sample, text=self._draft.sample.text, boxes=self._draft.sample.boxes)
        super()._take(sample)

    def _take_draft(self, draft: _Draft) -> None:
        if self._draft and self._draft.run != draft.run:
            self.save_draft()
        self._draft = draft
        self._take(draft.sample)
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
            self._edit(partial(self._workspace.editing.set_boxes, self.ref, self._upright, boxes, title))
