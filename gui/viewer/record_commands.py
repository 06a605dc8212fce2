"""Leaving out and relabelling the selected records or boxes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...core.model.language import tr
from ...core.workspace.viewer.editing import RecordEditing
from ..widgets.browser import Browser
from ..widgets.class_picker import ask_class
from ..widgets.context_menu import Commands

if TYPE_CHECKING:
    from ...core.model.sample_index import Indices


class RecordCommands:
    """Each does nothing unless it applies."""

    def __init__(self, editing: RecordEditing, browser: Browser) -> None:
        self._editing = editing
        self._browser = browser

    @property
    def on_boxes(self) -> bool:
        return self._browser.tiles.objects_of is not None

    @property
    def can_edit(self) -> bool:
        """Just after an edit, the tiles still count the boxes that there were before it."""
        edited = self._editing.edited
        if edited is None or not self._browser.grid.selected_count():
            return False
        return not self.on_boxes or (
            self._editing.can_relabel and self._browser.tiles.objects_of is edited.sample_index
        )

    @property
    def can_bring_back(self) -> bool:
        edited = self._editing.edited
        tile = self._browser.grid.current
        return edited is not None and tile >= 0 and edited.left_out.item(self._browser.tiles.place_of(tile)[0])

    @property
    def leave_out_title(self) -> str:
        if self.can_bring_back:
            return tr("Bring back")
        return tr("Delete box") if self.on_boxes else tr("Leave out")

    def for_menu(self) -> Commands:
        if not self.can_edit:
            return {}
        relabelling = {tr("Change class…"): self.ask_class} if self._editing.can_relabel else {}
        return relabelling | {self.leave_out_title: self.leave_out_or_bring_back}

    def leave_out(self) -> None:
        if self.can_edit and self.on_boxes:
            self._editing.relabel_objects(self._selected(), None)
        elif self.can_edit:
            self._editing.leave_out(self._selected())

    def leave_out_or_bring_back(self) -> None:
        if self.can_bring_back:
            self._editing.bring_back(self._browser.tiles.images_of(self._selected()))
        else:
            self.leave_out()

    def ask_class(self) -> None:
        edited = self._editing.edited
        if (
            edited
            and self.can_edit
            and self._editing.can_relabel
            and (name := ask_class(self._browser, edited.sample_index.class_ids))
        ):
            self.change_class(name)

    def change_class(self, name: str) -> None:
        if self.can_edit:
            relabel = self._editing.relabel_objects if self.on_boxes else self._editing.relabel
            relabel(self._selected(), name)

    def _selected(self) -> Indices:
        return self._browser.grid.selected()
