"""What can be done to the selected tiles: from their context menu, from the inspector's buttons, and by keys."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication, QMenu

from ...core.model.language import tr
from ...core.model.sample import USUAL_SPLITS
from ...core.workspace.convert.sample_marks import has_edit_among
from ...core.workspace.convert.workspace import ConvertWorkspace
from ..desktop import show_in_folder
from ..widgets.browser import Browser
from ..widgets.class_picker import ask_class
from ..widgets.context_menu import add_commands
from ..widgets.dialogs import ask_text
from .box_chooser import BoxChooser

if TYPE_CHECKING:
    from ...core.model.sample_index import Indices
    from ...core.workspace.convert.dataset_view import DatasetView

_MAX_TILES_LOOKED_AT = 10_000


class TileCommands:
    """The commands follow what the tiles are: samples, their boxes, or images without labels.

    Each does nothing unless its `can_` property holds.
    """

    def __init__(self, workspace: ConvertWorkspace, browser: Browser) -> None:
        self._workspace = workspace
        self._editing = workspace.editing
        self._browser = browser
        self._grid = browser.grid

    @property
    def _view(self) -> DatasetView | None:
        return self._workspace.preview.view

    @property
    def on_boxes(self) -> bool:
        return self._browser.tiles.objects_of is not None

    @property
    def has_current_tile(self) -> bool:
        """Just after an image has got or lost its first label, the tiles may still count other samples than the view."""
        view = self._view
        return view is not None and len(view) == self._browser.sample_count and self._grid.current >= 0

    @property
    def _can_edit(self) -> bool:
        view = self._view
        if (
            view is None
            or not self.has_current_tile
            or self._workspace.conversion.runner.busy
            or not self._grid.selected_count()
        ):
            return False
        # Just after an edit, the tiles still count the boxes that there were before it.
        is_current = (
            self._browser.tiles.objects_of is view.sample_index and not self._workspace.preview.edit_follower.busy
        )
        return is_current or not self.on_boxes

    @property
    def can_edit_samples(self) -> bool:
        return self._can_edit and not self._browser.tiles.are_other

    @property
    def task_changes_classes(self) -> bool:
        """The classes of a mask's pixels are changed only as whole classes."""
        view = self._view
        return view is None or (view.task.has_classes and bool(view.task.edited_field))

    @property
    def edit_title(self) -> str:
        return tr("Edit…") if self._view is None or self._view.task.edited_field else tr("Show it large")

    @property
    def can_change_class(self) -> bool:
        view = self._view
        if view is None or not self._can_edit or not self.task_changes_classes:
            return False
        if view.task.has_boxes:  # Which boxes are meant is asked from the checked index.
            return (
                not self._browser.tiles.are_other and view.checked is not None and view.checked.dataset is view.dataset
            )
        return True

    @property
    def can_restore(self) -> bool:
        """Whether a selected image has an edit. Of a very large selection, it is enough that any image has one."""
        view = self._view
        if view is None or not self.can_edit_samples or not len(view.edited):
            return False
        return self._grid.selected_count() > _MAX_TILES_LOOKED_AT or has_edit_among(view, self._samples())

    @property
    def can_bring_back(self) -> bool:
        """Whether the current image is one that the user has left out."""
        view = self._view
        if view is None or not self.can_edit_samples:
            return False
        index, _ = self._browser.tiles.place_of(self._grid.current)
        return index < len(view) and bool(view.dataset.left_out[index])

    @property
    def leave_out_title(self) -> str:
        return tr("Delete box") if self.on_boxes else tr("Leave out")

    @property
    def change_class_title(self) -> str:
        return tr("Give a class…") if self._browser.tiles.are_other else tr("Change class…")

    def leave_out(self) -> None:
        """Leave out the selected images, or delete the selected boxes."""
        if not self.can_edit_samples:
            return
        if self.on_boxes:
            self._editing.delete_boxes(*self._browser.tiles.boxes_of(self._grid.selected()))
        else:
            self._editing.leave_out(self._grid.selected())

    def bring_back(self) -> None:
        if self.can_edit_samples:
            self._editing.bring_back(self._samples())

    def ask_class(self) -> None:
        view = self._view
        if view is None or not self.can_change_class:
            return
        if view.task.has_boxes and not self.on_boxes:
            self._ask_boxes_and_class(view)
        elif name := ask_class(self._browser, view.classes):
            self.change_class(name)

    def change_class(self, name: str) -> None:
        if not self.can_change_class:
            return
        tiles = self._browser.tiles
        selected = self._grid.selected()
        if tiles.are_other:
            self._editing.label_unlabelled(selected, name)
        elif self.on_boxes:
            self._editing.relabel_boxes(*tiles.boxes_of(selected), name)
        else:
            self._editing.relabel(selected, name)

    def move_to_split(self, split: str) -> None:
        if self.can_edit_samples:
            self._editing.move_to_split(self._samples(), split)

    def restore(self) -> None:
        if self.can_restore:
            self._editing.restore(self._samples())

    def fill_split_menu(self, menu: QMenu) -> None:
        known = [] if self._view is None else self._view.split_names
        names = dict.fromkeys([*USUAL_SPLITS, *known, *self._workspace.choices.values.split])
        add_commands(menu, {name: partial(self.move_to_split, name) for name in names})
        menu.addSeparator()
        add_commands(menu, {tr("A new split…"): self._ask_split})

    def fill_menu(self, menu: QMenu) -> None:
        """Add the commands that apply to the selection."""
        if self.can_change_class:
            add_commands(menu, {self.change_class_title: self.ask_class})
        if self.can_edit_samples:
            self.fill_split_menu(menu.addMenu(tr("Move to split")))
            add_commands(menu, {self.leave_out_title: self.leave_out})
        if self.can_bring_back:
            add_commands(menu, {tr("Bring back"): self.bring_back})
        if self.can_restore:
            add_commands(menu, {tr("Take back the edits"): self.restore})
        menu.addSeparator()
        add_commands(menu, {tr("Select all"): self._grid.selectAll})
        add_commands(menu, {tr("Copy the name"): self._copy_name, tr("Show in folder"): self.show_in_folder})

    def show_in_folder(self) -> None:
        name = self._current_name()
        if name is not None and self._view is not None:
            show_in_folder(self._view.labels.image_path(name))

    def _copy_name(self) -> None:
        QApplication.clipboard().setText(self._current_name() or "")

    def _current_name(self) -> str | None:
        view = self._view
        if view is None or not self.has_current_tile:
            return None
        number, _ = self._browser.tiles.place_of(self._grid.current)
        if self._browser.tiles.are_other:
            return view.labels.unlabelled[number]
        return view.sample(number).name if number < len(view) else None

    def _ask_boxes_and_class(self, view: DatasetView) -> None:
        """An image may hold several objects, and seldom are all of them wrong."""
        from ...core.workspace.convert.box_choices import box_choices, together

        choices = box_choices(view, self._samples())
        chosen = choices
        if len(choices) > 1:
            filtered = self._workspace.browsing.query.chosen("class")
            chooser = BoxChooser(self._browser, choices, view.colours, filtered)
            chosen = chooser.chosen if chooser.exec() else []
            chooser.deleteLater()
        name = ask_class(self._browser, view.classes) if chosen else None
        if name and len(chosen) == len(choices):
            self.change_class(name)
        elif name:
            self._editing.relabel_boxes(*together(chosen), name)

    def _ask_split(self) -> None:
        name = ask_text(self._browser, tr("The new split's name:"))
        if name:
            self.move_to_split(name.lower())

    def _samples(self) -> Indices:
        return self._browser.tiles.images_of(self._grid.selected())
