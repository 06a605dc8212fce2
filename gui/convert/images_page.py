"""The preview's grid, and the inspector with the chosen sample and the buttons that edit the selection."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Signal
from PySide6.QtWidgets import QLayout, QMenu

from ...core.model.causes import CAUSES, EDIT_CODES
from ...core.model.geometry import show_size
from ...core.model.language import N_, tr
from ...core.model.problem import Problem, describe_place
from ...core.model.status import Status
from ...core.workspace.convert.browsing import has_same_images
from ...core.workspace.convert.sample_marks import marks_of
from ...core.workspace.convert.workspace import ConvertWorkspace
from ...core.workspace.label_facts import label_facts
from ...core.workspace.remedies import Actions
from ..settings import Settings
from ..widgets.browser import Browser
from ..widgets.clamped_label import ClampedLabel
from ..widgets.context_menu import add_commands, context_menu
from ..widgets.controls import add_edit_keys, button, column, menu_button, row, tool
from ..widgets.sample_notes import SampleNotes
from ..widgets.thumbnails import Thumbnail, ThumbnailSource, thumbnail_of
from .remedies import ConvertRemedies
from .tile_commands import TileCommands

if TYPE_CHECKING:
    from ...core.workspace.convert.dataset_view import DatasetView

_MAX_ROWS_SHOWN = 20
_INSPECTOR_WIDTH_PX = 290
_BADGES = {Status.SKIPPED: N_("Skipped"), Status.LEFT_OUT: N_("Left out")}


def _sample_thumbnail(view: DatasetView, index: int, side: int) -> Thumbnail:
    marks = marks_of(view, index)
    badge = tr(_BADGES[marks.status]) if marks.status in _BADGES else ""
    thumbnail = thumbnail_of(view.draw(index, side), view.colours)
    return replace(thumbnail, badge=badge, is_edited=marks.is_edited, has_problem=marks.has_problem)


def _unlabelled_thumbnail(view: DatasetView, number: int, side: int) -> Thumbnail:
    return thumbnail_of(view.draw_unlabelled(number, side), view.colours)


class ImagesPage(Browser):
    """The grid of a dataset's samples or boxes. `editor_asked` is for the current tile."""

    editor_asked = Signal()

    def __init__(self, settings: Settings, workspace: ConvertWorkspace, remedies: ConvertRemedies) -> None:
        super().__init__(settings, workspace.browsing, "previewGrid")
        self._view: DatasetView | None = None
        self.commands = TileCommands(workspace, self)
        self.groups.keep_best_asked.connect(workspace.editing.keep_best_of_groups)
        self._remedies = remedies
        self.notes = SampleNotes(self._further_remedies)
        self._name = ClampedLabel(look="strong")
        similar = tool("similar", tr("Find similar"), self.similar_asked.emit)
        heading = row((self._name, 1), similar, tool("folder", tr("Show in folder"), self.commands.show_in_folder))
        self.set_inspector(column(heading, (self.image, 5), self._make_buttons(), (self.notes, 4)), _INSPECTOR_WIDTH_PX)

        add_edit_keys(self.grid, self.commands.leave_out, self.commands.ask_class)
        self.grid.opened.connect(self.editor_asked)
        self.grid.menu_asked.connect(self._open_menu)
        self.grid.selection_changed.connect(self._show_selection)
        self.thumbnail_shown.connect(self._describe)
        workspace.conversion.runner.busy_changed.connect(self._show_selection)
        self._show_selection()

    def show_view(self, view: DatasetView | None) -> None:
        """The user's place is kept if these are the samples that were on show."""
        earlier = self._view
        self._view = view
        if view is None:
            self.show_samples(ThumbnailSource())
            return
        same_images = has_same_images(view.labels, None if earlier is None else earlier.labels)
        self.show_samples(ThumbnailSource(len(view), partial(_sample_thumbnail, view)), same_images)
        if self.tiles.are_other:
            self._show_unlabelled(view, keeps_place=True)

    def can_show_cause(self, code: str) -> bool:
        return code == "image-unlabelled" or super().can_show_cause(code)

    def show_cause(self, code: str) -> None:
        if code == "image-unlabelled" and self._view is not None:
            self._show_unlabelled(self._view, keeps_place=False)
            self.wanted.emit()
        else:
            super().show_cause(code)

    def _show_unlabelled(self, view: DatasetView, keeps_place: bool) -> None:
        source = ThumbnailSource(len(view.labels.unlabelled), partial(_unlabelled_thumbnail, view))
        self.show_other(tr(CAUSES["image-unlabelled"].title), source, view.still_unlabelled, keeps_place)

    def _make_buttons(self) -> QLayout:
        commands = self.commands
        edit_tip = tr("Open the image large, and correct its labels. A double-click does the same.")
        self.edit = button(tr("Edit…"), self.editor_asked.emit, edit_tip)
        self.relabel = button(tr("Change class…"), commands.ask_class, tr("Give all that is selected another class."))
        leave_out_tip = tr("Do not write what is selected. Your files stay as they are.")
        self.leave_out = button(tr("Leave out"), commands.leave_out, leave_out_tip)
        self.bring_back = button(tr("Bring back"), commands.bring_back)
        self.split = menu_button(tr("Move to split"), commands.fill_split_menu)
        self.restore = tool("step-undo", tr("Take back your edits of the selected images."), commands.restore)
        return column(
            row((self.edit, 1), (self.relabel, 1)),
            row((self.leave_out, 1), (self.bring_back, 1), (self.split, 1), self.restore),
        )

    def _further_remedies(self, code: str, problem: Problem | None) -> Actions:
        """The inspector's own buttons already take back the edits of a sample. Only a class that is left out needs more."""
        is_about_class = code in ("box-left-out", "pixels-left-out") or (
            code == "left-out" and not self.commands.can_bring_back
        )
        return self._remedies(code, problem) if is_about_class or code not in EDIT_CODES else {}

    def _open_menu(self, place: QPoint) -> None:
        menu: QMenu = context_menu(self, {self.commands.edit_title: self.editor_asked.emit})
        if self.can_find_similar:
            add_commands(menu, {tr("Find similar"): self.similar_asked.emit})
        self.commands.fill_menu(menu)
        menu.popup(place)

    def _describe(self, number: int, thumbnail: Thumbnail | None) -> None:
        view = self._view
        self._show_selection()
        if thumbnail is None or view is None:
            self.notes.show_notes([], [])
            return
        sample = thumbnail.sample
        facts = [f"{sample.name}, {show_size(sample.size)}"] if thumbnail.image and sample.size else []
        if self.tiles.are_other or number >= len(view):
            self.notes.show_notes([], facts)
            return
        whole_sample = view.sample(number) if view.has_fixed_labels else sample  # A thumbnail has shed its masks.
        facts += label_facts(whole_sample, view.labels.details)
        for source in view.rows(number, _MAX_ROWS_SHOWN):
            place = str(describe_place(source.file, source.line))
            if place and not (source.mask or source.target_image):
                facts.append(f"{place}: {source.source_text}" if source.source_text else place)
        self.notes.show_notes(view.problems.about(number), facts, thumbnail.legend)

    def _show_selection(self) -> None:
        commands = self.commands
        count = self.grid.selected_count()
        name = self.image.thumbnail.sample.name.rpartition("/")[2] if self.image.thumbnail else ""
        self._name.setText(tr("{count:,} selected", count=count) if count > 1 else name)
        self.edit.setText(commands.edit_title)
        self.edit.setEnabled(self.grid.current >= 0)
        self.relabel.setText(commands.change_class_title)
        self.relabel.setVisible(commands.task_changes_classes)
        self.relabel.setEnabled(commands.can_change_class)
        self.leave_out.setText(commands.leave_out_title)
        self.leave_out.setEnabled(commands.can_edit_samples)
        self.leave_out.setVisible(not commands.can_bring_back)
        self.bring_back.setVisible(commands.can_bring_back)
        self.split.setEnabled(commands.can_edit_samples)
        self.restore.setEnabled(commands.can_restore)
