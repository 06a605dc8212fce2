"""Noticing an undo or a redo that is not about the image on show."""

from ...model.language import N_, tr
from ..events import Event
from ..history import History, Step
from .editable import ImageRef
from .open_image import OpenImage

_THERE = {True: N_("Undone on this image: {step}"), False: N_("Redone on this image: {step}")}
_ELSEWHERE = {True: N_("Undone on other images: {step}"), False: N_("Redone on other images: {step}")}


class UndoWatcher:
    """Remembers where the editor's steps were made.

    `noticed` comes at each change of the history. It has the position to go to, or None to stay, and what to tell the
    user, which is empty if the change can be seen anyway.
    """

    def __init__(self, history: History, image: OpenImage) -> None:
        self.noticed: Event[int | None, str] = Event()
        self._history = history
        self._image = image
        self._position = 0
        self._next_steps = (history.next_undo, history.next_redo)
        self._sample_before = image.sample
        # By `id`, since a step has no hash. Holding the step keeps its id from being used again.
        self._made: dict[int, tuple[Step, ImageRef | None, int]] = {}
        image.stepped.connect(self._remember)
        history.changed.connect(self._follow)

    def arrive(self, position: int) -> None:
        """Take note that the open image is at this position."""
        self._position = position
        self._sample_before = self._image.sample

    def forget(self) -> None:
        self._made.clear()

    def _remember(self, step: Step) -> None:
        self._made[id(step)] = (step, self._image.ref, self._position)

    def _follow(self) -> None:
        history = self._history
        to_undo, to_redo = self._next_steps
        self._next_steps = (history.next_undo, history.next_redo)
        if self._image.ref is None:
            return
        self._image.refresh()  # Locking the history changes no view, but ends all editing.
        is_changed = self._image.sample != self._sample_before
        self._sample_before = self._image.sample

        is_undo = to_undo is not None and history.next_redo is to_undo
        is_redo = to_redo is not None and history.next_undo is to_redo
        step = to_undo if is_undo else to_redo
        if step is None or not (is_undo or is_redo) or is_changed:
            self.noticed.emit(None, "")
        elif id(step) in self._made:
            _, ref, position = self._made[id(step)]
            self.noticed.emit(None if ref == self._image.ref else position, tr(_THERE[is_undo], step=tr(step.title)))
        else:
            self.noticed.emit(None, tr(_ELSEWHERE[is_undo], step=tr(step.title)))
