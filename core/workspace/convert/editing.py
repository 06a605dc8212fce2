"""The edits that the user can make in the Convert tab. Each is one step that can be undone."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, wraps
from typing import TYPE_CHECKING, Concatenate, ParamSpec

from ...model.edits import SampleEdits
from ...model.errors import UsageError
from ...model.language import N_, tr_lazy
from ...model.sample_edit import BoxEdit, SampleEdit, why_wrong
from .class_editing import ClassEditing, ClassRow
from .editable import EditableBox, ImageRef, UprightImage

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from .dataset_view import DatasetView
    from .edit_batch import EditBatch
    from .sample_boxes import SampleBoxes

__all__ = ["ClassRow", "Editing"]
Arguments = ParamSpec("Arguments")


def _sample_edit(
    method: Callable[Concatenate[Editing, DatasetView, Arguments], None],
) -> Callable[Concatenate[Editing, Arguments], None]:
    """Gives a method the view on show, and does nothing without one. An edit that raises UsageError is `refused`."""

    @wraps(method)
    def edit(editing: Editing, /, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> None:
        view = editing._preview.view
        try:
            if editing._preview.edit_follower.making:
                raise _too_early()
            if view is not None:
                method(editing, view, *arguments, **keywords)
        except UsageError as error:
            editing._choices.refused.emit(error)

    return edit


def _too_early() -> UsageError:
    return UsageError(tr_lazy("The last edit is still being applied. Try again in a moment."))


def _valid(edit: SampleEdit) -> SampleEdit:
    if reason := why_wrong(edit):
        raise UsageError(reason)
    return edit


def _valid_name(name: str) -> str:
    _valid(SampleEdit(classes=(name.strip(),)))
    return name.strip()


def _spelling(view: DatasetView, name: str) -> str:
    """How an edit spells the class that is shown under this name."""
    name = _valid_name(name)
    spelling = view.dataset.class_table.spelling_of(name)
    written = view.dataset.edits.classes.renamed.get(spelling, spelling)
    if written != name:
        message = tr_lazy(
            "“{name}” is renamed to “{new}”. Take that back, or choose another name.", name=name, new=written
        )
        raise UsageError(message)
    return spelling


class Editing(ClassEditing):
    """Edits of samples, which are named by their indices in the preview or by an ImageRef, and of classes."""

    @_sample_edit
    def leave_out(self, view: DatasetView, indices: ArrayLike) -> None:
        self._commit(N_("Leave out"), self._choices.sample_edits.leave_out(view.ids_of(indices)))

    @_sample_edit
    def bring_back(self, view: DatasetView, indices: ArrayLike) -> None:
        """Take back only the leaving out of these samples."""
        ids = view.labels.ids.all_of(view.dataset.images_of(indices))
        self._commit(N_("Bring back"), self._choices.sample_edits.bring_back(ids))

    @_sample_edit
    def relabel(self, view: DatasetView, indices: ArrayLike, name: str) -> None:
        """Give these samples, or all their boxes, another class."""
        batch = self._batch(view)
        batch.relabel(view.dataset.images_of(indices), partial(_spelling, view, name))
        self._commit(N_("Change class"), batch.applied().relabel(view.ids_of(indices), _valid_name(name)), [name])

    @_sample_edit
    def restore(self, view: DatasetView, indices: ArrayLike) -> None:
        """Take back every edit of these samples."""
        self._commit(N_("Restore"), self._batch(view).restored(view.dataset.images_of(indices)))

    @_sample_edit
    def restore_image(self, view: DatasetView, ref: ImageRef) -> None:
        self._commit(N_("Restore"), self._batch(view).restored([view.image_of(ref)]))

    @_sample_edit
    def set_boxes(
        self, view: DatasetView, ref: ImageRef, upright: UprightImage, boxes: Sequence[EditableBox], title: str
    ) -> None:
        """Replace an image's boxes. With none, it is written as a background image. `title` is marked with `N_`."""
        edits = view.boxes(ref).edits_for(boxes, upright, view.rules.stored_frame, partial(_spelling, view))
        labels = SampleEdit() if edits is None else _valid(SampleEdit(boxes=edits))
        self._commit(title, self._with_labels(view, ref, labels), [box.name for box in boxes])

    @_sample_edit
    def set_classes(self, view: DatasetView, ref: ImageRef, names: Sequence[str]) -> None:
        if len(set(names)) > 1 and not view.labels.multi_label:
            raise UsageError(tr_lazy("It has several classes, but these labels have one class for each image."))
        labels = SampleEdit(classes=tuple(dict.fromkeys(_spelling(view, name) for name in names)))
        edits = self._with_labels(view, ref, labels)
        self._commit(N_("Change class"), edits.without_relabelling(view.labels.ids.of([view.image_of(ref)])), names)

    @_sample_edit
    def set_text(self, view: DatasetView, ref: ImageRef, text: str) -> None:
        self._commit(N_("Change text"), self._with_labels(view, ref, SampleEdit(text=text)))

    @_sample_edit
    def move_image(self, view: DatasetView, ref: ImageRef, split: str | None) -> None:
        """Without a split, the image goes where the labels or the job put it."""
        self._move(view, [view.image_of(ref)], split)

    @_sample_edit
    def move_to_split(self, view: DatasetView, indices: ArrayLike, split: str) -> None:
        self._move(view, view.dataset.images_of(indices), split)

    @_sample_edit
    def label_unlabelled(self, view: DatasetView, numbers: ArrayLike, class_name: str) -> None:
        """Give a class to the images at these places in `labels.unlabelled`."""
        if view.labels.edited_field != "classes":
            raise UsageError(tr_lazy("Only in classification can whole images be given a class."))
        batch = self._batch(view)
        steps = batch.label_unlabelled(numbers, SampleEdit(classes=(_spelling(view, class_name),)))
        self._preview.edit_follower.make(steps, lambda: self._commit(N_("Label images"), batch.applied(), [class_name]))

    @_sample_edit
    def relabel_boxes(self, view: DatasetView, samples: ArrayLike, positions: ArrayLike, name: str) -> None:
        """Give single boxes another class. Each position counts into its sample's `view.sample(index).boxes`."""
        spelling = _spelling(view, name)
        self._change_boxes(
            view, N_("Change class"), samples, positions, lambda boxes, at: boxes.renamed(at, spelling), [name]
        )

    @_sample_edit
    def delete_boxes(self, view: DatasetView, samples: ArrayLike, positions: ArrayLike) -> None:
        self._change_boxes(view, N_("Delete boxes"), samples, positions, lambda boxes, at: boxes.without(at))

    @_sample_edit
    def bring_back_box(self, view: DatasetView, ref: ImageRef, earlier: SampleBoxes, position: int) -> None:
        """Put back a box that has been deleted since the image had the `earlier` ones."""
        labels = SampleEdit(boxes=view.boxes(ref).with_box(earlier, position))
        self._commit(N_("Bring back"), self._with_labels(view, ref, labels))

    @_sample_edit
    def drop_stale_edits(self, view: DatasetView) -> None:
        self._commit(N_("Discard the edits that do not apply"), self._batch(view).without_stale())

    @_sample_edit
    def keep_best_of_groups(self, view: DatasetView) -> None:
        """Leave out all near-duplicates but the best of each group, unless the group's labels disagree."""
        if view.checked is None or view.checked.near_copies is None:
            return
        if view.checked.dataset is not view.dataset:
            raise _too_early()
        surplus = view.ids_of(view.checked.near_copies.surplus)
        self._commit(N_("Keep the best of each"), self._choices.sample_edits.leave_out(surplus))

    def drop_duplicates(self) -> None:
        self._choices.edit(N_("Keep one of each duplicate"), drop_duplicates=True)

    def _batch(self, view: DatasetView) -> EditBatch:
        from .edit_batch import EditBatch

        return EditBatch(view, self._choices.sample_edits)

    def _with_labels(self, view: DatasetView, ref: ImageRef, labels: SampleEdit) -> SampleEdits:
        batch = self._batch(view)
        batch.set_labels(view.image_of(ref), labels)
        return batch.applied()

    def _move(self, view: DatasetView, images: ArrayLike, split: str | None) -> None:
        batch = self._batch(view)
        steps = batch.move(images, SampleEdit() if split is None else _valid(SampleEdit(split=split.strip().lower())))
        self._preview.edit_follower.make(steps, lambda: self._commit(N_("Move to a split"), batch.applied()))

    def _change_boxes(
        self,
        view: DatasetView,
        title: str,
        samples: ArrayLike,
        positions: ArrayLike,
        change: Callable[[SampleBoxes, set[int]], tuple[BoxEdit, ...]],
        names: Sequence[str] = (),
    ) -> None:
        if view.lags_at(samples):  # The tiles on show are still those of other boxes.
            raise _too_early()
        batch = self._batch(view)
        steps = batch.change_boxes(samples, positions, change)
        self._preview.edit_follower.make(steps, lambda: self._commit(title, batch.applied(), names))

    def _commit(self, title: str, sample_edits: SampleEdits, names: Sequence[str] = ()) -> None:
        """Make one step of it. `names` are the classes that it gives, of which some may be new."""
        edit = self._edit if names else self._choices.edit
        edit(title, sample_edits=sample_edits, **self._options_after(sample_edits, names))
