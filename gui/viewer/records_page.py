"""The records' grid, and the chosen record with all its features."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QApplication, QBoxLayout, QSplitter

from ...core.model.colours import ClassColours
from ...core.model.label_details import NO_DETAILS
from ...core.model.language import tr
from ...core.workspace.label_facts import label_facts
from ...core.workspace.remedies import Remedies
from ...core.workspace.viewer.workspace import ViewerWorkspace
from ..background import Background
from ..settings import Settings
from ..widgets.browser import Browser
from ..widgets.composing import composed
from ..widgets.context_menu import open_menu
from ..widgets.controls import add_edit_keys, button, column, row, tool
from ..widgets.dialogs import ask_save_path
from ..widgets.image_view import LARGE_SIDE
from ..widgets.sample_notes import SampleNotes
from ..widgets.table import Table
from ..widgets.thumbnails import Thumbnail, ThumbnailSource, thumbnail_of
from ..widgets.value_boxes import Choice, set_quietly, spinner
from .record_commands import RecordCommands

if TYPE_CHECKING:
    from ...core.workspace.viewer.edited_records import EditedRecords
    from ...core.workspace.viewer.record_set_view import RecordSetView
    from ...core.workspace.viewer.record_view import RecordView

_INSPECTOR_WIDTH_PX = 440
_IMAGE_AND_FEATURE_HEIGHTS = (5000, 5000)  # Only the ratio counts.
_MIN_GO_TO_WIDTH_PX = 90
_IMAGE_CHOICE_CHARACTERS = 10
_NOTES_LINES = 4


def _record_thumbnail(
    view: RecordSetView, colours: ClassColours, edited: EditedRecords | None, index: int, side: int
) -> Thumbnail:
    drawn = view.draw(index, side)
    thumbnail = thumbnail_of(drawn, colours)
    if edited and edited.is_edited[index]:
        thumbnail.sample = edited.shown(index, drawn.sample)
        thumbnail.is_edited = True
        thumbnail.badge = tr("Left out") if edited.left_out[index] else ""
    if side == LARGE_SIDE:  # The grid keeps many thumbnails, which must not each hold a whole record.
        thumbnail.payload = drawn.record
    return thumbnail


class RecordsPage(Browser):
    """The grid of the open records. `record` is the one that is shown beside it."""

    large_view_asked = Signal()

    def __init__(self, settings: Settings, workspace: ViewerWorkspace, remedies: Remedies) -> None:
        super().__init__(settings, workspace.browsing, "recordsGrid")
        records = workspace.records
        self._records = records
        self._editing = workspace.editing
        self.commands = RecordCommands(workspace.editing, self)
        self.relabel = button(
            tr("Change class…"), self.commands.ask_class, tr("Give all that is selected another class.")
        )
        leave_out_tip = tr("This holds when you save the records anew. The open files stay as they are.")
        self.leave_out = button(tr("Leave out"), self.commands.leave_out_or_bring_back, leave_out_tip)
        self._colours = ClassColours()
        self.record: RecordView | None = None
        self.features = Table(tr("Features"))
        self.notes = SampleNotes(remedies)
        self.notes.setFixedHeight(_NOTES_LINES * self.fontMetrics().height())
        self._image_loader = Background(self)
        self._image_loader.ready.connect(lambda _key, thumbnail: self.image.show_thumbnail(thumbnail))
        splitter = QSplitter(Qt.Orientation.Vertical)
        splitter.addWidget(self.image)
        splitter.addWidget(self.features)
        splitter.setSizes(_IMAGE_AND_FEATURE_HEIGHTS)
        self.set_inspector(
            column(self._build_heading(), (splitter, 1), row((self.relabel, 1), (self.leave_out, 1)), self.notes),
            _INSPECTOR_WIDTH_PX,
        )
        self.grid.opened.connect(self.large_view_asked)
        self.grid.menu_asked.connect(self._open_menu)
        self.thumbnail_shown.connect(self._describe)
        records.restarted.connect(lambda: self.show_samples(ThumbnailSource()))
        records.grown.connect(self._show_records)
        workspace.editing.changed.connect(self._take_colours)
        self.groups.keep_best_asked.connect(workspace.keep_best_of_groups)
        self.grid.selection_changed.connect(self._offer_commands)
        add_edit_keys(self.grid, self.commands.leave_out, self.commands.ask_class)
        self._offer_commands()
        self._show_records()
        self._take_colours()

    def focus_go_to(self) -> None:
        self.wanted.emit()
        self.go_to.setFocus()
        self.go_to.selectAll()

    def copy_json(self) -> None:
        if self.record:
            QApplication.clipboard().setText(self.record.json_text())

    def save_image(self) -> None:
        record = self.record
        if record is None:
            return
        slot = self.image_choice.value
        path = ask_save_path(self, tr("Save the image…"), record.suggested_image_path(slot))
        if path:
            record.save_image(slot, path)

    def _build_heading(self) -> QBoxLayout:
        self.go_to = spinner(tr("Go to a record"), 0, 0, self.reveal, tr("Type a record's number, counted from 0."))
        self.go_to.setMinimumWidth(_MIN_GO_TO_WIDTH_PX)
        previous_button = tool("previous", tr("Previous record"), partial(self.grid.step, -1))
        next_button = tool("next", tr("Next record"), partial(self.grid.step, 1))
        self.image_choice = Choice(
            tr("Image"), self._load_image, tr("This record holds several images."), _IMAGE_CHOICE_CHARACTERS
        )
        copy_button = tool("copy", tr("Copy the record as JSON"), self.copy_json)
        self._save_button = tool("save", tr("Save the image…"), self.save_image)
        large_button = tool("expand", tr("Show it large"), self.large_view_asked.emit)
        similar_button = tool("similar", tr("Find similar"), self.similar_asked.emit)
        tools = (large_button, similar_button, copy_button, self._save_button)
        return row(previous_button, self.go_to, next_button, (self.image_choice, 3), None, *tools)

    def _show_records(self) -> None:
        view = self._records.view
        if view is not None:
            count = self._records.count
            self.grow(ThumbnailSource(count, partial(_record_thumbnail, view, ClassColours(), None)))
            self.go_to.setMaximum(max(0, count - 1))

    def _take_colours(self) -> None:
        """Draw the records again once all their classes are known, so that no two share a colour, and after each edit."""
        records = self._records
        edited = self._editing.edited
        if records.view is not None and edited is not None:
            self._colours = ClassColours(edited.sample_index.class_ids)
            draw = partial(_record_thumbnail, records.view, self._colours, edited)
            self.show_samples(ThumbnailSource(records.count, draw), same_images=True)

    def _offer_commands(self) -> None:
        self.relabel.setEnabled(self.commands.can_edit and self._editing.can_relabel)
        self.leave_out.setEnabled(self.commands.can_edit)
        self.leave_out.setText(self.commands.leave_out_title)

    def _open_menu(self, place: QPoint) -> None:
        commands = {tr("Show it large"): self.large_view_asked.emit, tr("Copy the record as JSON"): self.copy_json}
        if self._save_button.isEnabled():
            commands[tr("Save the image…")] = self.save_image
        if self.can_find_similar:
            commands[tr("Find similar")] = self.similar_asked.emit
        open_menu(self, place, commands, self.commands.for_menu())

    def _describe(self, index: int, thumbnail: Thumbnail | None) -> None:
        self._image_loader.forget()
        self.record = thumbnail.payload if thumbnail else None
        self._show_features()
        self._show_notes(thumbnail)
        image_titles = self.record.image_titles() if self.record else {}
        self.image_choice.offer(image_titles)
        self.image_choice.setVisible(len(image_titles) > 1)
        self._save_button.setEnabled(bool(thumbnail and thumbnail.image))
        if not self.go_to.hasFocus():
            set_quietly(self.go_to, max(0, index))

    def _show_features(self) -> None:
        """The boxes come first, each across all columns."""
        box_rows = [(line, "", "") for line in self.record.box_lines()] if self.record else []
        feature_rows = self.record.feature_rows() if self.record else []
        rows = [*box_rows, *feature_rows]
        widths = {tr("Key"): 22, tr("Type"): 8, tr("Value"): 10}
        self.features.clearSpans()
        self.features.show_rows(widths, len(rows), rows.__getitem__)
        for index in range(len(box_rows)):
            self.features.setSpan(index, 0, 1, len(widths))

    def _show_notes(self, thumbnail: Thumbnail | None) -> None:
        """Say where the record is, and what is wrong with it."""
        if self.record is None or thumbnail is None:
            self.notes.show_notes([], [])
            return
        facts = [*label_facts(thumbnail.sample, NO_DETAILS), self.record.place]  # Its features have the rest.
        self.notes.show_notes(self._records.problems.about(self.record.index), facts, thumbnail.legend)

    def _load_image(self, slot: tuple[str, int]) -> None:
        record = self.record
        if record:
            self._image_loader.replace(lambda: composed(thumbnail_of(record.draw(LARGE_SIDE, slot), self._colours)))
